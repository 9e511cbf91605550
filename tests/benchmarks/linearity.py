"""`linearity` on functions with known shares, beside its peers, and Bogdanov and Taschin's Table 1.

It prints tables and draws docs/images/linearity.png. Name sections to run only those.
"""

import math
import resource
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

import funcprobe as fp
from funcprobe.testing import cube

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "linearity.png"
EPS = 0.02
CUBE = {
    "majority": cube.majority,
    "sparse mix of levels 1 to 3": cube.sparse_mix,
    "tribes, 5 of width 4": cube.tribes,
    "linear with a 1% interaction": cube.near_linear,
}


def table(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def runs(known, seeds, **options):
    return [fp.linearity(known, known.n, rng=seed, **{**known.options, **options}) for seed in range(seeds)]


def summary(known, seeds, **options):
    start = time.process_time()
    results = runs(known, seeds, **options)
    seconds = (time.process_time() - start) / seeds
    median, most = np.quantile([r.queries for r in results], [0.5, 0.95])
    covered = sum(r.low - 1e-12 <= known.share <= r.high + 1e-12 for r in results)
    return results[0].method, f"{median:,.0f}", f"{most:,.0f}", f"{covered} of {seeds}", f"{seconds:.2g}"


def gaussian(f, n, share, **options):
    return cube.KnownShare(f, n, share, math.nan, {"inputs": stats.norm(), **options})


def standard_sum(x):
    return x.sum(axis=1) / math.sqrt(x.shape[1])


def sign_of_sum(n, **options):
    slope = 2 / math.pi  # the weight on level 1; the additive share is larger by about 1 / n^2
    return gaussian(lambda x: np.sign(standard_sum(x)), n, slope, **options)


COLUMNS = ["method", "median queries", "95th percentile", "covered", "seconds a run"]


def large():
    def rows():
        for name, make in CUBE.items():
            yield name, "1,000,000", *summary(make(10**6), 15 if make is cube.tribes else 3)

    table("A million inputs", ["f", "n", *COLUMNS], rows())
    start = time.process_time()
    queries = fp.linearity(lambda x: x[:, 0], 10**6, rng=0).queries
    each = (time.process_time() - start) / queries * 1e3
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"\nPeak memory {peak:.0f} MiB. With f = x[:, 0], a whole run takes {each:.2f} ns a coordinate.")


def targets():
    def rows():
        for name, make in CUBE.items():
            yield name, "5,000", *summary(make(5000), 200)
        yield "Ishigami, additive", 500, *summary(cube.ishigami(500), 500)

    table("Cost and coverage", ["f", "n", *COLUMNS], rows())


def others():
    biased = cube.KnownShare(
        lambda x: x[:, 0] * x[:, 1], 5000, 1 / 3, 0.0384, {"inputs": stats.bernoulli(0.2)}
    )
    heavy = gaussian(lambda x: np.exp(standard_sum(x)), 5, 1 / (math.e - 1), of="linear")
    mixed = gaussian(lambda x: standard_sum(x) + x[:, 0] * x[:, 1], 200, 0.5)
    cases = [
        ("parity of 3 bits", cube.monomials(2000, {(0, 1, 2): 1}), 20, {}),
        ("Theorem 3.8's coins", cube.noisy_dictator(2000), 20, {}),
        ("majority, bound=1", cube.majority(2000), 10, {"bound": 1}),
        ("sparse mix, level 2", cube.sparse_mix(200, 2), 10, {}),
        ("sparse mix, level 3", cube.sparse_mix(200, 3), 1, {}),
        ("sign of a Gaussian sum, linear", sign_of_sum(2000, of="linear"), 20, {}),
        ("Gaussian sum plus a product, additive", mixed, 20, {}),
        ("product of two bits of chance 0.2", biased, 5, {}),
        ("exp of a Gaussian sum, linear", heavy, 100, {}),
    ]
    rows = (
        (name, f"{known.n:,}", *summary(known, seeds, **options)) for name, known, seeds, options in cases
    )
    table("Other laws and harder functions", ["f", "n", *COLUMNS], rows)


def on_unit_cube(known):
    """f as the peers call it, on the unit cube."""
    law = known.options.get("inputs")
    return lambda u: known(np.where(u < 0.5, -1.0, 1.0) if law is None else law.ppf(u.clip(1e-12, 1 - 1e-12)))


def least_squares(known, queries, seed):
    if "inputs" in known.options or queries <= known.n + 2:
        return math.nan
    x = np.random.default_rng(seed).choice([-1.0, 1.0], (queries, known.n))
    y, x = known(x), x - x.mean(axis=0)
    residuals = y - x @ np.linalg.solve(x.T @ x, x.T @ y)
    return 1 - residuals.var(ddof=known.n + 1) / y.var(ddof=1)


def salib_problem(n):
    return {"num_vars": n, "names": [f"x{i}" for i in range(n)], "bounds": [[0, 1]] * n}


def rbd_fast(known, queries, seed):
    from SALib.analyze import rbd_fast

    u = stats.qmc.LatinHypercube(known.n, rng=seed).random(queries)
    return sum(rbd_fast.analyze(salib_problem(known.n), u, on_unit_cube(known)(u), num_resamples=1)["S1"])


def base_size(known, queries):
    """The Sobol' routines take a power of two times n + 2 queries."""
    return 2 ** int(math.log2(queries / (known.n + 2))) if queries >= 4 * (known.n + 2) else 0


