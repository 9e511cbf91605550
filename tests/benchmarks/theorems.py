"""Hanneke and Yang's theorems, measured. It prints tables and draws docs/images/theorems.png."""

import math
import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import funcprobe as fp
from funcprobe.stats.binomial import lower_bound, upper_bound
from funcprobe.testing.functions import hard_pair, just_far, piecewise_member

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "theorems.png"
EPS, LINES = 0.4, "polynomial(1)"
PIECES = [10**power for power in range(3, 10)]
# The method, class, pieces and alpha, and the runs on each of two functions.
TRIALS = [
    ("active", "constant", 10**4, 1 / 3, 600),
    ("active", "constant", 10**4, 0.05, 400),
    ("active", LINES, 10**4, 1 / 3, 200),
    ("constant-active", "constant", 10**4, 1 / 3, 2000),
    ("constant-active", "constant", 10**4, 0.05, 1000),
    ("constant-passive", "constant", 10, 1 / 3, 300),
    ("learn", LINES, 100, 1 / 3, 500),
    ("learn", LINES, 100, 0.05, 500),
    ("interpolate", "polynomial(3)", 1, 1 / 3, 1000),
    ("interpolate", "polynomial(3)", 1, 0.05, 1000),
]


def check(f, name, pieces, method, alpha=0.05, rng=0):
    return fp.check(f, name, pieces=pieces, domain=(0, 1), eps=EPS, alpha=alpha, method=method, rng=rng)


def cost(name, pieces, method, alpha=0.05):
    """The queries that accepting half as many pieces took."""
    verdict = check(piecewise_member(name, pieces // 2), name, pieces, method, alpha)
    assert verdict.decision == "accept"
    return verdict.queries


def shown(cell):
    if not isinstance(cell, int):
        return cell
    return f"{cell:,}" if cell <= 10**4 else f"{cell:.2e}".replace("e+0", "e").replace("e+", "e")


def table(heading, rows):
    for row in (heading, ["---"] * len(heading), *rows):
        print("|", " | ".join(map(shown, row)), "|")
    print()


def costs(active_axes, passive_axes):
    curves = {
        "active, lines": [cost(LINES, k, "active") for k in PIECES],
        "constant-active": [cost("constant", k, "constant-active") for k in PIECES],
        "learn, lines": [cost(LINES, k, "learn") for k in PIECES[:4]],
    }
    for label, queries in curves.items():
        active_axes.loglog(PIECES[: len(queries)], queries, "o-", label=label)
    active_axes.set(
        title="Theorem 1: active queries are flat in k", xlabel="pieces k", ylabel="queries, α = 0.05"
    )
    passive = [cost("constant", k, "constant-passive", 1 / 3) for k in PIECES[:4]]
    planned = [fp.plan("constant", pieces=k, eps=EPS, alpha=1 / 3, method="constant-passive") for k in PIECES]
    passive_axes.loglog(
        PIECES, [one.paper_samples for one in planned], "--", color="grey", label="the paper's proof"
    )
    passive_axes.loglog(PIECES, [one.samples for one in planned], color="C0", label="planned")
    passive_axes.loglog(PIECES[:4], passive, "o", color="C0", label="measured")
    passive_axes.set(
        title="Theorem 2: passive samples grow as √k", xlabel="pieces k", ylabel="samples, α = 1/3"
    )
    curves["constant-passive, α = 1/3"] = passive
    curves["the same, planned"] = [one.samples for one in planned]
    rows = [
        [f"1e{round(math.log10(k))}", *((queries[i:] or ["-"])[0] for queries in curves.values())]
        for i, k in enumerate(PIECES)
    ]
    table(["k", *curves], rows)
    print(f"Passive samples grow as k^{np.polyfit(np.log(PIECES[:4]), np.log(passive), 1)[0]:.3f}.\n")


def hardness(axes):
    """How often a sample shows two values in one of the k cells, which alone tells the pair apart."""
    rng, ratios = np.random.default_rng(0), np.geomspace(0.1, 10, 11)
    for pieces, marker in zip(PIECES[::3], "os^", strict=True):
        far = hard_pair("constant", pieces)[1]

        def exposed(size, far=far, pieces=pieces):
            x = np.sort(rng.random(size))
            first = np.flatnonzero(np.diff(np.floor(x * pieces)) == 0)
            return (far(x[first]) != far(x[first + 1])).any()

        rates = [np.mean([exposed(round(ratio * pieces**0.5)) for _ in range(300)]) for ratio in ratios]
        axes.semilogx(ratios, rates, f"{marker}-", label=f"k = 1e{round(math.log10(pieces))}")
    axes.set(
        title="Theorem 2: fewer than √k samples cannot do",
        xlabel="samples / √k",
        ylabel="chance to tell the hard pair apart",
    )


def error_rates(axes):
    rows = []
    for place, (method, name, pieces, alpha, runs) in enumerate(TRIALS):
        # A polynomial that is changed on exactly eps is the hardest case for interpolation.
        far = just_far(name, pieces, eps=EPS) if pieces > 1 else lambda x: x**3 + (x < EPS)
        rates = []
        for f, right, shift in ((piecewise_member(name, pieces), "accept", -0.15), (far, "reject", 0.15)):
            wrong = sum(check(f, name, pieces, method, alpha, seed).decision != right for seed in range(runs))
            rates.append(rate := wrong / runs)
            spread = [[rate - lower_bound(wrong, runs, 0.025)], [upper_bound(wrong, runs, 0.025) - rate]]
            colour, label = ("C0", "k equal pieces") if right == "accept" else ("C1", "just far")
            axes.errorbar(
                rate, place + shift, xerr=spread, fmt="o", color=colour, label=None if place else label
            )
        axes.vlines(alpha, place - 0.4, place + 0.4, color="black", label=None if place else "α")
        rows.append([method, name, pieces, runs, *(f"{value:.3f}" for value in (alpha, *rates))])
    axes.set_yticks(
        range(len(TRIALS)), [method + (", lines" if name == LINES else "") for method, name, *_ in TRIALS]
    )
    axes.invert_yaxis()
    axes.set(title="Error rates beside α", xlabel="share of runs, with 95% intervals")
    table(["method", "class", "k", "runs", "α", "member not accepted", "just far not rejected"], rows)


def times():
    rows = []
    for name in ("constant", "polynomial(3)", "shifted-sine", "gaussian"):
        rows.append([name])
        for pieces in (150, 600):
            f, start = piecewise_member(name, pieces), time.process_time()
            verdict = check(f, name, 200, "active")
            rows[-1].append(
                f"{verdict.decision}, {shown(verdict.queries)} queries, {time.process_time() - start:.2f} s"
            )
    table(["active, k = 200", "150 pieces", "600 pieces"], rows)


def main():
    figure = Figure(figsize=(11, 8), layout="constrained")
    panels = figure.subplots(2, 2).ravel()
    costs(panels[0], panels[1])
    hardness(panels[2])
    error_rates(panels[3])
    times()
    for axes, corner in zip(panels, ["lower right", "upper left", "upper left", "lower center"], strict=True):
        axes.legend(loc=corner)
        axes.grid(alpha=0.25)
    PICTURE.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(PICTURE, dpi=90)


if __name__ == "__main__":
    main()
