"""The law of one input among many."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable
from numbers import Real
from typing import Any

import numpy as np

from funcprobe.arrays import EPS, Floats, Values
from funcprobe.errors import InputError
from funcprobe.oracles.calls import missing

_MOST_LISTED = 256  # a discrete distribution with more values is treated as a continuous one


class Marginal(ABC):
    """`values` and `weights` are None unless the values are few enough to list."""

    values: Values | None = None
    weights: Floats | None = None
    gaussian = False
    numeric = True
    unusual = 1.0  # the chance of a value other than the usual one
    dtype: np.dtype[Any]
    mean: float
    deviation: float

    @abstractmethod
    def at(self, u: Floats) -> Values:
        """The value at each quantile in [0, 1)."""

    def draw(self, rng: np.random.Generator, shape: tuple[int, int]) -> Values:
        return self.at(rng.random(shape))


class Listed(Marginal):
    """A few numbers or labels. One that is listed twice is twice as likely."""

    values: Values
    weights: Floats

    def __init__(self, items: list[Any], weights: Floats | None = None) -> None:
        tally: dict[Any, float] = {}
        for item, weight in zip(items, np.ones(len(items)) if weights is None else weights, strict=True):
            tally[item] = tally.get(item, 0.0) + weight
        self.numeric = all(isinstance(item, Real | np.bool_) for item in tally)
        plain = self.numeric or all(isinstance(item, str) for item in tally)
        self.values = np.array(list(tally)) if plain else np.fromiter(tally, object, len(tally))
        if not tally or missing(self.values).any():
            raise InputError(f"an input needs at least one value, and none may be missing: {items!r}")
        if self.numeric and len(set(map(float, tally))) < len(tally):  # ids too large for floats
            self.numeric, self.values = False, np.fromiter(tally, object, len(tally))
        self.dtype = self.values.dtype
        self.weights = np.array(list(tally.values())) / sum(tally.values())
        self.unusual = float(np.sort(self.weights)[:-1].sum())
        self._edges = np.cumsum(self.weights)[:-1]
        numbers = self.values.astype(float) if self.numeric else np.arange(float(len(tally)))
        self.mean = float(self.weights @ numbers)
        self.deviation = math.sqrt(self.weights @ (numbers - self.mean) ** 2)

    def __str__(self) -> str:
        shown = ", ".join(map(str, self.values[:4])) + ", ..." * (len(self.values) > 4)
        return f"{'uniform' if np.ptp(self.weights) < EPS else 'biased'} on {{{shown}}}"

    def at(self, u: Floats) -> Values:
        if len(self._edges) == 1:
            return np.asarray(self.values.take((u >= self._edges[0]).view(np.uint8), mode="clip"))
        return self.values.take(np.searchsorted(self._edges, u, side="right"))

    def draw(self, rng: np.random.Generator, shape: tuple[int, int]) -> Values:
        if self.weights.tolist() != [0.5, 0.5]:
            return super().draw(rng, shape)
        size = math.prod(shape)
        bits = np.unpackbits(np.frombuffer(rng.bytes(-(-size // 8)), np.uint8), count=size)
        return self.values.take(bits, mode="clip").reshape(shape)


class Distributed(Marginal):
    """A frozen `scipy.stats` distribution."""

    def __init__(self, frozen: Any) -> None:
        self._frozen = frozen
        self._name = getattr(getattr(frozen, "dist", frozen), "name", type(frozen).__name__.lower())
        self._quantile = getattr(frozen, "ppf", None) or frozen.icdf
        self.dtype = np.dtype(np.float64)
        self.gaussian = self._name in ("norm", "normal", "standardnormal")
        self.mean = float(frozen.mean())
        self.deviation = float((getattr(frozen, "std", None) or frozen.standard_deviation)())
        self._lo, self._hi = map(float, frozen.support())
        if hasattr(frozen, "pmf"):
            self.unusual = 1 - float(frozen.pmf(self._quantile(0.5)))

    def __str__(self) -> str:
        return str(self._name)

    def at(self, u: Floats) -> Values:
        u = np.clip(u, EPS / 2, 1 - EPS / 2)
        if self._name == "uniform":  # ten times as fast as its ppf
            return self._lo + u * (self._hi - self._lo)
        return np.asarray(self._quantile(u), dtype=float)

    def draw(self, rng: np.random.Generator, shape: tuple[int, int]) -> Values:
        if hasattr(self._frozen, "rvs") and self._name != "uniform":
            return np.asarray(self._frozen.rvs(size=shape, random_state=rng), dtype=float)
        return super().draw(rng, shape)


def is_law(given: Any) -> bool:
    return (
        isinstance(given, list | tuple | range)
        or (isinstance(given, np.ndarray) and given.ndim > 0)
        or any(hasattr(given, method) for method in ("ppf", "icdf"))
    )


def identity_of(law: Any) -> Hashable:
    """A key that equal laws share, so that a list of n copies is sampled in one call."""
    try:
        if hasattr(law, "kwds") and type(law.dist).__module__.endswith("_distns"):
            key: Hashable = (law.dist.name, law.args, tuple(law.kwds.items()))
        else:
            key = (tuple(law), tuple(map(type, law)))
        hash(key)
    except TypeError:
        return id(law)
    return key


def marginal_of(law: Any) -> Marginal:
    if not is_law(law):
        raise InputError(f"an input's law must be a frozen distribution or a list of values, not {law!r}")
    if isinstance(law, tuple) and len(law) == 2 and any(isinstance(v, float) and v % 1 for v in law):
        raise InputError(
            f"inputs={law!r} could be a range or two values: write scipy.stats.uniform(lo, hi - lo) or a list"
        )
    try:
        if isinstance(law, list | tuple | range | np.ndarray):
            return Listed(law.tolist() if isinstance(law, np.ndarray) else list(law))
        lo, hi = map(float, law.support())
        if not lo <= hi:
            raise ValueError("its parameters are invalid")
        if hasattr(law, "pmf") and not hasattr(law, "pdf") and hi - lo < _MOST_LISTED:
            points = getattr(getattr(law, "dist", law), "xk", np.arange(hi - lo + 1))
            values = np.asarray(points, dtype=float) + (lo - points[0])
            weights = law.pmf(values)
            return Listed(values[weights > 0].tolist(), weights[weights > 0])
        return Distributed(law)
    except InputError:
        raise
    except (TypeError, ValueError, AttributeError) as error:
        wanted = "a frozen distribution of one variable, or a list of numbers or labels"
        raise InputError(f"an input's law must be {wanted}: {error}") from error
