"""Choosing among the estimators by what they say they serve and cost, and planning a run."""

import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from funcprobe.arguments import FIXED_BUDGET, whole
from funcprobe.errors import BudgetError, FuncprobeError, InputError, PluginError
from funcprobe.plugin import Hooks
from funcprobe.registry import registry
from funcprobe.results import Result, counted
from funcprobe.shares.estimator import Cost, Estimate, Estimator
from funcprobe.shares.probe import Probe
from funcprobe.shares.problem import Problem, problem_of

EstimatorLike: TypeAlias = str | Estimator | type[Estimator]


class CheckedEstimator:
    """Calls an estimator's hooks, and checks what comes back."""

    def __init__(self, method: EstimatorLike) -> None:
        plugin: object = method
        if isinstance(method, str):
            if (plugin := registry().create("estimator", method)) is None:
                raise registry().unknown("estimator", method)
        elif isinstance(method, type) and issubclass(method, Estimator):
            plugin = method()
        if not isinstance(plugin, Estimator):
            raise InputError(
                f'method must be "auto", the name of an estimator or an Estimator, not {method!r}'
            )
        self._hooks = Hooks(plugin)
        self.name = self._hooks.name

    def objection(self, problem: Problem) -> str | None:
        """Why it cannot serve, or None if it can."""
        answer = self._hooks("serves", problem=problem)
        if isinstance(answer, str):
            return answer
        return None if answer else "it does not serve these inputs"

    def cost(self, problem: Problem) -> Cost:
        cost = self._hooks("cost", problem=problem)
        if not (isinstance(cost, Cost) and 0 <= cost.queries < math.inf):
            raise self._hooks.broken("cost", f"must return a Cost of finitely many queries, not {cost!r}")
        return Cost(math.ceil(cost.queries), cost.fixed)

    def estimates(self, problem: Problem, probe: Probe) -> Iterator[Estimate]:
        estimates = self._hooks("estimate", problem=problem, probe=probe)
        if not isinstance(estimates, Iterator):
            raise self._hooks.broken("estimate", f"must yield its estimates, but returned {estimates!r}")
        try:
            for estimate in estimates:
                if not isinstance(estimate, Estimate) or not 0 <= estimate.variance < math.inf:
                    raise self._hooks.broken("estimate", f"yielded {estimate!r}, which is no valid Estimate")
                if estimate.variance and (math.isnan(estimate.share) or not estimate.low <= estimate.high):
                    raise self._hooks.broken("estimate", f"yielded no share or no interval in {estimate!r}")
                yield estimate
        except (FuncprobeError, OSError):
            raise
        except Exception as error:
            raise self._hooks.broken("estimate", f"raised {type(error).__name__}: {error}") from error


class Offer(NamedTuple):
    """What an estimator says to a problem: its cost, or else its objection."""

    estimator: CheckedEstimator | None
    name: str
    cost: Cost | None
    objection: str | None

    def to_dict(self) -> dict[str, Any]:
        return {
            "method": self.name,
            "queries": self.cost.queries if self.cost and self.cost.fixed else None,
            "typical": self.cost.queries if self.cost else None,
            "objection": self.objection,
        }


def offers(problem: Problem, method: EstimatorLike) -> list[Offer]:
    """The offer of the method, or for "auto" those of all estimators, cheapest first."""
    if method != "auto":
        return [_offer(problem, CheckedEstimator(method))]
    found = []
    for entry in registry().of("estimator"):
        try:
            found.append(_offer(problem, CheckedEstimator(entry.full_name)))
        except (PluginError, InputError) as error:  # a broken plugin leaves the rest working
            found.append(Offer(None, entry.kind.name, None, str(error)))
    return sorted(found, key=lambda offer: offer.cost.queries if offer.cost else math.inf)


def choose(problem: Problem, method: EstimatorLike) -> tuple[CheckedEstimator, Cost]:
    """The cheapest estimator that serves the problem within its budget."""
    made = offers(problem, method)
    willing = [(offer.estimator, offer.cost) for offer in made if offer.estimator and offer.cost]
    if not willing:
        raise _refusal(problem, made)
    for estimator, cost in willing:
        if not cost.fixed or cost.queries <= problem.budget or problem.table is not None:
            return estimator, cost
    estimator, cost = willing[0]
    coarser = (dataclasses.replace(problem, eps=eps) for eps in (0.5**k for k in range(13, 0, -1)))
    fits = next((p.eps for p in coarser if estimator.cost(p).queries <= problem.budget), None)
    raise BudgetError(
        f"method {estimator.name} needs {cost.queries:,} queries, and the budget is {problem.budget:,}: "
        + (f"eps={fits} would fit" if fits else "raise the budget or take another method")
    )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LinearityPlan(Result):
    """What `linearity` would cost. `queries` is None for a method that adapts to f; see `typical`."""

    method: str
    queries: int | None
    typical: int
    n: int
    of: str
    eps: float
    alpha: float
    estimators: tuple[dict[str, Any], ...]

    def __str__(self) -> str:
        def terms(offer: dict[str, Any]) -> str:
            if offer["objection"]:
                return f"cannot: {offer['objection']}"
            return f"{'about' if offer['queries'] is None else 'exactly'} {_queries(offer['typical'])}"

        chosen = next(offer for offer in self.estimators if offer["method"] == self.method)
        lines = [
            f"The {self.of} share of {counted(self.n, 'input')}, within ±{self.eps:g}, takes "
            f"{terms(chosen)} by method {self.method}."
        ]
        if self.queries is None:
            lines.append("That is when half the variance is explained: the method adapts to f.")
        others = [offer for offer in self.estimators if offer is not chosen]
        width = max((len(offer["method"]) for offer in others), default=0)
        return "\n".join(lines + [f"  {offer['method']:<{width}}  {terms(offer)}" for offer in others])


def plan_linearity(
    n: int,
    *,
    inputs: Any = None,
    of: str = "additive",
    level: int = 1,
    eps: float = 0.02,
    alpha: float = 0.05,
    bound: float | None = None,
    method: EstimatorLike = "auto",
) -> LinearityPlan:
    """Say what `linearity` would cost with one estimator, or for "auto" with each. It calls nothing."""
    problem = problem_of(
        whole("n", n),
        None,
        inputs=inputs,
        dtype=None,
        of=of,
        level=level,
        eps=eps,
        alpha=alpha,
        bound=bound,
        budget=FIXED_BUDGET,
    )
    made = offers(problem, method)
    if (cost := made[0].cost) is None:
        raise _refusal(problem, made)
    return LinearityPlan(
        method=made[0].name,
        queries=int(cost.queries) if cost.fixed else None,
        typical=int(cost.queries),
        n=problem.n,
        of=problem.subject,
        eps=problem.eps,
        alpha=problem.alpha,
        estimators=tuple(offer.to_dict() for offer in made),
    )


def _offer(problem: Problem, estimator: CheckedEstimator) -> Offer:
    objection = estimator.objection(problem)
    return Offer(estimator, estimator.name, None if objection else estimator.cost(problem), objection)


def _refusal(problem: Problem, made: list[Offer]) -> InputError:
    names: dict[str | None, list[str]] = {}
    for offer in made:
        names.setdefault(offer.objection, []).append(offer.name)
    causes = "".join(f"\n  {', '.join(group)}: {objection}" for objection, group in names.items())
    return InputError(f"the {problem.subject} share cannot be measured here.{causes}")


def _queries(count: int) -> str:
    return counted(count, "query", "queries")
