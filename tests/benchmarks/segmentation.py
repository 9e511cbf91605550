"""`recover` on tables, beside skchange, fastcpd and ruptures."""

import warnings

import numpy as np
from tests import specimens
from tests.benchmarks.measure import duration, peak_megabytes, table, timed

import funcprobe as fp

SEED = 1000
WORK = [
    ("constants", 1000),
    ("cubics", 10),
    ("cubics", 1000),
    ("cubics", 50_000),
    ("spline", 1000),
    ("sines", 1000),
    ("gaussians", 1000),
    ("formula", 1000),
]


def fpop(x, y):
    from skchange.detectors import FPOP

    return FPOP(penalty=1e-9).fit(y[:, None]).predict(y[:, None])


def ours(x, y, cls):
    fit = fp.recover(fp.Table(x, y), cls)
    return lambda: np.searchsorted(x, fit.breakpoints - 1e-9)


def score(found, cuts, slack=0):
    """How many true breaks were found within so many rows, and how many breaks in all."""
    found = np.sort(np.append(found, np.inf))
    right = (found[np.searchsorted(found, cuts - slack)] <= cuts + slack).sum()
    return f"{right:,} of {len(cuts):,}" + (
        f", among {len(found) - 1:,}" if len(found) - 1 != len(cuts) else ""
    )


def large_tables():
    x, y, _, cuts = specimens.table(10**6, 1000, "constants", SEED)
    found, unit = timed(lambda: fpop(x, y), 10)
    yield "skchange FPOP on constants", 1000, score(found, cuts), duration(unit), "1", "", ""
    for kind, pieces in WORK:
        costs = []
        for scale in (1, 10):
            x, y, cls, cuts = specimens.table(scale * 10**6, scale * pieces, kind, SEED)

            def work(x=x, y=y, cls=cls):
                return ours(x, y, cls)

            found, seconds = timed(work, 10)
            costs.append((score(found(), cuts), seconds, peak_megabytes(work)))
        (right, seconds, memory), (_, longer, more) = costs
        growth = f"{longer / seconds:.1f}, {more / memory:.1f}"
        yield kind, pieces, right, duration(seconds), f"{seconds / unit:.2f}", f"{memory:.0f} MB", growth


def peers(x, y, degree, pieces):
    """Each peer with a cost that matches the class, and a penalty for exact data or the true count."""
    import ruptures
    from fastcpd import segmentation
    from skchange.detectors import PELT, MovingWindow
    from skchange.interval_scorers import CostChangeScore, LinearRegressionCost

    data = np.column_stack([y, np.vander(2 * x - 3, degree + 1)])
    if degree == 0:
        yield "skchange FPOP", lambda: fpop(x, y)
        yield (
            "fastcpd",
            lambda: segmentation.mean(y, variance_estimation=np.eye(1) * 1e-9, cp_only=True).cp_set,
        )
        yield "ruptures KernelCPD", lambda: ruptures.KernelCPD("linear").fit(y).predict(pen=1e-6)[:-1]
        return
    cost = LinearRegressionCost(response_col=0)
    window = MovingWindow(CostChangeScore(cost), bandwidth=len(x) // pieces // 4, penalty=1e-6)
    yield "skchange MovingWindow", lambda: window.fit(data).predict(data)
    yield "skchange PELT", lambda: PELT(cost, penalty=1e-6).fit(data).predict(data)
    yield (
        "fastcpd",
        lambda: (
            segmentation.lm(
                data, beta=1e-3, variance_estimation=np.eye(1), cost_adjustment=None, cp_only=True
            ).cp_set
        ),
    )
    yield (
        "ruptures BottomUp",
        lambda: ruptures.BottomUp("linear", min_size=5).fit(data).predict(pieces - 1)[:-1],
    )


def small_tables(rows=2000, pieces=10):
    for kind, degree in (("constants", 0), ("cubics", 3), ("spline", 3)):
        x, y, cls, cuts = specimens.table(rows, pieces, kind, SEED)
        found, seconds = timed(lambda x=x, y=y, cls=cls: ours(x, y, cls))
        yield kind, "funcprobe", score(found(), cuts, 2), f"{1000 * seconds:,.1f} ms"
        for name, work in peers(x, y, degree, pieces):
            found, seconds = timed(work, 2)
            yield kind, name, score(found, cuts, 2), f"{1000 * seconds:,.1f} ms"


def main():
    header = ["1e6 rows of", "Pieces", "Breaks at the right row", "Time", "In FPOP's times", "Peak memory"]
    table([*header, "Growth of both at ten times the size"], large_tables())
    with warnings.catch_warnings(action="ignore"):
        table(["2,000 rows, 10 pieces", "Tool", "Breaks within 2 rows", "Time"], small_tables())
