"""What a sorted sample shows of the pieces: how many, where each break can lie, and which are sure."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from funcprobe.arrays import Bools, Floats, Ints, first_at_least, spread_out
from funcprobe.classes.checked import CheckedClass
from funcprobe.piecewise.knots import Knots, find_knots
from funcprobe.piecewise.ranges import RangeFits, fit_ranges, no_fits
from funcprobe.piecewise.runs import Runs, screen, settle
from funcprobe.piecewise.sample import Sample


@dataclass(frozen=True, eq=False)
class Sketch:
    """The fewest runs, cut greedily from both ends.

    In every cut into so few runs, piece i starts between `earliest[i]` and `runs.starts[i]`. The
    points that are its own in all of them are its core, to which `members[i]` is fitted. A piece is
    `solid` if it holds more points than can fit by accident.
    """

    sample: Sample
    edges: Ints
    runs: Runs
    earliest: Ints
    members: Floats
    solid: Bools

    @cached_property
    def window(self) -> Ints:
        """The window of each piece."""
        return np.searchsorted(self.edges, self.runs.starts, side="right") - 1

    @cached_property
    def breaks(self) -> Ints:
        """The pieces that follow another in their window."""
        return np.flatnonzero(np.diff(self.window) == 0) + 1

    @cached_property
    def sure_breaks(self) -> Ints:
        """The breaks between two solid pieces."""
        breaks = self.breaks
        return breaks[self.solid[breaks] & self.solid[breaks - 1]]

    def knots(self, cls: CheckedClass, breaks: Ints) -> Knots:
        """Where the members on both sides of these breaks meet, within their brackets."""
        before, after = self.sample[self.earliest[breaks] - 1], self.sample[self.runs.starts[breaks]]
        left, right = self.members[breaks - 1], self.members[breaks]
        return find_knots(cls, left, right, before.x, after.x, np.maximum(before.tol, after.tol))

    def lean_gaps(self, freedom: int) -> Ints:
        """The gaps around cores too small to fix a member, which is what placing a faint knot takes."""
        starts, stops = self.runs.starts, np.append(self.earliest[1:], len(self.sample))
        lean = self.solid & (self.runs.stops - self.earliest < 8 * freedom)
        lean[lean] = ~_spread(self.sample.x, starts[lean], np.maximum(stops, starts + 1)[lean], freedom - 1)
        piece, place = spread_out(np.maximum(stops - starts, 0)[lean] + 1)
        return np.setdiff1d(starts[lean][piece] + place, self.edges)

    def rough_gaps(self) -> Ints:
        """Each i such that neither a solid piece nor a sure break accounts for the gap before point i."""
        cover = np.zeros(len(self.sample) + 1, dtype=np.int64)
        np.add.at(cover, self.earliest[self.solid] + 1, 1)
        np.add.at(cover, self.runs.stops[self.solid], -1)
        rough = cover.cumsum() == 0
        rough[self.edges] = rough[self.runs.starts[self.sure_breaks]] = False
        return np.flatnonzero(rough)


def sketch_of(cls: CheckedClass, sample: Sample, edges: Ints | None = None) -> Sketch:
    size = len(sample)
    edges = np.array([0, size]) if edges is None else edges
    runs, obstacles = settle(cls, sample, edges, screen(cls, sample, edges))
    back = settle(cls, sample, size - edges[::-1], obstacles.mirrored(size), runs.mirrored(size))[0].mirrored(
        size
    )
    twin = np.searchsorted(back.starts, runs.starts, side="right") - 1
    earliest = back.starts[twin]
    core_stops = np.maximum(np.append(earliest[1:], size), runs.starts + 1)
    forward, backward = runs.stops - runs.starts, (back.stops - back.starts)[twin]
    # A greedy run overshoots a smooth knot, and its member bends to match; the core's does not.
    short_core = core_stops - runs.starts < cls.freedom
    starts = np.where(short_core & (backward > forward), earliest, runs.starts)
    stops = np.where(short_core & (backward <= forward), runs.stops, core_stops)
    fits = refit(cls, sample, runs, starts, stops)
    solid = _spread(sample.x, runs.starts, runs.stops, cls.freedom)
    solid[~solid] = _spread(sample.x, earliest[~solid], back.stops[twin][~solid], cls.freedom)
    solid &= fits.consistent
    return Sketch(sample, edges, runs, earliest, fits.members, solid)


def refit(cls: CheckedClass, sample: Sample, runs: Runs, starts: Ints, stops: Ints) -> RangeFits:
    """Fit one range for each run, reusing the run's own fit where the range is the run."""
    fits = no_fits(len(runs))
    fits.put(np.arange(len(runs)), runs.fitted, runs.impossible, runs.members)
    moved = np.flatnonzero((starts != runs.starts) | (stops != runs.stops))
    found = fit_ranges(cls, sample, starts[moved], stops[moved])
    fits.put(moved, found.consistent, found.inconsistent, found.members)
    return fits


def _spread(x: Floats, starts: Ints, stops: Ints, steps: int) -> Bools:
    """Whether each range holds more than `steps` points, counting a tight cluster as one."""
    last = stops - 1
    least = (x[last] - x[starts]) / 1024
    spread = last - starts >= steps
    rows = np.flatnonzero(spread)
    evenly = x[starts[rows] + (last - starts)[rows] * np.arange(steps + 1)[:, None] // max(steps, 1)]
    rows = rows[(np.diff(evenly, axis=0) < least[rows]).any(axis=0)]
    at = starts[rows]
    for _ in range(steps):
        goal = x[at] + least[rows]
        at = first_at_least(x, at, last[rows], goal)
        spread[rows] &= x[at] >= goal
    return spread
