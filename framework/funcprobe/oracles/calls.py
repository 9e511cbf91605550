"""Calling f on some points and checking what comes back. This is all that runs in a worker."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from funcprobe.arrays import Values
from funcprobe.errors import OracleError
from funcprobe.oracles.values import as_items, as_values, missing

__all__ = ["Function", "Reply", "Style", "call", "missing", "show"]

Function = Callable[..., Any]

# A point at a time; an array of its own; a read-only array that is not copied; a `Command`'s lines.
Style = Literal["single", "copy", "view", "lines"]

_PLAIN = {float, int, bool, str, np.float64}


@dataclass
class Reply:
    """The values of the leading points, and the failure if there was one. It survives pickling."""

    values: Values
    queries: int
    failure: OracleError | None = None
    raised: bool = False  # by f, so that a smaller array may show at which point
    seconds: float = 0.0


def call(f: Any, points: Values, style: Style) -> Reply:
    """Evaluate f. A failure is returned, not raised, so that the values before it are kept."""
    began = time.perf_counter()
    if style == "lines":
        reply: Reply = f.reply(points)
    else:
        reply = _singly(f, points) if style == "single" else _together(f, points, copy=style == "copy")
    if (bad := missing(reply.values)).any():
        value, point = reply.values[bad.argmax()], points[bad.argmax()]
        reply.failure = OracleError(f"f returned {value} at {show(point)}, which is not a value")
    reply.seconds = time.perf_counter() - began
    return reply


def show(point: Any) -> str:
    """A point as an error message names it."""
    if np.ndim(point):
        return f"x = {np.array2string(np.asarray(point), threshold=8, separator=', ')}"
    return f"x = {point}"


def show_all(points: Values) -> str:
    """Where a call was made, as an error message says it."""
    if len(points) == 1:
        return f"at {show(points[0])}"
    return f"on {len(points):,} points at once, the first being {show(points[0])}"


def _singly(f: Function, points: Values) -> Reply:
    values: list[Any] = []
    for point in as_items(points) if points.ndim == 1 else map(np.array, points):
        try:
            value = f(point)
        except (Exception, SystemExit) as error:
            return Reply(as_values(values), len(values) + 1, _failure(error, points[len(values) :][:1]))
        if type(value) not in _PLAIN and _is_array(value):
            if (column := _as_column(value, 1)) is None:
                wanted = f"f must return one value at {show(points[len(values)])}"
                failure = OracleError(f"{wanted}, but it returned {_shape(value)}")
                return Reply(as_values(values), len(values) + 1, failure)
            (value,) = as_items(column)
        values.append(value)
    return Reply(as_values(values), len(values))


def _together(f: Function, points: Values, *, copy: bool) -> Reply:
    argument = points.copy() if copy else points.view()
    argument.flags.writeable = copy
    try:
        answer = f(argument)
    except (Exception, SystemExit) as error:
        return Reply(np.empty(0), len(points), _failure(error, points), raised=True)
    if (values := _as_column(answer, len(points))) is None:
        wanted = f"f must return one value for each point, but it returned {_shape(answer)}"
        return Reply(np.empty(0), len(points), OracleError(f"{wanted} {show_all(points)}"))
    return Reply(values, len(points))


def _is_array(value: Any) -> bool:
    return isinstance(value, list) or (hasattr(value, "__array__") and not isinstance(value, np.generic))


def _as_column(answer: Any, length: int) -> Values | None:
    """An answer as a vector of this length, or None if it has another shape."""
    if isinstance(answer, list | tuple):
        answer = as_values(answer)
    if isinstance(answer, np.ndarray) and np.any(mask := getattr(answer, "mask", False)):
        answer = np.where(mask, np.array(None), np.asarray(answer, dtype=object))
    try:
        values = np.asarray(answer)
    except (TypeError, ValueError, RuntimeError):
        return None
    shapes = [(length,), (length, 1)] + ([()] if length == 1 else [])
    return values.flatten() if values.shape in shapes else None  # a copy, as f may reuse its buffer


def _shape(answer: Any) -> str:
    if hasattr(answer, "shape"):
        return f"a {type(answer).__name__} of the shape {tuple(answer.shape)}"
    return f"{len(answer)} values" if isinstance(answer, list | tuple) else f"one {type(answer).__name__}"


def _failure(error: BaseException, points: Values) -> OracleError:
    failure = OracleError(f"f raised {type(error).__name__} {show_all(points)}: {error}")
    failure.__cause__ = error
    return failure
