"""Evidence by betting, which stays valid however long one goes on looking.

A ratio is a non-negative draw whose mean is at most 1 under the hypothesis. Staking a fraction of
one's wealth on each ratio cannot be expected to gain, so by Ville's inequality the wealth ever
reaches 1/alpha with probability at most alpha. Splitting it among stakes avoids having to pick one.
"""

import math

import numpy as np

from funcprobe.arrays import Bools, Floats

_STAKES = 0.99 * 0.45 ** np.arange(12)
_SHARES = np.append(0.5, 0.5 * 0.35 * 0.65 ** np.arange(11))  # of the wealth; they sum to under 1


def refutes(ratios: Floats, alpha: float) -> Bools:
    """Whether these draws show that their mean exceeds 1; for each column, if there are several."""
    log_wealth: Floats = np.logaddexp.reduce(_log_growth(ratios).T + np.log(_SHARES), axis=-1)
    return log_wealth >= -math.log(alpha)


def draws_needed(ratios: Floats, alpha: float) -> float:
    """A forecast of how many more such draws would refute the hypothesis."""
    growth = _log_growth(ratios)
    with np.errstate(divide="ignore", invalid="ignore"):
        draws = (-np.log(alpha * _SHARES) - growth) / (growth / len(ratios))
    return float(np.where(growth > 0, np.maximum(draws, 0), np.inf).min())


def mean_at_least(values: Floats, alpha: float) -> float:
    """A lower confidence bound on the mean of non-negative draws."""
    low, high = 0.0, float(values.mean())
    for _ in range(40 if high else 0):
        middle = (low + high) / 2
        low, high = (middle, high) if refutes(values / middle, alpha) else (low, middle)
    return low


def attempt_level(alpha: float, attempt: int) -> float:
    """The part of alpha for attempt 0, 1, 2, ...; the parts sum to alpha."""
    return alpha * 12 / ((attempt + 2) * (attempt + 3) * (attempt + 4))


def _log_growth(ratios: Floats) -> Floats:
    return np.array([np.log1p(stake * (ratios - 1)).sum(axis=0) for stake in _STAKES])
