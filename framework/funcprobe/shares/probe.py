"""An estimator's access to f: batches of bounded size, and values that are free of f's offset and scale."""

import math
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from numbers import Real

import numpy as np

from funcprobe.arrays import EPS, Floats, Values
from funcprobe.errors import InputError, OracleError
from funcprobe.oracles.calls import show
from funcprobe.oracles.meter import Meter

BATCH_COORDINATES = 2**21
_FEWEST_ROWS = 4
_LARGE = 2**45  # an offset beyond which floats would blur the differences of integers


class Probe:
    """Gives (f - origin) / unit. Under a bound, the origin is 0 and the unit is the bound.

    `rng` is the run's only source of chance. `given` holds a table's values, and is otherwise empty.
    """

    def __init__(self, meter: Meter, n: int, bound: float | None) -> None:
        self.rng = meter.generator()
        self.given: Floats = np.empty(0)
        self.origin, self.unit = 0.0, bound or 0.0
        self._meter, self._n, self._bound = meter, n, bound
        self._anchored = bound is not None
        self._exact_origin: Fraction | None = None
        self.seen, self.least, self.most = 0, math.inf, -math.inf  # of the values given out

    @property
    def remaining(self) -> int:
        return self._meter.remaining

    def rounding(self, mean: float) -> float:
        """How far rounding alone may move values around this mean, in the units of f."""
        return EPS * abs((self.origin if self._exact_origin is None else 0) + self.unit * mean)

    def batches(self, count: int, width: int = 0) -> Iterator[slice]:
        """Cut `count` rows into slices whose points, or `width` numbers a row, fit in a batch."""
        step = max(_FEWEST_ROWS, BATCH_COORDINATES // max(self._n, width))
        return (slice(start, min(start + step, count)) for start in range(0, count, step))

    def ask(self, points: Values) -> Floats:
        """The value at each row of an (m, n) array."""
        return self.ask_rows(len(points), points.__getitem__)

    def ask_rows(self, count: int, make: Callable[[slice], Values], width: int = 0) -> Floats:
        """The values at `count` points. `make` builds a slice at a time, from `width` numbers a row."""
        values = []
        for rows in self.batches(count, width):
            points = make(rows)
            values.append(self.measure(points, self._meter.ask(points)))
        return np.concatenate(values)

    def measure(self, points: Values, values: Values) -> Floats:
        """Values of f, in the probe's units."""
        if values.dtype.kind not in "fiub":
            for point, value in zip(points, values, strict=True):
                if not isinstance(value, Real | Decimal | np.bool_):
                    raise OracleError(
                        f"f is {value!r} at {show(point)}, which is no number and has no variance: "
                        "for a classifier, take the probability of one class"
                    )
        y: Floats = values.astype(float)
        if self._bound is not None and abs(y[worst := np.abs(y).argmax()]) > self._bound:
            raise InputError(f"f is {y[worst]} at {show(points[worst])}, beyond bound={self._bound:g}")
        if not self._anchored:
            self.origin, self._anchored = float(y[0]), True
            if _is_exact(values[:1]) and (values.dtype == object or abs(self.origin) > _LARGE):
                self._exact_origin = Fraction(values[:1].tolist()[0])
        if self._exact_origin is not None and _is_exact(values):
            y = np.array([float(Fraction(value) - self._exact_origin) for value in values.tolist()])
        else:
            y -= self.origin
        # Until f first varies every value is 0, in any unit.
        self.unit = self.unit or float(np.abs(y).max())
        y /= self.unit or 1.0
        self.seen += len(y)
        self.least, self.most = min(self.least, float(y.min())), max(self.most, float(y.max()))
        return y


def _is_exact(values: Values) -> bool:
    if values.dtype != object:
        return values.dtype.kind in "iu"
    return all(isinstance(value, int | Fraction | Decimal) for value in values)
