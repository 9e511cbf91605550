"""Cutting a sorted sample into the fewest runs that each fit one member.

Taking the longest run from the left, again and again, gives the fewest. To do that in batches we
collect obstacles, which are stretches that no run can span, cut at those, and test all the runs
between them at once. A run that fails yields a new obstacle.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from funcprobe.arrays import Bools, Floats, Ints
from funcprobe.classes.checked import CheckedClass
from funcprobe.piecewise.ranges import CHUNK, RangeFits, fit_ranges, no_fits
from funcprobe.piecewise.sample import Sample

_STRIDE = 4


@dataclass(frozen=True, eq=False)
class Runs:
    """Run i is sample[starts[i]:stops[i]].

    `proof[i]`, unless it is -1, starts a stretch up to stops[i], inclusive, that provably fits no
    member. A point that no member was found for is a run of its own with a NaN member, and it is
    `impossible` if there provably is none.
    """

    starts: Ints
    stops: Ints
    members: Floats
    proof: Ints
    fitted: Bools
    impossible: Bools

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def proved_breaks(self) -> int:
        return int(np.count_nonzero(self.proof >= 0))

    def mirrored(self, size: int) -> "Runs":
        """The same runs in the reversed sample, without their proofs."""
        starts, stops, unproved = size - self.stops[::-1], size - self.starts[::-1], np.full(len(self), -1)
        return Runs(starts, stops, self.members[::-1], unproved, self.fitted[::-1], self.impossible[::-1])


@dataclass(frozen=True, eq=False)
class Obstacles:
    """Stretches from `first` to `last`, inclusive, none inside another, in ascending order."""

    first: Ints
    last: Ints
    proved: Bools

    def plus(self, first: Ints, last: Ints, proved: Bools | bool) -> "Obstacles":
        proved = np.concatenate([self.proved, np.broadcast_to(proved, first.shape)])
        first, last = np.concatenate([self.first, first]), np.concatenate([self.last, last])
        # Of equal stretches the earlier is kept, so a window's edge is never taken for a proof.
        order = np.argsort(last * (last.max() + 2) - first, kind="stable")
        reach = np.maximum.accumulate(first[order])
        keep = order[np.diff(reach, prepend=-2) > 0]
        return Obstacles(first[keep], last[keep], proved[keep])

    def mirrored(self, size: int) -> "Obstacles":
        """The same stretches in the reversed sample."""
        return Obstacles(size - 1 - self.last[::-1], size - 1 - self.first[::-1], self.proved[::-1])

    def chain(self) -> Ints:
        """The most stretches that overlap at most in an end point, each ending as early as it can."""
        following = np.searchsorted(self.first, self.last).tolist()
        chosen, i = [], 0
        while i < len(following):
            chosen.append(i)
            i = following[i]
        return np.array(chosen)


def cut_runs(cls: CheckedClass, sample: Sample, edges: Ints | None = None) -> Runs:
    """The fewest runs. `edges` are the indices, from 0 to the size, that part separate windows."""
    return settle(cls, sample, screen(cls, sample, edges))[0]


def screen(cls: CheckedClass, sample: Sample, edges: Ints | None = None) -> Obstacles:
    """The windows' edges, and what short stretches show at ever wider strides."""
    edges = np.array([0, len(sample)]) if edges is None else edges
    found = Obstacles(edges - 1, edges, np.zeros(len(edges), dtype=bool))
    stride, span = 1, cls.freedom
    while stride * span < np.diff(found.last).max():
        thinned = sample[::stride]
        flags = [cls.screen(*thinned[i : i + CHUNK + span]) for i in range(0, len(thinned) - span, CHUNK)]
        first = np.flatnonzero(np.concatenate(flags)) * stride if flags else np.empty(0, dtype=np.int64)
        found = found.plus(first, first + span * stride, True)
        stride *= _STRIDE
    return found


