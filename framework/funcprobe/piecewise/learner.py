"""Learning f on its whole domain: refine, test on fresh points, and go on until they all pass."""

import math
from collections.abc import Iterator

import numpy as np

from funcprobe.arrays import Floats
from funcprobe.piecewise.assemble import Assembly, assemble
from funcprobe.piecewise.refine import refinements
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.sketch import Sketch, sketch_of
from funcprobe.piecewise.study import Study
from funcprobe.piecewise.tighten import tighten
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
        sample, attempt, scouts = self._first_points(), 0, PILOT_POINTS
        while True:
            window = np.zeros(len(sample), dtype=np.int64)
            for sketch in refinements(study, sample, window, lambda s: self._blur / len(s.runs)):
                yield sketch
            fit = assemble(study, sketch)
            needed = clean_run(study.eps, attempt_level(self._alpha, attempt))
            # A few scouts go first: most early fits fail on them, which spends none of alpha.
            seen = Sample.join(*study.pilot, study.draw(min(scouts, needed // 8 + 1)))
            if not fit.misses(study, seen).any():
                attempt += 1
                fresh = study.draw(needed)
                if not fit.misses(study, fresh).any():
                    self.fit, self.passed = fit, fresh
                    return
                seen = Sample.join(seen, fresh)
            scouts, self._blur = 2 * scouts, self._blur / 2
            sample = tighten(study, Sample.join(sketch.sample, seen).sorted(), fit, seen)

    def _first_points(self) -> Sample:
        """An even spread, and geometric probes where real schedules keep their narrow pieces."""
        study, law = self.study, self.study.law
        spread = study.pilot[:1] or [study.ask(law.at(_strata(study, PILOT_POINTS)))]
        depth = 8 if self._blur else min(40, 6 - math.log2(study.eps))
        steps = np.exp2(-np.arange(6, depth + 1, 1.5) - study.rng.random())
        zero = law.below(np.zeros(1))
        around_zero = [zero - steps, zero + steps] if 0 < zero[0] < 1 else []
        u = np.clip(np.concatenate([steps, 1 - steps, *around_zero]), steps[-1], 1 - steps[-1])
        return Sample.join(*spread, study.ask(law.at(np.unique(u))))


def _strata(study: Study, points: int) -> Floats:
    return (np.arange(points) + study.rng.random(points)) / points
