"""Exact shares, from the value at every point of a small finite space."""

import math
from collections.abc import Iterator

import numpy as np

from funcprobe import Cost, Estimate, Estimator, Floats, Ints, Probe, Problem, hookimpl

MOST_POINTS = 2**24


class Exact(Estimator):
    """Asks f everywhere, or reads a table that has every combination of values once."""

    name = "exact"

    @hookimpl
    def serves(self, problem: Problem) -> bool | str:
        levels = problem.features.levels
        if np.log2(levels).sum() > math.log2(MOST_POINTS):
            return f"the inputs take more than {MOST_POINTS:,} combinations of values"
        if problem.table is not None and not (
            len(problem.table) == levels.prod() == len(np.unique(_places(problem)))
        ):
            return "the table does not have each combination of values once"
        return True

    @hookimpl
    def cost(self, problem: Problem) -> Cost:
        return Cost(problem.features.levels.prod() if problem.table is None else 0, fixed=True)

    @hookimpl
    def estimate(self, problem: Problem, probe: Probe) -> Iterator[Estimate]:
        counts = problem.features.levels.astype(int)
        if problem.inputs is None:
            y, weights = probe.given[np.argsort(_places(problem))], [np.full(k, 1 / k) for k in counts]
            slopes: list[Floats | None] = [None] * problem.n
        else:
            y, weights, slopes = _everywhere(problem, probe, counts)
        # One axis at a time, turn the values into coefficients on an orthonormal basis that starts with 1.
        degree = np.zeros(1, np.int8)
        for chance, slope in zip(weights, slopes, strict=True):
            roots, first = np.sqrt(chance), np.ones((len(chance), 1))
            leading = first if slope is None else np.column_stack([first, slope])
            basis = np.linalg.qr(roots[:, None] * leading, mode="complete")[0]
            y = (y.reshape(len(chance), -1).T @ (basis * roots[:, None] * np.sign(basis[0, 0]))).ravel()
            orders = np.minimum(np.arange(len(chance)), 1 if slope is None else 2).astype(np.int8)
            degree = np.add.outer(degree, orders).ravel()
        variance = float(y[1:] @ y[1:]) if np.abs(y[1:]).max(initial=0) > 1e-14 * abs(y[0]) else 0.0
        share = float((y[degree == problem.level] ** 2).sum()) / (variance or math.nan)
        yield Estimate(share, share, share, float(y[0]), variance, exact=True)


def _everywhere(
    problem: Problem, probe: Probe, counts: Ints
) -> tuple[Floats, list[Floats], list[Floats | None]]:
    """The values in lexicographic order; each input's weights; and its values, if only its slope counts."""
    laws = {column: law for law, columns in problem.law.groups for column in columns}
    listed = [(np.asarray(laws[i].values), np.asarray(laws[i].weights)) for i in range(problem.n)]
    strides = counts.prod() // counts.cumprod()

    def points(rows: slice) -> Floats:
        places = np.arange(rows.start, rows.stop)
        made = np.empty((len(places), problem.n), problem.law.dtype)
        for i, (values, _) in enumerate(listed):
            made[:, i] = values[places // strides[i] % counts[i]]
        return made

    slopes = [None if problem.of == "additive" or len(v) < 3 else v - v @ w for v, w in listed]
    return probe.ask_rows(int(counts.prod()), points), [weights for _, weights in listed], slopes


def _places(problem: Problem) -> Ints:
    """Where each row of the table comes among all combinations."""
    places = np.zeros(1, np.int64)
    for column, count in zip(np.asarray(problem.table).T, problem.features.levels, strict=True):
        codes = np.unique(column.astype(str) if column.dtype == object else column, return_inverse=True)[1]
        places = places * int(count) + codes
    return places