def settle(
    cls: CheckedClass, sample: Sample, obstacles: Obstacles, mirror: Runs | None = None
) -> tuple[Runs, Obstacles]:
    """Add obstacles until every run between them fits.

    With `mirror`, indices count from the right, and its runs need no second test.
    """
    size = len(sample)

    def fit(starts: Ints, stops: Ints) -> RangeFits:
        return fit_ranges(
            cls, sample, *((starts, stops) if mirror is None else (size - stops, size - starts))
        )

    # The runs that need no more work, by their starts.
    tested, reached, known = np.empty(0, dtype=np.int64), np.empty(0, dtype=np.int64), no_fits(0)
    if mirror is not None:
        tested, reached = mirror.starts, mirror.stops
        known = RangeFits(mirror.fitted, mirror.impossible, mirror.members)
    recent, ahead = tested[:0], size
    while True:
        chain = obstacles.chain()
        starts, stops = obstacles.last[chain[:-1]], obstacles.last[chain[1:]]
        place = np.searchsorted(tested, starts)
        done = np.append(tested, -1)[place] == starts
        done[done] = reached[place[done]] == stops[done]
        if done.all():
            break
        # Where each cut moves all later ones, work far ahead is wasted; so look ahead as far as it paid.
        if len(recent):
            ahead = 2 * int(np.isin(recent, starts).sum()) + 2
        recent, ends = starts[~done][:ahead], stops[~done][:ahead]
        fits = fit(recent, ends)
        failed = np.flatnonzero(~fits.consistent & (ends - recent > 1))
        if len(failed):
            ends[failed], proved = _longest(fit, recent[failed], ends[failed], fits, failed)
            obstacles = obstacles.plus(recent[failed], ends[failed], proved)
        tested, reached, known = _merged(tested, reached, known, recent, ends, fits)
    proof = np.where(obstacles.proved[chain[1:]], obstacles.first[chain[1:]], -1)
    runs = Runs(
        starts, stops, known.members[place], proof, known.consistent[place], known.inconsistent[place]
    )
    return runs, obstacles


def _longest(
    fit: Callable[[Ints, Ints], RangeFits], starts: Ints, stops: Ints, fits: RangeFits, rows: Ints
) -> tuple[Ints, Bools]:
    """Shorten failed runs to the longest that fit. Returns their stops, and which of those are proved."""
    good, bad, proved = starts.copy(), stops.copy(), fits.inconsistent[rows]
    while (open_ := np.flatnonzero(bad - good > 1)).size:
        gap = (bad - good)[open_, None]
        tries = int(np.clip(2048 // (bad - starts)[open_].sum(), 1, gap.max() - 1))  # small calls cost alike
        ends = good[open_, None] + np.maximum(gap * np.arange(1, tries + 1) // (tries + 1), 1)
        found = fit(np.repeat(starts[open_], tries), ends.ravel())
        passed = np.logical_and.accumulate(found.consistent.reshape(-1, tries), axis=1).sum(axis=1)
        row = np.arange(len(open_)) * tries + passed
        up, down = passed > 0, passed < tries
        good[open_[up]] = ends.ravel()[row[up] - 1]
        fits.put(rows[open_[up]], up[up], ~up[up], found.members[row[up] - 1])
        bad[open_[down]], proved[open_[down]] = ends.ravel()[row[down]], found.inconsistent[row[down]]
    alone = good == starts  # not even the first point fits
    fits.inconsistent[rows[alone]] = proved[alone]
    return np.maximum(good, starts + 1), proved


def _merged(
    tested: Ints, reached: Ints, known: RangeFits, starts: Ints, stops: Ints, fits: RangeFits
) -> tuple[Ints, Ints, RangeFits]:
    every = np.union1d(tested, starts)
    ends, merged = np.empty(len(every), dtype=np.int64), no_fits(len(every))
    for first, last, part in ((tested, reached, known), (starts, stops, fits)):
        place = np.searchsorted(every, first)
        ends[place] = last
        merged.put(place, part.consistent, part.inconsistent, part.members)
    return every, ends, merged
