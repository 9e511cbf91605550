"""The second opinion that a tester needs once values are equal only within a tolerance."""

from dataclasses import replace

from funcprobe.arguments import ADAPTIVE_BUDGET
from funcprobe.errors import BudgetError
from funcprobe.piecewise import window
from funcprobe.piecewise.paper.design import GUARD_SHARE
from funcprobe.piecewise.study import Study
from funcprobe.piecewise.verdict import Finding

_OUTCOMES = {"accept": "accepted", "reject": "rejected", "undecided": "could not decide"}


def guarded(study: Study, pieces: int, so_far: Finding) -> Finding:
    """The default tester's answer, added to what a paper's tester saw."""
    meter = study.meter
    budget, paid = meter.budget, meter.queries
    if not study.whole_table:  # an adaptive method must end long before a fixed-size budget does
        meter.budget = min(budget, meter.asked + ADAPTIVE_BUDGET)
    try:
        finding = window.decide(study, pieces, study.alpha * GUARD_SHARE)
    except BudgetError:
        finding = Finding("undecided", "Its queries ran out: raise eps or atol, or run that method alone.")
    finally:
        meter.budget = budget
    outcome = f"The guard (method window) then {_OUTCOMES[finding.decision]}."
    return replace(
        finding,
        reason=f"{so_far.reason} {outcome} {finding.reason}",
        details=so_far.details | {"guard_queries": meter.queries - paid},
    )
