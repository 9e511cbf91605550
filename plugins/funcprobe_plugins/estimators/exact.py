"""Exact shares, from the value at every point of a small finite space."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from funcprobe import Cost, Estimate, Estimator, Floats, Ints, Probe, Problem, hookimpl

MOST_POINTS = 2**24
_MOST_VALUES = 1024  # of one column of a table


class Exact(Estimator):
    """Asks f everywhere, or reads a table that has every combination of values once."""

    name = "exact"

    @hookimpl
    def serves(self, problem: Problem) -> bool | str:
        if problem.table is not None:
            return _grid(problem) is not None or "the table does not have each combination of values once"
        if np.log2(problem.features.levels).sum() > math.log2(MOST_POINTS):
            return f"the inputs take more than {MOST_POINTS:,} combinations of values"
        return True

    @hookimpl
    def cost(self, problem: Problem) -> Cost:
        return Cost(problem.features.levels.prod() if problem.table is None else 0, fixed=True)

    @hookimpl
    def estimate(self, problem: Problem, probe: Probe) -> Iterator[Estimate]:
        if problem.table is not None and (grid := _grid(problem)):
            places, axes = grid
            y, listed = probe.given[np.argsort(places)], [(v, np.full(len(v), 1 / len(v))) for v in axes]
        else:
            y, listed = _everywhere(problem, probe)
        # One axis at a time, turn the values into coefficients on an orthonormal basis that starts with 1.
        degree = np.zeros(1, np.int8)
        for values, chance in listed:
            straight = problem.of == "linear" and len(values) > 2
            slope = values.astype(float) - float(values[0]) if straight else None
            roots, first = np.sqrt(chance), np.ones((len(chance), 1))
            leading = first if slope is None else np.column_stack([first, slope])
            basis = np.linalg.qr(roots[:, None] * leading, mode="complete")[0]
            y = (y.reshape(len(chance), -1).T @ (basis * roots[:, None] * np.sign(basis[0, 0]))).ravel()
            orders = np.minimum(np.arange(len(chance)), 1 if slope is None else 2).astype(np.int8)
            degree = np.add.outer(degree, orders).ravel()
        variance = float(y[1:] @ y[1:]) if np.abs(y[1:]).max(initial=0) > 1e-14 * abs(y[0]) else 0.0
        share = float((y[degree == problem.level] ** 2).sum()) / (variance or math.nan)
        yield Estimate(share, share, share, float(y[0]), variance, exact=True)


def _everywhere(problem: Problem, probe: Probe) -> tuple[Floats, list[tuple[NDArray[Any], Floats]]]:
    """The values of f in lexicographic order, and each input's values with their weights."""
    laws = {column: law for law, columns in problem.law.groups for column in columns}
    listed = [(np.asarray(laws[i].values), np.asarray(laws[i].weights)) for i in range(problem.n)]
    counts = problem.features.levels.astype(int)
    strides = counts.prod() // counts.cumprod()

    def points(rows: slice) -> Floats:
        places = np.arange(rows.start, rows.stop)
        made = np.empty((len(places), problem.n), problem.law.dtype)
        for i, (values, _) in enumerate(listed):
            made[:, i] = values[places // strides[i] % counts[i]]
        return made

    return probe.ask_rows(int(counts.prod()), points), listed


def _grid(problem: Problem) -> tuple[Ints, list[NDArray[Any]]] | None:
    """If the table has each combination once: where each row comes among them, and each column's values."""
    table, levels = np.asarray(problem.table), problem.features.levels
    if levels[levels > 1].tolist() == [math.inf]:  # any sample of one continuous column would pass
        return None
    places, axes, size = np.zeros(len(table), np.int64), [], 1
    for column in table.T:
        if column.dtype == object:  # whose values need not have an order
            seen: dict[object, int] = {}
            codes = np.array([seen.setdefault(value, len(seen)) for value in column])
            values = np.fromiter(seen, object, len(seen))
        else:
            values, codes = np.unique(column, return_inverse=True)
        if (size := size * len(values)) > len(table) or len(values) > _MOST_VALUES:
            return None
        places = places * len(values) + codes
        axes.append(values)
    return (places, axes) if len(np.unique(places)) == len(table) else None
