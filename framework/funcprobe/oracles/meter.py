"""The one gate between funcprobe and f: it counts, keeps to the budget and keeps what was paid for."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Self, TypedDict

import numpy as np

from funcprobe.arguments import Seed, seed_of, whole
from funcprobe.arrays import Floats, Values
from funcprobe.errors import BudgetError, InputError
from funcprobe.oracles.by_hand import ByHand
from funcprobe.oracles.caller import TRIAL_QUERIES, Batch, Caller
from funcprobe.oracles.calls import Function
from funcprobe.oracles.command import Command
from funcprobe.oracles.dispatch import Pace, Parallel, Serial
from funcprobe.oracles.progress import ProgressLine

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from funcprobe.oracles.ledger import Answers, Ledger
    from funcprobe.oracles.sheet import Sheet

__all__ = ["RECHECKED", "TRIAL_QUERIES", "Access", "Meter"]

RECHECKED = 14  # stored answers that f must repeat before a ledger is trusted
_STREAM = int.from_bytes(b"funcprobe")


class Access(TypedDict, total=False):
    """The options that say how f is called. Every question takes them."""

    budget: int | None
    rng: Seed
    vectorized: bool | None
    ledger: str | PathLike[str] | None
    executor: "Executor | None"
    progress: bool | Callable[[int], object] | None


class Meter:
    """Evaluates f at points, which are the entries or the rows of an array. Use it in a `with` block.

    `queries` is what this run paid. `asked` also counts answers that a ledger supplied, so
    decisions that rest on it come out the same when a run is resumed.

    `place_of` gives the share of the inputs below each of a ledger's points, or NaN where f may not
    be asked. With `frugal`, no point is asked twice to learn whether f is vectorised.
    """

    def __init__(
        self,
        f: Function | ByHand,
        default_budget: int,
        access: Access,
        *,
        place_of: Callable[[Values], Floats] | None = None,
        frugal: bool = False,
    ) -> None:
        _check(f, access)
        budget, self._given_seed = access.get("budget"), seed_of(access.get("rng"))
        self.budget = default_budget if budget is None else whole("budget", budget)
        self.queries = self.asked = 0
        self._owed = 0  # what `queries` will be when the batch in hand is answered
        self._f, self._place_of, self._resources = f, place_of, ExitStack()
        self._new_seed = int.from_bytes(os.urandom(4)) if self._given_seed is None else self._given_seed
        self._ledger_path = access.get("ledger")
        if self._ledger_path is None and isinstance(f, ByHand):
            self._ledger_path = f"{f.sheet}.ledger"
        self._stored: Answers | None = None
        progress = access.get("progress")
        self._progress = ProgressLine() if progress is True else progress or None
        executor, pace = access.get("executor"), Pace(eager=self._ledger_path is not None)
        dispatch = Serial(f, pace) if executor is None else Parallel(f, pace, executor)
        self._caller = Caller(dispatch, access.get("vectorized"), self._paid, self._afford, frugal=frugal)
        if isinstance(f, Command):
            self._caller.style = "lines"

    def __enter__(self) -> Self:
        for resource in (self._progress, self._f):
            if isinstance(resource, ProgressLine | Command):
                self._resources.enter_context(resource)
        return self

    def __exit__(self, *failure: Any) -> None:
        self._resources.__exit__(*failure)

    @cached_property
    def seed(self) -> int:
        """The caller's seed, or else the one that the ledger began with, or else a new one."""
        if self._given_seed is None and self._ledger is not None:
            return int(self._ledger.settings["seed"])
        return self._new_seed

    def generator(self) -> np.random.Generator:
        """The run's randomness. It differs from `default_rng(seed)`, with which f may have been made."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(_STREAM,)))

    @property
    def remaining(self) -> int:
        return self.budget - self.asked

    def charge(self, points: int) -> None:
        """Count some queries that need no call, or refuse them all."""
        self._require(points <= self.remaining)
        self.asked += points
        self.queries += points

    def ask(self, points: Values) -> Values:
        """The value at each point. Raises `BudgetError`, before any call, if they are too many."""
        if not len(points):
            return np.empty(0)
        self._require(len(points) <= self.remaining)
        self.asked += len(points)
        if isinstance(self._f, ByHand):
            return self._sheet.ask(points)
        return self._complete(Batch(points) if self._ledger is None else self._recall(self._ledger, points))

    @cached_property
    def _ledger(self) -> "Ledger | None":
        if self._ledger_path is None:
            return None
        from funcprobe.oracles.ledger import Ledger

        sheet = {"sheet": self._f.sheet.name} if isinstance(self._f, ByHand) else {}
        ledger = Ledger(self._ledger_path, seed=str(self._new_seed), **sheet)
        self._resources.callback(ledger.close)
        if (made_for := ledger.settings.get("sheet")) != sheet.get("sheet"):
            raise ledger.refusal(
                f"was made for {f'the sheet {made_for}' if made_for else 'another function'}"
            )
        return ledger

    @cached_property
    def _sheet(self) -> "Sheet":
        from funcprobe.oracles.sheet import Sheet

        assert isinstance(self._f, ByHand)
        assert self._ledger is not None
        return Sheet(self._f.sheet, self._ledger, self._paid)

    def _complete(self, batch: Batch) -> Values:
        self._owed = self.queries + len(batch.pending)
        self._require(self._owed <= self.budget)  # checking a ledger is paid for but not asked
        self._caller.fill(batch)
        return batch.values()

    def _recall(self, ledger: "Ledger", points: Values) -> Batch:
        """A batch that starts with the answers of earlier runs, and stores each new one."""
        from funcprobe.oracles.packing import digests

        keys = points if points.ndim == 1 else digests(points)
        if self._stored is None:
            stored = ledger.read(keys)
            if len(stored):
                sample = stored.sample(RECHECKED, points, keys, self._place_of)
                ledger.require_repeated(*sample, lambda again: self._complete(Batch(again)))
            self._stored = stored
        batch = Batch(points, keep=lambda index, values: ledger.store(keys[index], values))
        known, values = self._stored.find(keys)
        batch.fill(np.flatnonzero(known), values)
        return batch

    def _paid(self, queries: int) -> None:
        self.queries += queries
        if self._progress:
            self._progress(self.queries)

    def _afford(self, extra: int) -> bool:
        if max(self.asked, self._owed) + extra > self.budget:
            return False
        self.asked += extra
        self._owed += extra
        return True

    def _require(self, affordable: bool) -> None:
        if not affordable:
            raise BudgetError(f"the budget of {self.budget:,} queries is too small to go on")


def _check(f: object, access: Access) -> None:
    for name in sorted(access.keys() - Access.__annotations__.keys()):
        raise InputError(f"there is no option {name!r}")
    if not (callable(f) or isinstance(f, ByHand)):
        raise InputError(f"f must be a function, a Table, a Pool or a Command, not {f!r}")
    if (vectorized := access.get("vectorized")) not in (None, True, False):
        raise InputError(f"vectorized must be True, False or None, not {vectorized!r}")
    if (executor := access.get("executor")) is not None and not hasattr(executor, "submit"):
        raise InputError(f"executor must be a concurrent.futures.Executor, not {executor!r}")
    if not (callable(progress := access.get("progress")) or progress is None or isinstance(progress, bool)):
        raise InputError(
            f"progress must be True, False or a function of the queries so far, not {progress!r}"
        )
