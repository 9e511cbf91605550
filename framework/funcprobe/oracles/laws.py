"""Input laws of one variable. Testers work in quantiles u, and a law turns them into x."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from funcprobe.arguments import number
from funcprobe.arrays import EPS, Floats
from funcprobe.errors import InputError


class Law(ABC):
    """A law on the interval from `lo` to `hi`."""

    lo: float
    hi: float

    @abstractmethod
    def at(self, u: Floats) -> Floats:
        """The point at each quantile in [0, 1]. It never decreases, and is always safe to query."""

    @abstractmethod
    def below(self, x: Floats) -> Floats:
        """The mass strictly below each x."""

    @abstractmethod
    def between(self, a: Floats, b: Floats) -> Floats:
        """A point that halves each interval (a, b), or NaN where it is too narrow to halve."""

    def near(self, x: Floats) -> Floats:
        """A point close to each x that is safe to query."""
        return np.clip(x, *self.at(np.array([0.0, 1.0])))


class Uniform(Law):
    """The uniform law on an open interval."""

    def __init__(self, lo: float, hi: float) -> None:
        self.lo, self.hi = lo, hi
        # Halving stops at the floats' spacing on the domain's scale, so a jump at 0 costs no extra.
        self._grain = float(np.spacing(np.nextafter(max(abs(lo), abs(hi)), 0)))
        self._inside = (
            max(np.nextafter(lo, hi), lo + (hi - lo) * EPS / 2),
            min(np.nextafter(hi, lo), hi - (hi - lo) * EPS / 2),
        )

    def at(self, u: Floats) -> Floats:
        return np.clip(self.lo + u * (self.hi - self.lo), *self._inside)

    def below(self, x: Floats) -> Floats:
        return np.clip((x - self.lo) / (self.hi - self.lo), 0, 1)

    def between(self, a: Floats, b: Floats) -> Floats:
        return _halfway(a, b, self._grain)


class Distribution(Law):
    """A frozen continuous `scipy.stats` distribution."""

    def __init__(self, frozen: Any) -> None:
        self._frozen = frozen
        self.lo, self.hi = map(float, frozen.support())
        quartiles = np.asarray(frozen.ppf([0.25, 0.75]), dtype=float)
        if quartiles.shape != (2,) or not np.isfinite(quartiles).all():
            raise InputError("the domain's distribution must have one variable and valid parameters")
        self._grain = float(np.spacing(np.abs(quartiles).max()))

    def at(self, u: Floats) -> Floats:
        x: Floats = self._frozen.ppf(np.clip(u, EPS / 2, 1 - EPS / 2))
        return np.clip(x, np.nextafter(self.lo, self.hi), np.nextafter(self.hi, self.lo))

    def below(self, x: Floats) -> Floats:
        return np.asarray(self._frozen.cdf(x), dtype=float)

    def between(self, a: Floats, b: Floats) -> Floats:
        return _halfway(a, b, self._grain)


class Rows(Law):
    """Equal weight on each of some ascending points: row i of N owns the quantiles [i/N, (i+1)/N)."""

    def __init__(self, x: Floats) -> None:
        self.x = x
        self.lo, self.hi = float(x[0]), float(x[-1])

    def at(self, u: Floats) -> Floats:
        return self.x[np.clip((u * len(self.x)).astype(np.int64), 0, len(self.x) - 1)]

    def below(self, x: Floats) -> Floats:
        return np.searchsorted(self.x, x) / len(self.x)

    def between(self, a: Floats, b: Floats) -> Floats:
        first, stop = np.searchsorted(self.x, a, side="right"), np.searchsorted(self.x, b)
        return np.where(first < stop, self.x.take((first + stop) // 2, mode="clip"), np.nan)

    def near(self, x: Floats) -> Floats:
        return self.x.take(np.searchsorted(self.x, x), mode="clip")


def law_of(domain: Any) -> Law:
    """The law that a `domain` argument stands for."""
    if hasattr(domain, "ppf"):
        if not hasattr(domain, "pdf"):
            raise InputError("the domain's distribution must be continuous; list discrete inputs in a Pool")
        try:
            return Distribution(domain)
        except TypeError as error:
            raise InputError(f"the domain's distribution must be frozen: {error}") from error
    try:
        lo, hi = domain
    except (TypeError, ValueError):
        wanted = "(lo, hi) or a frozen scipy.stats distribution"
        raise InputError(f"domain must be {wanted}, not {domain!r}") from None
    lo, hi = number("the domain's lower end", lo), number("the domain's upper end", hi)
    if math.isinf(hi - lo):
        raise InputError(f"the width of the domain {domain!r} is too large for a float")
    if not np.nextafter(lo, math.inf) < hi:
        raise InputError(f"domain must be (lo, hi) with room between lo and a larger hi, not {domain!r}")
    return Uniform(lo, hi)


def _halfway(a: Floats, b: Floats, grain: float) -> Floats:
    middle = a + (b - a) / 2
    return np.where((b - a > grain) & (a < middle) & (middle < b), middle, np.nan)
