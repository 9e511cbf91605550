"""How close counts as equal. The tolerance is fixed from a pilot, before any evidence is gathered."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from funcprobe.arrays import EPS, Floats
from funcprobe.classes.checked import CheckedClass
from funcprobe.oracles.laws import Rows
from funcprobe.oracles.oracle import Oracle, TableOracle

PILOT_POINTS = 32
_CLUSTER = np.array([0.0, 0.1733, 0.4391, 0.7907, 1.0])  # uneven, so that rounding cannot keep step
_CLUSTERS = 10
_TABLE_PILOT = 256
PILOT_QUERIES = 2 * PILOT_POINTS + _CLUSTERS * len(_CLUSTER)


@dataclass(frozen=True)
class Tolerance:
    """A function of x and f(x) alone. `atol` is the user's, or else its typical size."""

    at: Callable[[Floats, Floats], Floats]
    atol: float
    given: bool = False


def given_tolerance(atol: float) -> Tolerance:
    def at(x: Floats, y: Floats) -> Floats:
        # A value rounded to exactly atol is itself stored with rounding, which must not count.
        return atol * (1 + 1e-9) + np.minimum(atol, 4 * EPS * np.abs(y))

    return Tolerance(at, atol, given=True)


def pilot_tolerance(
    oracle: Oracle, cls: CheckedClass, ask: Callable[[Floats], Floats], rng: np.random.Generator, eps: float
) -> Tolerance:
    """A tolerance that covers rounding alone. `ask` evaluates f."""
    law, size = oracle.law, PILOT_POINTS
    if isinstance(oracle, TableOracle):
        ask, size, rng = oracle.glance, _TABLE_PILOT, np.random.default_rng(0)  # one table, one tolerance
    if cls.degree == 0:  # values are only compared, so their scale does not matter
        return Tolerance(lambda x, y: _own_rounding(cls, x, y, EPS), 0.0)
    x = law.at((np.arange(size) + rng.random(size)) / size)
    y = ask(x)
    precision = _precision(oracle, y)
    if "rounding" in cls.hooks.implemented:
        typical = float(np.median(_own_rounding(cls, x, y, precision)))
        return Tolerance(lambda x, y: _own_rounding(cls, x, y, precision), typical)
    # A function that is flat nearly everywhere shows its scale only to a longer look.
    while len(np.unique(y)) == 1 and len(x) < min(1 / eps, 4096, oracle.meter.remaining / 4):
        more = law.at(rng.random(len(x)))
        x, y = np.concatenate([x, more]), np.concatenate([y, ask(more)])
        precision = _precision(oracle, y)
    centre, spread = _centre_and_spread(y)
    relative = 64 * EPS if oracle.codec.exact else max(1e-11, 16 * precision)
    floor = relative * spread
    if not oracle.codec.exact:
        # The rounding of a few huge values says nothing of the rest.
        sites = np.flatnonzero(np.abs(y - centre) <= 1000 * spread)[-size:]
        floor += _measured_rounding(
            *_clusters(oracle, ask, x[sites], y[sites], precision),
            precision,
            max(1e-9, 256 * precision) * spread,
        )

    def at(x: Floats, y: Floats) -> Floats:
        tol = np.abs(y - centre)
        tol *= relative
        tol += floor + 4 * precision * abs(centre)
        return tol

    return Tolerance(at, floor + 4 * precision * abs(centre))


def _own_rounding(cls: CheckedClass, x: Floats, y: Floats, precision: float) -> Floats:
    tol = cls.rounding(x, y, precision)
    return 2 * EPS * np.abs(y) if tol is None else np.broadcast_to(tol, y.shape)


def _precision(oracle: Oracle, y: Floats) -> float:
    """The machine epsilon of f's values, which may be float32 even if they arrive as float64."""
    with np.errstate(over="ignore"):
        narrow = y.astype(np.float32)
    uses_its_digits = (narrow.view(np.uint32) & 0xF).astype(bool) & (y % 1 != 0)
    hidden = not isinstance(oracle.law, Rows) and (narrow == y).all() and uses_its_digits.sum() > 4
    return max(oracle.codec.precision, float(np.finfo(np.float32).eps) if hidden else EPS)


def _centre_and_spread(y: Floats) -> tuple[float, float]:
    """Among distinct values, so that neither a flat stretch nor a sentinel sets the scale."""
    distinct = np.unique(y)
    if len(distinct) == 1:
        return float(distinct[0]), 0.0
    centre = distinct[np.argsort(np.abs(distinct))[(len(distinct) - 1) // 2]]
    gaps = np.sort(np.abs(distinct - centre))[1:]
    return float(centre), float(gaps[(len(gaps) - 1) // 2])


def _clusters(
    oracle: Oracle, ask: Callable[[Floats], Floats], x: Floats, y: Floats, precision: float
) -> tuple[Floats, Floats]:
    """Tight clusters beside the sites x, and their values. Rounding x matters most where f is steep."""
    if isinstance(law := oracle.law, Rows):
        rows = np.searchsorted(law.x, x)[:, None] + np.arange(len(_CLUSTER))
        points = law.x[rows[rows[:, -1] < len(law.x)]]
        points = points if isinstance(oracle, TableOracle) else points[::3][:_CLUSTERS]
        return points, ask(points)
    lo, hi = law.at(np.array([0.01, 0.99]))
    width = min(precision**0.72 * max(abs(lo), abs(hi)), (hi - lo) / 1000)
    points = law.near(x[:, None] + width * _CLUSTER)
    last = ask(points[:, -1])
    ranked = np.argsort(-np.abs((last - y) * x))
    chosen = np.append(ranked[: _CLUSTERS // 2], ranked[_CLUSTERS // 2 :: 6][: _CLUSTERS // 2])
    return points[chosen], np.column_stack([y[chosen], ask(points[chosen, 1:-1]), last[chosen]])


def _measured_rounding(x: Floats, y: Floats, precision: float, cancellation: float) -> float:
    """The jitter within clusters, as far as rounding x or cancellation can explain it."""
    with np.errstate(all="ignore"):
        gaps = (x[:, :, None] - x[:, None, :]) / (x[:, -1] - x[:, 0])[:, None, None] + np.eye(len(_CLUSTER))
        weights = 1 / gaps.prod(axis=2)  # they annihilate cubics
        jitter = np.abs((weights * (y - y[:, :1])).sum(axis=1)) / np.abs(weights).sum(axis=1)
        slope = np.median(np.abs(np.diff(y) / np.diff(x)), axis=1)
        explained = cancellation + 32 * precision * np.abs(x).max(initial=0) * slope
    rounded = jitter <= explained  # elsewhere it is a break or noise
    margin = 128 if precision <= EPS else 32  # float32 has few digits to spare
    if not rounded.any():
        return 0.0
    return float(np.quantile(np.minimum(margin * jitter, explained)[rounded], 0.97, method="higher"))
