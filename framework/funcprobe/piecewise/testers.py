"""The methods of `check`."""

from collections.abc import Callable
from dataclasses import dataclass

from funcprobe.arguments import ADAPTIVE_BUDGET
from funcprobe.errors import InputError
from funcprobe.piecewise import window
from funcprobe.piecewise.study import Study
from funcprobe.piecewise.verdict import Finding


@dataclass(frozen=True)
class Tester:
    """`admit` refuses a run that cannot be made, before its first query."""

    name: str
    run: Callable[[Study, int], Finding]
    admit: Callable[[Study, int], None] = lambda study, pieces: None
    default_budget: int = ADAPTIVE_BUDGET


TESTERS = {"window": Tester("window", lambda study, pieces: window.decide(study, pieces, study.alpha))}


def tester_named(method: str) -> Tester:
    if method not in ("auto", *TESTERS):
        raise InputError(f"method must be one of auto, {', '.join(TESTERS)}, not {method!r}")
    return TESTERS["window" if method == "auto" else method]
