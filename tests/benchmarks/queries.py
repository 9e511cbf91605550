"""Queries of the default engine, beside python-adaptive. Each run has a function of its own."""

from collections import Counter

import numpy as np
from scipy import stats
from scipy.interpolate import CubicSpline
from sklearn.tree import DecisionTreeRegressor
from tests.benchmarks.measure import duration, table, timed
from tests.specimens import polynomials, random_edges, with_glitches

import funcprobe as fp

K = 10**6
SEEDS = range(1000, 1021)
PEER_LIMIT = 20_000


def median(values):
    return int(np.median(list(values)))


def checks():
    work = [
        ("k equal constants", 0, K, lambda s: polynomials(K, seed=s)),
        ("k random constants", 0, K, lambda s: polynomials(K, equal=False, seed=s)),
        ("k equal constants in half the domain", 0, K, lambda s: polynomials(K, span=0.5, seed=s)),
        (
            "k random constants in half the domain",
            0,
            K,
            lambda s: polynomials(K, equal=False, span=0.5, seed=s),
        ),
        (
            "k random pieces of two values",
            0,
            K,
            lambda s: polynomials(K, equal=False, alternating=True, seed=s),
        ),
        ("k equal cubics", 3, K, lambda s: polynomials(K, 3, seed=s)),
        ("k random cubics", 3, K, lambda s: polynomials(K, 3, equal=False, seed=s)),
        ("k equal constants, k = 1e9", 0, 10**9, lambda s: polynomials(10**9, seed=s)),
        ("k equal cubics, k = 1e9", 3, 10**9, lambda s: polynomials(10**9, 3, seed=s)),
        ("1.25k equal constants", 0, K, lambda s: polynomials(K * 5 // 4, seed=s)),
        ("1.25k equal cubics", 3, K, lambda s: polynomials(K * 5 // 4, 3, seed=s)),
        ("1.13k equal constants", 0, K, lambda s: polynomials(K * 113 // 100, seed=s)),
        ("12% scattered noise", 0, K, lambda s: with_glitches(polynomials(5, seed=s), 0.12)),
        ("12% noise in one stretch", 0, K, lambda s: with_glitches(polynomials(5, seed=s), 0.12, False)),
    ]
    for name, degree, pieces, make in work:
        cls = f"polynomial({degree})" if degree else "constant"
        yield verdict_row(name, ((make(s), cls, pieces, (0, 1), s) for s in SEEDS))
    yield verdict_row("50,000 constants, in a normal pool of 3e6", (pool(s) for s in SEEDS[:7]))


def pool(seed):
    rng = np.random.default_rng(seed)
    breaks = stats.norm.ppf(np.arange(1, 50_000) / 50_000)
    return fp.Pool(rng.normal(size=3 * 10**6), breaks.searchsorted), "constant", 50_000, None, seed


def verdict_row(name, cases):
    runs = [
        timed(lambda f=f, c=c, k=k, d=d, s=s: fp.check(f, c, pieces=k, domain=d, eps=0.1, rng=s), 1)
        for f, c, k, d, s in cases
    ]
    verdicts = ", ".join(f"{n} {word}" for word, n in Counter(r.decision for r, _ in runs).items())
    queries = [result.queries for result, _ in runs]
    return name, verdicts, median(queries), max(queries), duration(np.median([t for _, t in runs]))


def hundred_pieces(seed):
    edges, heights = random_edges(100, seed), np.random.default_rng(seed + 1).normal(size=101)
    yield "steps", "constant", lambda x: heights[np.searchsorted(edges, x)], edges[1:-1]
    yield "kinks", "polynomial(1)", lambda x: np.interp(x, edges, heights), edges[1:-1]
    yield "C2 cubic spline", "polynomial(3)", CubicSpline(edges, heights, bc_type="natural"), edges[1:-1]


def adaptive_calls(f, breaks, name):
    """Calls until every break lies between two points 1e-5 apart, which the peer itself cannot tell."""
    from adaptive import Learner1D
    from adaptive.learner.learner1D import curvature_loss_function, resolution_loss_function

    loss = resolution_loss_function(min_length=1e-5) if name == "steps" else curvature_loss_function()
    learner = Learner1D(f, (0, 1), loss)
    for calls in range(1, PEER_LIMIT + 1):
        x = learner.ask(1)[0][0]
        learner.tell(x, float(f(x)))
        if calls % 50 == 0:
            seen = np.sort(list(learner.data))
            placed = np.diff(seen)[np.searchsorted(seen, breaks) - 1] <= 1e-5
            if placed.all():
                break
    return f"{placed.sum()} of {len(breaks)} after {calls:,}"


def recoveries():
    for cases in zip(*map(hundred_pieces, SEEDS), strict=True):
        name, cls, first, breaks = cases[0]
        fits = [
            fp.recover(case[2], cls, domain=(0, 1), eps=0.01, rng=s)
            for s, case in zip(SEEDS, cases, strict=True)
        ]
        right = [(fit, case[3]) for fit, case in zip(fits, cases, strict=True) if fit.pieces == 100]
        error = max(np.abs(fit.breakpoints - true).max() for fit, true in right)
        queries = median(fit.queries for fit in fits)
        yield (
            name,
            f"{len(right)} of {len(fits)}",
            f"{error:.0e}",
            queries,
            adaptive_calls(first, breaks, name),
        )


def counts():
    def tree(seed):
        rng = np.random.default_rng(seed)
        x = rng.random((150_000, 1))
        model = DecisionTreeRegressor(max_leaf_nodes=30_000).fit(
            x, np.sin(9 * x[:, 0]) + rng.normal(size=len(x))
        )
        return lambda x: model.predict(np.reshape(x, (-1, 1)))

    def interpolation(seed):
        knots, values = random_edges(25_000, seed), np.random.default_rng(seed + 1).normal(size=25_001)
        return lambda x: np.interp(x, knots, values)

    work = [
        ("regression tree", tree, "constant", 30_000),
        ("`np.interp`", interpolation, "polynomial(1)", 25_000),
    ]
    for name, make, cls, true in work:
        results = [fp.count(make(s), cls, domain=(0, 1), eps=0.1, rng=s) for s in SEEDS]
        worst = max(abs(result.estimate / true - 1) for result in results)
        yield name, true, f"{worst:.0%}", median(result.queries for result in results)


def distances():
    for degree in (0, 2):
        glitchy = (with_glitches(polynomials(7, degree, equal=False, seed=s), 0.1) for s in SEEDS)
        cls = f"polynomial({degree})" if degree else "constant"
        results = [
            fp.distance(f, cls, pieces=7, domain=(0, 1), rng=s) for s, f in zip(SEEDS, glitchy, strict=True)
        ]
        low, high = min(r.low for r in results), max(r.high for r in results)
        covered = sum(r.low <= 0.1 <= r.high for r in results)
        yield (
            cls,
            f"{covered} of {len(results)}",
            f"{low:.3f}",
            f"{high:.3f}",
            median(r.queries for r in results),
        )


def main():
    table(["`check`", "Verdicts", "Median queries", "Most", "Median time"], checks())
    table(["`recover`", "All pieces found", "Worst break", "Median queries", "python-adaptive"], recoveries())
    table(["`count`", "Pieces", "Worst error of the estimate", "Median queries"], counts())
    table(["`distance`", "Covers 0.1", "Least `low`", "Greatest `high`", "Median queries"], distances())
