"""Constant functions, whose values may be numbers or labels."""

import numpy as np

from funcprobe import Bools, Fits, Floats, FunctionClass, hookimpl, short
from funcprobe_plugins.classes.intervals import OneParameter

_ULPS = 2 * np.finfo(float).eps


class Constant(OneParameter):
    """Constant functions: numbers or labels. A member is its value."""

    name = "constant"
    degree = 0

    def allowed(self, x: Floats, y: Floats, tol: Floats) -> tuple[Floats, Floats]:
        return (y - tol)[None], (y + tol)[None]

    def members(self, x: Floats, parameter: Floats) -> Floats:
        return parameter[:, None]

    @hookimpl
    def fit_batch(self, x: Floats, y: Floats, tol: Floats) -> Fits:
        rows, floor, ceiling = np.arange(len(y)), (y - tol).argmax(axis=1), (y + tol).argmin(axis=1)
        top, bottom = y[rows, floor], y[rows, ceiling]
        low, high = top - tol[rows, floor], bottom + tol[rows, ceiling]
        value = np.where(top == bottom, top, low / 2 + high / 2)
        return Fits(value[:, None], low > high, np.stack([floor, ceiling], axis=1))

    @hookimpl
    def screen(self, y: Floats, tol: Floats) -> Bools:
        flags: Bools = y[1:] != y[:-1]
        i = np.flatnonzero(flags)
        flags[i] = np.abs(y[i + 1] - y[i]) > (tol[i] + tol[i + 1]) * (1 + _ULPS)
        return flags

    @hookimpl
    def evaluate(self, members: Floats, x: Floats) -> Floats:
        return np.broadcast_to(members, x.shape)

    @hookimpl
    def rounding(self, y: Floats) -> Floats:
        # A constant rounds the same way at every x, so even float32 values need no more room.
        tol: Floats = np.abs(y)
        tol *= _ULPS
        return tol

    @hookimpl
    def graph_dimension(self) -> int:
        return 1

    @hookimpl
    def zero_measure_crossings(self) -> bool:
        return True

    @hookimpl
    def formula(self) -> str:
        return "a"

    @hookimpl
    def expression(self, member: Floats, tol: float) -> str:
        return short(float(member[0]), tol)


@hookimpl
def funcprobe_classes() -> list[type[FunctionClass]]:
    return [Constant]
