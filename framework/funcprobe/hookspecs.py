"""The hooks that plugins implement. Mark each implementation with `@hookimpl`.

An implementation may leave out arguments that it does not need. Returning None passes the
question on to the core, which derives the answer from the other hooks where it can.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import pluggy

if TYPE_CHECKING:
    from funcprobe.arrays import Bools, Floats
    from funcprobe.classes.fits import Erm, Fit, Fits
    from funcprobe.shares.estimator import Cost, Estimate
    from funcprobe.shares.probe import Probe
    from funcprobe.shares.problem import Problem

hookspec = pluggy.HookspecMarker("funcprobe")
hookimpl = pluggy.HookimplMarker("funcprobe")


class DiscoveryHooks(Protocol):
    """Implemented by a module, which an entry point or `--plugin` names."""

    @hookspec
    def funcprobe_classes(self) -> Sequence[type]:
        """The `FunctionClass` types that the module offers."""

    @hookspec
    def funcprobe_estimators(self) -> Sequence[type]:
        """The `Estimator` types that the module offers."""


class ClassHooks(Protocol):
    """Implemented by a `FunctionClass`. A member is a vector of floats, which only the class reads."""

    @hookspec(firstresult=True)
    def fit(self, x: Floats, y: Floats, tol: Floats) -> Fit | None:
        """Is some member within `tol` of `y` at every `x`? `x` ascends; a repeated x repeats its y."""

    @hookspec(firstresult=True)
    def fit_batch(self, x: Floats, y: Floats, tol: Floats) -> Fits | None:
        """`fit` for each row of three (rows, points) arrays. A class implements one of the two."""

    @hookspec(firstresult=True)
    def evaluate(self, members: Floats, x: Floats) -> Floats | None:
        """Row i of `members` at row i of `x`, which has the shape (rows, points)."""

    @hookspec(firstresult=True)
    def erm(self, x: Floats, y: Floats, tol: Floats, anchored: bool) -> Erm | None:
        """For each row, in any order, the member with the fewest mismatches.

        If `anchored`, the member must match the row's first point.
        """

    @hookspec(firstresult=True)
    def screen(self, x: Floats, y: Floats, tol: Floats) -> Bools | None:
        """Flag each stretch of `free_points` + 1 neighbours, by its first, that provably fits no member."""

    @hookspec(firstresult=True)
    def rounding(self, x: Floats, y: Floats, precision: float) -> Floats | None:
        """How far rounding can move a member's value, when computed with this machine epsilon."""

    @hookspec(firstresult=True)
    def graph_dimension(self) -> float | None:
        """The VC dimension of the members' graphs, or an upper bound on it; `math.inf` if infinite."""

    @hookspec(firstresult=True)
    def zero_measure_crossings(self) -> bool | None:
        """Do any two distinct members agree only on a set of measure zero?"""

    @hookspec(firstresult=True)
    def formula(self) -> str | None:
        """The class as a formula in x. Its other names, in alphabetical order, are the parameters."""

    @hookspec(firstresult=True)
    def contains(self, expr: Any, domain: tuple[float, float]) -> bool | None:
        """Is this SymPy expression in x a member on the domain?"""

    @hookspec(firstresult=True)
    def expression(self, member: Floats, lo: float, hi: float, tol: float) -> str | None:
        """A member as a formula in x, with enough digits to stay within `tol` of it on [lo, hi]."""


class EstimatorHooks(Protocol):
    """Implemented by an `Estimator`, which measures a share of the variance of f."""

    @hookspec(firstresult=True)
    def serves(self, problem: Problem) -> bool | str | None:
        """True if it can answer this problem. Otherwise False, or better, a clause that says why not."""

    @hookspec(firstresult=True)
    def cost(self, problem: Problem) -> Cost | None:
        """The queries, or rows of a table, that it needs. `method="auto"` takes the cheapest."""

    @hookspec(firstresult=True)
    def estimate(self, problem: Problem, probe: Probe) -> Iterator[Estimate] | None:
        """Yield ever better estimates, and end before `probe.remaining` runs out.

        The core stops asking for more once one is narrow enough, unless the cost is fixed.
        """
