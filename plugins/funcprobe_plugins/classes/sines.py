"""Shifted sines, sin(x + t)."""

import math

import numpy as np

from funcprobe import Floats, FunctionClass, hookimpl, short
from funcprobe_plugins.classes.intervals import OneParameter

_EPS = np.finfo(float).eps
_TURN = 2 * np.pi


class ShiftedSine(OneParameter):
    """sin(x + t). A member is a point x0 and the phase there, which keeps its digits at large x."""

    name = "shifted-sine"

    def allowed(self, x: Floats, y: Floats, tol: Floats) -> tuple[Floats, Floats]:
        u, room = x - x[:, :1], tol + 2 * _EPS
        pad = 8 * _EPS * (np.abs(u) + np.pi)
        a, b = np.arcsin(np.clip(y - room, -1, 1)) - pad, np.arcsin(np.clip(y + room, -1, 1)) + pad
        # The rising and the falling arc become one where the band holds a peak or a trough.
        peak, trough = b >= np.pi / 2 - pad, a <= pad - np.pi / 2
        start, stop = np.where(trough, -np.pi - b, a), np.where(peak, np.pi - a, b)
        length = np.stack([stop - start, np.where(peak | trough, -1, b - a)])
        length[:, np.abs(y) > 1 + room] = -1
        low = (np.stack([start, np.pi - b]) - u) % _TURN
        high = low + length
        # Cut the circle open at 0. The arcs are disjoint, so at most one of them is cut in two.
        overhang = np.minimum(high - _TURN, np.nextafter(low, -1)).max(axis=0, keepdims=True)
        return np.concatenate([low, np.zeros_like(overhang)]), np.concatenate(
            [np.minimum(high, _TURN), overhang]
        )

    def members(self, x: Floats, parameter: Floats) -> Floats:
        return np.stack([x[:, 0], parameter], axis=1)

    @hookimpl
    def evaluate(self, members: Floats, x: Floats) -> Floats:
        return np.sin((x - members[:, :1]) + members[:, 1:])

    @hookimpl
    def rounding(self, x: Floats, precision: float) -> Floats:
        return max(1e-11, 64 * precision) + 4 * precision * np.abs(x)

    @hookimpl
    def graph_dimension(self) -> int:
        return 2

    @hookimpl
    def zero_measure_crossings(self) -> bool:
        return True

    @hookimpl
    def formula(self) -> str:
        return "sin(x + t)"

    @hookimpl
    def expression(self, member: Floats, tol: float) -> str:
        origin, phase = member.tolist()
        turned = math.atan2(math.sin(origin), math.cos(origin))  # exact reduction, unlike origin % 2π
        shift = short(math.remainder(phase - turned, _TURN), tol)
        return "sin(x)" if shift == "0" else f"sin(x + {shift})".replace("+ -", "- ")


@hookimpl
def funcprobe_classes() -> list[type[FunctionClass]]:
    return [ShiftedSine]
