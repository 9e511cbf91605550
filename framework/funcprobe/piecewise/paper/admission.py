"""Whether a run of fixed size can be made. All of it is settled before the first query."""

import sys
from contextlib import suppress
from dataclasses import replace

from funcprobe.arguments import FIXED_BUDGET
from funcprobe.errors import BudgetError, InputError
from funcprobe.oracles.laws import Rows
from funcprobe.piecewise.paper.design import MAX_HELD, Design, Task
from funcprobe.piecewise.paper.methods import METHODS
from funcprobe.piecewise.study import Study
from funcprobe.piecewise.verdict import Finding

_FINEST = 2.0**-46  # of δ·eps: below it, the 53 bits of a random quantile could tilt the statistic
_ROUND_EPS = [step / 10**digits for digits in range(13, 1, -1) for step in (10, 15, 20, 25, 30, 40, 50, 70)]


def shortage(study: Study, design: Design) -> Finding | None:
    """The answer for a pool or table that is too small."""
    if not isinstance(study.law, Rows) or len(study.law.x) >= design.samples:
        return None
    return Finding(
        "undecided",
        f"The method {design.method} needs {design.samples:,} rows, and there are {len(study.law.x):,}. "
        "The method window takes any number, and a larger eps needs fewer.",
        details={"samples_needed": design.samples},
    )


def admit(study: Study, method: str, design: Design) -> None:
    """Refuse a run that cannot be made, and name one that can."""
    if (refusal := _refusal(study, design)) is None:
        return
    task, advice = design.task, []
    if task.by_hand:
        advice.append("smaller m and ell")
    else:
        larger = (eps for eps in _ROUND_EPS if eps > task.eps)
        if eps := next((eps for eps in larger if _fitting(study, method, replace(task, eps=eps))), None):
            advice.append(f"eps={eps:g}")
        if others := [found for name in METHODS if (found := _fitting(study, name, task))]:
            cheapest = min(others, key=lambda other: other.queries)
            advice.append(f"the method {cheapest.method} ({cheapest.queries:,} queries)")
    advice.append("the method window, which stops as soon as it can")
    raise type(refusal)(f"method {method} {refusal}. Use {', or '.join(advice)}")


def _fitting(study: Study, method: str, task: Task) -> Design | None:
    with suppress(InputError):
        design = METHODS[method].size(task)
        if shortage(study, design) is None and _refusal(study, design) is None:
            return design
    return None


def _refusal(study: Study, design: Design) -> InputError | None:
    needed, budget, task = design.queries, study.meter.budget, design.task
    if isinstance(study.law, Rows) and len(study.law.x) <= budget:
        # No row is paid for twice, so the budget holds. Drawing rows still takes time.
        budget = FIXED_BUDGET if budget == sys.maxsize else max(budget, FIXED_BUDGET)
    if needed > budget:
        return BudgetError(f"needs {needed:,} queries at eps={task.eps:g}, and the budget is {budget:,}")
    if design.held > MAX_HELD:
        return InputError(f"would hold {design.held:,} points in memory, and the limit is {MAX_HELD:,}")
    if "m" in design.sizes and task.scale.delta * task.eps < _FINEST:
        return InputError(
            f"needs windows of {float(task.scale.delta):.1e} of the domain, too fine for floats"
        )
    return None
