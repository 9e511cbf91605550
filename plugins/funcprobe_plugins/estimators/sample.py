"""Independent rows, given or drawn, that can be read again without being stored."""

import math
from collections.abc import Iterator

import numpy as np

from funcprobe import Floats, Probe, Problem


class Sample:
    """The values `y`, and their points. Drawn points are made again from their seeds."""

    def __init__(self, problem: Problem, probe: Probe) -> None:
        self.y = probe.given
        self._problem, self._probe = problem, probe
        self._seeds: list[tuple[int, slice]] = []

    def sizes(self, first: float, growth: float = 1.15) -> Iterator[int]:
        """Stop once at a table's size, or grow from `first` rows to the budget, stopping at each step."""
        if self._problem.table is not None:
            yield len(self.y)
        while self._problem.table is None and self._probe.remaining:
            self._draw(min(math.ceil(max(first, growth * len(self.y))) - len(self.y), self._probe.remaining))
            yield len(self.y)

    def chunks(self, start: int = 0, width: int = 0) -> Iterator[tuple[slice, Floats]]:
        """The points, from a row at which `sizes` stopped, in batches that leave room for `width` features."""
        if (table := self._problem.table) is not None:
            return ((rows, table[rows]) for rows in self._probe.batches(len(table), self._width(width)))
        return ((rows, self._points(seed, rows)) for seed, rows in self._seeds if rows.start >= start)

    def _width(self, width: int) -> int:
        return max(width, self._problem.features.width)

    def _draw(self, count: int) -> None:
        values, start = [self.y], len(self.y)
        for batch in self._probe.batches(count, self._width(0)):
            seed, rows = int(self._probe.rng.integers(2**63)), slice(start + batch.start, start + batch.stop)
            values.append(self._probe.ask(self._points(seed, rows)))
            self._seeds.append((seed, rows))
        self.y = np.concatenate(values)

    def _points(self, seed: int, rows: slice) -> Floats:
        return self._problem.law.draw(np.random.default_rng(seed), rows.stop - rows.start)
