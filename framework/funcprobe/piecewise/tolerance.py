"""How close counts as equal. The tolerance is fixed from a pilot, before any evidence is gathered."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from funcprobe.arrays import EPS, Floats
from funcprobe.classes.checked import CheckedClass
from funcprobe.oracles.laws import Rows
from funcprobe.oracles.oracle import Oracle, TableOracle
from funcprobe.piecewise.jitter import CLUSTER_QUERIES, Ask, measure_jitter

PILOT_POINTS = 32
_FLAT_LOOK = 512  # points, or up to 2/eps if that is more
PILOT_QUERIES = 2 * PILOT_POINTS + CLUSTER_QUERIES + _FLAT_LOOK
_TABLE_PILOT = 256
_UNSEEN_SCALE = 1e-3  # when the pilot meets only zeros


@dataclass(frozen=True)
class Tolerance:
    """A function of x and f(x) alone. `atol` is the user's, or else its typical size.

    The default leaves room for rounding that the pilot did not meet. `finest` leaves none.
    """

    at: Callable[[Floats, Floats], Floats]
    atol: float
    given: bool = False
    finest: "Tolerance | None" = None


def given_tolerance(atol: float) -> Tolerance:
    def at(x: Floats, y: Floats) -> Floats:
        # A value rounded to exactly atol is itself stored with rounding, which must not count.
        return atol * (1 + 1e-9) + np.minimum(atol, 4 * EPS * np.abs(y))

    return Tolerance(at, atol, given=True)


def pilot_tolerance(
    oracle: Oracle, cls: CheckedClass, ask: Ask, rng: np.random.Generator, eps: float
) -> Tolerance:
    """A tolerance that covers rounding alone. `ask` evaluates f."""
    law, size = oracle.law, PILOT_POINTS
    if isinstance(oracle, TableOracle):
        ask, size, rng = oracle.glance, _TABLE_PILOT, np.random.default_rng(0)  # one table, one tolerance
    if cls.degree == 0:  # values are only compared, so their scale does not matter
        return Tolerance(lambda x, y: _own_rounding(cls, x, y, EPS), 0.0)
    x = law.at((np.arange(size) + rng.random(size)) / size)
    y = ask(x)
    if "rounding" in cls.hooks.implemented:
        return _by_class(oracle, cls, ask, x, y)
    # A function that is flat nearly everywhere shows its scale only to a longer look.
    while len(_sloped(x, y)) < 4 and len(x) < min(max(1 / eps, _FLAT_LOOK), 4096, oracle.meter.remaining / 4):
        more = law.at(rng.random(len(x)))
        x, y = np.concatenate([x, more]), np.concatenate([y, ask(more)])
    return _by_scale(oracle, ask, x, y, size)


def _by_class(oracle: Oracle, cls: CheckedClass, ask: Ask, x: Floats, y: Floats) -> Tolerance:
    """The class's own tolerance, widened by as much as f's jitter exceeds it."""
    precision = _precision(oracle, y)
    jitter = measure_jitter(oracle, ask, x, y, precision)
    own = np.maximum(_own_rounding(cls, jitter.x, jitter.y, precision), np.finfo(float).smallest_subnormal)
    factor = max(1.0, jitter.rounding(_margin(precision), cancellation=100 * own, unit=own))
    typical = factor * float(np.median(_own_rounding(cls, x, y, precision)))
    return Tolerance(lambda x, y: factor * _own_rounding(cls, x, y, precision), typical)


def _by_scale(oracle: Oracle, ask: Ask, x: Floats, y: Floats, most_sites: int) -> Tolerance:
    """A small part of f's spread, and its measured jitter."""
    precision, ordinary = _precision(oracle, y), _ordinary(_sloped(x, y))
    levels, flicker = _steadied(y)
    centre, spread = _centre_and_spread(ordinary, levels, flicker)

    def tolerance(relative: float, jitter: float, finest: Tolerance | None = None) -> Tolerance:
        floor = relative * spread + min(jitter, spread / 200) + 64 * flicker

        def at(x: Floats, y: Floats) -> Floats:
            tol: Floats = np.abs(y)
            if abs(centre) > spread:  # an offset costs a few ulps, and no more
                return floor + 4 * precision * tol + relative * np.minimum(tol, np.abs(y - centre))
            tol *= relative + 4 * precision
            tol += floor
            return tol

        return Tolerance(at, floor + 4 * precision * abs(centre), finest=finest)

    if oracle.codec.exact:
        return tolerance(64 * EPS, 0)
    sites = np.flatnonzero(np.isin(y, ordinary))[-most_sites:]
    jitter = measure_jitter(oracle, ask, x[sites], y[sites], precision)
    cancellation = max(1e-9, 256 * precision) * spread + 64 * jitter.quantum(below=1e-4 * spread)
    size = np.minimum(np.abs(jitter.y), np.abs(jitter.y - centre))
    finest, relative = 16 * precision, max(1e-11, 16 * precision)
    return tolerance(
        relative,
        jitter.on_steep_parts(jitter.rounding(_margin(precision), cancellation, less=relative * size)),
        tolerance(finest, jitter.rounding(16, cancellation, less=finest * size)),
    )


