"""Does f have at most k pieces?"""

from typing import Any, Unpack

from funcprobe.arguments import MAX_PIECES, whole
from funcprobe.classes.lookup import ClassLike
from funcprobe.errors import BudgetError
from funcprobe.oracles.meter import Access
from funcprobe.piecewise.paper.design import Task
from funcprobe.piecewise.study import Study, open_study
from funcprobe.piecewise.testers import default_budget, prepare
from funcprobe.piecewise.verdict import Finding, Verdict, all_but, chance, out_of_budget
from funcprobe.results import counted


def check(
    f: Any,
    function_class: ClassLike,
    *,
    pieces: int,
    domain: Any = None,
    eps: float = 0.05,
    alpha: float = 0.05,
    atol: float | None = None,
    method: str = "auto",
    m: int | None = None,
    ell: int | None = None,
    **access: Unpack[Access],
) -> Verdict:
    """Test whether f is made of at most `pieces` members of a class.

    An accept says that it is, on all but `eps` of the inputs; a reject, that it is not exactly.
    Either is false with probability at most `alpha`. `m` and `ell` set the anchors and neighbours
    of Hanneke and Yang's testers by hand, and the result then claims no guarantee.
    """
    pieces = whole("pieces", pieces, most=MAX_PIECES)
    with open_study(f, function_class, domain, eps, alpha, atol, default_budget(method), access) as study:
        method, run = prepare(study, method, Task.of(study.cls, pieces, study.eps, study.alpha, atol, m, ell))
        try:
            finding = run()
        except BudgetError as error:
            finding = Finding("undecided", out_of_budget(error))
        return Verdict(
            decision=finding.decision,
            reason=finding.reason,
            witness=finding.witness,
            details=finding.details,
            pieces=pieces,
            seen=study.glimpse(),
            method=method,
            guarantee=_guarantee(study, pieces, finding),
            **study.receipt(),
        )


def _guarantee(study: Study, pieces: int, finding: Finding) -> str:
    shape = f"function of at most {counted(pieces, f'{study.cls.name} piece')}"
    if finding.decision == "undecided":
        return f"it was not shown whether f is a {shape}."
    if not finding.guaranteed:
        return "no guarantee is claimed, as the sample sizes were set by hand."
    certain = finding.certain or finding.witness is not None
    sure = "" if certain else f", {chance(study.alpha)}"
    if finding.decision == "reject":
        return f"no {shape} is within atol of f at every input{sure}."
    return f"f is within atol of a {shape} {'at every row' if certain else all_but(study)}."
