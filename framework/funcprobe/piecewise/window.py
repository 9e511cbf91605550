"""The default tester: learn f whole if it has few pieces, and survey random blocks of it otherwise."""

import math

from funcprobe.piecewise.learner import Learner
from funcprobe.piecewise.sketch import Sketch
from funcprobe.piecewise.study import Study
from funcprobe.piecewise.survey import Survey, first_setting
from funcprobe.piecewise.verdict import Finding, witness_of
from funcprobe.results import counted

_FEW = 12  # pieces that cost less to learn than any survey
UNKNOWN = "The class could neither fit some points nor prove that nothing fits; try a larger atol."


def worth_learning(eps: float) -> int:
    """Up to how many pieces learning them all costs less than a survey."""
    return round(8 / eps**2)


def decide(study: Study, pieces: int, alpha: float) -> Finding:
    """Accept or reject; each is wrong with probability at most alpha."""
    if pieces <= worth_learning(study.eps) or study.whole_table:
        return _by_learning(study, pieces, alpha, 4 * pieces + 64) or Finding("undecided", UNKNOWN)
    return _by_learning(study, pieces, alpha / 10, _FEW) or _by_survey(study, pieces, alpha * 0.9)


def _by_learning(study: Study, pieces: int, alpha: float, patience: int) -> Finding | None:
    """None if the fit needs more than `patience` pieces, or too many without a proof that it does."""
    learner = Learner(study, alpha, blur=study.eps / 3)
    for sketch in learner.sketches():
        if rejection := _witnessed(study, sketch, pieces):
            return rejection
        if not sketch.runs.fitted.any() or (len(sketch.runs) > patience and not study.whole_table):
            return None
    found = counted(len(sketch.runs), "piece")
    if len(sketch.runs) > pieces:
        return None
    if learner.passed is not None:
        return Finding("accept", f"A fit of {found} was right on {len(learner.passed):,} fresh points.")
    return Finding("accept", f"The rows need {found}.", certain=True) if sketch.runs.fitted.all() else None


def _by_survey(study: Study, pieces: int, alpha: float) -> Finding:
    survey, forecast = Survey(study, first_setting(study, pieces), alpha), math.inf
    while not survey.stuck:
        sketch = survey.extend(forecast)
        if sketch.runs.impossible.any() and (rejection := _witnessed(study, sketch, pieces)):
            return rejection
        seen = f"{len(survey):,} random blocks"
        if survey.refutes(pieces):
            about = 1 + survey.stages[-1].breaks.mean()
            return Finding("reject", f"The breaks proved in {seen} point to {about:.3g} pieces or more.")
        if survey.suffices(pieces):
            return Finding("accept", f"Fits on {seen} had few enough pieces, and held on fresh points.")
        if (forecast := survey.forecast(pieces)) > 2 * len(survey.stages[-1]):
            survey.improve(pieces)
    return Finding("undecided", UNKNOWN)


def _witnessed(study: Study, sketch: Sketch, pieces: int) -> Finding | None:
    if (witness := witness_of(study, sketch.sample, sketch.runs, pieces)) is None:
        return None
    if witness.single_point:
        return Finding("reject", "No number of pieces would do.", witness)
    return Finding("reject", f"The points seen need {sketch.runs.proved_breaks + 1:,} pieces.", witness)
