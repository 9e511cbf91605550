"""Shifted Gaussians, c·exp(-(x - t)²/2)."""

import math
from dataclasses import dataclass

import numpy as np

from funcprobe import Floats, FunctionClass, InputError, hookimpl, shifted, short
from funcprobe_plugins.classes.intervals import OneParameter

_EPS = np.finfo(float).eps
_DENSITY = 1 / math.sqrt(2 * math.pi)
_REACH = 60.0  # this far from its centre, every member has underflowed to 0


@dataclass(frozen=True)
class Gaussian(OneParameter):
    """The unit normal density, shifted. A member is a point x0 and the way from there to the centre."""

    constant: float = _DENSITY
    name = "gaussian"

    def __post_init__(self) -> None:
        if not 0 < self.constant < math.inf:
            raise InputError(f"a Gaussian's constant must be positive, not {self.constant!r}")

    def allowed(self, x: Floats, y: Floats, tol: Floats) -> tuple[Floats, Floats]:
        u = x - x[:, :1]
        pad = 4 * _EPS * np.abs(u)
        beyond = np.abs(u).max(axis=1, keepdims=True) * 2 + 2 * _REACH
        near = self._distance(y + tol, -1) - pad
        far = np.where(y > tol, self._distance(y - tol, +1) + pad, beyond)
        far[(y + tol < 0) | (y - tol > self.constant * (1 + 4 * _EPS))] = -np.inf
        # The centre lies to the left or to the right, unless the band holds the peak.
        peak = near <= pad
        low = np.stack([u - far, np.where(peak, np.inf, u + near)])
        return low, np.stack([np.where(peak, u + far, u - near), u + far])

    def members(self, x: Floats, parameter: Floats) -> Floats:
        return np.stack([x[:, 0], parameter], axis=1)

    @hookimpl
    def evaluate(self, members: Floats, x: Floats) -> Floats:
        return self.constant * np.exp(-(((x - members[:, :1]) - members[:, 1:]) ** 2) / 2)

    @hookimpl
    def rounding(self, x: Floats, y: Floats, precision: float) -> Floats:
        # Relative, so that the tail keeps its structure, down to where the format underflows.
        z = self._distance(np.abs(y), 0) + 1
        relative = max(1e-11, 64 * precision) + 4 * precision * z * (z + np.abs(x))
        floor = 1e-320 if precision <= _EPS else 1e-42
        tol: Floats = np.abs(y) * relative + floor * max(1, self.constant)
        return tol

    @hookimpl
    def graph_dimension(self) -> int:
        return 2

    @hookimpl
    def zero_measure_crossings(self) -> bool:
        return True

    @hookimpl
    def formula(self) -> str:
        return self._spelled("(x - t)")

    @hookimpl
    def expression(self, member: Floats, lo: float, hi: float, tol: float) -> str:
        top = self.evaluate(member[None], np.clip([[member.sum()]], lo, hi)).item()
        return self._spelled(shifted(short(float(member.sum()), min(tol / (top or 1), 1) / _REACH)))

    def _spelled(self, offset: str) -> str:
        bell = f"exp(-{offset}**2/2)"
        return f"{bell}/sqrt(2*pi)" if self.constant == _DENSITY else f"{self.constant!r}*{bell}"

    def _distance(self, value: Floats, direction: int) -> Floats:
        """How far from the centre a member takes this value, rounded up (+1) or down (-1)."""
        log_peak, log_value = math.log(self.constant), np.log(np.maximum(value, 0))
        error = 4 * _EPS * (1 + abs(log_peak) + np.minimum(np.abs(log_value), _REACH**2))
        half_square: Floats = np.maximum(log_peak - log_value + direction * error, 0)
        return np.minimum(np.sqrt(2 * half_square), _REACH)


@hookimpl
def funcprobe_classes() -> list[type[FunctionClass]]:
    return [Gaussian]
