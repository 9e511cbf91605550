"""The x of a table or pool as floats, and back again: dates and huge integers included."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from funcprobe.arrays import Floats, Values
from funcprobe.errors import InputError


@dataclass(frozen=True)
class Axis:
    """Positions are x itself when `dtype` is None; otherwise ticks of that type, counted from `origin`."""

    dtype: str | None = None
    origin: int = 0

    @classmethod
    def of(cls, x: Values) -> Self:
        """The axis on which floats can tell these x apart."""
        if x.dtype.kind in "mM":
            return cls(str(x.dtype), int(x.min().astype(np.int64)))
        if x.dtype.kind in "iu" and max(int(x.max()), -int(x.min())) > 2**53:
            return cls(str(x.dtype), int(x.min()))
        return cls()

    def encode(self, x: ArrayLike) -> Floats:
        try:
            if self.dtype is None:
                return np.asarray(x, dtype=float)
            ticks = np.asarray(x, dtype=self.dtype).astype(np.uint64)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"x must be of the type {self.dtype or 'float'}: {error}") from error
        return np.subtract(ticks, np.uint64(self.origin % 2**64)).astype(np.int64).astype(float)

    def decode(self, positions: Floats) -> Values:
        if self.dtype is None:
            return positions
        ticks = np.ceil(positions).astype(np.int64).astype(np.uint64)
        return np.add(ticks, np.uint64(self.origin % 2**64)).astype(np.int64).astype(self.dtype)

    @property
    def meaning(self) -> str | None:
        """What x stands for in formulas, when it is not the user's own x."""
        if self.dtype is None:
            return None
        start: Any = self.decode(np.zeros(1))[0]
        if np.dtype(self.dtype).kind in "iu":
            return f"In formulas, x is measured from {start}."
        return f"In formulas, x counts units of {np.datetime_data(self.dtype)[0]} from {start}."
