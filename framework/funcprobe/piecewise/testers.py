"""The methods of `check`: the adaptive default, and the paper's testers of fixed size."""

from collections.abc import Callable
from dataclasses import replace

from funcprobe.arguments import ADAPTIVE_BUDGET, FIXED_BUDGET
from funcprobe.errors import InputError
from funcprobe.piecewise import window
from funcprobe.piecewise.paper.admission import admit, shortage
from funcprobe.piecewise.paper.design import Design, Task
from funcprobe.piecewise.paper.methods import METHODS, is_adaptive
from funcprobe.piecewise.study import Study
from funcprobe.piecewise.verdict import Finding


def default_budget(method: str) -> int:
    return ADAPTIVE_BUDGET if is_adaptive(method) else FIXED_BUDGET


def prepare(study: Study, method: str, task: Task) -> tuple[str, Callable[[], Finding]]:
    """The method that will answer, and its run. A run that cannot be made is refused here, unpaid."""
    if is_adaptive(method):
        if task.by_hand:
            raise InputError(f"m and ell are sizes of the methods active and constant-*, not of {method}")
        return "window", lambda: window.decide(study, task.pieces, task.alpha)
    design = METHODS[method].size(task)
    if (too_small := shortage(study, design)) is not None:
        return design.method, lambda: too_small
    admit(study, method, design)
    return design.method, lambda: _run(study, method, design)


def _run(study: Study, method: str, design: Design) -> Finding:
    finding = METHODS[design.method].run(study, design)
    handed_over = "" if design.method == method else f" With so few pieces, {method} learns and validates."
    details = {"planned_queries": design.queries, **design.sizes, "guard_queries": 0, **finding.details}
    return replace(finding, reason=finding.reason + handed_over, details=details)
