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


class Learner:
    """Iterate over `sketches()`, and stop when you have seen enough. If it ends, `fit` has passed.

    The breaks together may leave `blur` of the inputs in doubt; at 0 each is located in full.
    """

    def __init__(self, study: Study, alpha: float, blur: float) -> None:
        self.study, self._alpha, self._blur = study, alpha, blur
        self.sketch: Sketch | None = None
        self.fit: Assembly | None = None
        self.passed = 0  # the fresh points that `fit` got right
        self.level = 0.0  # the part of alpha that they used

    def sketches(self) -> Iterator[Sketch]:
        study = self.study
        if study.whole_table:
            self.sketch = sketch_of(study.cls, study.read_table())
            yield self.sketch
            return
        sample, attempt, scouts = self._first_points(), 0, PILOT_POINTS
        while True:
            window = np.zeros(len(sample), dtype=np.int64)
            for self.sketch in refinements(study, sample, window, lambda s: self._blur / len(s.runs)):
                yield self.sketch
            assert self.sketch is not None
            fit, level = assemble(study, self.sketch), attempt_level(self._alpha, attempt)
            needed = math.ceil(math.log(level) / math.log1p(-study.eps))
            # A few scouts go first: most early fits fail on them, which spends none of alpha.
            seen = Sample.join(*study.pilot, study.draw(min(scouts, needed // 8 + 1)))
            if not fit.misses(study, seen).any():
                attempt += 1
                seen = study.draw(needed)
                if not fit.misses(study, seen).any():
                    self.fit, self.passed, self.level = fit, needed, level
                    self.validated = seen
                    return
            scouts, self._blur = 2 * scouts, self._blur / 2
            sample = tighten(study, Sample.join(self.sketch.sample, seen).sorted(), fit, seen)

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
