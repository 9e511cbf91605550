"""The class that a formula stands for."""

from fractions import Fraction

import numpy as np

from funcprobe.arrays import Bools, Floats
from funcprobe.classes.base import FunctionClass
from funcprobe.classes.fits import Fits
from funcprobe.hookspecs import hookimpl
from funcprobe.symbolic.deadline import attempt, time_limit
from funcprobe.symbolic.fitting.alternation import alternation_of
from funcprobe.symbolic.fitting.curves import Curves
from funcprobe.symbolic.fitting.reduction import reduction_of
from funcprobe.symbolic.fitting.search import search
from funcprobe.symbolic.intervals import Interval
from funcprobe.symbolic.numeric import to_float
from funcprobe.symbolic.parser import parse
from funcprobe.symbolic.shape import at, is_member, resolved
from funcprobe.symbolic.spelling import spelled
from funcprobe.symbolic.tree import JUMPS, ZERO, bind
from funcprobe.symbolic.verification import TIME_LIMIT

_MARGIN = Fraction(1, 2**60)


class FormulaClass(FunctionClass):
    """A member is the formula's parameters, in alphabetical order."""

    def __init__(self, text: str, domain: Interval) -> None:
        self.name, self.domain, tree = " ".join(text.split()), domain, parse(text)
        self.curves = Curves(tree, tree.parameters or ("_",))  # a member cannot be empty
        self.ends = to_float(domain.lo), to_float(domain.hi)
        if any(part.op in JUMPS for part in tree.walk()):  # a table has rows at the very ends
            domain = Interval.between(domain.lo - _MARGIN, domain.hi + _MARGIN)
        with time_limit(TIME_LIMIT):
            plain = attempt(resolved, tree, domain) or tree
            self.reduction = attempt(reduction_of, plain, self.curves.names, domain)
            direct = self.reduction is not None and self.reduction.direct
            self.alternation = None if direct else attempt(alternation_of, plain, domain)
            self.zero = attempt(self._zero)
        self.free_points = len(self.curves.names)
        if self.reduction is not None:
            self.free_points = min(self.free_points, self.reduction.size)

    @hookimpl
    def formula(self) -> str:
        return self.name

    @hookimpl
    def evaluate(self, members: Floats, x: Floats) -> Floats:
        return self.curves.values(members, x)

    @hookimpl
    def expression(self, member: Floats, lo: float, hi: float, tol: float) -> str:
        return spelled(self.curves, member, lo, hi, tol)

    @hookimpl
    def fit_batch(self, x: Floats, y: Floats, tol: Floats) -> Fits:
        if self.reduction is None:
            hopeless = np.zeros(len(x), dtype=bool)
            fits = Fits(np.full((len(x), len(self.curves.names)), np.nan), hopeless)
        else:
            fits, hopeless = self.reduction.fit(x, y, tol)
            # What was proved of the formula holds on the domain only.
            fits.inconsistent[(x[:, 0] < self.ends[0]) | (x[:, -1] > self.ends[1])] = False
            if self.reduction.direct:
                return fits
        if self.zero is not None:  # a logarithm never reaches it
            fits.members[(np.abs(y) <= tol).all(axis=1)] = self.zero
        return search(self.curves, self.alternation, fits, hopeless, x, y, tol)

    @hookimpl
    def screen(self, x: Floats, y: Floats, tol: Floats) -> Bools | None:
        flags = np.zeros(len(x) - (self.free_points or 0), dtype=bool)
        inside = self.ends[0] <= x[0] and x[-1] <= self.ends[1]
        if inside and self.reduction is not None and self.reduction.size == self.free_points:
            if (first := self.reduction.suspects(x, y, tol)).size:
                rows = first[:, None] + np.arange(self.reduction.size + 1)
                flags[first] = self.reduction.fit(self._localised(x[rows]), y[rows], tol[rows])[
                    0
                ].inconsistent
        elif self.alternation is not None and self.alternation.meetings + 1 == self.free_points:
            return None  # the core screens by fits
        return flags

    def _localised(self, x: Floats) -> Floats:
        """Rows of x that have the same certificates, and may suit floats better."""
        return x

    def _zero(self) -> Floats | None:
        """The member that is 0 everywhere, if leaving out the linear terms gives it."""
        for rest in (0, 1):
            values = {n: Fraction(rest * (j in self.curves.curved)) for j, n in enumerate(self.curves.names)}
            if bind(self.curves.tree, values) == ZERO and is_member(
                self.curves.tree, self.domain, at(values)
            ):
                return np.array(list(values.values()), dtype=float)
        return None
