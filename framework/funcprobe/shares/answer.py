"""What `linearity` answers."""

import math
from dataclasses import dataclass, field
from typing import Literal

from funcprobe.arrays import Floats
from funcprobe.results import HIDDEN, QueriedResult, counted


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Linearity(QueriedResult):
    """The share of the variance of f that is linear, additive or on one level: `weight` / `variance`."""

    share: float
    low: float
    high: float
    of: str
    n: int
    weight: float
    variance: float
    mean: float

    unexplained: float
    """`variance` - `weight`: on level 1, the squared distance to the functions that the share counts."""

    distance_to_affine: float | None
    distance_to_linear: float | None
    """Squared distances, with and without a constant term. None unless the share is the linear one."""

    interval: Literal["exact", "finite-sample", "asymptotic"]

    rarest_event: float | None
    """An event rarer than this can have been missed. None unless the interval is asymptotic."""

    complete: bool
    """Whether the interval lies within `eps` of `share`."""

    reason: str
    threshold: float | None
    decision: Literal["accept", "reject", "undecided"] | None
    rows: int | None
    coefficients: Floats | None
    intercept: float | None
    trace: tuple[tuple[int, float, float], ...] = field(metadata=HIDDEN)

    def __str__(self) -> str:
        lines = [self.guarantee[0].upper() + self.guarantee[1:]]
        if not math.isnan(self.share):
            headline = (
                f"{percent(self.share, self.eps)} of the variance is {self.of.replace('level-', 'on level ')}"
            )
            lines.insert(0, f"{headline}: a weight of {self.weight:.4g} in {self.variance:.4g}.")
        if self.threshold is not None:
            lines.insert(0, self._verdict(self.threshold))
        if self.distance_to_affine is not None and not math.isnan(self.share):
            lines.append(
                f"The squared distance is {self.distance_to_affine:.4g} to the affine functions "
                f"and {self.distance_to_linear:.4g} to the linear ones."
            )
        paid = counted(self.queries, "query", "queries") if self.rows is None else counted(self.rows, "row")
        return "\n".join(
            filter(None, [*lines, self.reason, f"{paid} (method {self.method}, seed {self.seed})."])
        )

    def _verdict(self, threshold: float) -> str:
        def spell(share: float) -> str:
            return percent(share, self.eps)

        if self.decision == "accept":
            return f"Accept: the share is at least {spell(min(threshold, self.low))}."
        if self.decision == "reject":
            return f"Reject: the share is at most {spell(max(threshold, self.high))}."
        return f"Undecided: the share may be on either side of {spell(threshold)}."


def percent(share: float, eps: float) -> str:
    """A share, with one more digit than `eps` needs."""
    return f"{share:.{max(1, math.ceil(-math.log10(eps)) - 1)}%}"
