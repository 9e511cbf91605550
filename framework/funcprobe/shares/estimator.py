"""The base of every estimator, and what its hooks return."""

from typing import NamedTuple

from funcprobe.arrays import Floats
from funcprobe.hookspecs import EstimatorHooks
from funcprobe.plugin import Plugin


class Estimator(Plugin):
    """A way to measure a share of the variance of f. Subclass it and implement `EstimatorHooks`."""

    family = "estimator"
    hook_specs = EstimatorHooks
    required_hooks = (("serves",), ("cost",), ("estimate",))


class Cost(NamedTuple):
    """The queries that a run takes: exactly if `fixed`, and otherwise when half the variance is explained."""

    queries: float
    fixed: bool = False


class Estimate(NamedTuple):
    """The share with its interval, and the moments of f in the units in which the `Probe` gave its values.

    The core cuts the interval down to [0, 1]. A variance of 0 says that f has not varied yet.
    """

    share: float
    low: float
    high: float
    mean: float
    variance: float

    exact: bool = False
    """Nothing was left to chance."""

    draws: int | None = None
    """How many values each input took, if that is fewer than the queries. Rarer values can be missed."""

    coefficients: Floats | None = None
    """The slope along each input, if the linear part was learned."""

    intercept: float | None = None

    note: str = ""
    """A sentence on what the answer assumes."""
