"""Proposing members of any formula, by Gauss and Newton's method from many starts. It proves nothing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from funcprobe.arrays import Floats, Ints
from funcprobe.symbolic.fitting.minimax import least_squares
from funcprobe.symbolic.numeric import Inputs, evaluate
from funcprobe.symbolic.tree import ZERO, Node, derivative

_STEP_SIZES = np.array([1, 2, 1 / 2, 1 / 6, 1 / 30, 1 / 300])
_COMBINATIONS = 500
_WORK = 400_000  # values at a time


def _both_signs(*sizes: float) -> Floats:
    return np.array([sign * size for size in sizes for sign in (1, -1)])


_RATES = _both_signs(0.03, 0.4, 1.3, 3, 7, 18, 50)
_PLACES = np.array([-10, -1, -0.1, 0.1, 0.3, 0.5, 0.7, 0.9, 1.1, 2, 11])
_PLAIN = _both_signs(0.1, 0.45, 1.1, 2.3, 5)


@dataclass(frozen=True, eq=False)
class Curves:
    """A formula and its parameters. Those that enter linearly are always solved for, never searched."""

    tree: Node
    names: tuple[str, ...]

    @cached_property
    def slopes(self) -> list[Node]:
        return [derivative(self.tree, name) for name in self.names]

    @cached_property
    def linear(self) -> list[int]:
        chosen: list[int] = []
        for j, slope in enumerate(self.slopes):
            if slope != ZERO and slope.names.isdisjoint(self.names[i] for i in (*chosen, j)):
                chosen.append(j)
        return chosen

    @cached_property
    def curved(self) -> list[int]:
        return [j for j in range(len(self.names)) if j not in self.linear]

    def inputs(self, members: Floats, x: Floats) -> Inputs:
        return {"x": x, **{name: members[:, j, None] for j, name in enumerate(self.names)}}

    def values(self, members: Floats, x: Floats) -> Floats:
        return np.broadcast_to(evaluate(self.tree, self.inputs(members, x)), x.shape)

    def jacobian(self, members: Floats, x: Floats, columns: list[int]) -> Floats:
        found, inputs = np.empty((len(columns), *x.shape)), self.inputs(members, x)
        for place, j in enumerate(columns):
            found[place] = evaluate(self.slopes[j], inputs)
        return found

    def projected(self, members: Floats, x: Floats, y: Floats, weight: Floats) -> tuple[Floats, Floats]:
        """The members with the best linear parameters, and the size of their residuals."""
        members = members.copy()
        members[:, self.linear] = 0
        residual = (y - self.values(members, x)) * weight
        if self.linear:
            basis = self.jacobian(members, x, self.linear) * weight
            members[:, self.linear], residual = least_squares(basis, residual)
        cost = np.einsum("rp,rp->r", residual, residual)
        return members, np.where(np.isfinite(cost + members.sum(axis=1)), cost, np.inf)

    def search(self, x: Floats, y: Floats, tol: Floats, hint: Floats, tries: int) -> Floats:
        """For each row, the best member reached from its `tries` best starts, of which `hint` may be one."""
        chosen = np.arange(len(x))[:, None], _skeleton(x, 2 * len(self.names) + 2)
        x, y, tol = x[chosen], y[chosen], tol[chosen]
        weight = (
            (tol.min(axis=1, keepdims=True) + 1e-300)
            / (tol + 1e-300)
            / (np.abs(y).max(axis=1, keepdims=True) + 1e-300)
        )
        found = np.empty(hint.shape)
        block = max(1, _WORK // (_COMBINATIONS if len(self.curved) > 1 else 64) // x.shape[1])
        for first in range(0, len(x), block):
            rows = slice(first, first + block)
            data = x[rows], y[rows], weight[rows]
            starts, _ = self._best(self._starts(x[rows], hint[rows]), *data, tries)
            count = starts.shape[1]
            ends = self._descend(
                starts.reshape(-1, len(self.names)), *(np.repeat(v, count, axis=0) for v in data)
            )
            found[rows] = self._best(ends.reshape(starts.shape), *data, 1)[0][:, 0]
        return found

    def _starts(self, x: Floats, hint: Floats) -> Floats:
        """Rates, lengths and places on the scale of each row, and plain numbers."""
        lo, size = x[:, :1], np.abs(x).max(axis=1, keepdims=True) + 1e-300
        width = np.where(x[:, -1:] > lo, x[:, -1:] - lo, size)
        places = lo + width * _PLACES
        pool = np.hstack([_PLAIN + 0 * lo, _PLAIN / size, _RATES / width, width / _RATES, places, -places])
        picks = np.arange(pool.shape[1])[:, None]
        if len(self.curved) != 1:
            count = _COMBINATIONS if self.curved else 1
            picks = np.random.default_rng(0).integers(pool.shape[1], size=(count, len(self.curved)))
        starts = np.repeat(hint[:, None], len(picks) + 1, axis=1)
        starts[:, 1:, self.curved] = pool[:, picks]
        return starts

    def _best(
        self, members: Floats, x: Floats, y: Floats, weight: Floats, count: int
    ) -> tuple[Floats, Floats]:
        """Of each row's candidates, of the shape (rows, candidates, parameters), the best few."""
        data = (np.repeat(v, members.shape[1], axis=0) for v in (x, y, weight))
        fitted, cost = self.projected(members.reshape(-1, len(self.names)), *data)
        cost = cost.reshape(members.shape[:2])
        best = (
            np.arange(len(x))[:, None],
            np.argsort(np.maximum(cost, 1e-31), axis=1, kind="stable")[:, :count],
        )
        return fitted.reshape(members.shape)[best], cost[best]

    def _descend(self, members: Floats, x: Floats, y: Floats, weight: Floats) -> Floats:
        members, cost = self.projected(members, x, y, weight)
        rows = np.flatnonzero((cost > 1e-31) & (cost < np.inf))
        for _ in range(40 if self.curved else 0):
            if not len(rows):
                break
            now, data = members[rows], (x[rows], y[rows], weight[rows])
            basis = np.nan_to_num(self.jacobian(now, data[0], self.linear + self.curved)) * data[2]
            step = least_squares(basis, (data[1] - self.values(now, data[0])) * data[2])[0]
            trials = np.repeat(now[:, None], len(_STEP_SIZES), axis=1)
            trials[:, :, self.curved] += _STEP_SIZES[:, None] * step[:, None, len(self.linear) :]
            moved, reached = (part[:, 0] for part in self._best(trials, *data, 1))
            better, going = reached < cost[rows], (reached < 0.98 * cost[rows]) & (reached > 1e-31)
            members[rows[better]], cost[rows[better]] = moved[better], reached[better]
            rows = rows[going]
        return members


def _skeleton(x: Floats, count: int) -> Ints:
    """A few points of each row: some evenly spaced in x, and some in rank, for rows with clusters."""
    points = x.shape[1]
    if points <= 2 * count:
        return np.broadcast_to(np.arange(points), (len(x), points))
    shares = np.linspace(0, 1, count)
    marks = x[:, :1] + (x[:, -1:] - x[:, :1]) * shares
    by_place = np.stack([(x < marks[:, k, None]).sum(axis=1) for k in range(count)], axis=1)
    last = (x < x[:, -1:]).sum(axis=1, keepdims=True)  # a row may be padded with its last point
    by_rank = np.hstack(
        [np.minimum(last, 1), (last * shares[1:-1]).astype(np.int64), np.maximum(last - 1, 0)]
    )
    return np.sort(np.hstack([np.minimum(by_place, points - 1), by_rank]), axis=1)
