"""Columns as users hold them (lists, arrays, pandas, polars), as arrays that lose nothing."""

from collections.abc import Iterator, Sequence, Sized
from dataclasses import dataclass
from typing import Any

import numpy as np

from funcprobe.arrays import Bools, Values
from funcprobe.errors import InputError
from funcprobe.oracles.values import missing

MAX_ROWS = 10**8
MAX_CELLS = 10**9
EXACT = 2**53  # floats hold every integer up to here


@dataclass(frozen=True)
class Column:
    """Where `absent`, `values` holds a filler. Times that had a zone are in UTC, and `utc` says so."""

    values: Values
    absent: Bools
    utc: bool = False
    names: tuple[str, ...] | None = None


def column_of(name: str, given: Any) -> Column:
    """One column, or a matrix of them."""
    if isinstance(given, Column):
        return given
    if isinstance(given, Iterator) or not isinstance(given, Sized) or getattr(given, "shape", None) == ():
        raise InputError(f"{name} must be a list, an array or a column, not {type(given).__name__}")
    require_size(name, len(given), int(np.prod(getattr(given, "shape", (0,))[1:])))
    if hasattr(type(given), "columns"):  # a data frame, whose own conversion would merge its columns' types
        return _frame(name, given)
    if hasattr(given, "drop_nulls") or hasattr(given, "dropna"):
        return _series(given)
    if isinstance(given, np.ma.MaskedArray):
        return Column(given.data, np.ma.getmaskarray(given) | missing(given.data))
    values = _listed(name, given) if isinstance(given, list | tuple) else np.asarray(given)
    if not values.ndim:
        raise InputError(f"{name} must be a list, an array or a column, not {type(given).__name__}")
    if values.dtype.kind != "O":
        return Column(values, missing(values))
    absent = _absent_objects(values)
    return Column(scattered(_narrowed(values[~absent]), absent), absent)


def require_size(name: str, rows: int, columns: int = 1) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{name} has more than the limit of {MAX_ROWS:,} rows")
    if rows * columns > MAX_CELLS:
        raise InputError(f"{name} has more than the limit of {MAX_CELLS:,} cells")


def side_by_side(columns: Sequence[Column], names: Sequence[str]) -> Column:
    if not columns:
        raise InputError("x has no columns")
    values = np.stack(alike([column.values for column in columns]), axis=1)
    absent = np.stack([column.absent for column in columns], axis=1)
    return Column(values, absent, any(column.utc for column in columns), tuple(names))


def alike(arrays: Sequence[Values]) -> list[Values]:
    """The arrays, as objects unless NumPy's common type holds all their values."""
    kinds = {array.dtype.kind for array in arrays}
    integers = (array for array in arrays if array.dtype.kind in "iu" and array.size)
    if len(kinds) == 1 or (kinds <= set("biuf") and not any(map(is_huge, integers))):
        return list(arrays)
    return [np.array(list(a), dtype=object) if a.dtype.kind in "mM" else a.astype(object) for a in arrays]


def is_huge(integers: Values) -> bool:
    return max(int(integers.max()), -int(integers.min())) > EXACT


def scattered(present: Values, absent: Bools) -> Values:
    """Values put back among the cells that had none."""
    if present.size == absent.size:
        return present.reshape(absent.shape)
    values = np.zeros(absent.shape, dtype=present.dtype)
    values[~absent] = present
    return values


def _frame(name: str, frame: Any) -> Column:
    parts = frame.get_columns() if hasattr(type(frame), "get_columns") else [p for _, p in frame.items()]
    return side_by_side([column_of(name, part) for part in parts], [str(key) for key in frame.columns])


def _series(series: Any) -> Column:
    """Nulls are set aside first: with them, both libraries would turn integers into floats."""
    if hasattr(series, "drop_nulls"):
        absent, present = series.is_null().to_numpy(), series.drop_nulls()
        zone = getattr(present.dtype, "time_zone", None)
        wide = present.dtype.is_integer() and "128" in str(present.dtype)
        values = np.array(present.to_list(), dtype=object) if wide else present.to_numpy()
    else:
        cells = getattr(series, "array", series)
        absent, present = np.asarray(cells.isna()), cells.dropna()
        if hasattr(present, "to_timestamp"):  # periods, by their starts
            present = present.to_timestamp()
        zone = getattr(present.dtype, "tz", None)
        values = np.asarray(present if zone is None else present.tz_convert(None))
    if values.ndim > 1:
        raise InputError("a column must hold one value in each row; give many inputs as a matrix or a frame")
    inner = column_of("a column", values)
    return Column(scattered(inner.values, absent), absent | scattered(inner.absent, absent), zone is not None)


def _listed(name: str, items: Sequence[Any]) -> Values:
    if name != "x" or not len(items) or not isinstance(items[0], list | tuple | np.ndarray):
        return np.fromiter(items, dtype=object, count=len(items))
    if len({len(row) if isinstance(row, Sized) else -1 for row in items}) > 1:
        raise InputError("the rows of x differ in length")
    return np.array(items, dtype=None if isinstance(items[0], np.ndarray) else object)


def _absent_objects(values: Values) -> Bools:
    kinds = set(map(type, values.flat))
    if kinds <= {str, int, bool}:
        return np.zeros(values.shape, dtype=bool)
    if kinds == {float}:
        return missing(values.astype(float))
    absent = missing(values)
    if any(kind.__name__ in ("NAType", "NaTType", "datetime64", "timedelta64") for kind in kinds):
        nothing = [str(item) in ("<NA>", "NaT") and not isinstance(item, str) for item in values.flat]
        absent |= np.reshape(nothing, values.shape)
    return absent


def _narrowed(objects: Values) -> Values:
    """Numbers as a numeric array, where one holds them all exactly."""
    kinds = set(map(type, objects))
    if not kinds or not all(issubclass(kind, int | float | np.number | np.bool_) for kind in kinds):
        return objects
    items = objects.tolist()
    numbers = np.array(items)
    rounded = numbers.dtype.kind == "f" and len(kinds - {float}) and np.abs(numbers).max() >= EXACT
    if rounded and any(isinstance(item, int | np.integer) and abs(int(item)) > EXACT for item in items):
        return objects
    return numbers
