"""Calling a Python function, vectorised or not, and checking what comes back."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from funcprobe.arrays import Bools, Values
from funcprobe.errors import FuncprobeError, OracleError

Function = Callable[..., Any]


def call_on_array(f: Function, points: Values) -> Values:
    """One call for all the points. A failure is traced to a point by halving."""
    try:
        answer = f(points.copy())  # f may write into its argument
    except FuncprobeError:
        raise
    except Exception as error:
        if len(points) == 1:
            raise _failure(points[0], error) from error
        for half in np.array_split(points, 2):
            call_on_array(f, half)
        where = f"{len(points)} points at once, the first being {show(points[0])}"
        raise OracleError(f"f raised {type(error).__name__} on {where}: {error}") from error
    if (values := as_column(answer, len(points))) is None:
        raise OracleError(
            f"f must return one value for each of {len(points)} points, the first being "
            f"{show(points[0])}, but it returned {_shape(answer)}"
        )
    return values


def call_on_point(f: Function, point: Any) -> Any:
    """One call for one point."""
    try:
        value = f(point)
    except FuncprobeError:
        raise
    except Exception as error:
        raise _failure(point, error) from error
    if isinstance(value, list) or (hasattr(value, "__array__") and not isinstance(value, np.generic)):
        if (column := as_column(value, 1)) is None:
            raise OracleError(f"f must return one value at {show(point)}, but it returned {_shape(value)}")
        return column[0]
    return value


def try_on_array(f: Function, points: Values) -> Values | None:
    """The values, if f turns out to be vectorised."""
    try:
        return as_column(f(points.copy()), len(points))
    except FuncprobeError:
        raise
    except Exception:
        return None


def as_column(answer: Any, length: int) -> Values | None:
    """An answer as a vector of this length, or None if it has another shape."""
    if isinstance(answer, list):
        answer = as_values(answer)
    if isinstance(answer, np.ma.MaskedArray):
        answer = np.where(answer.mask, None, answer.data.astype(object))  # type: ignore[call-overload]
    try:
        values = np.asarray(answer)
    except ValueError:
        return None
    shapes = [(length,), (length, 1)] + ([()] if length == 1 else [])
    return values.flatten() if values.shape in shapes else None


def as_values(items: Sequence[Any]) -> Values:
    """An array of Python values that loses nothing: mixed kinds stay objects."""
    kinds = set(map(type, items))
    if len(kinds) == 1 and issubclass(kinds.pop(), float | np.number | np.bool_ | np.ndarray | list):
        try:
            return np.array(items)
        except ValueError:
            pass  # ragged rows, which the caller reports by their shape
    return np.fromiter(items, dtype=object, count=len(items))


def missing(values: Values) -> Bools:
    """Where a value is None, NaN, infinite or not real."""
    if values.dtype.kind == "f":
        return ~np.isfinite(values)
    if values.dtype.kind == "c":
        return np.ones(values.shape, dtype=bool)
    if values.dtype.kind in "mM":
        return np.isnat(values)
    if values.dtype.kind == "O":
        return np.fromiter(map(_is_missing, values.flat), bool, values.size).reshape(values.shape)
    return np.zeros(values.shape, dtype=bool)


def require_values(points: Values, values: Values) -> None:
    if (bad := np.flatnonzero(missing(values))).size:
        raise OracleError(f"f returned {values[bad[0]]} at {show(points[bad[0]])}, which is not a value")


def show(point: Any) -> str:
    """A point as an error message names it."""
    if np.ndim(point):
        return f"x = {np.array2string(np.asarray(point), threshold=8, separator=', ')}"
    return f"x = {point}"


def _is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return not np.isfinite(value)
    if isinstance(value, Decimal):
        return not value.is_finite()
    return value is None or isinstance(value, complex)


def _shape(answer: Any) -> str:
    if hasattr(answer, "shape"):
        return f"the shape {tuple(answer.shape)}"
    return f"{len(answer)} values" if isinstance(answer, list | tuple) else f"one {type(answer).__name__}"


def _failure(point: Any, error: Exception) -> OracleError:
    return OracleError(f"f raised {type(error).__name__} at {show(point)}: {error}")
