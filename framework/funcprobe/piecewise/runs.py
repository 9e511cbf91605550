"""Cutting a sorted sample into the fewest runs that each fit one member.

Taking the longest run from the left, again and again, gives the fewest. To do that in batches we
collect obstacles, which are stretches that no run can span, cut at those, and test all the runs
between them at once. A run that fails yields a new obstacle.
"""

from dataclasses import dataclass

import numpy as np

from funcprobe.arrays import Bools, Floats, Ints
from funcprobe.classes.checked import CheckedClass
from funcprobe.piecewise.ranges import CHUNK, RangeFits, no_fits
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.search import RunSearch

_STRIDE = 4


@dataclass(frozen=True, eq=False)
class Runs:
    """Run i is sample[starts[i]:stops[i]].

    Each row of `proofs` is the first and last index of a stretch that provably fits no member, and they
    overlap at most in an end point. A point that no member was found for is a run of its own with a NaN
    member, and it is `impossible` if there provably is none.
    """

    starts: Ints
    stops: Ints
    members: Floats
    proofs: Ints
    fitted: Bools
    impossible: Bools

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def proved_breaks(self) -> int:
        return len(self.proofs)

    def mirrored(self, size: int) -> "Runs":
        """The same runs in the reversed sample, without their proofs."""
        starts, stops = size - self.stops[::-1], size - self.starts[::-1]
        return Runs(
            starts, stops, self.members[::-1], self.proofs[:0], self.fitted[::-1], self.impossible[::-1]
        )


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
        # One that overlaps no earlier one is always chosen. The walks from those double their step.
        chosen = np.append(True, self.first[1:] >= self.last[:-1])
        if not chosen.all():
            chosen, step = (
                np.append(chosen, True),
                np.append(np.searchsorted(self.first, self.last), len(chosen)),
            )
            while not chosen[reached := step[chosen]].all():
                chosen[reached], step = True, step[step]
        return np.flatnonzero(chosen[: len(self.first)])


def cut_runs(cls: CheckedClass, sample: Sample, edges: Ints | None = None) -> Runs:
    """The fewest runs. `edges` are the indices, from 0 to the size, that part separate windows."""
    edges = np.array([0, len(sample)]) if edges is None else edges
    return settle(cls, sample, edges, screen(cls, sample, edges))[0]


def screen(cls: CheckedClass, sample: Sample, edges: Ints) -> Obstacles:
    """The windows' edges, and what short stretches show at ever wider strides."""
    found = Obstacles(edges - 1, edges, np.zeros(len(edges), dtype=bool))
    stride, span = 1, cls.freedom
    # The core's own screen skips most points, so it can take more at once.
    chunk = CHUNK if "screen" in cls.hooks.implemented else 4 * CHUNK
    while stride * span < np.diff(found.last).max():
        thinned = sample[::stride]
        flags = [cls.screen(*thinned[i : i + chunk + span]) for i in range(0, len(thinned) - span, chunk)]
        first = np.flatnonzero(np.concatenate(flags)) * stride if flags else np.empty(0, dtype=np.int64)
        found = found.plus(first, first + span * stride, True)
        stride *= _STRIDE
    return found


def settle(
    cls: CheckedClass, sample: Sample, edges: Ints, obstacles: Obstacles, mirror: Runs | None = None
) -> tuple[Runs, Obstacles]:
    """Add obstacles until every run between them fits.

    With `mirror`, indices count from the right, and its runs need no second test.
    """
    search = RunSearch(cls, sample, mirrored=mirror is not None)
    # The runs that need no more work, by their starts.
    tested, reached, known = np.empty(0, dtype=np.int64), np.empty(0, dtype=np.int64), no_fits(0)
    if mirror is not None:
        tested, reached = mirror.starts, mirror.stops
        known = RangeFits(mirror.fitted, mirror.impossible, mirror.members)
    recent, ahead, chain, isolated = tested[:0], len(sample), obstacles.chain(), False
    while True:
        starts, stops = obstacles.last[chain[:-1]], obstacles.last[chain[1:]]
        place = np.searchsorted(tested, starts)
        done = np.append(tested, -1)[place] == starts
        done[done] = reached[place[done]] == stops[done]
        if done.all():
            break
        # Where each cut moves all later ones, work far ahead is wasted; so look ahead as far as it paid.
        window = np.searchsorted(edges, starts[~done], side="right")
        if len(recent):
            ahead = 2 * int(np.isin(recent, starts).sum()) // len(np.unique(window)) + 1
        due = np.flatnonzero(~done)[np.arange(len(window)) - np.searchsorted(window, window) < ahead]
        recent = starts[due]
        ends, fits, proved = search.longest(recent, stops[due])
        if (cut := ends < stops[due]).any():
            if not (isolated or fits.consistent.all()):  # one point fits no member, so find all such at once
                obstacles, isolated = obstacles.plus(*search.around_misfits()), True
            obstacles = obstacles.plus(recent[cut], ends[cut], proved[cut])
            chain = obstacles.chain()
        tested, reached, known = _merged(tested, reached, known, recent, ends, fits)
    if (~obstacles.proved).sum() > len(edges):  # a cut at an unknown fit can push a proved one off the chain
        sure = np.flatnonzero(obstacles.proved)
        chain = sure[Obstacles(obstacles.first[sure], obstacles.last[sure], obstacles.proved[sure]).chain()]
    chain = chain[obstacles.proved[chain]]
    proofs = np.column_stack([obstacles.first[chain], obstacles.last[chain]])
    members, fitted, impossible = known.members[place], known.consistent[place], known.inconsistent[place]
    return Runs(starts, stops, members, proofs, fitted, impossible), obstacles


def _merged(
    tested: Ints, reached: Ints, known: RangeFits, starts: Ints, stops: Ints, fits: RangeFits
) -> tuple[Ints, Ints, RangeFits]:
    if not len(tested):
        return starts, stops, fits
    every = np.union1d(tested, starts)
    ends, merged = np.empty(len(every), dtype=np.int64), no_fits(len(every))
    for first, last, part in ((tested, reached, known), (starts, stops, fits)):
        place = np.searchsorted(every, first)
        ends[place] = last
        merged.put(place, part.consistent, part.inconsistent, part.members)
    return every, ends, merged
