"""Values as the floats that classes fit, and back again, without loss."""

from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

from funcprobe.arrays import EPS, Floats, Values
from funcprobe.errors import InputError

_SAFE_INTEGER = 2**48  # below this, no tolerance for rounding can merge two integers
_FIRST_CODE, _CODE_STEP = 2.0**1000, 2.0**968


class Codec:
    """Encodes the values of one run.

    With `labels`, whatever a float cannot hold (text, fractions, huge integers) gets a code of its
    own, far from every other code and every ordinary number, so it equals only itself. Otherwise,
    with `offsets`, huge integers are measured from the first of them.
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
        kind = values.dtype.kind
        huge = kind in "iu" and max(int(values.max()), -int(values.min())) >= _SAFE_INTEGER
        if huge and self._allow_offset and not self._numbers_as_labels:
            self.offset = int(values[0])
        self._allow_offset = False  # earlier values would change their meaning
        if kind == "f":
            self.exact, self.precision = False, max(self.precision, float(np.finfo(values.dtype).eps))
        if kind in "fiub" and not (self.offset or (huge and self._numbers_as_labels)):
            return np.asarray(values, dtype=float)
        if kind == "O":
            return np.fromiter(map(self._encode_one, values), float, len(values))
        distinct, index = np.unique(values, return_inverse=True)
        items = distinct if kind in "mM" else distinct.tolist()
        return np.fromiter(map(self._encode_one, items), float, len(distinct))[index]

    def decode(self, y: Floats) -> Values:
        if self.offset:
            return np.array([self.offset + round(value) for value in y.ravel().tolist()]).reshape(y.shape)
        if not self.labels:
            return y
        place = np.rint((y - _FIRST_CODE) / _CODE_STEP)
        coded = (place >= 0) & (place < len(self.labels))
        values = y.astype(object)
        values[coded] = np.fromiter(self.labels, object, len(self.labels))[place[coded].astype(int)]
        return values

    def _narrow(self, values: Values) -> Values:
        """Objects that are all plain floats or all 64-bit integers, as such an array."""
        kinds = set(map(type, values))
        if kinds <= {float, np.float64}:
            return values.astype(float)
        if kinds <= {int, bool} and -(2**63) <= values.min() <= values.max() < 2**63:
            return values.astype(np.int64)
        return values

    def _encode_one(self, value: Any) -> float:
        if isinstance(value, float | np.floating):
            self.exact, self.precision = False, max(self.precision, float(np.finfo(type(value)).eps))
            return float(value) - self.offset
        if isinstance(value, Real | Decimal | np.bool_):
            number: Any = int(value) if isinstance(value, Integral | np.bool_) else value
            if not self._numbers_as_labels or (abs(number) < _SAFE_INTEGER and number % 1 == 0):
                return float(number - self.offset)
        if not self._allow_labels:
            raise InputError(f"the value {value!r} is not a number, and only constant pieces can hold labels")
        try:
            code = self._codes.setdefault(value, _FIRST_CODE + len(self.labels) * _CODE_STEP)
        except TypeError as error:
            raise InputError(f"the value {value!r} cannot serve as a label: {error}") from error
        if len(self._codes) > len(self.labels):
            self.labels.append(value)
        return code
