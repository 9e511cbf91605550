"""Values as the floats that classes fit, and back again, without loss."""

import math
import reprlib
from contextlib import suppress
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, SupportsFloat

import numpy as np

from funcprobe.arrays import EPS, Floats, Values
from funcprobe.errors import InputError
from funcprobe.oracles.values import as_items

_SAFE_INTEGER = 2**48  # below this, no tolerance for rounding can merge two integers
_FIRST_CODE, _CODE_STEP = 2.0**1000, 2.0**968


class UnusableValue(InputError):
    """A value that the class cannot be fitted to."""

    def __init__(self, value: Any, why: str) -> None:
        super().__init__(f"the value {reprlib.repr(value)} {why}")
        self._value = value

    def place(self, values: Values) -> int:
        """Where it first stands."""
        return next(i for i, value in enumerate(as_items(values)) if _same(value, self._value))


class Codec:
    """Encodes the values of one run.

    With `labels`, whatever a float cannot hold (text, fractions, huge integers) gets a code of its
    own, far from every other code and every ordinary number, so it equals only itself. Otherwise,
    with `offsets`, integers that are all huge are measured from the one nearest to 0.
    """

    def __init__(self, *, labels: bool, offsets: bool, tolerant: bool) -> None:
        self.offset = 0
        self.precision = EPS  # of the coarsest format seen
        self.exact = True  # no float was seen
        self.labels: list[Any] = []
        self._codes: dict[Any, float] = {}
        self._allow_labels, self._allow_offset = labels, offsets
        self._numbers_as_labels = labels and not tolerant

    def encode(self, values: Values) -> Floats:
        if not len(values):
            return np.empty(0)
        if values.dtype.kind == "O":
            values = self._narrow(values)
        if values.dtype.kind == "c":  # only those without an imaginary part come this far
            values = values.real
        if self._allow_offset and not self._numbers_as_labels:
            self.offset = _common_offset(values)
        self._allow_offset = False  # earlier values would change their meaning
        kind = values.dtype.kind
        huge = kind in "iu" and max(int(values.max()), -int(values.min())) >= _SAFE_INTEGER
        if kind == "f":
            self.exact, self.precision = False, max(self.precision, float(np.finfo(values.dtype).eps))
        if kind in "fiub" and not (self.offset or (huge and self._numbers_as_labels)):
            return np.asarray(values, dtype=float)
        if kind in "iu" and self.offset:
            least = values.min()
            if int(values.max()) - int(least) < _SAFE_INTEGER > abs(int(least) - self.offset):
                return np.asarray((values - least).astype(float) + (int(least) - self.offset))
        if kind == "O" and set(map(type, values)) == {str}:
            codes = {label: self._encode_one(label) for label in dict.fromkeys(values)}
            return np.fromiter(map(codes.__getitem__, values), float, len(values))
        if kind == "O":
            return np.fromiter(map(self._encode_one, values), float, len(values))
        distinct, index = np.unique(values, return_inverse=True)
        encoded: Floats = np.fromiter(map(self._encode_one, as_items(distinct)), float, len(distinct))
        return encoded[index]

    def decode(self, y: Floats) -> Values:
        if not (self.offset or self.labels):
            return y
        place = np.rint(y / _CODE_STEP - _FIRST_CODE / _CODE_STEP)
        coded = (place >= 0) & (place < len(self.labels))
        values = y.astype(object)
        if self.offset:
            plain = np.isfinite(y) & ~coded
            values[plain] = [self.offset + round(value) for value in y[plain].tolist()]
            if plain.all() and (narrow := self._narrow(values.ravel())).dtype != object:
                return narrow.reshape(y.shape)
        values[coded] = np.fromiter(self.labels, object, len(self.labels))[place[coded].astype(int)]
        return values

    def _narrow(self, values: Values) -> Values:
        """Objects that are all plain floats or all 64-bit integers, as such an array."""
        kinds = set(map(type, values))
        if kinds <= {float, np.float64}:
            return values.astype(float)
        if kinds <= {int, bool} and len(values) and -(2**63) <= values.min() <= values.max() < 2**63:
            return values.astype(np.int64)
        return values

    def _encode_one(self, value: Any) -> float:
        if isinstance(value, float | np.floating):
            self.exact, self.precision = False, max(self.precision, float(np.finfo(type(value)).eps))
            return float(value) - self.offset
        if isinstance(value, complex | np.complexfloating):
            return self._encode_one(value.real)
        try:
            if (number := self._as_number(value)) is not None:
                return float(number - self.offset)
        except OverflowError as error:
            raise UnusableValue(value, "is too large for a float") from error
        if not self._allow_labels:
            raise UnusableValue(value, "is not a number, and only constant pieces can hold labels")
        try:
            code = self._codes.setdefault(value, _FIRST_CODE + len(self.labels) * _CODE_STEP)
        except TypeError as error:
            raise UnusableValue(value, f"cannot serve as a label: {error}") from error
        if len(self._codes) > len(self.labels):
            self.labels.append(value)
        return code

    def _as_number(self, value: Any) -> Any:
        """The number that a value stands for, or None if it is a label."""
        if isinstance(value, np.datetime64 | np.timedelta64 | np.flexible):
            return None
        if isinstance(value, Real | Decimal | np.bool_):
            number: Any = int(value) if isinstance(value, Integral | np.bool_) else value
            fits = abs(number) < _SAFE_INTEGER and number % 1 == 0
            return number if fits or not self._numbers_as_labels else None
        if isinstance(value, SupportsFloat) and not self._numbers_as_labels:  # SymPy's numbers, say
            with suppress(TypeError, ValueError):
                if math.isfinite(number := float(value)):
                    self.exact = False
                    return number
        return None


def _common_offset(values: Values) -> int:
    """The value nearest to 0, if all are huge integers. A huge sentinel among small ones gives none."""
    if values.dtype.kind not in "iuO" or (values.dtype == object and set(map(type, values)) != {int}):
        return 0
    low, high = int(values.min()), int(values.max())
    return low if low >= _SAFE_INTEGER else high if high <= -_SAFE_INTEGER else 0


def _same(first: Any, second: Any) -> bool:
    return first is second or (type(first) is type(second) and repr(first) == repr(second))
