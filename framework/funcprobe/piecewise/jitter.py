"""Measuring how much f's values jitter within tight clusters of points, and how much of that is rounding."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from funcprobe.arrays import Floats
from funcprobe.oracles.laws import Rows
from funcprobe.oracles.oracle import Oracle, TableOracle

_CLUSTER = np.array([0.0, 0.1733, 0.4391, 0.7907, 1.0])  # uneven, so that rounding cannot keep step
_OF_EACH_WIDTH = 5
CLUSTER_QUERIES = 2 * _OF_EACH_WIDTH * len(_CLUSTER)

Ask = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Jitter:
    """For each cluster: a point and its value, the jitter, and the error that rounding x could cause."""

    x: Floats
    y: Floats
    size: Floats
    from_x: Floats
    steepest: float  # what rounding x could cause on the steepest way from one site to the next

    def rounding(
        self, margin: float, cancellation: Floats | float, less: Floats | float = 0, unit: Floats | float = 1
    ) -> float:
        """A margin above the jitter, `less` what is covered, in units. Real noise does not count."""
        explained = cancellation + 32 * self.from_x
        if not (rounded := self.size <= explained).any():
            return 0.0
        needed = np.maximum(np.minimum(margin * self.size, explained) - less, 0) / unit
        return float(np.quantile(needed[rounded], 0.97, method="higher"))

    def on_steep_parts(self, measured: float) -> float:
        """Jitter that was measured, scaled to a steeper part of f that lies between the sites."""
        met = float(self.from_x.max(initial=0))
        return max(measured, min(measured * self.steepest / met, 32 * self.steepest)) if met else measured

    def quantum(self, below: float) -> Floats:
        """A difference of huge terms is a multiple of their ulp: each value's lowest bit, if it is tiny."""
        fraction, exponent = np.frexp(self.y)
        digits = np.abs(fraction * 2.0**53).astype(np.int64)
        lowest: Floats = np.ldexp((digits & -digits).astype(float), exponent - 53)
        return np.where(lowest < min(below, 2.0**-10), lowest, 0)


def measure_jitter(oracle: Oracle, ask: Ask, sites: Floats, values: Floats, precision: float) -> Jitter:
    x, y = _clusters(oracle, ask, sites, values, precision)
    with np.errstate(all="ignore"):
        gaps = (x[:, :, None] - x[:, None, :]) / (x[:, -1] - x[:, 0])[:, None, None] + np.eye(len(_CLUSTER))
        weights = 1 / gaps.prod(axis=2)  # they annihilate cubics
        size = np.abs((weights * (y - y[:, :1])).sum(axis=1)) / np.abs(weights).sum(axis=1)
        slope = np.median(np.abs(np.diff(y) / np.diff(x)), axis=1)
        order = np.argsort(sites)
        secants = np.abs(np.diff(values[order]) / np.diff(sites[order]) * sites[order][1:])
        steepest = precision * float(secants[np.isfinite(secants)].max(initial=0))
        return Jitter(x[:, 0], y[:, 0], size, precision * np.abs(x).max(axis=1) * slope, steepest)


def _clusters(oracle: Oracle, ask: Ask, x: Floats, y: Floats, precision: float) -> tuple[Floats, Floats]:
    """Clusters beside some of the sites x, and their values."""
    if isinstance(law := oracle.law, Rows):
        rows = np.searchsorted(law.x, x)[:, None] + np.arange(len(_CLUSTER))
        points = law.x[rows[rows[:, -1] < len(law.x)]]
        points = points if isinstance(oracle, TableOracle) else points[::3][: 2 * _OF_EACH_WIDTH]
        return points, ask(points)
    lo, hi = law.at(np.array([0.01, 0.99]))
    width = min(precision**0.72 * max(abs(lo), abs(hi)), (hi - lo) / 1000)
    # Rounding x matters most where f is steep. Wider clusters elsewhere show code that rounds x + 1e6.
    points = law.near(x[:, None] + width * _CLUSTER)
    last = ask(points[:, -1])
    with np.errstate(over="ignore"):
        steep, others = np.split(np.argsort(-np.abs((last - y) * x)), [_OF_EACH_WIDTH])
    others = np.sort(others)[:: 1 + len(others) // (_OF_EACH_WIDTH + 1)][:_OF_EACH_WIDTH]
    wide = law.near(x[others, None] + max(width, (hi - lo) * 1e-7) * _CLUSTER)
    inner = ask(np.concatenate([points[steep, 1:-1].ravel(), wide[:, 1:].ravel()]))
    tight, loose = np.split(inner, [len(steep) * (len(_CLUSTER) - 2)])
    tight = np.column_stack([y[steep], tight.reshape(-1, len(_CLUSTER) - 2), last[steep]])
    loose = np.column_stack([y[others], loose.reshape(-1, len(_CLUSTER) - 1)])
    return np.concatenate([points[steep], wide]), np.concatenate([tight, loose])
