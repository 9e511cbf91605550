"""The learner's queries: sample where pieces are unsure, and close in on the breaks between sure ones.

All windows and breaks advance together, so f sees few, large batches.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from funcprobe.arrays import Bools, Floats, Ints, spread_out
from funcprobe.oracles.laws import Law, Rows
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.sketch import Sketch, sketch_of
from funcprobe.piecewise.study import Study

Found = list[tuple[Sample, Ints]]  # new points, each with the index of a point in its window


def refinements(
    study: Study, sample: Sample, window: Ints, grain: Callable[[Sketch], float], crowd: float = math.inf
) -> Iterator[Sketch]:
    """Ever better sketches, until no gap of more mass than `grain` is in doubt.

    `window` numbers each point's window from 0. A window of more than `crowd` pieces is left alone.
    """
    size = 0
    while True:
        order = np.lexsort((sample.x, window))
        repeated = (np.diff(sample.x[order]) == 0) & (np.diff(window[order]) == 0)
        order = order[np.append(True, ~repeated)]
        if len(order) == size:
            return
        sample, window, size = sample[order], window[order], len(order)
        sketch = sketch_of(study.cls, sample, np.searchsorted(window, np.arange(window[-1] + 2)))
        yield sketch
        active = (np.bincount(sketch.window) <= crowd)[window]
        found = _fill_gaps(study, sketch, grain(sketch), active)
        # While breaks are still being found, bisections wait for them, so as to share batches.
        found += _close_in(study, sketch, grain(sketch), active, steps=2 if found else math.inf)
        if not found:
            return
        sample = Sample.join(sample, *(points for points, _ in found))
        window = np.concatenate([window, *(window[near] for _, near in found)])


def _fill_gaps(study: Study, sketch: Sketch, grain: float, active: Bools) -> Found:
    x, gaps = sketch.sample.x, sketch.rough_gaps()
    if not grain and not len(gaps):
        gaps = sketch.lean_gaps(study.cls.freedom)
    gaps = gaps[active[gaps]]
    middles = _halving(study, x[gaps - 1], x[gaps], grain)
    # Halving a gap far narrower than others of its run would only thicken a cluster.
    width = np.where(np.isnan(middles), 0, x[gaps] - x[gaps - 1])
    run, widest = np.searchsorted(sketch.runs.starts, gaps), np.zeros(len(sketch.runs) + 1)
    np.maximum.at(widest, run, width)
    return _asked(study, np.where(width > widest[run] / 64, middles, np.nan), gaps)


def _close_in(study: Study, sketch: Sketch, grain: float, active: Bools, steps: float) -> Found:
    """Confirm the knots, and bisect the jumps so many times."""
    x, breaks = sketch.sample.x, sketch.sure_breaks
    found: Found = []
    before, after = sketch.earliest[breaks] - 1, sketch.runs.starts[breaks]
    doubtful = active[after] & np.isfinite(_halving(study, x[before], x[after], grain))
    breaks, before, after = breaks[doubtful], before[doubtful], after[doubtful]
    left, right, a, b = sketch.members[breaks - 1], sketch.members[breaks], x[before], x[after]
    knots = sketch.knots(study.cls, breaks)

    # A jump may hide near the point where the members meet, so a knot is confirmed from both sides.
    hopeful, half = (
        knots.found.copy(),
        np.maximum((knots.hi - knots.lo) / 2, 4 * np.spacing(np.abs(knots.hi))),
    )
    for members, side, own, shared in ((left, -1, a, x[before + 1]), (right, 1, b, x[after - 1])):
        # A point that both members can bend to confirms nothing, so the next one goes further out.
        tried = side * (shared - knots.centre)
        reach = np.where(tried > half / 2, 8 * tried, half)
        at = _beyond(study.law, knots.centre + side * reach, side)
        new = (side * (own - at) > 2 * reach) & (side * (at - shared) > 0)
        rows = np.flatnonzero(hopeful & new)
        for points, rows_asked in _asked(study, at[rows], rows):
            found.append((points, after[rows_asked]))
            hopeful[rows_asked] = points.matched_by(study.cls, members[rows_asked])

    # A few shared points at a jump mean that one member is still loose. Many mean a smooth curve.
    loose = ~knots.found & (after - before > 1) & (after - before <= study.cls.freedom + 1)
    owner, place = spread_out((after - before)[loose])
    gaps = after[loose][owner] - place
    found += _asked(study, _halving(study, x[gaps - 1], x[gaps], grain), gaps)

    jumps = ~knots.found & (after - before == 1)
    return found + _bisect(study, left[jumps], right[jumps], a[jumps], b[jumps], after[jumps], grain, steps)


def _bisect(
    study: Study, left: Floats, right: Floats, a: Floats, b: Floats, near: Ints, grain: float, steps: float
) -> Found:
    """Halve each bracket for as long as the new point plainly belongs to one side."""
    found: Found = []
    while len(found) < steps and (step := _asked(study, _halving(study, a, b, grain), np.arange(len(a)))):
        points, rows = step[0]
        found.append((points, near[rows]))
        with np.errstate(all="ignore"):
            off = [
                np.abs(study.cls.evaluate(m[rows], points.x[:, None])[:, 0] - points.y) for m in (left, right)
            ]
        # Beyond its points a member may drift by a few tolerances.
        is_left, is_right = (distance <= 8 * points.tol for distance in off)
        a, b = np.where(is_left, points.x, a[rows]), np.where(is_left, b[rows], points.x)
        plain = is_left != is_right
        left, right, near, a, b = left[rows][plain], right[rows][plain], near[rows][plain], a[plain], b[plain]
    return found


def _halving(study: Study, a: Floats, b: Floats, grain: float) -> Floats:
    """The middle of each gap, or NaN if it is narrow enough."""
    middles = study.law.between(a, b)
    if grain:
        middles[study.law.below(b) - study.law.below(a) <= grain] = np.nan
    return middles


def _beyond(law: Law, x: Floats, side: int) -> Floats:
    """The nearest point that may be asked, on the left (-1) or the right (1) of each x."""
    if isinstance(law, Rows):
        return law.x.take(np.searchsorted(law.x, x) - (side < 0), mode="clip")
    return law.near(x)


def _asked(study: Study, x: Floats, tags: Ints) -> Found:
    wanted = np.isfinite(x)
    return [(study.ask(x[wanted]), tags[wanted])] if wanted.any() else []
