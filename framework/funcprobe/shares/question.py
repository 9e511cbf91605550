"""What share of the variance of f is linear, or additive?"""

import dataclasses
import math
from collections.abc import Iterator
from typing import Any, Literal, Unpack

import numpy as np

from funcprobe.arguments import ADAPTIVE_BUDGET, FIXED_BUDGET, number, whole
from funcprobe.errors import BudgetError, InputError
from funcprobe.oracles.meter import Access, Meter
from funcprobe.oracles.rows import Pool, Table
from funcprobe.shares.answer import Linearity, percent
from funcprobe.shares.choice import EstimatorLike, choose
from funcprobe.shares.estimator import Estimate
from funcprobe.shares.probe import Probe
from funcprobe.shares.problem import Problem, problem_of

_FLOOR = 30  # over eps: the fewest queries, unless the caller says otherwise
_PATIENCE = 8  # times the floor: how long to wait for f to vary
_SIGHTINGS, _MOST_DRAWS = 10, 10**5  # of an input that seldom varies: wanted, and waited for


def linearity(
    f: Any,
    n: int | None = None,
    *,
    inputs: Any = None,
    of: str = "additive",
    level: int = 1,
    eps: float = 0.02,
    alpha: float = 0.05,
    bound: float | None = None,
    threshold: float | None = None,
    min_queries: int | None = None,
    dtype: Any = None,
    method: EstimatorLike = "auto",
    **access: Unpack[Access],
) -> Linearity:
    """Measure the share of the variance of f that a sum of one-input functions explains.

    f takes an (m, n) array and returns m numbers, or it is a `Table`. The inputs are independent: each
    is ±1, unless `inputs` gives one law or a list of n. `of="linear"` counts only linear functions, and
    `level=d` the interactions of exactly d inputs. The share comes within `eps`, except with probability
    `alpha`: at any sample size if `bound` gives the largest abs(f), and otherwise asymptotically, after
    at least `min_queries` queries. With a `threshold`, the result also decides whether the share reaches it.
    """
    if isinstance(f, Pool):
        raise InputError("linearity takes a function or a Table, not a Pool: label its rows and pass a Table")
    if threshold is not None and not 0 <= (threshold := number("threshold", threshold)) <= 1:
        raise InputError(f"threshold is a share, so it must lie between 0 and 1, not {threshold!r}")
    table, budget = f if isinstance(f, Table) else None, access.get("budget")
    problem = problem_of(
        n,
        None if table is None else table.x[:, None] if table.x.ndim == 1 else table.x,
        inputs=inputs,
        dtype=dtype,
        of=of,
        level=level,
        eps=eps,
        alpha=alpha,
        bound=bound,
        budget=FIXED_BUDGET if budget is None else whole("budget", budget),
    )
    floor = math.ceil(_FLOOR / eps) if min_queries is None else whole("min_queries", min_queries, least=0)
    draws = _fewest_draws(problem) if min_queries is None else 0
    estimator, cost = choose(problem, method)
    default_budget = FIXED_BUDGET if cost.fixed else max(ADAPTIVE_BUDGET, min(floor, FIXED_BUDGET))
    with Meter(f if table is None else _never, default_budget, access) as meter:
        probe = Probe(meter, problem.n, bound)
        if table is not None:
            probe.given = probe.measure(table.x, table.y)
        problem = dataclasses.replace(problem, budget=meter.budget)
        last, trace = Estimate(math.nan, 0, 1, math.nan, math.nan), []
        for last in _settled(estimator.estimates(problem, probe), problem, probe):
            trace.append((meter.asked or len(probe.given), last.low, last.high))
            if not cost.fixed and _is_done(last, meter.asked, floor, draws, eps):
                break
        return Linearity(
            **_findings(problem, probe, last, meter, cost.fixed),
            threshold=threshold,
            decision=None if threshold is None else _decision(last, threshold, eps),
            trace=tuple(trace),
            method=estimator.name,
        )


def _never(points: Any) -> None:
    raise InputError("a table's function cannot be asked at new points")


def _settled(estimates: Iterator[Estimate], problem: Problem, probe: Probe) -> Iterator[Estimate]:
    """The estimates as they are reported. An asymptotic interval is never narrower than was asked."""
    try:
        for estimate in estimates:
            rounding = probe.rounding(estimate.mean)
            if probe.unit * math.sqrt(estimate.variance) <= (0 if estimate.exact else 2 * rounding):
                yield estimate._replace(share=math.nan, low=0.0, high=1.0, variance=0.0)
                continue
            share = min(max(estimate.share, 0.0), 1.0)
            asymptotic = not (estimate.exact or problem.bounded)
            least, tail = (problem.eps, _unseen_tail(estimate, share, probe)) if asymptotic else (0, 0)
            low, high = min(estimate.low - tail, share - least), max(estimate.high + tail, share + least)
            yield estimate._replace(share=float(share), low=float(max(low, 0)), high=float(min(high, 1)))
    except BudgetError:
        return


