"""Functions known at given points: a table of values, or a pool of points that may be labelled."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from funcprobe.arrays import Floats, Values
from funcprobe.errors import InputError
from funcprobe.oracles.axis import Axis
from funcprobe.oracles.calls import Function, as_values, missing, show

MAX_ROWS = 10**8


class Table:
    """Given values `y` at the points `x`, in any order. For `linearity`, each row of `x` is a point."""

    def __init__(self, x: Any, y: Any) -> None:
        self.x, self.y = _column("x", x), _column("y", y)
        if self.y.shape != self.x.shape[:1]:
            raise InputError(f"y must have one value for each of {len(self.x):,} rows, not {self.y.shape}")
        if (bad := np.flatnonzero(missing(self.y))).size:
            raise InputError(f"row {bad[0]} ({show(self.x[bad[0]])}) has no value: {self.y[bad[0]]}")


class Pool:
    """Unlabelled points `x`. Only they may be passed to `label`, and each is paid for at most once."""

    def __init__(self, x: Any, label: Function) -> None:
        self.x, self.label = _column("x", x), label


@dataclass(frozen=True)
class SortedRows:
    """The rows of a table or pool by ascending x. `order` is None if they came that way."""

    positions: Floats
    order: Values | None
    axis: Axis
    distinct: bool


def sort_rows(x: Values) -> SortedRows:
    if x.ndim != 1:
        raise InputError(f"x must be one column for this question, but it has the shape {x.shape}")
    axis = Axis.of(x)
    positions = axis.encode(x)
    if np.isfinite(positions[[0, -1]]).all() and (positions[1:] > positions[:-1]).all():
        return SortedRows(positions, None, axis, True)
    if (bad := np.flatnonzero(missing(x) | missing(positions))).size:
        raise InputError(f"row {bad[0]} has no x: {x[bad[0]]}")
    order = np.argsort(positions, kind="stable")
    positions = positions[order]
    return SortedRows(positions, order, axis, bool((positions[1:] > positions[:-1]).all()))


def _column(name: str, given: Any) -> Values:
    values = as_values(given) if isinstance(given, list | tuple) else np.asarray(given)
    if not values.ndim or not len(values):
        raise InputError(f"{name} has no rows")
    if len(values) > MAX_ROWS:
        raise InputError(f"{name} has {len(values):,} rows, and the limit is {MAX_ROWS:,}")
    return values
