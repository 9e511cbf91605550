"""Classes that a shift or a scaling of x maps to themselves, so that each member can have its own origin.

Counted from 0, the a of a*exp(b*x) overflows near x = 2000, and the terms of a short cubic cancel.
"""

from dataclasses import dataclass

import numpy as np

from funcprobe.arrays import Bools, Floats
from funcprobe.classes.digits import short
from funcprobe.classes.fits import Fits
from funcprobe.hookspecs import hookimpl
from funcprobe.symbolic.fitting.formula_class import FormulaClass
from funcprobe.symbolic.intervals import LINE, POSITIVE, Interval
from funcprobe.symbolic.numeric import evaluate
from funcprobe.symbolic.shape import Grade, at, grade, is_member
from funcprobe.symbolic.spelling import number, spelled
from funcprobe.symbolic.terms import collected, is_plainly_zero, with_exponentials
from funcprobe.symbolic.tree import ONE, ZERO, Node, X, bind, call, derivative, symbol

_STEP = symbol("_step")


@dataclass(frozen=True)
class Symmetry:
    """The member at x + step, or at x·exp(step) if it `scales`, is the member `moved` at x."""

    scales: bool
    moved: dict[str, Node]


def symmetry_of(tree: Node, domain: Interval) -> Symmetry | None:
    for scales, image in ((False, X + _STEP), (True, X * call("exp", _STEP))):
        whole, ones = POSITIVE if scales else LINE, at(dict.fromkeys(tree.parameters, ONE.value))
        if domain.lo < whole.lo or grade(tree, whole) > Grade.ANALYTIC or not is_member(tree, whole, ones):
            continue
        plain = with_exponentials(tree)
        target = bind(plain, {"x": image})
        before, after = (collected(side, lambda factor: factor.varies) for side in (plain, target))
        # Guess that each coefficient absorbs the change in its own term, and then prove it.
        moved = {
            name: after.get(term, ZERO) / derivative(weight, name)
            for term, weight in before.items()
            for name in weight.parameters[:1]
            if weight.parameters == (name,) and not derivative(weight, name).names
        }
        if is_plainly_zero(bind(plain, moved) - target):
            return Symmetry(scales, moved)
    return None


class CentredClass(FormulaClass):
    """A member is the formula's parameters, and then the origin from which it counts x."""

    def __init__(self, text: str, domain: Interval, symmetry: Symmetry) -> None:
        super().__init__(text, POSITIVE if symmetry.scales else LINE)
        self.domain, self.symmetry = domain, symmetry

    @hookimpl
    def evaluate(self, members: Floats, x: Floats) -> Floats:
        return self.curves.values(members, self._counted(x, members[:, -1:]))

    @hookimpl
    def fit_batch(self, x: Floats, y: Floats, tol: Floats) -> Fits:
        origin, spiked = self._exact_origin(x), np.zeros(len(x), dtype=bool)
        if self.curves.curved:
            # A steep enough member joins any one point to a flat stretch, which would hide where that ends.
            spiked = _spiked(x, y, tol) | _spiked(-x[:, ::-1], y[:, ::-1], tol[:, ::-1])
            origin[spiked] = float(self.symmetry.scales)
        fits = super().fit_batch(self._counted(x, origin), y, tol)
        members = np.hstack([fits.members, origin])
        if self.reduction is not None and self.reduction.steps:
            # A steep member is a float only around its peak. That move rounds x, so it proves nothing.
            passed = (np.abs(self.evaluate(members, x) - y) <= tol).all(axis=1)
            if (rows := np.flatnonzero(~(passed | spiked | fits.inconsistent))).size:
                peak = x[rows, np.abs(y[rows]).argmax(axis=1)][:, None]
                again = self.reduction.fit(self._counted(x[rows], peak), y[rows], tol[rows])[0]
                members[rows] = np.hstack([again.members, peak])
        return Fits(members, fits.inconsistent, fits.certificates)

    @hookimpl
    def expression(self, member: Floats, lo: float, hi: float, tol: float) -> str:
        """In plain x if floats allow, or else from the roundest origin that they do."""
        x, own = np.linspace(lo, hi, 129), float(member[-1])
        plain, rough = float(self.symmetry.scales), float(short(lo, (hi - lo) / 20))
        with np.errstate(all="ignore"):
            exact = self.evaluate(member[None], x[None])
            for origin in (plain, rough, own):
                moved = self._moved(member, origin)
                gap = np.abs(self.evaluate(moved[None], x[None]) - exact)
                if (gap <= tol / 2 + 1e-14 * np.abs(exact))[np.isfinite(exact)].all():
                    break
            lo, hi = self._counted(np.array([lo, hi]), np.array(origin))
        shown = number(short(origin, 0))
        return spelled(self.curves, moved[:-1], lo, hi, tol / 2, X / shown if plain else X - shown)

    def _counted(self, x: Floats, origin: Floats) -> Floats:
        return x / origin if self.symmetry.scales else x - origin

    def _exact_origin(self, x: Floats) -> Floats:
        """An origin near each row from which x is counted without rounding, as certificates need."""
        first, last = x[:, :1], x[:, -1:]
        if self.symmetry.scales:
            return np.where((first > 0) & (last <= 2 * first), np.ldexp(0.5, np.frexp(last)[1]), 1.0)
        return np.where((last <= 2 * first) | (first >= 2 * last), first, 0.0)  # Sterbenz's lemma

    def _localised(self, x: Floats) -> Floats:
        return self._counted(x, self._exact_origin(x))

    def _moved(self, member: Floats, origin: float) -> Floats:
        if origin == member[-1]:
            return member
        step = np.log(origin / member[-1]) if self.symmetry.scales else origin - member[-1]
        known = dict(zip((*self.curves.names, _STEP.name), (*member[:-1], step), strict=True))
        values = (evaluate(self.symmetry.moved.get(name, symbol(name)), known) for name in self.curves.names)
        return np.array([*values, origin])


def _spiked(x: Floats, y: Floats, tol: Floats) -> Bools:
    """Whether each row is flat over most of its width, and only its first point stands out."""
    flat = np.abs(y - y[:, -1:]) <= tol + tol[:, -1:]
    if (rows := np.flatnonzero(~flat[:, 0] & flat[:, x.shape[1] // 2])).size:
        x, later = x[rows], x[rows] > x[rows, :1]
        second = x[np.arange(len(rows)), later.argmax(axis=1)]
        rows = rows[(flat[rows] == later).all(axis=1) & (second - x[:, 0] < x[:, -1] - second)]
    return np.isin(np.arange(len(y)), rows)
