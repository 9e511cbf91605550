"""Learning f on its whole domain: refine, test on fresh points, and go on until they all pass."""

import math
from collections.abc import Iterator

import numpy as np

from funcprobe.piecewise.assemble import Assembly, assemble, assemble_with_room
from funcprobe.piecewise.diagnosis import mostly_faint
from funcprobe.piecewise.refine import refinements
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.sketch import Sketch, sketch_of
from funcprobe.piecewise.study import Study
from funcprobe.piecewise.tighten import tighten, worth_tightening
from funcprobe.piecewise.tolerance import PILOT_POINTS
from funcprobe.stats.betting import attempt_level
from funcprobe.stats.binomial import clean_run


class Learner:
    """Iterate over `sketches()`, and stop when you have seen enough. If it ends, `fit` has passed.

    The breaks together may leave `blur` of the inputs in doubt; at 0 each is located in full.
    """

    def __init__(self, study: Study, alpha: float, blur: float) -> None:
        self.study, self._alpha, self._blur = study, alpha, blur
        self.fit: Assembly | None = None
        self.passed: Sample | None = None  # the fresh points that `fit` got right

    def sketches(self) -> Iterator[Sketch]:
        study = self.study
        if study.whole_table:
            yield sketch_of(study.cls, study.read_table())
            return
        sample, scouts = self._first_points(), PILOT_POINTS
        attempt = tightened = spread = 0
        while True:
            window = np.zeros(len(sample), dtype=np.int64)
            for sketch in refinements(study, sample, window, lambda s: self._blur / len(s.runs)):
                yield sketch
            smooth = study.tolerance.given and mostly_faint(study.cls, sketch)
            # Each run on a curve gains a gap for free, so the count is right only once gaps are this small.
            dense = int(2 * len(sketch.runs) * min(2 * len(sketch.runs), 1 / study.eps))
            if smooth and max(len(sketch.sample), spread) < dense / 2:
                sample, spread = Sample.join(sketch.sample, self._spread(dense)), dense
                continue
            fit = (assemble_with_room if smooth else assemble)(study, sketch)
            needed = clean_run(study.eps, attempt_level(self._alpha, attempt))
            if not smooth and len(sketch.runs) > tightened and worth_tightening(study, sketch, fit, needed):
                sample, tightened = tighten(study, sketch.sample, fit), len(sketch.runs)
                continue
            # A few scouts go first: most early fits fail on them, which spends none of alpha.
            seen = Sample.join(*study.pilot, study.draw(min(scouts, needed // 8 + 1)))
            if not fit.misses(study, seen).any():
                attempt += 1
                fresh = self._until_a_miss(fit, needed)
                if not fit.misses(study, fresh).any():
                    self.fit, self.passed = fit, fresh
                    return
                seen = Sample.join(seen, fresh)
            sample = Sample.join(sketch.sample, seen)
            if smooth or scouts > 8 * needed:  # misses that keep coming call for a denser sample
                more = len(sample) if smooth else min(len(sample), scouts // 8)
                sample = Sample.join(sample, self._spread(more))
            scouts, tightened, self._blur = max(2 * scouts, len(seen)), 0, self._blur / 2

    def _until_a_miss(self, fit: Assembly, needed: int) -> Sample:
        """So many fresh points, or fewer if the fit misses one; in batches, each as large as all before."""
        batches, drawn = [], 0
        while drawn < needed:
            size = min(needed - drawn, max(drawn, needed // 16, 64))
            batches.append(self.study.draw(size))
            drawn = needed if fit.misses(self.study, batches[-1]).any() else drawn + size
        return Sample.join(*batches)

    def _first_points(self) -> Sample:
        """An even spread, and geometric probes where real schedules keep their narrow pieces."""
        study, law = self.study, self.study.law
        spread = study.pilot[:1] or [self._spread(PILOT_POINTS)]
        depth = min(40, max(7, 2 - 1.25 * math.log2(self._blur) if self._blur else 6 - math.log2(study.eps)))
        steps = np.exp2(-np.arange(6, depth + 1, 1.5) - study.rng.random())
        zero = law.below(np.zeros(1))
        around_zero = [zero - steps, zero + steps] if 0 < zero[0] < 1 else []
        u = np.clip(np.concatenate([steps, 1 - steps, *around_zero]), steps[-1], 1 - steps[-1])
        return Sample.join(*spread, study.ask(law.at(np.unique(u))))

    def _spread(self, points: int) -> Sample:
        """A random point in each of so many equal parts of the domain."""
        study = self.study
        return study.ask(study.law.at((np.arange(points) + study.rng.random(points)) / points))
