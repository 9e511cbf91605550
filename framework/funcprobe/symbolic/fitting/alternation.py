"""The certificate for classes that no map makes linear.

Let members be continuous and meet in at most z points. If one member misses z + 2 points by more
than the tolerance, on alternate sides, any member that fits would cross it z + 1 times.
"""

from dataclasses import dataclass

import numpy as np

from funcprobe.arrays import EPS, Bools, Floats, Ints
from funcprobe.symbolic.fitting.curves import Curves
from funcprobe.symbolic.intervals import Interval
from funcprobe.symbolic.numeric import rounding_error, to_float
from funcprobe.symbolic.tree import Node
from funcprobe.symbolic.upper import meetings


@dataclass(frozen=True)
class Alternation:
    """It holds for points strictly between `lo` and `hi`."""

    meetings: int
    lo: float
    hi: float

    def refutes(
        self, curves: Curves, members: Floats, x: Floats, y: Floats, tol: Floats
    ) -> tuple[Bools, Ints]:
        """Which rows these members show to be inconsistent, and the points that do so."""
        rows, residual = np.arange(len(x))[:, None], y - curves.values(members, x)
        excess = (
            np.abs(residual) * (1 - 4 * EPS) - tol - rounding_error(curves.tree, curves.inputs(members, x))
        )
        side = np.where((excess > 0) & (self.lo < x) & (x < self.hi), np.sign(residual), 0)
        latest = np.maximum.accumulate(np.where(side != 0, np.arange(x.shape[1]), 0), axis=1)
        turns = np.diff(side[rows, latest], axis=1, prepend=0) != 0
        proved = (turns.sum(axis=1) >= self.meetings + 2) & np.isfinite(residual).all(axis=1)
        counts = turns.cumsum(axis=1)
        return proved, np.stack([(counts > k).argmax(axis=1) for k in range(self.meetings + 2)], axis=1)


def alternation_of(tree: Node, domain: Interval) -> Alternation | None:
    most = meetings(tree, domain)
    return None if most is None else Alternation(most, to_float(domain.lo), to_float(domain.hi))
