"""From a sketch to one function: choose each break's place, and fit the points between."""

from bisect import bisect_left
from dataclasses import dataclass, replace

import numpy as np

from funcprobe.arrays import Bools, Floats, Ints, first_at_least
from funcprobe.oracles.laws import Rows
from funcprobe.piecewise.runs import cut_runs
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.sketch import Sketch, refit, sketch_of
from funcprobe.piecewise.study import Study

_REPAIRS = 6
_TIGHTER = [1 - 2.0**-halvings for halvings in range(2, 9)]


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
        return ~points.matched_by(study.cls, self.members[piece])


def assemble(study: Study, sketch: Sketch) -> Assembly:
    """A fit with the sketch's number of pieces that agrees with all its points."""
    x, runs, solid = sketch.sample.x, sketch.runs, sketch.solid
    before, latest = np.maximum(sketch.earliest - 1, 0), runs.starts
    sure = sketch.sure_breaks
    knots = sketch.knots(study.cls, sure)
    knot = np.full(len(runs), np.nan)
    kinked = sure[knots.found]
    knot[kinked] = knots.centre[knots.found]

    # A solid piece takes all the points that it can from a neighbour that is not.
    cuts = np.where(solid & ~np.roll(solid, 1), sketch.earliest, latest)
    cuts[kinked] = first_at_least(x, sketch.earliest[kinked], latest[kinked], knot[kinked])
    cuts, members = _feasible(study, sketch, cuts)

    a, b = x[np.maximum(cuts - 1, 0)], x[cuts]
    middle = np.full(len(a), np.nan) if study.whole_table else study.law.between(a, b)
    at_zero = (a < 0) & (b > 0) & (not isinstance(study.law, Rows))  # as likely as b, and easier to read
    jump = np.where(np.isnan(middle), np.where(at_zero, 0, b), middle)
    kinks = np.isfinite(knot)
    begins = np.where(kinks, np.clip(knot, np.nextafter(a, b), b), jump)
    return Assembly(members, begins, np.column_stack([x[before], x[latest]]), kinks)


def assemble_with_room(study: Study, sketch: Sketch) -> Assembly:
    """For a smooth curve, whose cuts can slide: spread the slack, so that no piece is at its limit.

    The cuts are those of a tighter tolerance at which the sample needs no more pieces.
    """
    x, y, tol = sketch.sample
    fit = assemble(study, sketch)

    def enough(share: float) -> bool:
        return len(cut_runs(study.cls, Sample(x, y, share * tol))) <= len(sketch.runs)

    if (place := bisect_left(_TIGHTER, True, key=enough)) == len(_TIGHTER):
        return fit
    tight = assemble(study, sketch_of(study.cls, Sample(x, y, _TIGHTER[place] * tol)))
    return replace(tight, brackets=fit.brackets) if len(tight.members) == len(fit.members) else fit


def _feasible(study: Study, sketch: Sketch, cuts: Ints) -> tuple[Ints, Floats]:
    """These cuts, except around pieces that then fail to fit. The greedy cuts always fit."""
    runs = sketch.runs
    for _ in range(_REPAIRS):
        stops = np.maximum(np.append(cuts[1:], len(sketch.sample)), cuts + 1)
        fits = refit(study.cls, sketch.sample, runs, cuts, stops)
        if not (failed := ~fits.consistent & runs.fitted).any():
            return cuts, fits.members
        cuts = np.where(failed | np.roll(failed, 1), runs.starts, cuts)
    return runs.starts, runs.members
