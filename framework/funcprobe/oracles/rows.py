"""Functions known at given points: a table of values, or a pool of points that may be labelled."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from funcprobe.arrays import Bools, Floats, Values
from funcprobe.errors import InputError
from funcprobe.oracles.axis import Axis, RoundingAxis, axis_of, coarsest, plain_x
from funcprobe.oracles.calls import Function, show
from funcprobe.oracles.columns import EXACT, Column, column_of
from funcprobe.results import counted

_SKIP = "fill it in, or leave such rows out with --skip-missing (skip_missing=True)"


@dataclass(frozen=True)
class Origin:
    """Where rows came from, for messages: the number of each, and the file if there is one."""

    numbers: Sequence[int] | Values
    file: str | None = None


@dataclass(frozen=True)
class SortedRows:
    """The rows of a table or pool by ascending x. `order` is None if they came that way."""

    positions: Floats
    order: Values | None
    axis: Axis
    distinct: bool


class Points:
    """The rows of x that a table or pool keeps. `skipped` counts those left out."""

    def __init__(self, x: Column, origin: Origin | None) -> None:
        if x.values.ndim > 2:
            raise InputError(f"x must be a column or a matrix, but it has the shape {x.values.shape}")
        if not x.values.size:
            raise InputError("x has no rows" if not len(x.values) else "x has no columns")
        self.x, self.names, self.skipped = x.values, x.names, 0
        self._utc, self._origin = x.utc, origin or Origin(range(len(x.values)))

    def __len__(self) -> int:
        return len(self.x)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({counted(len(self), 'row')})"

    def row(self, index: int) -> str:
        """A row as the user would find it: by its index in what they gave, or its number in their file."""
        file = self._origin.file
        return f"row {self._origin.numbers[index]}{f' of {file}' if file else ''}"

    def sorted(self) -> SortedRows:
        """The rows along one variable."""
        if self.x.size != len(self.x):
            raise InputError(f"x must be one column for this question, but it has {self.x.shape[1]:,}")
        x, moved = plain_x(self.x.reshape(-1))
        axis = axis_of(x, self._utc or moved)
        order = None if (x[1:] > x[:-1]).all() else np.argsort(x, kind="stable")
        x = x if order is None else x[order]
        positions = axis.encode(x)
        apart = positions[1:] > positions[:-1]
        if not apart.all() and (merged := np.flatnonzero(~apart & (x[1:] != x[:-1]))).size:
            raise InputError(
                f"x = {x[merged[0]]} and x = {x[merged[0] + 1]} are too close to tell apart in rows that "
                f"run from {x[0]} to {x[-1]}: split the table, or use a coarser unit"
            )
        if axis.dtype is not None and positions[-1] > EXACT:
            axis = RoundingAxis(axis, x, positions)
        return SortedRows(positions, order, axis, bool(apart.all()))

    def _keep_complete(self, no_x: Bools, no_y: Bools | None, skip: bool) -> Bools | slice:
        """Drop the rows that lack a cell, if that was asked for. Returns the index of those kept."""
        no_x = np.asarray(no_x.any(axis=1)) if no_x.ndim > 1 else no_x
        lacking = no_x if no_y is None else no_x | no_y
        if not lacking.any():
            return slice(None)
        if lacking.all() and skip:
            raise InputError("no row is left: each has an empty cell, a NaN or an infinity")
        if not skip:
            first = int(lacking.argmax())
            point = coarsest(self.x[[first]])[0] if self.x.dtype.kind in "mM" else self.x[first]
            what = "has no x" if no_x[first] else f"({show(point)}) has no value"
            raise InputError(f"{self.row(first)} {what}, as a cell is empty, NaN or infinite: {_SKIP}")
        kept = ~lacking
        self._origin = Origin(_as_array(self._origin.numbers)[kept], self._origin.file)
        self.x, self.skipped = self.x[kept], int(lacking.sum())
        return kept


class Table(Points):
    """Given values `y` at the points `x`, in any order. For `linearity`, each row of `x` is a point.

    Each may be a list, an array, or a pandas or polars column. A row with a missing or infinite cell
    is an error, unless `skip_missing` leaves it out.
    """

    def __init__(self, x: Any, y: Any, *, skip_missing: bool = False, origin: Origin | None = None) -> None:
        points, values = column_of("x", x), column_of("y", y)
        super().__init__(points, origin)
        if values.values.shape not in ((len(self),), (len(self), 1)):
            rows = counted(len(self), "row")
            raise InputError(f"y must have one value for each of {rows}, not the shape {values.values.shape}")
        kept = self._keep_complete(points.absent, values.absent.reshape(-1), skip_missing)
        self.y = values.values.reshape(-1)[kept]


class Pool(Points):
    """Unlabelled points `x`. Only they may be passed to `label`, and each is paid for at most once."""

    def __init__(
        self, x: Any, label: Function, *, skip_missing: bool = False, origin: Origin | None = None
    ) -> None:
        points = column_of("x", x)
        super().__init__(points, origin)
        self._keep_complete(points.absent, None, skip_missing)
        self.label = label


def _as_array(numbers: Sequence[int] | Values) -> Values:
    return np.arange(numbers.start, numbers.stop) if isinstance(numbers, range) else np.asarray(numbers)