def salib_sobol(known, queries, seed):
    from SALib.analyze import sobol as analyze
    from SALib.sample import sobol as sample

    problem = salib_problem(known.n)
    u = sample.sample(problem, base_size(known, queries), calc_second_order=False, seed=seed)
    return analyze.analyze(problem, on_unit_cube(known)(u), calc_second_order=False, num_resamples=2)[
        "S1"
    ].sum()


def scipy_sobol(known, queries, seed):
    f, laws = on_unit_cube(known), [stats.uniform()] * known.n
    indices = stats.sobol_indices(
        func=lambda u: f(u.T)[None], n=base_size(known, queries), dists=laws, rng=seed
    )
    return indices.first_order.sum()


def queries_needed(peer, known, seeds=10):
    """The first budget on a ladder at which 1.96 times the root mean squared error is within EPS."""
    if peer in (salib_sobol, scipy_sobol):
        ladder = [size for k in range(2, 20) if (size := 2**k * (known.n + 2)) <= min(2e5, 7e7 / known.n)]
    else:
        ladder = [round(25 * 2 ** (k / 2)) for k in range(22)]
    for queries in ladder:
        total = 0.0
        for seed in range(seeds):
            total += (peer(known, queries, seed) - known.share) ** 2
            if not total <= seeds * (EPS / 1.96) ** 2:
                break
        else:
            return f"{queries:,}"
    return "" if math.isnan(total) else f"over {ladder[-1]:,}"


def peers():
    methods = [least_squares, rbd_fast, salib_sobol, scipy_sobol]
    makers = {**CUBE, "Ishigami, additive": cube.ishigami, "sign of a Gaussian sum, additive": sign_of_sum}

    def rows():
        for n in (20, 500):
            for name, make in makers.items():
                known = make(n)
                ours = np.median([r.queries for r in runs(known, 10)])
                with warnings.catch_warnings(action="ignore"):
                    yield name, n, f"{ours:,.0f}", *(queries_needed(peer, known) for peer in methods)

    header = ["f", "n", "funcprobe", "least squares", "SALib RBD-FAST", "SALib Sobol'", "SciPy Sobol'"]
    table("Queries beside the peers", header, rows())


def error_of(known, seeds, **options):
    """The mean queries, and the root mean squared error of the weight."""
    results = runs(known, seeds, **options)
    errors = [r.weight - known.share * known.variance for r in results]
    return np.mean([r.queries for r in results]), math.sqrt(np.mean(np.square(errors)))


def regret_of(n, rows, seeds=5):
    known, slopes = cube.noisy_dictator(n), 0.7 * np.eye(n)[0]
    results = runs(known, seeds, method=f"learn({rows})")
    return rows, np.mean([((r.coefficients - slopes) ** 2).sum() for r in results])


def table_one():
    """For each cell, the queries that give an error of 0.04, from the measured errors at a few sizes."""
    sizes = [64, 256, 1024, 4096]
    cells = {
        "estimation, chosen queries (folded)": lambda n: [
            error_of(cube.noisy_dictator(n), 30, method="folded", eps=eps, min_queries=0)
            for eps in (0.1, 0.06, 0.03)
        ],
        "estimation, chosen queries (chebyshev)": lambda n: [
            error_of(cube.noisy_dictator(n), 20, method=f"chebyshev({m})", eps=0.5)
            for m in (2**12, 2**14, 2**16)
        ],
        "estimation, random samples (pairs)": lambda n: [
            error_of(cube.hidden_direction(n, 0.3), 30, method=f"pairs({round(k * n**0.5)})")
            for k in (20, 40, 80)
        ],
        "learning, random samples (learn)": lambda n: [regret_of(n, k * n, 2) for k in (2, 4, 8)],
    }
    figure = Figure(figsize=(12, 3.4), layout="constrained")

    def rows():
        for axes, (name, measure) in zip(
            figure.subplots(1, 4, sharex=True, sharey=True), cells.items(), strict=True
        ):
            needed, slopes = [], []
            for n in sizes:
                queries, errors = np.log(measure(n)).T
                axes.loglog(np.exp(queries), np.exp(errors), "o-", label=f"n = {n}")
                slopes.append(np.polyfit(queries, errors, 1)[0])
                needed.append((queries.mean(), errors.mean()))
            axes.set(title=name.replace(" (", "\n("), xlabel="queries", ylabel="error")
            axes.legend(fontsize="small")
            slope = np.mean(slopes)
            logs = [queries + (math.log(0.04) - error) / slope for queries, error in needed]
            growth = np.polyfit(np.log(sizes), logs, 1)[0]
            yield (
                name,
                *(f"{float(f'{q:.2g}'):,.0f}" for q in np.exp(logs)),
                f"{growth:.2f}",
                f"{-1 / slope:.1f}",
            )

    header = ["queries for an error of 0.04", *(f"n = {n:,}" for n in sizes), "power of n", "power of 1/ε"]
    table("The paper's Table 1", header, rows())
    figure.savefig(PICTURE, dpi=80)


def main(names=()):
    for section in (large, targets, others, peers, table_one):  # `large` is first, for its peak memory
        if section.__name__ in names or not names:
            section()


if __name__ == "__main__":
    main(sys.argv[1:])
