"""Arrays as bytes and back, without loss and without pickle, so that opening a ledger runs no code."""

import json
import sys
from collections.abc import Callable, Iterable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import reduce
from hashlib import sha256
from numbers import Integral, Rational
from typing import Any

import numpy as np

from funcprobe.arrays import Values
from funcprobe.oracles.text import written
from funcprobe.oracles.values import as_items

DIGEST = np.dtype("S16")


def pack(values: Values) -> tuple[str, bytes]:
    """A NumPy type and its raw bytes, or "json" and a line for each item. May raise TypeError."""
    if values.dtype.kind in "biufcmMSU":
        return values.dtype.str, values.tobytes()
    return "json", "".join(json.dumps(_faithful(item)) + "\n" for item in values.tolist()).encode()


def unpack(kind: str, data: bytes) -> Values:
    """The inverse of `pack`. The bytes of several arrays of one kind may be joined."""
    if kind != "json":
        return np.frombuffer(data, dtype=kind)
    items = json.loads(b"[" + data.rstrip().replace(b"\n", b",") + b"]")
    return np.fromiter(map(_read, items), dtype=object, count=len(items))


def digests(points: Values) -> Values:
    """A short name for each point, however many inputs it has."""
    texts: Iterable[Any]
    if points.ndim == 1:
        texts = map(str.encode, written(points))
    elif points.dtype.kind in "biuf":
        texts = map(np.ascontiguousarray, points)
    else:
        texts = (repr(as_items(row)).encode() for row in points)
    return np.array([sha256(text).digest() for text in texts], dtype=DIGEST)


def _faithful(item: Any) -> Any:
    data = _write(item)
    if type(item) not in (bool, int, float, str) and _read(json.loads(json.dumps(data))) != item:
        raise TypeError(f"a {type(item).__name__} would not come back the same")
    return data


def _write(item: Any) -> Any:
    """JSON's own values stand for themselves, and a list is a tag and its arguments."""
    match item:
        case Enum() if (
            _member(*(name := (type(item).__module__, type(item).__qualname__, item.name))) is item
        ):
            return ["enum", *name]
        case np.generic() if item.dtype.kind in "biufcmM" and item.dtype != float:
            return ["numpy", item.dtype.str, item.tobytes().hex()]
        case None | bool() | float() | str():
            return item
        case Integral():
            return int(item) if abs(int(item)) < 2**53 else ["int", hex(int(item))]
        case Rational():
            return ["fraction", _write(item.numerator), _write(item.denominator)]
        case Decimal():
            return ["decimal", str(item)]
        case bytes():
            return ["bytes", item.hex()]
        case tuple() | frozenset():
            return ["tuple" if isinstance(item, tuple) else "frozenset", *map(_write, item)]
        case datetime():
            return ["datetime", item.isoformat()]
        case date() | time():
            return ["date" if isinstance(item, date) else "time", item.isoformat()]
        case timedelta():
            return ["timedelta", item.days, item.seconds, item.microseconds]
    raise TypeError(f"it has no form for a {type(item).__name__}")


def _read(data: Any) -> Any:
    return _READERS[data[0]](*map(_read, data[1:])) if isinstance(data, list) else data


def _member(module: str, kind: str, name: str) -> Enum | None:
    """A member of an enumeration whose module is already imported."""
    found: Any = reduce(
        lambda owner, part: getattr(owner, part, None), kind.split("."), sys.modules.get(module)
    )
    return found.__members__.get(name) if isinstance(found, type) and issubclass(found, Enum) else None


_READERS: dict[str, Callable[..., Any]] = {
    "enum": _member,
    "numpy": lambda kind, digits: unpack(kind, bytes.fromhex(digits))[0],
    "int": lambda digits: int(digits, 16),
    "fraction": Fraction,
    "decimal": Decimal,
    "bytes": bytes.fromhex,
    "tuple": lambda *items: items,
    "frozenset": lambda *items: frozenset(items),
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "timedelta": timedelta,
}
