"""Polynomials up to a given degree."""

from dataclasses import dataclass, field

import numpy as np

from funcprobe import Bools, Fits, Floats, FunctionClass, InputError, hookimpl, shifted, short
from funcprobe_plugins.classes import minimax

MAX_DEGREE = 50
_EPS = np.finfo(float).eps


@dataclass(frozen=True)
class Polynomial(FunctionClass):
    """Polynomials of at most this degree, fitted by minimax."""

    degree: int = field()
    name = "polynomial"
    shift_invariant = True

    def __post_init__(self) -> None:
        if type(self.degree) is not int or not 0 <= self.degree <= MAX_DEGREE:
            raise InputError(f"the degree must be a whole number from 0 to {MAX_DEGREE}, not {self.degree!r}")
        object.__setattr__(self, "free_points", self.degree + 1)

    @hookimpl
    def fit_batch(self, x: Floats, y: Floats, tol: Floats) -> Fits:
        return minimax.fit(x, y, tol, self.degree)

    @hookimpl
    def evaluate(self, members: Floats, x: Floats) -> Floats:
        return minimax.evaluate(members, x)

    @hookimpl
    def screen(self, x: Floats, y: Floats, tol: Floats) -> Bools:
        # Divided differences of order p + 1 vanish on members; the same sums bound what tol can add.
        change = y[1:] - y[:-1]
        room = tol[1:] + tol[:-1] + 4 * (self.degree + 2) * _EPS * np.abs(change)
        for order in range(1, self.degree + 1):
            step = x[order:] - x[:-order]
            change /= step
            room /= step
            change, room = change[1:] - change[:-1], room[1:] + room[:-1]
        return np.abs(change) > room * (1 + 1e-12) + 1e-300

    @hookimpl
    def graph_dimension(self) -> int:
        return self.degree + 1

    @hookimpl
    def zero_measure_crossings(self) -> bool:
        return True

    @hookimpl
    def formula(self) -> str:
        return " + ".join(
            ["a0", "a1*x", *(f"a{j}*x**{j}" for j in range(2, self.degree + 1))][: self.degree + 1]
        )

    @hookimpl
    def expression(self, member: Floats, lo: float, hi: float, tol: float) -> str:
        # Powers of x read best, but far from 0 they cancel; then use powers of x - origin.
        for origin in ("0", short(lo, (hi - lo) / 20), short(lo / 2 + hi / 2, (hi - lo) / 20)):
            coefficients = self._powers(member, float(origin))
            reach = max(abs(lo - float(origin)), abs(hi - float(origin)), 1e-300)
            with np.errstate(all="ignore"):
                sizes = reach ** np.arange(self.degree + 1.0)
                slack = tol / (self.degree + 2) / sizes
                if _EPS * (np.abs(coefficients) * sizes)[1:].sum() <= tol / 2:
                    break
        terms = [
            _term(short(c, s), shifted(origin), j)
            for j, (c, s) in enumerate(zip(coefficients, slack, strict=True))
        ]
        return " + ".join(term for term in reversed(terms) if term).replace("+ -", "- ") or "0"

    def _powers(self, member: Floats, origin: float) -> Floats:
        """A member's coefficients in ascending powers of x - origin."""
        scale, nodes, newton = member[0], member[1 : self.degree + 1], member[self.degree + 1 :]
        powers = newton[-1:].copy()
        for node, coefficient in zip(nodes[::-1], newton[-2::-1], strict=True):
            powers = np.convolve(powers, [(origin - node) / scale, 1 / scale])
            powers[0] += coefficient
        return powers


def _term(coefficient: str, base: str, power: int) -> str:
    if coefficient == "0" or power == 0:
        return "" if coefficient == "0" else coefficient
    factor = {"1": "", "-1": "-"}.get(coefficient, f"{coefficient}*")
    return f"{factor}{base}" + (f"**{power}" if power > 1 else "")


@hookimpl
def funcprobe_classes() -> list[type[FunctionClass]]:
    return [Polynomial]
