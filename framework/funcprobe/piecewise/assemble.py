"""From a sketch to one function: choose each break's place, and fit the points between."""

from dataclasses import dataclass

import numpy as np

from funcprobe.arrays import Bools, Floats, Ints, first_at_least
from funcprobe.piecewise.knots import find_knots
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.sketch import Sketch, refit
from funcprobe.piecewise.study import Study

_REPAIRS = 4


@dataclass(frozen=True, eq=False)
class Assembly:
    """Piece i begins at `begins[i]`, which lies in `brackets[i]`, unless it is the first of its window."""

    members: Floats
    begins: Floats
    brackets: Floats
    kinks: Bools

    def misses(self, study: Study, points: Sample) -> Bools:
        """The points that the fit of a single window gets wrong."""
        piece = np.searchsorted(self.begins[1:], points.x, side="right")
        return ~study.cls.matches(self.members[piece], *points[:, None])[:, 0]


def assemble(study: Study, sketch: Sketch) -> Assembly:
    """A fit with the sketch's number of pieces that agrees with all its points."""
    x, runs, solid = sketch.sample.x, sketch.runs, sketch.solid
    before, latest = np.maximum(sketch.earliest - 1, 0), runs.starts
    sure = sketch.sure_breaks
    tol = np.maximum(sketch.sample.tol[before[sure]], sketch.sample.tol[latest[sure]])
    knots = find_knots(
        study.cls, sketch.members[sure - 1], sketch.members[sure], x[before[sure]], x[latest[sure]], tol
    )
    knot = np.full(len(runs), np.nan)
    kinked = sure[knots.found]
    knot[kinked] = knots.centre[knots.found]

    # Where cuts can slide, as on a smooth curve, every piece gets an equal part of the slack.
    even = latest - np.rint((latest - sketch.earliest) * np.arange(len(runs)) / len(runs)).astype(np.int64)
    even = np.where(solid, np.where(np.roll(solid, 1), even, sketch.earliest), latest)
    placed = even.copy()
    placed[kinked] = first_at_least(x, sketch.earliest[kinked], latest[kinked], knot[kinked])
    cuts, members = _feasible(study, sketch, np.array([placed, even, latest]))

    a, b = x[np.maximum(cuts - 1, 0)], x[cuts]
    middle = study.law.between(a, b)
    jump = np.where(np.isnan(middle), np.where((a < 0) & (b > 0) & (b - a < 1e-15), 0, b), middle)
    kinks = np.isfinite(knot)
    begins = np.where(kinks, np.clip(knot, np.nextafter(a, b), b), jump)
    return Assembly(members, begins, np.column_stack([x[before], x[latest]]), kinks)


def _feasible(study: Study, sketch: Sketch, choices: Ints) -> tuple[Ints, Floats]:
    """Each cut's first choice, except around pieces that then fail to fit. The last choices all fit."""
    runs, rank = sketch.runs, np.zeros(choices.shape[1], dtype=np.int64)
    for _ in range(_REPAIRS):
        cuts = choices[np.minimum(rank, len(choices) - 1), np.arange(len(runs))]
        stops = np.maximum(np.append(cuts[1:], len(sketch.sample)), cuts + 1)
        fits = refit(study.cls, sketch.sample, runs, cuts, stops)
        failed = ~fits.consistent & runs.fitted
        if not failed.any():
            return cuts, fits.members
        # Many failures mean that the cuts depend on each other, and must move together.
        rank += (failed | np.roll(failed, 1)) if failed.mean() < 0.1 else 1
    return runs.starts, runs.members
