"""How much `verify` settles, and what a class from one formula costs beside the built-in cubics."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import funcprobe as fp
from funcprobe.symbolic.numeric import evaluate
from funcprobe.symbolic.parser import parse

CUBIC = "a*x**3 + b*x**2 + c*x + d"
CLASSES = ["polynomial(3)", CUBIC, "a*log(x) + b/x", "a*sin(x) + b*cos(x) + c*x + d", "a*exp(b*x)"]
CLASSES += ["(a*x + b)/(x + c)", "a*exp(b*x) + c"]
DOMAIN = (1, 5)


def seconds(job, repeats=3):
    def once():
        start = time.process_time()
        job()
        return time.process_time() - start

    return min(once() for _ in range(repeats))


def piecewise(name, pieces):
    tree, rng = parse(CUBIC if name == "polynomial(3)" else name), np.random.default_rng(0)
    breaks = np.linspace(*DOMAIN, pieces + 1)[1:-1] + rng.uniform(-1, 1, pieces - 1) / pieces
    values = {name: rng.uniform(0.2, 1, pieces) for name in tree.parameters}
    return lambda x: evaluate(tree, {"x": x} | {n: v[np.searchsorted(breaks, x)] for n, v in values.items()})


def fitting_row(name):
    cls, rng = fp.function_class(name, DOMAIN), np.random.default_rng(1)
    f, x = piecewise(name, 100), np.linspace(*DOMAIN, 1_000_000)
    table, rows = fp.Table(x, f(x)), np.sort(rng.uniform(*DOMAIN, (2000, 16)))
    y, found = piecewise(name, 1)(rows), []
    times = [
        seconds(lambda: cls.fit_batch(rows, y, np.full(rows.shape, 1e-10))),
        seconds(lambda: found.append(fp.recover(f, cls, domain=DOMAIN, rng=0).pieces)),
        seconds(lambda: found.append(fp.recover(table, cls, rng=0).pieces), repeats=1),
    ]
    return times, sorted(set(found))


def verification():
    lines = (Path(__file__).parents[1] / "symbolic" / "families.txt").read_text().splitlines()
    results, times = [], []
    for formula, ends, *_ in (line.split("; ") for line in lines if line[0] != "#"):
        start = time.perf_counter()
        results.append(fp.verify(formula, domain=tuple(map(float, ends.split()))))
        times.append(time.perf_counter() - start)
    settled = sum(result.zero_measure_crossings is not None for result in results)
    exact = sum(result.dimension_low == result.dimension_high for result in results)
    print("| Families | Crossings settled | Dimension exact | Median | Slowest |\n|---|---|---|---|---|")
    print(f"| {len(results)} | {settled} | {exact} | {np.median(times):.3f} s | {max(times):.2f} s |\n")


def main():
    verification()
    print("| Class | 2,000 fits of 16 points | recover, 100 pieces | the same, 1e6 rows | Pieces found |")
    print("|---|---|---|---|---|")
    for name in CLASSES:
        times, found = fitting_row(name)
        print(
            f"| `{name}` | {' | '.join(f'{1000 * t:.0f} ms' for t in times)} | {', '.join(map(str, found))} |"
        )
    script = "import funcprobe as fp, time; t = time.process_time(); fp.function_class('a*exp(b*x) + c')"
    script += "; print(time.process_time() - t)"
    first = min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(3))
    print(f"\nThe first formula class of a process takes {first:.2f} s.")


if __name__ == "__main__":
    main()
