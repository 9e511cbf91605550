"""How many pieces has f?"""

import math
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Any, Unpack

from funcprobe.arguments import ADAPTIVE_BUDGET, MAX_PIECES
from funcprobe.classes.lookup import ClassLike
from funcprobe.errors import BudgetError
from funcprobe.oracles.laws import Rows
from funcprobe.oracles.meter import Access
from funcprobe.piecewise.diagnosis import Grain, close_up
from funcprobe.piecewise.learner import Learner
from funcprobe.piecewise.sketch import Sketch
from funcprobe.piecewise.study import Study, open_study
from funcprobe.piecewise.survey import Survey, first_setting
from funcprobe.piecewise.verdict import all_but, chance, cost_line, out_of_budget, witness_of
from funcprobe.piecewise.window import UNKNOWN, worth_learning
from funcprobe.results import HIDDEN, QueriedResult, counted

_FINENESS = 8  # tiny pieces weigh nothing, but they count
_NOISE = "Even tiny windows fit no member, so f is of another class, or noisy; try a larger atol."


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Count(QueriedResult):
    """f needs `at_least` pieces exactly, and `enough` serve for all but `eps` of the inputs.

    `estimate` guesses the exact count, without guarantee.
    """

    at_least: float
    enough: int | None
    estimate: float
    complete: bool
    reason: str
    function_class: str
    atol: float
    history: tuple[tuple[int, float, float], ...] = field(metadata=HIDDEN)  # queries, at least, estimate

    def __str__(self) -> str:
        pieces = counted(self.estimate, f"{self.function_class} piece")
        head = f"About {pieces}" if self.complete else "Incomplete"
        return "\n".join([f"{head}: {self.guarantee}", self.reason, cost_line(self, self.atol)])


@dataclass
class _Tally:
    """What is known so far, kept where a spent budget cannot lose it."""

    at_least: float = 1
    enough: int | None = None
    estimate: float = 1
    reason: str = ""
    history: list[tuple[int, float, float]] = field(default_factory=list)

    def note(self, study: Study, at_least: float, estimate: float) -> None:
        self.at_least = max(self.at_least, at_least)
        self.estimate = max(self.at_least, estimate)
        self.history.append((study.meter.asked, self.at_least, self.estimate))


def count(
    f: Any,
    function_class: ClassLike,
    *,
    domain: Any = None,
    eps: float = 0.05,
    alpha: float = 0.05,
    atol: float | None = None,
    **access: Unpack[Access],
) -> Count:
    """Bound the number of f's pieces from both sides, without finding them.

    Both bounds hold with probability at least 1 - `alpha`.
    """
    with open_study(f, function_class, domain, eps, alpha, atol, ADAPTIVE_BUDGET, access) as study:
        tally = _Tally()
        try:
            if (grain := _by_learning(study, tally)) is not None:
                _by_survey(study, tally, grain)
        except BudgetError as error:
            tally.reason = out_of_budget(error)
        enough = tally.enough and int(max(tally.enough, tally.at_least))
        return Count(
            **study.receipt(),
            method="window",
            guarantee=_guarantee(study, tally.at_least, enough),
            at_least=tally.at_least,
            enough=enough,
            estimate=tally.estimate,
            complete=enough is not None and enough <= (1 + 2 * study.eps) * tally.at_least,
            reason=tally.reason,
            history=tuple(tally.history),
        )


def _by_learning(study: Study, tally: _Tally) -> Grain | None:
    """Count few pieces by learning them. If they are many, returns a first idea of how many."""
    learner, most = Learner(study, study.alpha / 4, blur=study.eps / _FINENESS**2), worth_learning(study.eps)
    patience = 32
    for sketch in learner.sketches():
        if _impossible(study, tally, sketch):
            return None
        found = len(sketch.runs)
        tally.note(study, sketch.runs.proved_breaks + 1, found)
        if found > patience and not study.whole_table:
            grain, patience = close_up(study, sketch), 4 * found
            if grain.pieces > most:
                return grain
    if not sketch.runs.fitted.all():
        tally.reason = UNKNOWN
        return None
    tally.enough = found
    tally.reason = "Every row was read." if study.whole_table else "All pieces were learned and tested."
    if found > tally.at_least:
        tally.reason += f" {UNKNOWN}"
    return None


def _by_survey(study: Study, tally: _Tally, grain: Grain) -> None:
    eps, scale, done_at = study.eps, min(grain.pieces, MAX_PIECES), math.inf
    survey = Survey(study, first_setting(study, scale, _FINENESS), study.alpha * 3 / 8)
    # Noise shows ever more pieces as one looks closer, unless the rows run out.
    endless = min(
        4 * scale if grain.kind == "noise" and not isinstance(study.law, Rows) else math.inf, MAX_PIECES
    )
    while not survey.stuck:
        if _impossible(study, tally, survey.extend()):
            return
        breaks = survey.stages[-1].breaks
        tally.note(study, math.floor(survey.breaks_at_least()) + 1, round(breaks.mean()) + 1)
        tally.reason = f"The estimate is from {len(survey):,} random blocks."
        if tally.estimate > endless:
            tally.reason = _NOISE
            return
        goal = max(3, math.floor((1 + 2 * eps) * tally.at_least))
        if survey.suffices(goal):
            counts = range(max(3, int(tally.at_least)), goal, 1 + goal // 256)
            tally.enough = [*counts, goal][bisect_left(counts, True, key=survey.suffices)]
            # The bounds can meet while rare crowded blocks still make the estimate unsteady.
            done_at = min(done_at, study.meter.asked)
            steady = breaks.std() / math.sqrt(len(breaks)) <= eps / 3 * tally.estimate
            if steady or study.meter.asked > 6 * done_at:
                return
        elif not 1 / 3 < tally.estimate / scale < 2 and len(breaks) >= 8 * len(survey.stages):
            scale = max(tally.estimate, scale / 16)
            survey.setting = first_setting(study, scale, _FINENESS)
        else:
            survey.improve(max(3, round((1 + eps) * tally.estimate)))
    tally.reason = UNKNOWN


def _impossible(study: Study, tally: _Tally, sketch: Sketch) -> bool:
    if sketch.runs.impossible.any():
        tally.note(study, math.inf, math.inf)
        tally.enough, tally.reason = None, str(witness_of(study, sketch.sample, sketch.runs, math.inf))
    return math.isinf(tally.at_least)


def _guarantee(study: Study, at_least: float, enough: int | None) -> str:
    if math.isinf(at_least):
        return f"no number of {study.cls.name} pieces is within atol of f."
    needs = f"f needs at least {counted(at_least, 'piece')}"
    if enough is None:
        return f"{needs}, {chance(study.alpha)}."
    if study.whole_table:
        return f"{needs}, and {enough:,} fit every row."
    return f"{needs}, and {enough:,} will do {all_but(study)}."
