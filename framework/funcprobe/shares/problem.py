"""A question about a share, with its arguments checked. It is all that an estimator knows in advance."""

import math
from dataclasses import dataclass
from typing import Any

from funcprobe.arguments import number, share, whole
from funcprobe.arrays import Values
from funcprobe.errors import InputError
from funcprobe.shares.features import Features, features_of_law, features_of_table
from funcprobe.shares.inputs import Inputs

MAX_INPUTS = 10**7
MIN_EPS = 1e-4


@dataclass(frozen=True, kw_only=True, eq=False)
class Problem:
    """Either f may be asked at points that follow `inputs`, or it is known only at the rows of `table`."""

    n: int
    inputs: Inputs | None
    table: Values | None
    features: Features
    of: str
    level: int
    eps: float
    alpha: float
    bounded: bool
    """The probe's values lie in [-1, 1], and the interval must hold at every sample size."""

    budget: int

    @property
    def law(self) -> Inputs:
        """`inputs`, for an estimator that serves no tables."""
        if self.inputs is None:
            raise InputError("a table's rows follow no known law")
        return self.inputs

    @property
    def on_cube(self) -> bool:
        """May f be asked anywhere, and has each input two equally likely values?"""
        return self.inputs is not None and self.inputs.cube

    @property
    def additive(self) -> bool:
        """Does the share count all sums of one-input functions? On two-valued inputs the linear one does."""
        return self.level == 1 and (self.of == "additive" or self.features.levels.max() <= 2)

    @property
    def linear(self) -> bool:
        """Does the share count just the linear functions?"""
        return self.level == 1 and (self.of == "linear" or self.features.levels.max() <= 2)

    @property
    def subject(self) -> str:
        return f"level-{self.level}" if self.level > 1 else "linear" if self.linear else "additive"

    def quantile(self, freedom: float = math.inf) -> float:
        """How many standard errors make a half-width, at these degrees of freedom."""
        from scipy.special import stdtrit

        return -float(stdtrit(min(freedom, 1e9), self.alpha / 2))


def problem_of(
    n: Any,
    table: Values | None,
    *,
    inputs: Any,
    dtype: Any,
    of: str,
    level: int,
    eps: float,
    alpha: float,
    bound: float | None,
    budget: int,
) -> Problem:
    if of not in ("additive", "linear"):
        raise InputError(f'of must be "additive" or "linear", not {of!r}')
    if share("eps", eps) < MIN_EPS:
        raise InputError(f"eps must be at least {MIN_EPS}, not {eps!r}")
    if bound is not None and number("bound", bound) <= 0:
        raise InputError(f"bound is the largest abs(f), so it must be positive, not {bound!r}")
    level, alpha = whole("level", level), share("alpha", alpha)
    if table is None:
        if n is None:
            raise InputError("say how many inputs f has, as in linearity(f, 100)")
        law = Inputs(whole("n", n, most=MAX_INPUTS), inputs, dtype)
        n, features = law.n, features_of_law(law, of == "additive")
    else:
        if inputs is not None or dtype is not None:
            raise InputError("leave inputs and dtype out for a table: its rows are the inputs")
        if table.ndim != 2 or not table.size:
            raise InputError(f"x must have a row for each point and a column for each input: {table.shape}")
        if n is not None and whole("n", n) != table.shape[1]:
            raise InputError(f"n is {n!r}, but the table has {table.shape[1]:,} columns of inputs")
        law, n, features = None, table.shape[1], features_of_table(table, of == "additive")
    if level > 1 and of == "linear" and features.levels.max() > 2:
        raise InputError(f'of="linear" is on level 1, so it cannot go with level={level}')
    return Problem(
        n=n,
        inputs=law,
        table=table,
        features=features,
        of=of,
        level=level,
        eps=float(eps),
        alpha=alpha,
        bounded=bound is not None,
        budget=budget,
    )
