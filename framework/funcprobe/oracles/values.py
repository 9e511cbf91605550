"""Arrays of whatever f returns: numbers, labels, dates, exact fractions."""

from collections.abc import Sequence
from decimal import Decimal
from types import CoroutineType, GeneratorType
from typing import Any

import numpy as np

from funcprobe.arrays import EPS, Bools, Ints, Values

_ALWAYS_VALUES = {int, bool, str, bytes}


def as_values(items: Sequence[Any]) -> Values:
    """An array of Python values that loses nothing: mixed kinds stay objects."""
    kinds = set(map(type, items))
    if kinds == {float, np.float64} or (
        len(kinds) == 1 and issubclass(kinds.pop(), float | np.number | np.bool_ | np.ndarray | list)
    ):
        try:
            return np.array(items)
        except ValueError:
            pass  # ragged rows, which the caller reports by their shape
    return np.fromiter(items, dtype=object, count=len(items))


def as_items(values: Values) -> list[Any]:
    """The entries as Python values, or as NumPy scalars where Python's would forget their format."""
    return list(values) if values.dtype.kind in "mMf" and values.dtype != float else values.tolist()


def joined(parts: Sequence[Values]) -> Values:
    """One array of several, without the conversions by which NumPy would make them alike."""
    if len({"text" if part.dtype.kind == "U" else part.dtype for part in parts}) == 1:
        return np.concatenate(parts)
    return as_values([item for part in parts for item in as_items(part)])


def taken(items: Values, index: Ints) -> Values:
    """The items at an ascending index, uncopied if they lie side by side."""
    side_by_side = len(index) and index[-1] - index[0] == len(index) - 1
    return items[index[0] : index[-1] + 1] if side_by_side else items[index]


def missing(values: Values) -> Bools:
    """Where a value is None, NaN, infinite or not real."""
    if values.dtype.kind == "f":
        return ~np.isfinite(values)
    if values.dtype.kind == "c":
        return np.asarray(~np.isfinite(values) | (values.imag != 0))
    if values.dtype.kind in "mM":
        return np.isnat(values)
    if values.dtype.kind == "O" and not set(map(type, values.flat)) <= _ALWAYS_VALUES:
        return np.fromiter(map(_is_missing, values.flat), bool, values.size).reshape(values.shape)
    return np.zeros(values.shape, dtype=bool)


def differing(first: Values, second: Values, slack: float = 1e-11) -> Bools:
    """Where two evaluations at the same points differ by more than rounding.

    `slack`, a share of the values' spread, allows for sums that were added in another order.
    """
    same = np.array([a == b for a, b in zip(as_items(first), as_items(second), strict=True)], dtype=bool)
    floats = [item for item in as_items(first) + as_items(second) if isinstance(item, float | np.floating)]
    if same.all() or not floats:
        return ~same
    try:
        a, b = first.astype(float), second.astype(float)
    except (TypeError, ValueError, OverflowError):
        return ~same
    precision = max(EPS, *(float(np.finfo(type(item)).eps) for item in floats))
    with np.errstate(over="ignore", invalid="ignore"):
        spread = np.median(np.abs(a - np.median(a)))
        close: Bools = np.abs(a - b) <= 16 * precision * np.abs(a) + max(slack, 64 * precision) * spread
    return np.asarray(~(same | close))


def _is_missing(value: Any) -> bool:
    if isinstance(value, float):
        return value - value != 0 if type(value) is float else not np.isfinite(value)
    if isinstance(value, complex | np.inexact):
        return not np.isfinite(value) or bool(value.imag)
    if isinstance(value, Decimal):
        return not value.is_finite()
    if value is None or isinstance(value, CoroutineType | GeneratorType):
        return True
    try:
        return bool(value != value)  # NaT and its like
    except TypeError:
        return True  # pandas' NA, which cannot say
    except ValueError:
        return False  # an array, which the caller reports by its shape
