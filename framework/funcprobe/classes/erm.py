"""The member with the fewest mismatches, found with nothing but a class's fits.

A row that fails is refitted without 1, 2, ... of its points. If every way to drop j points is
provably inconsistent, every member has more than j mismatches. A long row is dealt into groups
that are small enough for this, and a member's mismatches in the groups add up.
"""

import math
from functools import cache
from itertools import combinations

import numpy as np

from funcprobe.arrays import Bools, Floats, Ints
from funcprobe.classes.checked import CheckedClass
from funcprobe.classes.fits import CheckedFits, Erm

_GROUP = 8
_SUBSETS = 300  # the most ways to drop points that are all tried
_CHUNK = 2**15  # points a fit


def erm_from_fits(cls: CheckedClass, x: Floats, y: Floats, tol: Floats, anchored: bool) -> Erm:
    """For each row, the best member found and a certified bound on how good any member can be."""
    search, size = _Search(cls, x, y, tol, anchored), x.shape[1]
    for rows in _chunks(np.arange(len(x)), size):
        fits = search.fit(rows, np.arange(size)[None])
        search.keep(rows[fits.consistent], fits.members[fits.consistent], 0)
        search.at_least[rows] = fits.inconsistent
    failed = np.flatnonzero(search.mismatches)
    if anchored and len(failed):
        hopeless = search.fit(failed, np.zeros((1, 1), dtype=np.int64)).inconsistent
        search.at_least[failed[hopeless]] = size
        failed = failed[~hopeless]
    if len(failed) and size > 1:
        search.drop_points(failed)
    return Erm(search.members, search.mismatches, search.at_least)


class _Search:
    """The best member so far of each row."""

    def __init__(self, cls: CheckedClass, x: Floats, y: Floats, tol: Floats, anchored: bool) -> None:
        self.cls, self.anchors = cls, int(anchored)
        self.points = [np.ascontiguousarray(column) for column in np.broadcast_arrays(x, y, tol)]
        self.members = np.empty((len(x), 0))
        self.mismatches = np.full(len(x), x.shape[1], dtype=np.int64)
        self.at_least = np.zeros(len(x), dtype=np.int64)

    def fit(self, rows: Ints, columns: Ints) -> CheckedFits:
        """Fit these columns of each row."""
        cells = rows[:, None] * self.points[0].shape[1] + columns
        cells = np.take_along_axis(cells, self.points[0].take(cells).argsort(axis=1), axis=1)
        return self.cls.fit_batch(*(column.take(cells) for column in self.points))

    def keep(self, rows: Ints, members: Floats, mismatches: Ints | int) -> None:
        if not len(rows):
            return
        if not self.members.shape[1]:  # a member's size shows only once one is found
            self.members = np.full((len(self.members), members.shape[1]), np.nan)
        self.members[rows], self.mismatches[rows] = members, mismatches

    def offer(self, rows: Ints, members: Floats) -> None:
        """Keep each member that beats the best so far on its whole row."""
        mismatches = (~self.cls.matches(members, *(column[rows] for column in self.points))).sum(axis=1)
        better = mismatches < self.mismatches[rows]
        self.keep(rows[better], members[better], mismatches[better])

    def drop_points(self, rows: Ints) -> None:
        free = self.points[0][rows, self.anchors :].argsort(axis=1) + self.anchors
        groups = -(-free.shape[1] // max(_GROUP, 2 * self.cls.freedom))
        # Dealing the points out in turn gives every group its share of each side of a break.
        solved = [self._solve(rows, free[:, first::groups], groups == 1) for first in range(groups)]
        self.at_least[rows] = np.maximum(self.at_least[rows], sum(bound for bound, _ in solved))
        if groups > 1:
            kept = np.concatenate([columns for _, columns in solved], axis=1)
            fits = self.fit(rows, self._with_anchor(kept))
            self.offer(rows[fits.consistent], fits.members[fits.consistent])

    def _solve(self, rows: Ints, group: Ints, failed_whole: bool) -> tuple[Ints, Ints]:
        """Each row's bound within a group, and the most columns that fit, padded with repeats."""
        size = group.shape[1]
        bound, kept = np.zeros(len(rows), dtype=np.int64), group.copy()
        unsolved: Bools = np.ones(len(rows), dtype=bool)
        for dropped in range(failed_whole, size + self.anchors):
            subsets = _subsets(size, dropped)
            ways, width = subsets.shape
            for part in _chunks(np.flatnonzero(unsolved), ways * (width + 1)):
                columns = self._with_anchor(group[part][:, subsets].reshape(len(part) * ways, width))
                fits = self.fit(np.repeat(rows[part], ways), columns)
                if ways == math.comb(size, dropped):
                    bound[part[fits.inconsistent.reshape(-1, ways).all(axis=1)]] = dropped + 1
                consistent = fits.consistent.reshape(-1, ways)
                found = np.flatnonzero(consistent.any(axis=1))
                first = found * ways + consistent[found].argmax(axis=1)
                self.offer(rows[part[found]], fits.members[first])
                kept[part[found]] = columns[first][:, -1 - np.arange(size) % columns.shape[1]]
                unsolved[part[found]] = False
        return bound, kept

    def _with_anchor(self, columns: Ints) -> Ints:
        return np.pad(columns, ((0, 0), (self.anchors, 0)))


@cache
def _subsets(size: int, dropped: int) -> Ints:
    """What is left by each way to drop some points, or if those are too many, to drop them at the ends."""
    if math.comb(size, dropped) > _SUBSETS:
        return np.arange(dropped + 1)[:, None] + np.arange(size - dropped)
    return np.array(list(combinations(range(size), size - dropped)), dtype=np.int64)


def _chunks(rows: Ints, width: int) -> list[Ints]:
    step = max(1, _CHUNK // width)
    return [rows[first : first + step] for first in range(0, len(rows), step)]
