"""Algorithm 2 of Bogdanov and Taschin, "Estimating Euclidean distance to linearity"."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from funcprobe import Cost, Estimate, Estimator, Floats, Probe, Problem, hookimpl
from funcprobe_plugins.estimators.independence import require_fair_bits, require_independent
from funcprobe_plugins.estimators.sample import Sample, degrees_of_rows

_FEWEST_ROWS = 16


@dataclass(frozen=True)
class Pairs(Estimator):
    """Averages f(x) f(y) <x, y> over all pairs of independent rows, in O(mn) time and O(m + n) memory.

    `rows` fixes the number of rows to draw.
    """

    name = "pairs"
    rows: int | None = None

    def __post_init__(self) -> None:
        if self.rows is not None and not self.rows >= _FEWEST_ROWS:
            raise ValueError(f"rows must be at least {_FEWEST_ROWS}")

    @hookimpl
    def serves(self, problem: Problem) -> bool | str:
        if problem.level > 1:
            return "it measures level 1"
        if len(problem.features.curved):
            return 'for inputs of many values it measures only of="linear"'
        if problem.bounded and not (problem.on_cube or (problem.table is not None and problem.linear)):
            return "its finite-sample interval is for fair bits: leave bound out"
        rows = problem.budget if problem.table is None else len(problem.table)
        return rows >= _FEWEST_ROWS or f"it needs {_FEWEST_ROWS} rows"

    @hookimpl
    def cost(self, problem: Problem) -> Cost:
        rows = self.fixed_rows(problem)
        return Cost(rows, fixed=True) if rows else Cost(rows_needed(problem, 1))

    @hookimpl
    def estimate(self, problem: Problem, probe: Probe) -> Iterator[Estimate]:
        sample, fixed = Sample(problem, probe), self.fixed_rows(problem)
        if problem.table is not None:
            if problem.bounded:
                require_fair_bits(problem)
            require_independent(problem, probe, sample)
        sums = _Sums(problem)

        def estimate() -> Estimate:
            sums.update(sample)
            found = (_bounded if problem.bounded else _asymptotic)(problem, sample, sums)
            return self.finish(problem, found, sums.covariances(sample))

        estimates = sample.estimates(fixed or max(rows_needed(problem, 0.4), _FEWEST_ROWS), estimate)
        return islice(estimates, 1 if fixed else None)

    def fixed_rows(self, problem: Problem) -> int | None:
        """The rows to draw, if they do not depend on f. The finite-sample interval allows one look."""
        if self.rows or not problem.bounded:
            return self.rows and int(self.rows)
        return math.ceil(rows_needed(problem, 4))

    def finish(self, problem: Problem, estimate: Estimate, covariances: Floats) -> Estimate:
        return estimate


def rows_needed(problem: Problem, noise: float) -> float:
    """The m at which a variance of noise / m + 2 p / m^2 gives the half-width eps."""
    unit = (8 / problem.alpha if problem.bounded else problem.quantile() ** 2) / problem.eps**2
    return unit * noise / 2 + math.sqrt((unit * noise / 2) ** 2 + 2 * problem.features.width * unit)


class _Sums:
    """The sums of the features z, and of y z, over the rows so far."""

    def __init__(self, problem: Problem) -> None:
        self._features, self._rows = problem.features, 0
        self.plain, self.weighted = self._both = np.zeros((2, problem.features.width))

    def update(self, sample: Sample) -> None:
        for rows, points in sample.chunks(self._rows):
            self._both += np.stack([np.ones(len(points)), sample.y[rows]]) @ self._features(points)
        self._rows = len(sample.y)

    def covariances(self, sample: Sample) -> Floats:
        covariances: Floats = (self.weighted - sample.y.mean() * self.plain) / len(sample.y)
        return covariances


def _asymptotic(problem: Problem, sample: Sample, sums: _Sums) -> Estimate:
    m, mean, width = len(sample.y), float(sample.y.mean()), problem.features.width
    if not np.ptp(sample.y):
        return Estimate(math.nan, 0, 1, mean, 0)
    y, total = sample.y - mean, m * sums.covariances(sample)
    wholes, pairs, lengths = y * y * m / (m - 1), np.empty(m), np.empty(m)
    for rows, points in sample.chunks():
        z = problem.features(points)
        lengths[rows] = y[rows] ** 2 * np.einsum("ij,ij->i", z, z)
        pairs[rows] = (y[rows] * (z @ total) - lengths[rows]) / (m - 1)  # a row's mean over its pairs
    variance = float(wholes.mean())
    # A table's columns were centred by their own means, which makes any two rows slightly alike.
    share = float(pairs.mean()) / variance - (problem.table is not None) * width / (m * (m - 1))
    influences = (2 * pairs - min(max(share, 0), 1) * wholes) / variance
    influences -= influences.mean()
    degrees = degrees_of_rows(influences, wholes)
    # The influences hold the noise of the pairs twice. That noise alone is a floor.
    noise = 2 * width / (m * (m - 1))
    error = math.sqrt(max(influences.var() / m - noise, noise))
    half = problem.quantile(degrees) * error if degrees >= 1 else math.inf
    return Estimate(share, share - half, share + half, mean, variance)


def _bounded(problem: Problem, sample: Sample, sums: _Sums) -> Estimate:
    """The paper's statistic as it stands, with Chebyshev's inequality for it and Hoeffding's for V."""
    y, features, m, n = sample.y, problem.features, len(sample.y), problem.features.width
    if not np.ptp(y):
        return Estimate(math.nan, 0, 1, float(y.mean()), 0)
    total = sums.weighted
    if problem.table is not None:  # undo the centring of the columns, to have them as ±1
        total = np.sum([y[rows] @ np.sign(features(points)) for rows, points in sample.chunks()], axis=0)
    weight, variance = float(total @ total - n * (y @ y)) / (m * (m - 1)), float(y.var(ddof=1))
    weight_error = math.sqrt((4 / m + 2 * n / (m * (m - 1))) / (0.9 * problem.alpha))
    variance_error = 2 * math.sqrt(math.log(20 / problem.alpha) / (2 * (m // 2)))
    low = (weight - weight_error) / (variance + variance_error)
    high = (weight + weight_error) / (variance - variance_error) if variance > variance_error else 1.0
    return Estimate(weight / variance, min(low, high), high, float(y.mean()), variance)
