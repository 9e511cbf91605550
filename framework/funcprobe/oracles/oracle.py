"""A function of one variable as testers see it: floats in, floats out, under a law."""

import sys
from typing import Any

import numpy as np

from funcprobe.arrays import Floats, Ints, Values
from funcprobe.errors import InputError, OracleError
from funcprobe.oracles.axis import Axis
from funcprobe.oracles.calls import show
from funcprobe.oracles.codec import Codec, UnusableValue
from funcprobe.oracles.laws import Law, Rows, law_of
from funcprobe.oracles.meter import Access, Meter
from funcprobe.oracles.rows import Pool, Table
from funcprobe.oracles.values import joined


class Oracle:
    """Chosen queries: any point of the domain may be asked."""

    def __init__(self, meter: Meter, law: Law, codec: Codec, axis: Axis) -> None:
        self.meter, self.law, self.codec, self.axis = meter, law, codec, axis

    def __call__(self, x: Floats) -> Floats:
        return self.as_given(x.ravel())[0].reshape(x.shape)

    def as_given(self, x: Floats) -> tuple[Floats, Values]:
        """The values at a vector of points, both as floats and as f gave them."""
        if len(x) and not self.law.lo < x.min() <= x.max() < self.law.hi:
            raise AssertionError(f"a tester asked outside the domain, between {x.min()} and {x.max()}")
        return self._ask(x)

    def place_of(self, points: Values) -> Floats:
        """The share of the inputs below each point, or NaN if it may not be asked."""
        return np.where((self.law.lo < points) & (points < self.law.hi), self.law.below(points), np.nan)

    def _ask(self, points: Values) -> tuple[Floats, Values]:
        values = self.meter.ask(points)
        try:
            return self.codec.encode(values), values
        except UnusableValue as error:
            raise OracleError(f"at {show(points[error.place(values)])}, {error}") from error


class PoolOracle(Oracle):
    """Only the pool's rows may be asked, and each is paid for once."""

    law: Rows

    def __init__(self, source: Pool | Table, meter: Meter, codec: Codec) -> None:
        self.source, self.rows = source, source.sorted()
        super().__init__(meter, Rows(self.rows.positions), codec, self.rows.axis)
        self._known = np.zeros(len(source.x), dtype=bool)
        self._y = np.empty(len(source.x))
        self._paid: list[tuple[Ints, Values]] = []

    def __call__(self, x: Floats) -> Floats:
        index = np.searchsorted(self.law.x, x)
        fresh = np.unique(index[~self._known[index]])
        self._label(fresh)
        self._known[fresh] = True
        return self._y[index]

    def as_given(self, x: Floats) -> tuple[Floats, Values]:
        y, index = self(x), np.searchsorted(self.law.x, x)
        if isinstance(self.source, Table):
            return y, self.source.y[self._as_listed(index)]
        if not len(x):
            return y, np.empty(0)
        paid = np.concatenate([rows for rows, _ in self._paid])
        order = np.argsort(paid)
        return y, joined([values for _, values in self._paid])[order[np.searchsorted(paid[order], index)]]

    def place_of(self, points: Values) -> Floats:
        place, listed = np.full(len(points), np.nan), np.isin(points, self.source.x)
        place[listed] = self.law.below(self.axis.encode(points[listed]))
        return place

    def _label(self, index: Ints) -> None:
        if len(index):
            self._y[index], values = self._ask(self.source.x[self._as_listed(index)])
            self._paid.append((index, values))

    def _as_listed(self, index: Ints) -> Ints:
        return index if self.rows.order is None else self.rows.order[index]


class TableOracle(PoolOracle):
    """Every value is given. A row counts as a query when it is read."""

    def __init__(self, table: Table, meter: Meter, codec: Codec) -> None:
        super().__init__(table, meter, codec)
        try:
            y = codec.encode(table.y)
        except UnusableValue as error:
            row = error.place(table.y)
            raise InputError(f"in {table.row(row)} ({show(table.x[row])}), {error}") from error
        self._y = y if self.rows.order is None else y[self.rows.order]
        if not self.rows.distinct:
            self._require_one_value_for_each_x(table)

    @property
    def affordable(self) -> bool:
        """Whether the budget allows reading every row."""
        return len(self._y) <= self.meter.budget

    def glance(self, x: Floats) -> Floats:
        """Values for a pilot, which is free, as they are given."""
        return self._y[np.searchsorted(self.law.x, x)]

    def read_all(self) -> tuple[Floats, Floats]:
        """Every distinct x, ascending, and its value."""
        self.meter.charge(len(self._y) - int(np.count_nonzero(self._known)))
        self._known[:] = True
        if self.rows.distinct:
            return self.law.x, self._y
        first = np.diff(self.law.x, prepend=-np.inf) > 0
        return self.law.x[first], self._y[first]

    def _label(self, index: Ints) -> None:
        self.meter.charge(len(index))

    def _require_one_value_for_each_x(self, table: Table) -> None:
        clash = np.flatnonzero((self.law.x[1:] == self.law.x[:-1]) & (self._y[1:] != self._y[:-1]))
        if clash.size and self.rows.order is not None:
            i, j = self.rows.order[clash[0] : clash[0] + 2]
            raise InputError(
                f"x = {table.x[i]} is repeated with different values: {table.y[i]} in {table.row(i)} "
                f"and {table.y[j]} in {table.row(j)}"
            )


def oracle_of(f: Any, domain: Any, codec: Codec, default_budget: int, access: Access) -> Oracle:
    """The oracle for a function, pool or table. Enter its meter before the first query."""
    if isinstance(f, Pool | Table) and domain is not None:
        raise InputError("leave domain out for a table or pool: its rows weigh equally")
    if isinstance(f, Table):
        return TableOracle(f, Meter(f.y.take, sys.maxsize, access), codec)
    if isinstance(f, Pool):
        meter = Meter(f.label, default_budget, access, place_of=lambda x: pool.place_of(x), frugal=True)
        pool: PoolOracle = PoolOracle(f, meter, codec)
        return pool
    meter = Meter(f, default_budget, access, place_of=lambda x: oracle.place_of(x))
    if domain is None:
        raise InputError("a function needs a domain: (lo, hi) or a frozen scipy.stats distribution")
    oracle: Oracle = Oracle(meter, law_of(domain), codec, Axis())
    return oracle
