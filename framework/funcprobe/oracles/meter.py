"""The one gate between funcprobe and f: it counts, keeps to the budget and checks the answers."""

import secrets
from collections.abc import Callable
from concurrent.futures import Executor
from os import PathLike
from typing import Self, TypedDict

import numpy as np

from funcprobe.arguments import Seed, seed_of, whole
from funcprobe.arrays import Values
from funcprobe.errors import BudgetError, InputError
from funcprobe.oracles.calls import (
    Function,
    as_values,
    call_on_array,
    call_on_point,
    require_values,
    try_on_array,
)

BATCH_POINTS = 2**20
_TRIAL = 2  # points in the call that shows whether f takes arrays


class Access(TypedDict, total=False):
    """The options that say how f is called. Every question takes them."""

    budget: int | None
    rng: Seed
    vectorized: bool | None
    ledger: str | PathLike[str] | None
    executor: Executor | None
    progress: bool | Callable[[int], object] | None


class Meter:
    """Evaluates f at points, which are the entries or the rows of an array. Use it in a `with` block.

    `queries` is what this run paid. `asked` also counts answers that a ledger supplied, so
    decisions that rest on it come out the same when a run is resumed.
    """

    def __init__(self, f: Function, default_budget: int, access: Access) -> None:
        for name in sorted(access.keys() - Access.__annotations__.keys()):
            raise InputError(f"there is no option {name!r}")
        if not callable(f):
            raise InputError(f"f must be a function, a Table, a Pool or a Command, not {f!r}")
        budget, seed = access.get("budget"), seed_of(access.get("rng"))
        self.budget = default_budget if budget is None else whole("budget", budget)
        self.seed = secrets.randbits(32) if seed is None else seed
        self.queries = self.asked = 0
        self._f = f
        self._vectorized = access.get("vectorized")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        pass

    @property
    def remaining(self) -> int:
        return self.budget - self.asked

    def charge(self, points: int) -> None:
        """Count some queries, or refuse them all."""
        if points > self.remaining:
            raise BudgetError(f"the budget of {self.budget:,} queries is spent")
        self.asked += points
        self.queries += points

    def ask(self, points: Values) -> Values:
        """The value at each point. Raises `BudgetError`, before any call, if they are too many."""
        self.charge(len(points))
        answers = []
        if self._vectorized is None and len(points) >= _TRIAL and self.remaining >= _TRIAL:
            trial = try_on_array(self._f, points[:_TRIAL])
            self._vectorized = trial is not None
            if trial is None:
                self.charge(_TRIAL)
            else:
                require_values(points, trial)
                answers, points = [trial], points[_TRIAL:]
        answers += [self._call(points[i : i + BATCH_POINTS]) for i in range(0, len(points), BATCH_POINTS)]
        if len({values.dtype for values in answers}) > 1:
            answers = [values.astype(object) for values in answers]
        return np.concatenate(answers) if answers else np.empty(0)

    def _call(self, points: Values) -> Values:
        if self._vectorized:
            values = call_on_array(self._f, points)
        else:
            singly = points.tolist() if points.ndim == 1 else points.copy()
            values = as_values([call_on_point(self._f, point) for point in singly])
        require_values(points, values)
        return values
