"""Getting values out of f: finding how it likes to be called, and where it fails."""

from collections.abc import Callable
from contextlib import closing

import numpy as np

from funcprobe.arrays import Ints, Values
from funcprobe.errors import OracleError
from funcprobe.oracles.calls import Reply, Style
from funcprobe.oracles.dispatch import Parallel, Serial
from funcprobe.oracles.values import differing, joined, missing, taken

TRIAL_QUERIES = 3  # what it costs to learn whether f is vectorised


class Batch:
    """Some points, and their values as they come in. `keep` is told of each new answer at once."""

    def __init__(self, points: Values, keep: Callable[[Ints, Values], None] | None = None) -> None:
        self.points, self._keep = points, keep
        self._open = np.ones(len(points), dtype=bool)
        self._parts: list[tuple[Ints, Values]] = []

    @property
    def pending(self) -> Ints:
        return np.flatnonzero(self._open)

    def at(self, index: Ints) -> Values:
        return taken(self.points, index)

    def fill(self, index: Ints, values: Values) -> None:
        if len(index):
            self._open[index] = False
            self._parts.append((index, values))

    def take(self, index: Ints, reply: Reply) -> None:
        """Keep whatever in a reply is a value."""
        index, values = index[: len(reply.values)], reply.values
        if reply.failure:
            index, values = index[good := ~missing(values)], values[good]
        if self._keep and len(index):
            self._keep(index, values)
        self.fill(index, values)

    def forget(self, index: Ints) -> None:
        self._open[index] = True
        self._parts = [part for part in self._parts if part[0][0] not in index]

    def values(self, index: Ints | None = None) -> Values:
        if len(self._parts) == 1 and index is None:
            return self._parts[0][1]
        arrived = joined([values for _, values in self._parts])
        place = np.empty(len(self.points), dtype=np.int64)
        place[np.concatenate([index for index, _ in self._parts])] = np.arange(len(arrived))
        return arrived[place if index is None else place[index]]


class Caller:
    """Fills batches.

    `paid` hears of every query. `afford(n)` takes n queries more than a batch has points out of the
    budget, or says that it cannot. With `frugal`, no point is asked twice to find the style.
    """

    def __init__(
        self,
        dispatch: Serial | Parallel,
        vectorized: bool | None,
        paid: Callable[[int], None],
        afford: Callable[[int], bool],
        *,
        frugal: bool,
    ) -> None:
        self.style: Style | None = "single" if vectorized is not None and not vectorized else None
        self._dispatch, self._vectorized, self._frugal = dispatch, vectorized, frugal
        self._paid, self._afford = paid, afford

    def fill(self, batch: Batch) -> None:
        if self.style is None and len(batch.pending):
            self.style = self._style_for_rows(batch) if batch.points.ndim > 1 else self._style_for_one(batch)
        self._fill(batch, batch.pending, self.style or "single")

    def _fill(self, batch: Batch, index: Ints, style: Style) -> None:
        if not len(index):
            return
        failures = []
        with closing(self._dispatch.replies(batch.at(index), style)) as replies:
            for part, reply in replies:
                batch.take(index[part], reply)
                self._paid(reply.queries)
                if reply.failure:
                    failures.append((index[part], reply))
        if failures:
            raise self._traced(batch, *min(failures, key=lambda failure: failure[0][0]), style)

    def _try(self, batch: Batch, index: Ints, style: Style) -> Reply:
        """One call, whose values are kept."""
        reply = self._dispatch.once(batch.at(index), style)
        batch.take(index, reply)
        self._paid(reply.queries)
        return reply

    def _style_for_one(self, batch: Batch) -> Style | None:
        """What f says of a single number is the truth, and arrays are used only if they agree with it."""
        if self._vectorized:
            return "copy"
        pending = batch.pending
        ranks = np.linspace(0, len(pending) - 1, min(len(pending), TRIAL_QUERIES)).astype(int)
        trial = np.sort(pending[np.argpartition(batch.points[pending], ranks)[ranks]])
        if (single := self._try(batch, trial[:1], "single")).failure:
            if len(single.values) or not self._afford(1):
                raise single.failure
            if (array := self._try(batch, trial[:1], "copy")).failure:
                raise _either(single.failure, array.failure, "Given an array")
            return "copy"  # it refuses single numbers, so it was written for arrays
        if self._frugal:
            return "single"
        self._fill(batch, trial[1:], "single")
        if len(trial) < 2 or not self._afford(len(trial)):
            return None
        together = self._dispatch.once(batch.at(trial), "copy")
        self._paid(together.queries)
        if together.failure or differing(batch.values(trial), together.values).any():
            return "single"
        batch.forget(trial)  # so that all values are rounded alike
        batch.take(trial, together)
        return "copy"

    def _style_for_rows(self, batch: Batch) -> Style:
        """Rows can be large, so f gets a copy only if it needs to write."""
        trial = batch.pending[:TRIAL_QUERIES]
        if len(trial) == batch.points.shape[1] > 1:
            trial = trial[:-1]  # in a square, a row could pass for a column of values
        style: Style = "view"
        array = self._try(batch, trial, style)
        if array.raised and _wants_to_write(array) and self._afford(len(trial)):
            array = self._try(batch, trial, style := "copy")
        if array.failure is None:
            return style
        if self._vectorized or len(array.values) or not self._afford(len(trial)):
            raise self._traced(batch, trial, array, style)
        if (single := self._try(batch, trial[:1], "single")).failure:
            raise _either(self._traced(batch, trial, array, style), single.failure, "Given one row")
        return "single"

    def _traced(self, batch: Batch, index: Ints, reply: Reply, style: Style) -> OracleError:
        """Follow an exception on an array to its point, by halving, as far as the budget allows."""
        assert reply.failure is not None
        failure, searching = reply.failure, reply.raised and len(index) > 1
        while searching and len(index):
            half, rest = np.split(index, [(len(index) + 1) // 2])
            if not self._afford(len(half)):
                break
            if (reply := self._try(batch, half, style)).failure:
                index, failure, searching = half, reply.failure, reply.raised and len(half) > 1
            else:
                index = rest
        return failure


def _wants_to_write(reply: Reply) -> bool:
    return any(word in str(reply.failure) for word in ("read-only", "readonly", "writable", "writeable"))


def _either(first: OracleError, second: OracleError, otherwise: str) -> OracleError:
    """Both failures, as we cannot tell which way of calling f was meant."""
    if str(first) == str(second):
        return first
    both = OracleError(f"{first}\n{otherwise} instead, {second}")
    both.__cause__ = first.__cause__ or second.__cause__
    return both
