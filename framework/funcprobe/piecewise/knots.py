"""Where two neighbouring members meet, found from the members alone.

Around a kink or a spline's knot their difference D is a power of x - t, so the zone in which |D|
is below a small level is symmetric about t. Its ends are sharp even where the root itself drowns
in rounding, so the middle of the zone places the knot.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from funcprobe.arrays import Bools, Floats
from funcprobe.classes.checked import CheckedClass

_ZONE = 16  # tolerances: enough for a query at the zone's end to tell the members apart
_GRID = np.linspace(0, 1, 9)

Difference = Callable[[Any, Floats], Floats]


@dataclass(frozen=True, eq=False)
class Knots:
    """For each pair, whether the members meet, and if so the zone in which they are close."""

    found: Bools
    lo: Floats
    hi: Floats

    @property
    def centre(self) -> Floats:
        return self.lo + (self.hi - self.lo) / 2


def find_knots(cls: CheckedClass, left: Floats, right: Floats, a: Floats, b: Floats, tol: Floats) -> Knots:
    """Look for a meeting of each pair of members between a and b."""

    def difference(rows: Any, x: Floats) -> Floats:
        return cls.evaluate(left[rows], x) - cls.evaluate(right[rows], x)

    found, lo, hi = np.zeros(len(a), dtype=bool), a.copy(), b.copy()
    if cls.degree == 0 or not len(a):
        return Knots(found, lo, hi)
    with np.errstate(all="ignore"):
        root, depth = _nearest_approach(difference, a, b, tol)
        rows = np.flatnonzero(depth <= 2 * tol)
        at_ends = np.abs(difference(rows, np.column_stack([a[rows], b[rows]]))).min(axis=1)
        level = np.minimum(_ZONE * tol[rows], at_ends)
        rows, level = rows[depth[rows] < level / 2], level[depth[rows] < level / 2]
        found[rows] = True
        if len(rows):
            both, ends = np.tile(rows, 2), np.concatenate([a[rows], b[rows]])
            lo[rows], hi[rows] = np.split(_zone_end(difference, both, root[both], ends, np.tile(level, 2)), 2)
    return Knots(found, lo, hi)


def _nearest_approach(difference: Difference, a: Floats, b: Floats, tol: Floats) -> tuple[Floats, Floats]:
    """Zoom in on a change of sign, or else on the least |D|. Returns the place, and |D| there."""
    root, depth = a.copy(), np.full(len(a), np.inf)
    # Three points rule out nearly every jump: D keeps its sign, and about its size.
    glance = difference(slice(None), np.array([a, a + (b - a) / 2, b]).T)
    bottom, top = glance.min(axis=1), glance.max(axis=1)
    rows = np.flatnonzero(~((2 * bottom > top + tol) | (2 * top < bottom - tol)))
    lo, hi = a[rows], b[rows]
    for _ in range(30 if len(rows) else 0):
        x = (lo + (hi - lo) * _GRID[:, None]).T
        gap, each = difference(rows, x), np.arange(len(rows))
        size, flips = np.nan_to_num(np.abs(gap), nan=np.inf), gap[:, 1:] * np.sign(gap[:, :-1]) < 0
        least, crosses = size.argmin(axis=1), flips.any(axis=1)
        first = np.where(crosses, flips.argmax(axis=1), np.maximum(least - 1, 0))
        last = np.where(crosses, first + 1, np.minimum(least + 1, len(_GRID) - 1))
        root[rows], depth[rows] = x[each, least], size[each, least]
        lo, hi = x[each, first], x[each, last]
        # A steep crossing can pass between two adjacent floats.
        stuck = crosses & (np.nextafter(lo, hi) >= hi)
        depth[rows[stuck]] = 0
        dips = np.maximum(size[each, first], size[each, last]) > 2 * depth[rows]
        going = (depth[rows] > tol[rows] / 4) & (crosses | dips)
        rows, lo, hi = rows[going], lo[going], hi[going]
        if not len(rows):
            break
    return root, depth


def _zone_end(difference: Difference, rows: Any, root: Floats, end: Floats, level: Floats) -> Floats:
    """Where |D| first reaches the level on the way from the root to the end, on a logarithmic scale."""
    inside, span = np.full(len(rows), -64.0), 64.0
    for _ in range(8):
        x = root[:, None] + (end - root)[:, None] * np.exp2(inside[:, None] + span * _GRID[1:-1])
        span /= len(_GRID) - 1
        below = np.abs(difference(rows, x)) < level[:, None]
        inside += span * np.logical_and.accumulate(below, axis=1).sum(axis=1)
    share: Floats = np.exp2(inside + span)
    return root + (end - root) * share
