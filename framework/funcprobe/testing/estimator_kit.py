"""The conformance kit for estimators: problems with known answers, on which a plugin must keep its word.

A failure is an `AssertionError` that names the problem. A pass is evidence, not proof.
"""

import dataclasses
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from funcprobe.arguments import FIXED_BUDGET, whole
from funcprobe.errors import BudgetError, InputError
from funcprobe.oracles.rows import Table
from funcprobe.shares.answer import Linearity
from funcprobe.shares.choice import CheckedEstimator, EstimatorLike
from funcprobe.shares.estimator import Cost
from funcprobe.shares.inputs import Inputs
from funcprobe.shares.problem import Problem, problem_of
from funcprobe.shares.question import linearity
from funcprobe.testing.cube import KnownShare, ishigami, majority, monomials, sparse_mix

__all__ = ["EstimatorCheck", "check_estimator", "estimator_checks"]

_ALPHA = 0.05
_FALSE_ALARM = 1e-4  # the chance that one check fails a sound estimator


@dataclass(frozen=True)
class Case:
    """A function with a known share. With `rows`, the estimator gets only a table of so many, on ±1."""

    name: str
    known: KnownShare
    eps: float
    rows: int = 0

    def run(self, method: EstimatorLike, seed: int, f: Any = None, **access: Any) -> Linearity:
        f, options = f or self.known, {**self.known.options, "eps": self.eps, "method": method, "rng": seed}
        if not self.rows:
            return linearity(f, self.known.n, **options, **access)
        x = self._points(seed)
        return linearity(Table(x, f(x)), **options, **access)

    def problem(self) -> Problem:
        options = {"inputs": None, "of": "additive", "level": 1, "bound": None, **self.known.options}
        table = self._points(0) if self.rows else None
        return problem_of(
            self.known.n, table, dtype=None, eps=self.eps, alpha=_ALPHA, budget=FIXED_BUDGET, **options
        )

    def _points(self, seed: int) -> Any:
        return Inputs(self.known.n).draw(np.random.default_rng([seed, 1]), self.rows)


def _cases(eps: float) -> Iterator[Case]:
    def product(n: int, share: float, variance: float, **options: Any) -> KnownShare:
        return KnownShare(lambda x: x[:, 0] * x[:, -1], n, share, variance, options)

    yield Case("a sparse mix of 8 bits", sparse_mix(8), eps)
    yield Case("a sparse mix of 40 bits", sparse_mix(40), eps)
    yield Case("the majority of 41 bits", majority(41), eps)
    yield Case("a parity of 3 bits", monomials(12, {(0, 1, 2): 1}), eps)
    yield Case("a bounded majority", dataclasses.replace(majority(9), options={"bound": 1}), eps)
    yield Case("level 2", sparse_mix(8, level=2), eps)
    yield Case("biased bits", product(10, 2 / 5, 15 / 256, inputs=[0, 0, 0, 1]), eps)
    yield Case("three values", product(4, 3 / 4, 16 / 9, inputs=[0, 1, 2]), eps)
    yield Case("Ishigami's function", ishigami(12), eps)
    bent = KnownShare(lambda x: x[:, 0] + np.abs(x[:, 1]), 5, 1 / (2 - 2 / math.pi), 2 - 2 / math.pi)
    yield Case(
        "Gaussian slopes", dataclasses.replace(bent, options={"inputs": stats.norm(), "of": "linear"}), eps
    )
    yield Case("a tall table", sparse_mix(10), eps, rows=1000)
    yield Case("a wide table", sparse_mix(400), eps, rows=300)


def covers(method: EstimatorLike, case: Case, runs: int) -> None:
    """The intervals hold the share, and the variance is about right."""
    results = [case.run(method, seed) for seed in range(runs)]
    misses = sum(not r.low - 1e-9 <= case.known.share <= r.high + 1e-9 for r in results)
    _require(
        misses <= stats.binom.isf(_FALSE_ALARM, runs, _ALPHA),
        f"{misses} of {runs} intervals miss the share {case.known.share:.4f}",
    )
    _require(any(r.high - r.low < 1 for r in results), "every interval is the whole of [0, 1]")
    ratio = float(np.median([r.variance for r in results])) / case.known.variance
    _require(0.8 < ratio < 1.25, f"the variance is {ratio:.3g} times the true one")


