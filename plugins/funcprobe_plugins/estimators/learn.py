"""The linear part itself, learned from O(n / eps) samples (Linial, Mansour and Nisan)."""

import math
from dataclasses import dataclass

import numpy as np

from funcprobe import Estimate, Floats, Problem, hookimpl
from funcprobe_plugins.estimators.pairs import Pairs, rows_needed


@dataclass(frozen=True)
class Learn(Pairs):
    """Takes each slope from its covariance with f. The mean squared error is at most n V / rows."""

    name = "learn"

    @hookimpl
    def serves(self, problem: Problem) -> bool | str:
        if not problem.linear or problem.features.coded:
            return "it learns a linear function of numbers"
        return super().serves(problem)

    def fixed_rows(self, problem: Problem) -> int:
        for_share = rows_needed(problem, 4 if problem.bounded else 2)
        return math.ceil(self.rows or problem.n / problem.eps + for_share)

    def finish(self, problem: Problem, estimate: Estimate, covariances: Floats) -> Estimate:
        features, slopes = problem.features, np.zeros(problem.n)
        slopes[features.plain] = covariances / features.scale
        intercept = estimate.mean - float(slopes[features.plain] @ features.centre)
        return estimate._replace(coefficients=slopes, intercept=intercept)
