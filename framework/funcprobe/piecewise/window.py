"""The default tester."""

import math

from funcprobe.piecewise.runs import cut_runs
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.study import Study
from funcprobe.piecewise.verdict import Finding, witness_of


def decide(study: Study, pieces: int, alpha: float) -> Finding:
    """Learn from ever more points until a witness appears or the fit passes on fresh points."""
    sample = study.draw(64).sorted()
    while True:
        runs = cut_runs(study.cls, sample)
        if (witness := witness_of(study, sample, runs, pieces)) is not None:
            return Finding("reject", "The points seen need more pieces.", witness)
        alpha /= 2
        fresh = study.draw(max(len(sample), math.ceil(math.log(alpha) / math.log1p(-study.eps))))
        tested = fresh[: math.ceil(math.log(alpha) / math.log1p(-study.eps))]
        members = runs.members[sample.x[runs.starts[1:]].searchsorted(tested.x, side="right")]
        if len(runs) <= pieces and study.cls.matches(members, *tested[:, None]).all():
            return Finding("accept", "A fit passed on fresh points.")
        sample = Sample.join(sample, fresh).sorted()