def replays(method: EstimatorLike, case: Case, runs: int) -> None:
    """The same seed gives the same answer, whatever the global random state."""
    first, second = case.run(method, 0), case.run(method, 0)
    _require(first.to_dict() == second.to_dict(), "two runs with one seed differ: draw only from probe.rng")


def ignores_units(method: EstimatorLike, case: Case, runs: int) -> None:
    """The share stays as it is when f is scaled and offset."""
    if "bound" not in case.known.options:
        plain, moved = case.run(method, 0), case.run(method, 0, lambda x: 1e6 - 1e3 * case.known(x))
        _require(
            abs(plain.share - moved.share) < 1e-6, f"the share moves from {plain.share} to {moved.share}"
        )


def keeps_its_cost(method: EstimatorLike, case: Case, runs: int) -> None:
    """A fixed cost is exact, and an adaptive run stays within a small budget."""
    cost, result = _cost(method, case), case.run(method, 0)
    if cost.fixed and not case.rows:
        _require(
            result.queries == cost.queries, f"it promised {cost.queries} queries and made {result.queries}"
        )
    elif not case.rows:
        _require(result.complete, f"it ended after {result.queries:,} queries without reaching ±{case.eps}")
        budget = result.queries // 2
        _require(case.run(method, 0, budget=budget).queries <= budget, "it exceeds the budget")


def survives_a_constant(method: EstimatorLike, case: Case, runs: int) -> None:
    """A constant f has no share."""
    result = case.run(method, 0, lambda x: np.full(len(x), 0.1))
    _require(math.isnan(result.share), f"a constant is given the share {result.share}")


@dataclass(frozen=True)
class EstimatorCheck:
    """One law of one estimator, on every problem of the kit that it serves. Call it to run it."""

    method: EstimatorLike
    cases: tuple[Case, ...]
    law: Callable[[EstimatorLike, Case, int], None]
    runs: int

    @property
    def __name__(self) -> str:  # pytest takes this for the test's id
        return f"{CheckedEstimator(self.method).name}-{self.law.__name__}"

    def __call__(self) -> None:
        for case in self.cases:
            try:
                self.law(self.method, case, self.runs)
            except BudgetError:
                continue  # a refusal is an honest answer
            except (AssertionError, InputError, RuntimeError) as error:
                raise AssertionError(f"on {case.name}, {error}") from error


def estimator_checks(method: EstimatorLike, *, eps: float = 0.05, runs: int = 20) -> list[EstimatorCheck]:
    """The kit's checks, for `pytest.mark.parametrize`. Coverage is judged from `runs` runs at this `eps`."""
    estimator = CheckedEstimator(method)
    cases = tuple(case for case in _cases(eps) if estimator.objection(case.problem()) is None)
    _require(bool(cases), f"{estimator.name} serves none of the kit's problems")
    laws = (covers, replays, ignores_units, keeps_its_cost, survives_a_constant)
    return [EstimatorCheck(method, cases, law, whole("runs", runs, least=5)) for law in laws]


def check_estimator(method: EstimatorLike, *, eps: float = 0.05, runs: int = 20) -> None:
    """Run every check of the kit, and raise an `AssertionError` that lists those that fail."""
    failures = []
    for check in estimator_checks(method, eps=eps, runs=runs):
        try:
            check()
        except AssertionError as error:
            failures.append(f"{check.__name__}: {error}")
    _require(not failures, "\n".join(failures))


def _cost(method: EstimatorLike, case: Case) -> Cost:
    return CheckedEstimator(method).cost(case.problem())


def _require(holds: object, failure: str) -> None:
    if not holds:
        raise AssertionError(failure)
