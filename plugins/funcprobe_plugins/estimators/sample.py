"""Independent rows, given or drawn, that can be read again without being stored."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from funcprobe import Estimate, Floats, Probe, Problem, degrees_of_freedom


class Sample:
    """The values `y`, and their points. Drawn points are made again from their seeds."""

    def __init__(self, problem: Problem, probe: Probe) -> None:
        self.y = probe.given
        self._problem, self._probe = problem, probe
        self._seeds: list[tuple[int, slice]] = []

    def estimates(self, first: float, estimate: Callable[[], Estimate]) -> Iterator[Estimate]:
        """One estimate from a table. Otherwise one from `first` rows, then from as many as eps needs."""
        if self._problem.table is not None:
            yield estimate()
        size = first
        while self._problem.table is None and self._probe.remaining:
            self._draw(min(math.ceil(size) - len(self.y), self._probe.remaining))
            yield (last := estimate())
            excess = (last.high - last.low) / (2 * self._problem.eps)
            size *= min(max(excess**1.5, 1.06), 2) if excess > 1 else 1.2

    def chunks(self, start: int = 0, width: int = 0) -> Iterator[tuple[slice, Floats]]:
        """The points, from 0 or where an estimate ended, in batches with room for `width` features."""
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


def degrees_of_rows(influences: Floats, wholes: Floats) -> float:
    """Among many rows the degrees of freedom are few only under heavy tails, which a sample understates."""
    degrees = degrees_of_freedom(influences, wholes)
    return max(degrees / 4, min(degrees, 2))
