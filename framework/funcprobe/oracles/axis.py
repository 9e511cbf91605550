"""The x of a table or pool as floats, and back again: dates and huge integers included."""

import datetime
import re
from dataclasses import dataclass
from numbers import Integral, Number
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from funcprobe.arrays import Floats, Values
from funcprobe.errors import InputError
from funcprobe.oracles.columns import EXACT, is_huge

_UNITS = {
    "Y": "years",
    "M": "months",
    "D": "days",
    "s": "seconds",
    "ms": "milliseconds",
    "us": "microseconds",
    "ns": "nanoseconds",
}
_NANOSECONDS = {"D": 86_400 * 10**9, "s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


@dataclass(frozen=True)
class Axis:
    """Positions are x itself when `dtype` is None; otherwise ticks of that type, counted from `origin`."""

    dtype: str | None = None
    origin: int = 0
    utc: bool = False

    def encode(self, x: ArrayLike) -> Floats:
        """The position of each x, which may be spelled in any way that a column may."""
        try:
            if self.dtype is None:
                return np.asarray(x, dtype=float)
            values = np.asarray(x, dtype=object if isinstance(x, list | tuple) else None)
            if np.dtype(self.dtype).kind in "mM":
                return self._encode_times(plain_x(values.ravel())[0]).reshape(values.shape)
            if values.dtype == self.dtype and values.dtype.kind != "O":
                return _less(values, self.origin)
            offsets = [(int(v) if v % 1 == 0 else v) - self.origin for v in values.ravel().tolist()]
            return np.array(offsets, dtype=float).reshape(values.shape)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"x must be like the table's own, {self.dtype or 'numbers'}: {error}") from error

    def decode(self, positions: Floats) -> Values:
        """The first x at or after each position."""
        if self.dtype is None:
            return positions
        if self.dtype == "object":
            ticks = [int(tick) + self.origin for tick in np.ceil(positions).flat]
            return np.array(ticks, dtype=object).reshape(positions.shape)
        # Unsigned arithmetic wraps, which is exact wherever the result is in range.
        size = np.minimum(np.abs(np.ceil(positions)), 2.0**64 - 2048).astype(np.uint64)
        origin = np.uint64(self.origin % 2**64)
        wrapped = np.where(positions < 0, np.subtract(origin, size), np.add(origin, size))
        return wrapped.astype(np.int64).astype(self.dtype)

    @property
    def meaning(self) -> str | None:
        """What x stands for in formulas, when it is not the user's own x."""
        if self.dtype is None:
            return None
        start: Any = self.decode(np.zeros(1))[0]
        if np.dtype(self.dtype).kind not in "mM":
            return f"In formulas, x is measured from {start}."
        unit = np.datetime_data(self.dtype)[0]
        return (
            f"{'Times are in UTC. ' * self.utc}In formulas, x counts {_UNITS.get(unit, unit)} from {start}."
        )

    def _encode_times(self, times: Values) -> Floats:
        if not times.size:
            return np.empty(0)
        if times.dtype.kind != np.dtype(self.dtype).kind:
            raise TypeError(f"{times[0]} is not")
        ticks = times.astype(self.dtype, copy=False)
        positions = _less(ticks.view(np.int64), self.origin)
        if times.dtype != ticks.dtype:  # a time between two ticks lies between their positions
            start, end = ticks, (ticks.view(np.int64) + 1).view(ticks.dtype)
            positions += (times - start) / ((end - times) + (times - start))
        positions[np.isnat(times)] = np.nan
        return positions


class RoundingAxis(Axis):
    """For rows that span more ticks than floats can count. A row's position still decodes to its exact x."""

    def __init__(self, axis: Axis, x: Values, positions: Floats) -> None:
        super().__init__(axis.dtype, axis.origin, axis.utc)
        self._x, self._positions = x, positions

    def decode(self, positions: Floats) -> Values:
        row = np.searchsorted(self._positions, positions).clip(max=len(self._x) - 1)
        return np.where(self._positions[row] == positions, self._x[row], super().decode(positions))


def axis_of(x: Values, utc: bool) -> Axis:
    """The axis on which floats best tell these x apart. They come from `plain_x`."""
    if x.dtype.kind in "mM":
        return Axis(str(x.dtype), int(x.view(np.int64).min()), utc)
    if x.dtype.kind in "iuO" and is_huge(x):
        return Axis(str(x.dtype), int(x.min()))
    return Axis()


