"""Least squares, where there are more rows than features. The columns may be correlated."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from funcprobe import Cost, Estimate, Estimator, Floats, Probe, Problem, hookimpl
from funcprobe_plugins.estimators.sample import Sample, degrees_of_rows
from funcprobe_plugins.estimators.splines import FEWEST_FEATURES, Splines

MOST_FEATURES = 5000
_MOST_DRAWN = 1000  # features, when the rows are ours to draw: beyond, other methods take less time
_SPARE = 5  # rows beyond the features
_RESOLVED = 1e-10  # the least mean square of a feature's own part that the normal equations resolve
_ROUNDING = 1e-24  # and the least that is more than rounding


class Regression(Estimator):
    """The adjusted R² of the fit on independent rows."""

    name = "regression"

    @hookimpl
    def serves(self, problem: Problem) -> bool | str:
        curved, table = len(problem.features.curved), problem.table
        width = problem.features.width + FEWEST_FEATURES * curved
        most = _MOST_DRAWN if table is None else MOST_FEATURES
        rows = problem.budget if table is None else len(table)
        if problem.level > 1:
            return "it measures level 1"
        if problem.bounded:
            return "it has no finite-sample interval: leave bound out"
        if curved and table is None:
            return "it cannot span the additive functions of inputs with so many values"
        if width > most:
            return f"it fits at most {most:,} features, and these inputs have {width:,}"
        hint = '; of="linear" needs fewer' if curved else ""
        return rows > width + _SPARE or f"{width:,} features need over {width + _SPARE:,} rows{hint}"

    @hookimpl
    def cost(self, problem: Problem) -> Cost:
        width, unit = problem.features.width, (problem.quantile() / problem.eps) ** 2
        return Cost(width + unit / 2)

    @hookimpl
    def estimate(self, problem: Problem, probe: Probe) -> Iterator[Estimate]:
        sample, features = Sample(problem, probe), problem.features
        if len(features.curved):
            yield _with_splines(problem, probe, sample)
            return
        fit = _Fit(features, features.width)
        first = 1.1 * features.width + 10 / problem.eps + _SPARE
        yield from sample.estimates(first, lambda: _estimate(problem, sample.y, *fit.residuals(sample)))


class _Fit:
    """The normal equations, which grow with the sample."""

    def __init__(self, features: Callable[[Floats], Floats], width: int) -> None:
        self._features, self._width = features, width
        self._gram = np.zeros((width + 2, width + 2))  # of 1, the features and y
        self._rows = 0

    def residuals(self, sample: Sample, refine: bool = True) -> tuple[Floats, int]:
        """The residuals of the best fit, and its rank with the constant."""
        from scipy.linalg import cho_solve, lapack

        for rows, points in sample.chunks(self._rows, self._width):
            block = np.column_stack([np.ones(len(points)), self._features(points), sample.y[rows]])
            self._gram += block.T @ block
        self._rows = len(sample.y)
        factor, order, rank, _ = lapack.dpstrf(self._gram[:-1, :-1], tol=_RESOLVED * self._rows)
        kept, targets = order[:rank] - 1, np.append(order[rank:] - 1, -1)
        # Each column weighs 1 and the features: first to fit a feature that was left out, and last to fit y.
        weights = np.zeros((self._width + 1, len(targets)))
        weights[kept] = cho_solve((factor[:rank, :rank], False), self._gram[np.ix_(kept, targets)])
        weights[targets[:-1], np.arange(len(targets) - 1)] = -1
        fitted, squares = [], np.zeros(len(targets) - 1)
        for _, points in sample.chunks(0, self._width):
            block = weights[0] + self._features(points) @ weights[1:]
            fitted.append(block[:, -1].copy())
            squares += (block[:, :-1] ** 2).sum(axis=0) / self._rows
        if refine and len(faint := np.flatnonzero(squares > _ROUNDING)):
            return self._with(weights[:, faint] / np.sqrt(squares[faint])).residuals(sample, refine=False)
        return sample.y - np.concatenate(fitted), int(rank)

    def _with(self, weights: Floats) -> "_Fit":
        """Adds small differences of features, magnified: y may be the time between two timestamps."""

        def features(points: Floats) -> Floats:
            own = self._features(points)
            return np.hstack([own, weights[0] + own @ weights[1:]])

        return _Fit(features, self._width + weights.shape[1])


def _estimate(problem: Problem, y: Floats, residuals: Floats, rank: int) -> Estimate:
    m, mean = len(y), float(y.mean())
    if not np.ptp(y):
        return Estimate(math.nan, 0, 1, mean, 0)
    wholes, parts = (y - mean) ** 2 * m / (m - 1), residuals**2 * m / (m - rank)
    variance = float(wholes.mean())
    rest = float(parts.mean()) / variance
    influences = (parts - rest * wholes) / variance
    degrees = min(degrees_of_rows(influences, wholes), m - rank)
    error = math.sqrt((influences.var() + 2 * rank * min(rest, 1) ** 2 / (m - rank)) / m)
    half = problem.quantile(degrees) * error if degrees >= 1 else 1.0
    skew = 1 + min(half / rest, 2) / 2 if rest else 1  # a mean of squares errs further up than down
    return Estimate(1 - rest, 1 - rest - half * skew, 1 - rest + half, mean, variance)


def _with_splines(problem: Problem, probe: Probe, sample: Sample) -> Estimate:
    """Adds knots to a column for as long as neighbours in it have alike residuals."""
    features, rows = problem.features, len(sample.y)
    room = min(max(rows // 2, features.width), MOST_FEATURES) - features.width
    splines = Splines(np.asarray(problem.table), features.curved, room)

    def both(points: Floats) -> Floats:
        return np.hstack([features(points), splines(points)])

    while True:
        residuals, rank = _Fit(both, features.width + splines.width).residuals(sample)
        estimate = _estimate(problem, sample.y, residuals, rank)
        missed, errors = np.divide(splines.missed(residuals, rank, probe.rng), estimate.variance or 1)
        if not splines.refine(missed > np.maximum(3 * errors, problem.eps / (10 * len(missed)))):
            # What is too faint to show in any one column can still add up over many.
            margin = math.hypot(estimate.high - estimate.share, problem.quantile() * math.hypot(*errors))
            high = max(estimate.high, estimate.share + missed.sum() + margin)
            note = f"The functions of a continuous column are cubic splines of up to {splines.most} terms."
            return estimate._replace(high=high if estimate.variance else 1, note=note)