def _margin(precision: float) -> int:
    return 128 if precision <= EPS else 32  # float32 has few digits to spare


def _own_rounding(cls: CheckedClass, x: Floats, y: Floats, precision: float) -> Floats:
    tol = cls.rounding(x, y, precision)
    return 2 * EPS * np.abs(y) if tol is None else np.broadcast_to(tol, y.shape)


def _precision(oracle: Oracle, y: Floats) -> float:
    """The machine epsilon of f's values, which may be float32 even if they arrive as float64."""
    with np.errstate(over="ignore"):
        narrow = y.astype(np.float32)
    uses_its_digits = (narrow.view(np.uint32) & 0xF).astype(bool) & ((y % 1 != 0) | (np.abs(y) > 2**25))
    hidden = (
        not isinstance(oracle.law, Rows) and (narrow == y).all() and len(np.unique(y[uses_its_digits])) > 2
    )
    return max(oracle.codec.precision, float(np.finfo(np.float32).eps) if hidden else EPS)


def _steadied(y: Floats) -> tuple[Floats, float]:
    """The values with their flicker removed, and its size.

    A plateau made by cancellation, such as x - max(x - c, 0), takes values a few tiny powers of two apart.
    """
    values, index = np.unique(y, return_inverse=True)
    with np.errstate(over="ignore", invalid="ignore"):
        gaps = np.diff(values)
        flickers = (gaps < 2.0**-20) & (np.frexp(gaps)[0] * 64 % 1 == 0)
    level = np.maximum.accumulate(np.where(np.append(False, flickers), 0, np.arange(len(values))))
    return values[level][index], float(gaps[flickers].max(initial=0))


def _sloped(x: Floats, y: Floats) -> Floats:
    """The values off flat stretches and sentinels, which say nothing of rounding; smallest first."""
    y = y[np.unique(x, return_index=True)[1]]
    levels = _steadied(y)[0]
    values, counts = np.unique(levels, return_counts=True)
    flat = np.append(levels[1:][levels[1:] == levels[:-1]], values[counts > 4])
    sloped: Floats = np.unique(y[~np.isin(levels, flat)])
    return sloped[np.argsort(np.abs(sloped))]


def _ordinary(values: Floats) -> Floats:
    """Those below the first great leap in size, so that a huge branch cannot hide the rest."""
    size, few = np.abs(values), max(3, len(values) // 10)
    leaps = np.flatnonzero(size[few:] / 1e4 > size[few - 1 : -1])
    return values[: few + leaps[0]] if len(leaps) else values


def _centre_and_spread(ordinary: Floats, y: Floats, flicker: float) -> tuple[float, float]:
    if len(ordinary) >= 4:
        centre = ordinary[(len(ordinary) - 1) // 2]
        return float(centre), float(np.median(np.sort(np.abs(ordinary - centre))[1:]))
    # Levels alone cannot tell a scale from a sentinel, so take the least scale that they allow.
    gaps = np.diff(np.unique(np.append(y[np.abs(y) > 64 * flicker], 0)))
    centre = ordinary[0] if len(ordinary) else y[np.abs(y).argmin()]
    return float(centre), float(gaps.min(initial=1)) if len(gaps) else _UNSEEN_SCALE
