"""Intervals for the ratio of two means, from independent pairs (part, whole)."""

import math
from collections.abc import Callable

import numpy as np

from funcprobe.arrays import Floats
from funcprobe.stats.betting import refutes


def degrees_of_freedom(influences: Floats, wholes: Floats) -> float:
    """The degrees of freedom of a standard error, which heavy tails lower (Satterthwaite).

    `influences` are the draws' centred contributions to the error, and `wholes` those to the variance.
    """
    carriers = float(wholes.sum() ** 2 / (wholes @ wholes))  # how many draws saw f vary
    squares = (influences / (np.abs(influences).max() or 1.0)) ** 2
    spread = float(squares.var())
    return min(carriers - 1, 2 * len(squares) * float(squares.mean()) ** 2 / spread if spread else math.inf)


def student_interval(
    parts: Floats, wholes: Floats, quantile: Callable[[float], float]
) -> tuple[float, float]:
    """Asymptotic in the number of pairs."""
    ratio = float(parts.sum() / wholes.sum())
    influences = parts - ratio * wholes
    if (degrees := degrees_of_freedom(influences, wholes)) < 1:
        return -math.inf, math.inf
    half = quantile(degrees) * float(influences.std(ddof=1) / wholes.mean()) / math.sqrt(len(parts))
    return ratio - half, ratio + half


def betting_interval(
    parts: Floats, wholes: Floats, gain: float, spill: float, span: tuple[float, float], alpha: float
) -> tuple[float, float]:
    """Valid at all sizes at once if 0 <= whole <= 1, -spill <= part <= gain * whole + spill, and the
    ratio lies in `span`. The evidence against a ratio is monotone in it, so halving finds each end."""
    least, most = span

    def wins(payoffs: Floats, worst_loss: float) -> bool:
        return worst_loss > 0 and bool(refutes(np.maximum(1 + payoffs / worst_loss, 0), alpha / 2))

    def exceeds(ratio: float) -> bool:
        room = spill + (most if spill else ratio)
        return wins(parts - ratio * wholes, room)

    def falls_short(ratio: float) -> bool:
        room = spill + gain - (least if spill else ratio)
        return wins(ratio * wholes - parts, room)

    return _last(exceeds, least, most), _last(falls_short, most, least)


def _last(holds: Callable[[float], bool], start: float, stop: float) -> float:
    """The farthest point from `start` at which a monotone statement was seen to hold."""
    for _ in range(16):
        middle = (start + stop) / 2
        start, stop = (middle, stop) if holds(middle) else (start, middle)
    return start
