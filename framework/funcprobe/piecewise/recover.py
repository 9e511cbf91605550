"""Where are f's pieces, and what are their formulas?"""

from dataclasses import dataclass
from typing import Any, Unpack

from funcprobe.arguments import ADAPTIVE_BUDGET
from funcprobe.classes.lookup import ClassLike
from funcprobe.errors import BudgetError
from funcprobe.oracles.laws import Uniform
from funcprobe.oracles.meter import Access
from funcprobe.piecewise.assemble import assemble
from funcprobe.piecewise.function import PiecewiseFunction, function_fields
from funcprobe.piecewise.learner import Learner
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.sketch import Sketch
from funcprobe.piecewise.snags import Snag, flaw, hopeless
from funcprobe.piecewise.study import Study, open_study
from funcprobe.piecewise.verdict import all_but, cost_line, out_of_budget, spell
from funcprobe.results import QueriedResult, counted


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Recovery(PiecewiseFunction, QueriedResult):
    """The pieces found. If not `complete`, `reason` says why, and the fit is only a sketch.

    `fewest` says that the class proved fewer pieces impossible. No piece of more mass than `missed`
    was overlooked. `suggested_atol` is set when the values look rounded, noisy or smooth.
    """

    complete: bool
    reason: str
    fewest: bool
    missed: float
    suggested_atol: float | None
    function_class: str
    atol: float

    def __str__(self) -> str:
        if not self.complete:
            return "\n".join([f"Incomplete: {self.guarantee}", self.reason, cost_line(self, self.atol)])
        found = f"Recovered {counted(self.pieces, f'{self.function_class} piece')}."
        promise = f"{self.guarantee[0].upper()}{self.guarantee[1:]}"
        return "\n".join([found, *self.listing(), promise, self.reason, cost_line(self, self.atol)])


def recover(
    f: Any,
    function_class: ClassLike,
    *,
    domain: Any = None,
    eps: float = 0.001,
    alpha: float = 0.05,
    atol: float | None = None,
    **access: Unpack[Access],
) -> Recovery:
    """Find the fewest pieces from a class that agree with f, with their breakpoints and formulas.

    A complete fit is wrong on under `eps` of the inputs, with probability at least 1 - `alpha`.
    """
    with open_study(f, function_class, domain, eps, alpha, atol, ADAPTIVE_BUDGET, access) as study:
        learner, sketch, snag = _learn(study, 0.9 * study.alpha)
        # Breaks that only just show may be real ones, such as the knots of a spline through a smooth curve.
        if snag and snag.faint and (finest := (default := study.tolerance).finest):
            study.tolerance = finest
            if (closer := _learn(study, 0.1 * study.alpha))[2] is None:
                return _recovery(study, *closer)
            study.tolerance = default
        return _recovery(study, learner, sketch, snag)


def _learn(study: Study, alpha: float) -> tuple[Learner, Sketch | None, Snag | None]:
    learner, sketch = Learner(study, alpha, blur=0), None
    patience = 200 * (study.cls.freedom + 1)
    try:
        for sketch in learner.sketches():
            if sketch.runs.impossible.any() or sketch.runs.fitted.mean() < 0.5:
                break
            if not study.whole_table and len(sketch.sample) > patience:
                if snag := hopeless(study, sketch):
                    return learner, sketch, snag
                patience = 3 * len(sketch.sample)
    except BudgetError as error:
        return learner, sketch, Snag(out_of_budget(error, "budget, eps or atol"))
    return learner, sketch, flaw(study, sketch) if sketch else None


def _recovery(study: Study, learner: Learner, sketch: Sketch | None, snag: Snag | None) -> Recovery:
    fit = learner.fit or (assemble(study, sketch) if sketch else None)
    points = sketch.sample if sketch else None
    fewest = sketch is not None and sketch.runs.proved_breaks == len(sketch.runs) - 1
    least = "No fewer pieces fit the values seen" if fewest else "The class could not rule out fewer pieces"
    missed = 0.0
    if snag is not None:
        guarantee, reason, missed = "nothing is claimed of the pieces found.", snag.reason, 1.0
    elif learner.passed is None or points is None:
        guarantee, reason = "the fit is within atol of every row.", f"{least}."
    else:
        points, missed = Sample.join(points, learner.passed).sorted(), study.eps
        guarantee, width = (
            f"the fit is within atol of f {all_but(study)}.",
            f"{100 * study.eps:.10g}% of them",
        )
        if isinstance(study.law, Uniform):
            width = spell(float(f"{study.eps * (study.law.hi - study.law.lo):.3g}"))
        reason = f"{least}; a piece narrower than {width} could have been missed."
    return Recovery(
        **function_fields(study, fit, points),
        **study.receipt(),
        method="window",
        guarantee=guarantee,
        complete=snag is None,
        reason=reason,
        fewest=fewest,
        missed=missed,
        suggested_atol=snag.atol if snag else None,
    )
