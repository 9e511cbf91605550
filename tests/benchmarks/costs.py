"""Queries, time and memory of each question, class and access model, in the library and the command."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from tests.benchmarks.measure import duration, peak_megabytes, process, table, timed

import funcprobe as fp
from funcprobe.testing import piecewise_member

CLASSES = ("constant", "polynomial(3)", "shifted-sine", "gaussian", "a*log(x) + b/x")
DOMAIN = (1, 2)
PIECES = {"check": 10**5, "count": 10**4, "recover": 100, "distance": 7}


def ask(question, cls, pieces, access, scale=1):
    """The job, ready to run. A pool or table has 20 rows a piece, and at least 10,000."""
    f, options = piecewise_member(cls, pieces * scale, domain=DOMAIN, rng=1000), {"domain": DOMAIN}
    if access != "function":
        x = np.sort(np.random.default_rng(1000).uniform(*DOMAIN, scale * max(20 * pieces, 10**4)))
        f, options = (fp.Table(x, f(x)), {}) if access == "table" else (fp.Pool(x, f), {"vectorized": True})
    if question in ("check", "distance"):
        options["pieces"] = pieces * scale
    if question in ("check", "count"):
        options["eps"] = 0.1
    return partial(getattr(fp, question), f, cls, rng=1000, **options)


def cost(work):
    result, seconds = timed(work, 3)
    answered = result.decision == "accept" if hasattr(result, "decision") else result.complete
    queries = f"{result.queries:,}" + ("" if answered else " (no answer)")
    return f"{queries}; {duration(seconds)}; {peak_megabytes(work):.0f} MB"


def by_class():
    for cls in CLASSES:
        yield (
            f"`{cls}`",
            *(cost(ask(question, cls, pieces, "function")) for question, pieces in PIECES.items()),
        )


def by_access():
    for access in ("function", "pool", "table"):
        for scale in (1, 10):
            costs = [cost(ask(q, "polynomial(3)", pieces, access, scale)) for q, pieces in PIECES.items()]
            yield access + ("" if scale == 1 else ", ten times the size"), *costs


def commands(folder):
    for code in ("import numpy", "import funcprobe", "from funcprobe import check"):
        yield f"`python -c '{code}'`", duration(process("-c", code, repeats=15)[0])
    lines = [
        "check floor(1e6*x) --class constant --pieces 1e6 --domain 0 1 --eps 0.1",
        "count floor(1e6*x) --class constant --domain 0 1 --eps 0.1",
        "recover floor(100*x) --class constant --domain 0 1",
        "distance floor(8*x) --class constant --pieces 7 --domain 0 1",
        "plan --class gaussian --pieces 1e6",
        "verify a*exp(b*x)+c",
        "demo",
    ]
    for rows in (10**3, 10**6, 10**7):
        file = Path(folder, f"{rows}-rows.npy")
        np.save(file, np.column_stack([np.arange(rows), np.arange(rows) // 100 * 0.37]))
        lines.append(f"recover {file} --class constant")
    for line in lines:
        seconds, status = process("-m", "funcprobe", *line.split())
        yield (
            f"`funcprobe {line.replace(folder + '/', '')}`",
            duration(seconds) + (f" (exit {status})" if status else ""),
        )


def main():
    header = [f"`{question}`, {pieces:,} pieces" for question, pieces in PIECES.items()]
    table(["Class", *header], by_class())
    table(["Cubics from a", *header], by_access())
    with tempfile.TemporaryDirectory() as folder:
        table(["Command", "Wall time"], commands(folder))
