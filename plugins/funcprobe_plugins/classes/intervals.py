"""Fitting a class of one parameter: each point allows intervals of it, and the deepest spot wins."""

from abc import ABC, abstractmethod

import numpy as np

from funcprobe import Erm, Fits, Floats, FunctionClass, Ints, hookimpl


class OneParameter(FunctionClass, ABC):
    """A class whose fit and ERM both follow from the parameter values that each point allows."""

    free_points = 1
    shift_invariant = True

    @abstractmethod
    def allowed(self, x: Floats, y: Floats, tol: Floats) -> tuple[Floats, Floats]:
        """The ends of each point's disjoint intervals, rounded outwards: (intervals, rows, points).

        An interval whose ends are out of order is empty.
        """

    @abstractmethod
    def members(self, x: Floats, parameter: Floats) -> Floats:
        """Each row's member with this parameter value."""

    @abstractmethod
    def evaluate(self, members: Floats, x: Floats) -> Floats:
        """The hook of that name."""

    @hookimpl
    def fit_batch(self, x: Floats, y: Floats, tol: Floats) -> Fits:
        parameter, depth = _deepest(*self.allowed(x, y, tol), np.ones(x.shape[1], dtype=np.int64))
        return Fits(self.members(x, parameter), depth < x.shape[1])

    @hookimpl
    def erm(self, x: Floats, y: Floats, tol: Floats, anchored: bool) -> Erm:
        points = x.shape[1]
        bonus = points if anchored else 0  # the anchor outweighs all its neighbours together
        weights = np.ones(points, dtype=np.int64)
        weights[0] += bonus
        parameter, depth = _deepest(*self.allowed(x, y, tol), weights)
        members = self.members(x, np.where(depth > bonus, parameter, np.nan))
        matched = np.abs(self.evaluate(members, x) - y) <= tol
        if anchored:
            matched &= matched[:, :1]
        return Erm(members, points - matched.sum(axis=1), points - np.maximum(depth - bonus, 0))


def _deepest(low: Floats, high: Floats, weights: Ints) -> tuple[Floats, Ints]:
    """For each row, the middle of the stretch that the most weight covers, and that weight."""
    gain = np.where(low <= high, weights, 0)
    ends = np.concatenate([*np.where(gain, low, np.inf), *np.where(gain, high, np.inf)], axis=1)
    order = np.argsort(ends, axis=1, kind="stable")  # stable, so intervals that touch overlap
    depth = np.take_along_axis(np.concatenate([*gain, *-gain], axis=1), order, axis=1).cumsum(axis=1)
    rows, best = np.arange(len(ends)), depth.argmax(axis=1)
    return ends[rows, order[rows, best]] / 2 + ends[rows, order[rows, best + 1]] / 2, depth[rows, best]