def _unseen_tail(estimate: Estimate, share: float, probe: Probe) -> float:
    """How far the share may move with values more extreme than any seen, which no standard error shows.

    Under a heavy tail those hold a small multiple of the variance that the most extreme value seen holds.
    """
    farthest = max(probe.most - estimate.mean, estimate.mean - probe.least, 0) / math.sqrt(estimate.variance)
    seen = max(probe.seen, 1)
    held = max(farthest * farthest - 2 * math.log(seen), 0) / seen  # beyond what normal values would reach
    return 4 * min(held, 1) * math.sqrt(share * (1 - share))


def _fewest_draws(problem: Problem) -> float:
    """Enough values of each input for every one to have left its usual value several times."""
    if problem.inputs is None or problem.bounded:
        return 0
    chances = [law.unusual for law in problem.inputs.marginals if law.unusual > 0]
    return min(_SIGHTINGS / min(chances, default=1), _MOST_DRAWS)


def _is_done(estimate: Estimate, asked: int, floor: int, draws: float, eps: float) -> bool:
    if (estimate.draws or asked) < draws:
        return False
    if not estimate.variance:
        return asked >= _PATIENCE * max(floor, _FLOOR / eps)
    # Where points share their inputs' values, enough distinct values must have been tried as well.
    return min(asked, 3 * (estimate.draws or asked)) >= floor and _narrow(estimate, eps)


def _narrow(estimate: Estimate, eps: float) -> bool:
    return max(estimate.share - estimate.low, estimate.high - estimate.share) <= eps * (1 + 1e-9)


def _decision(estimate: Estimate, threshold: float, eps: float) -> Literal["accept", "reject", "undecided"]:
    """The tolerant test: accept shows a share of at least threshold - eps, reject at most threshold + eps."""
    slack = eps * (1 + 1e-9)
    if estimate.share >= threshold - 1e-12:
        return "accept" if estimate.low >= threshold - slack else "undecided"
    return "reject" if estimate.share < threshold and estimate.high <= threshold + slack else "undecided"


def _findings(problem: Problem, probe: Probe, last: Estimate, meter: Meter, fixed: bool) -> dict[str, Any]:
    """The fields of the answer, in the units of f."""
    rows = None if problem.table is None else len(problem.table)
    mean, variance = probe.origin + probe.unit * last.mean, last.variance * probe.unit * probe.unit
    weight = last.share * variance if last.variance else 0.0
    interval = "exact" if last.exact else "finite-sample" if problem.bounded else "asymptotic"
    draws = last.draws or rows or meter.asked
    rarest = min(3 / draws, 1) if interval == "asymptotic" and draws else None
    learned = last.coefficients is not None and last.intercept is not None
    return {
        "share": last.share,
        "low": last.low,
        "high": last.high,
        "of": problem.subject,
        "n": problem.n,
        "weight": weight,
        "variance": variance,
        "mean": mean,
        "unexplained": variance - weight,
        "distance_to_affine": variance - weight if problem.linear else None,
        "distance_to_linear": variance - weight + mean * mean if problem.linear else None,
        "interval": interval,
        "rarest_event": rarest,
        "complete": _narrow(last, problem.eps),
        "reason": " ".join(filter(None, [_shortfall(problem, last, fixed), last.note])),
        "guarantee": _guarantee(problem, last, rarest),
        "rows": rows,
        "coefficients": np.multiply(probe.unit, last.coefficients) if learned else None,  # type: ignore[arg-type]
        "intercept": probe.origin + probe.unit * (last.intercept or 0) if learned else None,
        "queries": meter.queries,
        "eps": problem.eps,
        "alpha": problem.alpha,
        "seed": meter.seed,
    }


def _shortfall(problem: Problem, last: Estimate, fixed: bool) -> str:
    if not last.variance:
        return "f did not vary, so there is no variance to share out."
    if _narrow(last, problem.eps):
        return ""
    if problem.table is not None:
        return f"The table has too few rows for ±{problem.eps:g}."
    if fixed:
        return f"The method's fixed size does not give ±{problem.eps:g} for this f."
    return f"The run ended before the interval reached ±{problem.eps:g}: raise budget or eps."


def _guarantee(problem: Problem, last: Estimate, rarest: float | None) -> str:
    missed = f"events rarer than 1 in {1 / rarest:,.0f} can have been missed" if rarest else ""
    if math.isnan(last.share):
        return f"the {problem.subject} share is not known{missed and '; '}{missed}."
    if last.exact:
        return f"the {problem.subject} share is exact, as f is known at every point."
    ends = f"between {percent(last.low, problem.eps)} and {percent(last.high, problem.eps)}"
    sure = f"{100 * (1 - problem.alpha):.10g}%"
    if problem.bounded:
        return (
            f"the {problem.subject} share is {ends} with probability at least {sure}, given the bound on f."
        )
    return f"the {problem.subject} share is {ends} with {sure} confidence. This is asymptotic: {missed}."
