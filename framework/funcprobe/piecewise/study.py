"""One run of one question: the function, the class, the tolerance and the randomness."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from funcprobe.arguments import number, share
from funcprobe.arrays import Floats, Values
from funcprobe.classes.checked import CheckedClass
from funcprobe.classes.lookup import ClassLike, function_class, plugin_class
from funcprobe.errors import InputError
from funcprobe.oracles.codec import Codec
from funcprobe.oracles.laws import law_of
from funcprobe.oracles.meter import Access
from funcprobe.oracles.oracle import Oracle, PoolOracle, TableOracle, oracle_of
from funcprobe.oracles.rows import Pool, Table
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.tolerance import Tolerance, given_tolerance, pilot_tolerance

MIN_EPS = 1e-9
_KEPT_POINTS = 20_000


class Study:
    """What every tester works with."""

    def __init__(
        self, oracle: Oracle, cls: CheckedClass, eps: float, alpha: float, atol: float | None
    ) -> None:
        self.oracle, self.law, self.meter, self.cls = oracle, oracle.law, oracle.meter, cls
        self.eps, self.alpha, self._atol = eps, alpha, atol
        self.rng = self.meter.generator()
        self._pilot: list[tuple[Floats, Floats]] = []
        self._kept: list[Floats] = []
        self._room = _KEPT_POINTS

    @cached_property
    def tolerance(self) -> Tolerance:
        """Fixed on first use, so that a run can be refused before its first query."""
        if self._atol or (self._atol == 0 and self.cls.degree == 0):
            return given_tolerance(self._atol)
        found = pilot_tolerance(self.oracle, self.cls, self._ask_pilot, self.rng.spawn(1)[0], self.eps)
        # Fitting rounds too, so that is as near to an atol of 0 as we can come.
        return (found.finest or found) if self._atol == 0 else found

    @property
    def pilot(self) -> list[Sample]:
        """What fixing the tolerance paid for: first a spread of points, then perhaps more."""
        at = self.tolerance.at
        return [Sample(x, y, at(x, y)) for x, y in self._pilot]

    @property
    def whole_table(self) -> bool:
        """Whether every value is given and may be read, so that answers need no chance."""
        return isinstance(self.oracle, TableOracle) and self.oracle.affordable

    def ask(self, x: Floats) -> Sample:
        """f at points of any shape. Raises `BudgetError`, before any call, if they are too many."""
        at, y = self.tolerance.at, self.oracle(x)
        self._keep(x, y)
        return Sample(x, y, at(x, y))

    def draw(self, points: int) -> Sample:
        """f at fresh, independent points of the law."""
        if points > self.meter.remaining and not isinstance(self.oracle, PoolOracle):
            self.meter.charge(points)  # refuses them before they are made
        return self.ask(self.law.at(self.rng.random(points)))

    def read_table(self) -> Sample:
        """Every row of a table, ascending, each x once."""
        assert isinstance(self.oracle, TableOracle)
        x, y = self.oracle.read_all()
        self._keep(x, y)
        return Sample(x, y, self.tolerance.at(x, y))

    def glimpse(self) -> tuple[Values, Values] | None:
        """The first points seen, by ascending x: enough to draw f."""
        if not self._kept:
            return None
        x, y = np.concatenate(self._kept, axis=1)
        order = np.argsort(x)
        return self.oracle.axis.decode(x[order]), self.oracle.codec.decode(y[order])

    def receipt(self) -> dict[str, Any]:
        """The fields that every result of a study has."""
        fixed = bool(self._atol) or "tolerance" in vars(self)
        return {
            "queries": self.meter.queries,
            "eps": self.eps,
            "alpha": self.alpha,
            "seed": self.meter.seed,
            "atol": self.tolerance.atol if fixed else 0.0,
            "function_class": self.cls.name,
        }

    def _keep(self, x: Floats, y: Floats) -> None:
        if self._room > 0 and x.size:
            step = -(-x.size // _KEPT_POINTS)
            self._kept.append(np.array([x.ravel()[::step], y.ravel()[::step]]))
            self._room -= x.size

    def _ask_pilot(self, x: Floats) -> Floats:
        y = self.oracle(x)
        self._keep(x, y)
        self._pilot.append((x.ravel(), y.ravel()))
        return y


@contextmanager
def open_study(
    f: Any,
    spec: ClassLike,
    domain: Any,
    eps: float,
    alpha: float,
    atol: float | None,
    budget: int,
    access: Access,
) -> Iterator[Study]:
    """Check the arguments, and hold f open. `budget` applies unless `access` has one."""
    eps, alpha = share("eps", eps), share("alpha", alpha)
    if eps < MIN_EPS:
        raise InputError(f"eps must be at least {MIN_EPS:g}, not {eps!r}")
    if atol is not None and (atol := number("atol", atol)) < 0:
        raise InputError(f"atol must be 0 or more, not {atol!r}")
    cls = plugin_class(spec) or function_class(spec, _interval(f, domain))
    codec = Codec(labels=cls.degree == 0, offsets=cls.degree is not None, tolerant=bool(atol))
    oracle = oracle_of(f, domain, codec, budget, access)
    if oracle.axis.dtype is not None and not cls.shift_invariant:
        raise InputError(f"{cls.name} depends on where x = 0 lies, so x must be plain numbers below 2**53")
    with oracle.meter:
        yield Study(oracle, cls, eps, alpha, atol)


def _interval(f: Any, domain: Any) -> tuple[float, float] | None:
    """The stretch of x on which a formula's members must be defined."""
    if isinstance(f, Table | Pool):
        plain = f.x.dtype.kind in "fiu" and np.isfinite(f.x).all() and f.x.min() < f.x.max()
        return (float(f.x.min()), float(f.x.max())) if plain else None
    if domain is None:
        return None
    law = law_of(domain)
    return law.lo, law.hi