def plain_x(x: Values) -> tuple[Values, bool]:
    """x as floats, integers or NumPy times, and whether times were moved from a zone to UTC."""
    utc = False
    if x.dtype.kind in "OUST" and x.size:
        items = [_from_text(item) if isinstance(item, str) else item for item in x.tolist()]
        kinds = set(map(type, items))
        if all(issubclass(kind, datetime.date | np.datetime64) for kind in kinds):
            x, utc = _instants(items)
        elif all(issubclass(kind, datetime.timedelta | np.timedelta64 | datetime.time) for kind in kinds):
            x = np.array([_duration(item) for item in items])
        elif all(issubclass(kind, Integral) for kind in kinds):
            x = np.array([int(item) for item in items], dtype=object)
        elif all(issubclass(kind, Number) for kind in kinds):
            x = _floats(items)
        else:
            odd = next((item for item in items if not isinstance(item, Number)), items[0])
            raise InputError(f"x must hold numbers alone or dates alone, and {odd!r} is among them")
    return (coarsest(x) if x.dtype.kind in "mM" else x), utc


def _from_text(text: str) -> Any:
    try:
        if re.match(r"\d{4}-\d\d-\d\d", text):
            return datetime.datetime.fromisoformat(text)
    except ValueError:
        pass
    raise InputError(f"x holds the text {text!r}: give numbers, dates, or text such as 2024-01-31")


def _instants(items: list[Any]) -> tuple[Values, bool]:
    zoned = {getattr(item, "tzinfo", None) is not None for item in items}
    if len(zoned) > 1:
        raise InputError("x mixes times that have a time zone with times that have none")

    def instant(item: Any) -> Any:
        if hasattr(item, "to_datetime64"):  # pandas keeps nanoseconds
            return item.to_datetime64()
        offset = item.utcoffset() if isinstance(item, datetime.datetime) else None
        return np.datetime64(item if offset is None else item.replace(tzinfo=None) - offset)

    return np.array([instant(item) for item in items]), zoned.pop()


def _duration(item: Any) -> Any:
    if isinstance(item, datetime.time):
        item = datetime.datetime.combine(datetime.date.min, item, tzinfo=None) - datetime.datetime.min
    return item.to_timedelta64() if hasattr(item, "to_timedelta64") else np.timedelta64(item)


def _floats(items: list[Any]) -> Values:
    """Numbers of mixed types. If all are whole and some are huge, integers hold them better."""
    if all(item % 1 == 0 for item in items) and max(map(abs, items)) > EXACT:
        return np.array([int(item) for item in items], dtype=object)
    floats = np.array(items, dtype=float)
    if len(np.unique(floats)) < len(set(items)):
        raise InputError("some x differ by less than a float can show: subtract an offset from them")
    return floats


def coarsest(times: Values) -> Values:
    """Times in the largest everyday unit that holds them all, so that their own unit does not matter."""
    unit, _ = np.datetime_data(times.dtype)
    kind = times.dtype.char
    if unit in ("Y", "M"):  # of uneven length: whoever chose them counts in them
        return times.astype(f"{kind}8[{unit}]", copy=False)
    unit = {"W": "D", "h": "s", "m": "s", "generic": "s"}.get(unit, unit)
    times = times.astype(f"{kind}8[{unit}]", copy=False)
    ticks = times.view(np.int64)
    for larger, nanoseconds in _NANOSECONDS.items():
        if larger == unit or unit not in _NANOSECONDS:
            break
        size = nanoseconds // _NANOSECONDS[unit]
        if not (ticks[:100] % size).any() and not (ticks % size).any():
            return (ticks // size).view(f"{kind}8[{larger}]")
    return times


def _less(ticks: Values, origin: int) -> Floats:
    """ticks - origin, rounded once, however far apart they are."""
    ahead = np.subtract(ticks.astype(np.uint64), np.uint64(origin % 2**64))
    if (behind := ticks < origin).any():
        return np.where(behind, -np.negative(ahead).astype(float), ahead.astype(float))
    return np.asarray(ahead, dtype=float)
