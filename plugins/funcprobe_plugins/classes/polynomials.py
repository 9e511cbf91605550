"""Polynomials up to a given degree."""

import math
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
        finest = float(member[1]) if self.degree else lo  # the first node is where the tolerance is least
        x, powers = np.append(np.linspace(lo, hi, 9), finest), np.arange(self.degree + 1.0)
        digits = round(math.log10(np.ptp(x) or 1))
        unit = float(f"1e{digits}") if abs(digits) * self.degree > 200 else 1.0  # else powers would overflow
        with np.errstate(all="ignore"):
            rise = minimax.evaluate(member[None], x[None])[0] - member[self.degree + 1]
            allowed, rough = tol + 1e-13 * np.abs(rise), (hi - lo) / 20
            for origin in ("0", short(lo, rough), short(lo / 2 + hi / 2, rough), short(finest, 0)):
                coefficients = self._powers(member, float(origin), unit)
                sizes = np.abs((x - float(origin)) / unit)[:, None] ** powers
                if (_EPS * sizes[:, 1:] @ np.abs(coefficients[1:]) <= allowed / 2).all():
                    break
            slack = (allowed[:, None] / np.maximum(sizes, 1e-300)).min(axis=0) / (self.degree + 2)
        base = shifted(origin) if unit == 1 else f"({shifted(origin)}/{unit!r})"
        terms = [_term(short(coefficients[j], slack[j]), base, j) for j in range(self.degree, -1, -1)]
        return " + ".join(filter(None, terms)).replace("+ -", "- ") or "0"

    def _powers(self, member: Floats, origin: float, unit: float) -> Floats:
        """A member's coefficients in ascending powers of (x - origin)/unit."""
        scale, nodes, newton = member[0], member[1 : self.degree + 1], member[self.degree + 1 :]
        powers = newton[-1:].copy()
        for node, coefficient in zip(nodes[::-1], newton[-2::-1], strict=True):
            powers = np.convolve(powers, [(origin - node) / scale, unit / scale])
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
