"""Assertions about the shape of a function, for users' own test suites.

The seed is fixed unless `rng` is given, so that a suite has the same outcome on every run.
"""

import math
from typing import Any

from funcprobe.arguments import Seed, number
from funcprobe.classes.lookup import ClassLike
from funcprobe.display.evidence import witness_rows
from funcprobe.errors import InputError
from funcprobe.piecewise.check import check
from funcprobe.piecewise.verdict import Verdict
from funcprobe.results import QueriedResult, counted
from funcprobe.shares.answer import Linearity
from funcprobe.shares.question import linearity

__all__ = ["assert_linear_share", "assert_piecewise"]

_ROUNDING = 1e-9  # an exact share has an interval of no width


def assert_piecewise(
    f: Any, function_class: ClassLike, *, pieces: int, rng: Seed = 0, **options: Any
) -> Verdict:
    """Fail unless `check`, which takes the other options, accepts f. Undecided fails too."""
    __tracebackhide__ = True
    verdict = check(f, function_class, pieces=pieces, rng=rng, **options)
    if verdict.decision != "accept":
        wanted = f"at most {counted(verdict.pieces, f'{verdict.function_class} piece')}"
        rows = [] if verdict.witness is None else witness_rows(verdict.witness)
        raise _failure(wanted, verdict, [f"  x = [{x}]  f(x) = [{y}]" for x, y in rows])
    return verdict


def assert_linear_share(
    f: Any,
    n: int | None = None,
    *,
    at_least: float = 0.0,
    at_most: float = 1.0,
    rng: Seed = 0,
    **options: Any,
) -> Linearity:
    """Fail unless the interval of `linearity`, which takes the other options, meets the given range.

    A share in the range fails, and one over 2 `eps` outside it passes, with probability at most
    `alpha`. An interval that the budget left too wide fails too. `of` defaults to "linear" here.
    """
    __tracebackhide__ = True
    least, most = number("at_least", at_least), number("at_most", at_most)
    if not 0 <= least <= most <= 1 or (least, most) == (0, 1):
        raise InputError("give at_least, at_most or both, as shares that some functions lack and some have")
    result = linearity(f, n, rng=rng, **{"of": "linear", **options})
    meets = result.low <= most + _ROUNDING and least - _ROUNDING <= result.high
    if math.isnan(result.share) or not (result.complete and meets):
        raise _failure(f"a share between {least:g} and {most:g}", result, [])
    return result


def _failure(wanted: str, result: QueriedResult, evidence: list[str]) -> AssertionError:
    lines = [f"expected {wanted}.", str(result), *evidence, f"To replay this run, pass rng={result.seed}."]
    return AssertionError("\n".join(lines))
