"""How much `verify` settles, and what a class from one formula costs beside the built-in cubics."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from measure import duration, table, timed

import funcprobe as fp
from funcprobe.symbolic.numeric import evaluate
from funcprobe.symbolic.parser import parse

CUBIC = "a*x**3 + b*x**2 + c*x + d"
CLASSES = ["polynomial(3)", CUBIC, "a*log(x) + b/x", "a*sin(x) + b*cos(x) + c*x + d", "a*exp(b*x)"]
CLASSES += ["(a*x + b)/(x + c)", "a*exp(b*x) + c"]
DOMAIN = (1, 5)


def piecewise(name, pieces):
    tree, rng = parse(CUBIC if name == "polynomial(3)" else name), np.random.default_rng(0)
    breaks = np.linspace(*DOMAIN, pieces + 1)[1:-1] + rng.uniform(-1, 1, pieces - 1) / pieces
    values = {name: rng.uniform(0.2, 1, pieces) for name in tree.parameters}
    return lambda x: evaluate(tree, {"x": x} | {n: v[np.searchsorted(breaks, x)] for n, v in values.items()})


def fitting_row(name):
    cls, rng = fp.function_class(name, DOMAIN), np.random.default_rng(1)
    f, x = piecewise(name, 100), np.linspace(*DOMAIN, 1_000_000)
    rows_of_f, rows = fp.Table(x, f(x)), np.sort(rng.uniform(*DOMAIN, (2000, 16)))
    y = piecewise(name, 1)(rows)
    fits = timed(lambda: cls.fit_batch(rows, y, np.full(rows.shape, 1e-10)))
    runs = [timed(lambda g=g: fp.recover(g, cls, domain=DOMAIN, rng=0)) for g in (piecewise(name, 3), f)]
    runs.append(timed(lambda: fp.recover(rows_of_f, cls, rng=0)))
    found = ", ".join(str(fit.pieces) for fit, _ in runs)
    return [f"`{name}`", *(duration(seconds) for _, seconds in (fits, *runs)), found]


def verification():
    lines = (Path(__file__).parents[1] / "symbolic" / "families.txt").read_text().splitlines()
    results, times = [], []
    for formula, ends, *_ in (line.split("; ") for line in lines if line[0] != "#"):
        start = time.perf_counter()
        results.append(fp.verify(formula, domain=tuple(map(float, ends.split()))))
        times.append(time.perf_counter() - start)
    settled = sum(result.zero_measure_crossings is not None for result in results)
    exact = sum(result.dimension_low == result.dimension_high for result in results)
    table(
        ["Families", "Crossings settled", "Dimension exact", "Median time", "Slowest"],
        [[len(results), settled, exact, duration(np.median(times)), duration(max(times))]],
    )


def main():
    verification()
    jobs = ["2,000 fits of 16 points", "recover 3 pieces", "100 pieces", "100 pieces in 10⁶ rows"]
    table(["Class", *jobs, "Pieces found"], map(fitting_row, CLASSES))
    script = "import funcprobe as fp, time; t = time.process_time(); fp.function_class('a*exp(b*x) + c')"
    script += "; print(time.process_time() - t)"
    first = min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(3))
    print(f"The first formula class of a process takes {first:.2f} s.")


if __name__ == "__main__":
    main()
