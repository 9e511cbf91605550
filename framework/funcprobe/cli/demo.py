"""The command that shows funcprobe at work on real functions."""

from collections.abc import Iterator
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np

import funcprobe as fp
from funcprobe.arrays import Floats
from funcprobe.cli.demo_model import model_example
from funcprobe.results import Result

# United States federal income tax for 2023, single filers: where each bracket starts, and its rate.
_BRACKETS = np.array([0, 11_000, 44_725, 95_375, 182_100, 231_250, 578_125])
_RATES = np.array([0.10, 0.12, 0.22, 0.24, 0.32, 0.35, 0.37])


def demo() -> None:
    """Try funcprobe on a time zone, a spline, a tax schedule, a look-up table and a model."""
    for title, result in _examples():
        print(f"== {title}\n{result}\n")


def income_tax(income: Floats) -> Floats:
    """The tax in dollars, rounded to cents."""
    above = np.maximum(np.asarray(income)[..., None] - _BRACKETS, 0)
    tax: Floats = np.round(above @ np.diff(_RATES, prepend=0), 2)
    return tax


def new_york_offset(seconds: float) -> float:
    """Hours ahead of UTC at a Unix time."""
    offset = datetime.fromtimestamp(seconds, ZoneInfo("America/New_York")).utcoffset()
    return offset.total_seconds() / 3600 if offset else 0.0


def _examples() -> Iterator[tuple[str, Result]]:
    from scipy.interpolate import CubicSpline

    rng = np.random.default_rng(0)
    years = tuple(datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (2000, 2025))
    for pieces in (51, 17):
        title = f"Has New York's UTC offset, from 2000 to 2024, at most {pieces} constant pieces?"
        yield title, fp.check(new_york_offset, "constant", pieces=pieces, domain=years, rng=0)

    spline = CubicSpline(np.linspace(0, 1, 101), rng.normal(size=101))
    yield (
        "How many pieces has SciPy's cubic spline on 100 intervals?",
        fp.count(spline, "polynomial(3)", domain=(0, 1), rng=0),
    )

    title = "What is the tax on an income? It is rounded to cents, so atol is half a cent."
    yield title, fp.recover(income_tax, "polynomial(1)", domain=(0, 1e6), atol=0.005, rng=0)

    knots, values = np.sort(rng.random(999_999)), rng.normal(size=999_999)
    title = "Has a look-up table, interpolated linearly, at most a million straight pieces?"
    yield (
        title,
        fp.check(
            lambda x: np.interp(x, knots, values),
            "polynomial(1)",
            pieces=10**6,
            domain=(0, 1),
            eps=0.1,
            rng=0,
        ),
    )

    yield model_example()
