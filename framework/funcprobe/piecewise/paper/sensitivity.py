"""The noise sensitivity of Section 2, estimated with an interval."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from funcprobe.arguments import FIXED_BUDGET, share, whole
from funcprobe.classes.lookup import ClassLike
from funcprobe.errors import BudgetError
from funcprobe.oracles.laws import Rows
from funcprobe.oracles.meter import Access
from funcprobe.piecewise.paper.design import MAX_ELL, pilot_room
from funcprobe.piecewise.paper.neighbours import windows
from funcprobe.piecewise.study import open_study
from funcprobe.piecewise.verdict import chance, cost_line
from funcprobe.results import QueriedResult
from funcprobe.stats.binomial import lower_bound, upper_bound


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class NoiseSensitivity(QueriedResult):
    """`estimate` is the paper's statistic. The truth is in [`low`, `high`], of half-width `eps`."""

    estimate: float
    low: float
    high: float
    delta: float
    m: int
    ell: int
    function_class: str
    atol: float

    def __str__(self) -> str:
        found = f"The noise sensitivity at delta {self.delta:g} is about {self.estimate:.4g}."
        return "\n".join([found, f"Guarantee: {self.guarantee}", cost_line(self, self.atol)])


def noise_sensitivity(
    f: Any,
    function_class: ClassLike,
    *,
    delta: float,
    domain: Any = None,
    m: int = 10_000,
    ell: int | None = None,
    alpha: float = 0.05,
    atol: float | None = None,
    **access: Unpack[Access],
) -> NoiseSensitivity:
    """Estimate NS_δ(f; H): how often the best member through a random point misses f nearby.

    `delta` is a window's half-width, as a share of the inputs. Each of `m` anchors gets `ell`
    neighbours to choose the member, and one more to check it. More of either narrows the interval.
    """
    delta, m = share("delta", delta), whole("m", m)
    with open_study(f, function_class, domain, delta, alpha, atol, FIXED_BUDGET, access) as study:
        cls = study.cls
        ell = max(8, 4 * cls.freedom) if ell is None else whole("ell", ell, most=MAX_ELL)
        needed = m * (ell + 2) + pilot_room(cls, delta, atol)
        if min(needed, len(study.law.x) if isinstance(study.law, Rows) else needed) > study.meter.budget:
            raise BudgetError(
                f"this needs {needed:,} queries, and the budget is {study.meter.budget:,}: lower m"
            )
        found = under = over = 0
        for rows in windows(study, delta, m, ell + 1):
            best = cls.erm(rows.x[:, :-1], rows.y[:, :-1], rows.tol[:, :-1], anchored=True)
            found += int(np.minimum(best.mismatches, ell).sum())
            # A minimum over a sample errs low, and a member chosen on other points errs high.
            under += int(np.count_nonzero(study.rng.integers(ell, size=len(rows)) < best.at_least))
            missed = ~cls.matches(best.members, *rows[:, [0, -1]]).all(axis=1)
            over += int(np.count_nonzero(missed))
        estimate = found / (m * ell)
        low = min(estimate, lower_bound(under, m, study.alpha / 2))
        high = max(estimate, upper_bound(over, m, study.alpha / 2))
        receipt = study.receipt()
        receipt["eps"] = (high - low) / 2
        return NoiseSensitivity(
            estimate=estimate,
            low=low,
            high=high,
            delta=delta,
            m=m,
            ell=ell,
            method="active",
            guarantee=f"it is between {low:.4g} and {high:.4g}, {chance(study.alpha)}.",
            **receipt,
        )
