"""How much of f must change for it to have k pieces?"""

import math
from dataclasses import dataclass, field
from typing import Any, Unpack

import numpy as np

from funcprobe.arguments import ADAPTIVE_BUDGET, whole
from funcprobe.arrays import Ints, Values
from funcprobe.classes.lookup import ClassLike
from funcprobe.errors import BudgetError
from funcprobe.oracles.laws import Rows
from funcprobe.oracles.meter import Access
from funcprobe.piecewise.assemble import Assembly
from funcprobe.piecewise.function import PiecewiseFunction, function_fields
from funcprobe.piecewise.robust import robust_fit, sharpened
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.study import Study, open_study
from funcprobe.piecewise.unavoidable import fewest_misses
from funcprobe.piecewise.verdict import chance, cost_line, out_of_budget
from funcprobe.results import HIDDEN, QueriedResult, counted
from funcprobe.stats.betting import attempt_level
from funcprobe.stats.binomial import lower_bound, upper_bound

MAX_FITTED_PIECES = 500
_CELLS = 5 * 10**7  # points times pieces in one dynamic programme
_TABLE_ROWS = 50_000  # a longer table is sampled
_WEAK = "The lower bound is weak: for this class it counts scattered glitches, but not whole extra pieces."


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Distance(QueriedResult):
    """The share of inputs that must change is in [`low`, `high`], and `fit` is wrong on at most `high`.

    `outliers` are the x seen at which `fit` is wrong, ascending, and `outlier_values` are f there.
    """

    low: float
    high: float
    complete: bool
    reason: str
    pieces: int
    fit: PiecewiseFunction
    outliers: Values
    outlier_values: Values
    function_class: str
    atol: float
    history: tuple[tuple[int, float, float], ...] = field(metadata=HIDDEN)  # queries, low, high

    def __str__(self) -> str:
        head = "Distance" if self.complete else "Incomplete"
        outliers = f"The nearest fit found misses {counted(len(self.outliers), 'point')} seen."
        lines = [f"{head}: {self.guarantee}", self.reason, outliers, *self.fit.listing()]
        return "\n".join([*filter(None, lines), cost_line(self, self.atol)])


@dataclass
class _Bounds:
    low: float = 0.0
    high: float = 1.0
    fit: Assembly | None = None
    seen: Sample | None = None
    reason: str = ""
    history: list[tuple[int, float, float]] = field(default_factory=list)


def distance(
    f: Any,
    function_class: ClassLike,
    *,
    pieces: int,
    domain: Any = None,
    eps: float = 0.02,
    alpha: float = 0.05,
    atol: float | None = None,
    **access: Unpack[Access],
) -> Distance:
    """Bound the share of inputs at which f must change to have at most `pieces` pieces, within ±`eps`.

    The bounds hold with probability at least 1 - `alpha`.
    """
    pieces = whole("pieces", pieces, most=MAX_FITTED_PIECES)
    with open_study(f, function_class, domain, eps, alpha, atol, ADAPTIVE_BUDGET, access) as study:
        bounds = _Bounds()
        certain = study.whole_table and isinstance(study.law, Rows) and len(study.law.x) <= _TABLE_ROWS
        try:
            (_from_all_rows if certain else _from_samples)(study, pieces, bounds)
            if study.whole_table:
                _against_all_rows(study, bounds)
        except BudgetError as error:
            bounds.reason = out_of_budget(error)
        seen = bounds.seen.sorted() if bounds.seen else Sample(*np.empty((3, 0)))
        outliers = seen[bounds.fit.misses(study, seen)] if bounds.fit else seen
        share = f"between {100 * bounds.low:.3g}% and {100 * bounds.high:.3g}%"
        goal = f"to be within atol of {counted(pieces, f'{study.cls.name} piece')}"
        sure = "" if certain else f", {chance(study.alpha)}"
        return Distance(
            **study.receipt(),
            method="window",
            guarantee=f"f must change on {share} of the inputs {goal}{sure}.",
            low=bounds.low,
            high=bounds.high,
            complete=bounds.high - bounds.low <= 2 * study.eps,
            reason=bounds.reason,
            pieces=pieces,
            fit=PiecewiseFunction(**function_fields(study, bounds.fit, seen)),
            outliers=study.oracle.axis.decode(outliers.x),
            outlier_values=study.oracle.codec.decode(outliers.y),
            history=tuple(bounds.history),
        )


