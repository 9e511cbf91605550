"""Exact binomial tails, and the confidence bounds and sample sizes that follow from them."""

import math

import numpy as np
from numpy.typing import ArrayLike

from funcprobe.arrays import Floats


def at_least(hits: ArrayLike, trials: ArrayLike, chance: ArrayLike) -> Floats:
    """P(Binomial(trials, chance) >= hits), for whole numbers or arrays of them."""
    from scipy.special import betainc

    a, b, p = _beta_shape(hits, trials, chance)
    return np.where(a <= 0, 1.0, np.where(b <= 0, 0.0, betainc(np.maximum(a, 1), np.maximum(b, 1), p)))


def at_most(hits: ArrayLike, trials: ArrayLike, chance: ArrayLike) -> Floats:
    """P(Binomial(trials, chance) <= hits). It keeps its digits where 1 - `at_least` would lose them."""
    from scipy.special import betaincc

    a, b, p = _beta_shape(np.add(hits, 1), trials, chance)
    return np.where(a <= 0, 0.0, np.where(b <= 0, 1.0, betaincc(np.maximum(a, 1), np.maximum(b, 1), p)))


def upper_bound(hits: int, trials: int, alpha: float) -> float:
    """Clopper and Pearson's one-sided bound: the chance exceeds it with probability at most `alpha`."""
    from scipy.special import betainccinv

    return 1.0 if hits >= trials else float(betainccinv(hits + 1, trials - hits, alpha))


def lower_bound(hits: int, trials: int, alpha: float) -> float:
    """Clopper and Pearson's one-sided bound: the chance is below it with probability at most `alpha`."""
    from scipy.special import betaincinv

    return 0.0 if hits <= 0 else float(betaincinv(hits, trials - hits + 1, alpha))


def clean_run(chance: float, alpha: float) -> int:
    """The fewest trials in which an event of this chance stays away with probability at most `alpha`."""
    return math.ceil(math.log(alpha) / math.log1p(-chance))


def _beta_shape(hits: ArrayLike, trials: ArrayLike, chance: ArrayLike) -> tuple[Floats, Floats, Floats]:
    a = np.asarray(hits, dtype=float)
    return a, np.asarray(trials, dtype=float) - a + 1, np.asarray(chance, dtype=float)