def _from_all_rows(study: Study, pieces: int, bounds: _Bounds) -> None:
    rows, weights = _rows(study)
    bounds.fit = robust_fit(study, rows, weights, pieces, price=0)
    bounds.low = fewest_misses(study, rows, weights, pieces, bounds.fit) / int(weights.sum())


def _against_all_rows(study: Study, bounds: _Bounds) -> None:
    bounds.seen, weights = _rows(study)
    bounds.high = _misses(study, bounds.fit, bounds.seen, weights) / int(weights.sum())
    bounds.low = min(bounds.low, bounds.high)
    bounds.history.append((study.meter.asked, bounds.low, bounds.high))
    bounds.reason = "" if bounds.high - bounds.low <= 2 * study.eps else bounds.reason or _WEAK


def _rows(study: Study) -> tuple[Sample, Ints]:
    """A table's distinct points, and how many rows each has."""
    assert isinstance(study.law, Rows)
    rows = study.read_table()
    return rows, np.diff(np.searchsorted(study.law.x, rows.x), append=len(study.law.x))


def _from_samples(study: Study, pieces: int, bounds: _Bounds) -> None:
    """Fit on the points so far, and take both bounds from fresh ones, as many as their miss rate asks."""
    eps, most = study.eps, min(_CELLS // pieces, 10**6)
    size = math.ceil(max(256, pieces * max(1.5 / eps, 8 * study.cls.freedom)))
    bounds.seen = study.draw(max(1, min(size, most, study.meter.remaining // 4)))
    for attempt in range(5):
        known, weights = _tallied(bounds.seen[:most])
        # A piece that gains only the points that any member fits is chasing glitches.
        fit = robust_fit(study, known, weights, pieces, price=study.cls.freedom)
        bounds.fit = bounds.fit or fit
        fit = fit and sharpened(study, fit, 0 if study.whole_table else eps / pieces / 10**4)
        level = attempt_level(study.alpha, attempt) / 2
        rate = _misses(study, fit, known, weights) / weights.sum() + eps / 4
        needed = -2.2 * math.log(level) * max(rate * (1 - rate), eps) / eps**2
        size = min(max(math.ceil(needed), size * (2 if attempt else 1)), most, max(1, study.meter.remaining))
        fresh = study.draw(size)
        bounds.seen = Sample.join(bounds.seen, fresh)
        tested, weights = _tallied(fresh)
        missed, unavoidable = (
            _misses(study, fit, tested, weights),
            fewest_misses(study, tested, weights, pieces, fit),
        )
        bounds.low = max(bounds.low, lower_bound(unavoidable, size, level))
        if (high := upper_bound(missed, size, level)) < bounds.high:
            bounds.high, bounds.fit = high, fit
        bounds.low = min(bounds.low, bounds.high)
        bounds.history.append((study.meter.asked, bounds.low, bounds.high))
        if bounds.high - bounds.low <= 2 * eps:
            return
        if attempt and study.cls.degree != 0 and (missed - unavoidable) / size > 4 * eps:
            break
    bounds.reason = _WEAK if study.cls.degree != 0 else "The samples reached their limit: raise eps."


def _tallied(sample: Sample) -> tuple[Sample, Ints]:
    """The distinct points, ascending, and how often each was drawn."""
    _, first, counts = np.unique(sample.x, return_index=True, return_counts=True)
    return sample[first], counts


def _misses(study: Study, fit: Assembly | None, sample: Sample, weights: Ints) -> int:
    return int(weights[fit.misses(study, sample)].sum() if fit else weights.sum())
