"""The view of a class that testers and users get: every hook present, and every answer checked."""

import dataclasses
import math
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from funcprobe.arrays import Bools, Floats
from funcprobe.classes.base import FunctionClass
from funcprobe.classes.fits import CheckedFits, Erm, Fit, Fits
from funcprobe.errors import InputError
from funcprobe.plugin import Hooks


class CheckedClass(FunctionClass):
    """Calls a plugin's hooks, derives those that it leaves out, and checks what comes back."""

    def __init__(self, plugin: FunctionClass, domain: tuple[float, float] | None = None) -> None:
        self.plugin = plugin
        self.domain = domain  # on which a formula was read
        self.hooks = Hooks(plugin)
        self.name = _spelling(plugin, self.hooks.name)
        self.free_points = plugin.free_points
        self.degree = plugin.degree
        self.shift_invariant = plugin.shift_invariant

    def __repr__(self) -> str:
        return f"function_class({self.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return CheckedClass, (self.plugin, self.domain)

    @cached_property
    def freedom(self) -> int:
        """How many points may fit by accident. It steers sampling; no guarantee rests on it."""
        dimension = self.free_points or self.graph_dimension()
        return int(dimension) if dimension and math.isfinite(dimension) else 3

    def fit(self, x: ArrayLike, y: ArrayLike, tol: ArrayLike = 0.0) -> Fit:
        """Is some member within `tol` of `y` at every `x`? The points may come in any order."""
        try:
            points = np.array(np.broadcast_arrays(x, y, tol), dtype=float).reshape(3, -1)
        except (TypeError, ValueError) as error:
            raise InputError(f"x, y and tol must be numbers of one length: {error}") from error
        if not (points.size and np.isfinite(points).all() and (points[2] >= 0).all()):
            raise InputError("a fit needs at least one point, finite values and a tolerance of 0 or more")
        xs, ys, tols = points
        # Points that share an x allow the values between their highest floor and lowest ceiling.
        by_floor, by_ceiling = np.lexsort((tols - ys, xs)), np.lexsort((ys + tols, xs))
        first = np.unique(xs[by_floor], return_index=True)[1]
        floor, ceiling = by_floor[first], by_ceiling[first]
        low, high = ys[floor] - tols[floor], ys[ceiling] + tols[ceiling]
        if (clash := np.flatnonzero(low > high)).size:
            return Fit.inconsistent([floor[clash[0]], ceiling[clash[0]]])
        alone = floor == ceiling
        middle = np.where(alone, ys[floor], low / 2 + high / 2)
        room = np.where(alone, tols[floor], high / 2 - low / 2)
        fits = self.fit_batch(xs[floor][None], middle[None], room[None])
        if fits.inconsistent[0]:
            proof = slice(None) if fits.certificates is None else fits.certificates[0]
            return Fit.inconsistent([floor[proof], ceiling[proof]])
        return Fit.consistent(fits.members[0]) if fits.consistent[0] else Fit.unknown()

    def fit_batch(self, x: Floats, y: Floats, tol: Floats) -> CheckedFits:
        """Fit each row. Rows ascend in x, and a repeated x repeats its y."""
        with np.errstate(all="ignore"):
            fits = self.hooks("fit_batch", x=x, y=y, tol=tol)
            if fits is None:
                fits = Fits.stack([self._fit_one(*row) for row in zip(x, y, tol, strict=True)])
        if not isinstance(fits, Fits) or np.ndim(fits.members) != 2 or len(fits.members) != len(x):
            raise self.hooks.broken("fit_batch", "must return Fits with a row of members for each row")
        inconsistent = np.asarray(fits.inconsistent, dtype=bool)
        consistent = ~inconsistent
        if fits.members.shape[1]:
            consistent &= self.matches(fits.members, x, y, tol).all(axis=1)
        else:
            consistent[:] = False
        return CheckedFits(fits.members, inconsistent, fits.certificates, consistent=consistent)

    def evaluate(self, members: Floats, x: Floats) -> Floats:
        """Row i of `members` at row i of `x`, or one member at a vector of x."""
        if np.ndim(members) == 1:
            return self.evaluate(members[None], np.reshape(x, (1, -1))).reshape(np.shape(x))
        if not members.size:
            return np.full(x.shape, np.nan)
        with np.errstate(all="ignore"):
            values = self.hooks("evaluate", members=members, x=x)
            if values is None:
                from funcprobe.symbolic import derived

                values = derived.evaluate(self, members, x)
        try:
            return np.broadcast_to(np.asarray(values, dtype=float), x.shape)
        except (TypeError, ValueError) as error:
            raise self.hooks.broken("evaluate", f"must return numbers in the shape of x: {error}") from error

    def matches(self, members: Floats, x: Floats, y: Floats, tol: Floats) -> Bools:
        """Where each row's member is within the tolerance."""
        with np.errstate(all="ignore"):
            gap = self.evaluate(members, x) - y
            return np.abs(gap, out=gap) <= tol

    def erm(self, x: Floats, y: Floats, tol: Floats, anchored: bool = False) -> Erm:
        """The member with the fewest mismatches in each row, through its first point if `anchored`."""
        with np.errstate(all="ignore"):
            best = self.hooks("erm", x=x, y=y, tol=tol, anchored=anchored)
        if best is None:
            from funcprobe.classes.erm import erm_from_fits

            return erm_from_fits(self, x, y, tol, anchored)
        if not isinstance(best, Erm):
            raise self.hooks.broken("erm", f"must return an Erm, not {best!r}")
        return best

    def screen(self, x: Floats, y: Floats, tol: Floats) -> Bools:
        """Flag each stretch of `freedom` + 1 neighbours, by its first, that provably fits no member."""
        with np.errstate(all="ignore"):
            flags = self.hooks("screen", x=x, y=y, tol=tol)
        if flags is None:
            return self._screen_by_fits(x, y, tol)
        if np.shape(flags) != (len(x) - self.freedom,):
            raise self.hooks.broken("screen", "must return a flag for each stretch of free_points + 1")
        return np.asarray(flags, dtype=bool)

    def rounding(self, x: Floats, y: Floats, precision: float) -> Floats | None:
        """The class's own default tolerance, if it has one."""
        with np.errstate(all="ignore"):
            tol: Floats | None = self.hooks("rounding", x=x, y=y, precision=precision)
        return tol

    def graph_dimension(self) -> float | None:
        """An upper bound on the graph dimension: declared, or else proved from the formula."""
        declared: float | None = self.hooks("graph_dimension")
        if declared is not None or self.formula() is None:
            return declared
        from funcprobe.symbolic import derived

        return derived.graph_dimension(self)

    def zero_measure_crossings(self) -> bool | None:
        """Whether distinct members agree only on null sets: declared, or else proved from the formula."""
        declared: bool | None = self.hooks("zero_measure_crossings")
        if declared is not None or self.formula() is None:
            return declared
        from funcprobe.symbolic import derived

        return derived.zero_measure_crossings(self)

    def formula(self) -> str | None:
        """The class as a formula in x and its parameters, if it has one."""
        text: str | None = self.hooks("formula")
        return text

    def contains(self, expr: Any, domain: tuple[float, float] | None = None) -> bool | None:
        """Is this formula or SymPy expression in x a member? None when that was not decided."""
        from funcprobe.symbolic import derived

        return derived.contains(self, expr, domain)

    def expression(self, member: Floats, lo: float, hi: float, tol: float) -> str:
        """A member as a formula in x that stays within `tol` of it on [lo, hi]."""
        text: str | None = self.hooks("expression", member=member, lo=lo, hi=hi, tol=tol)
        if text is not None:
            return text
        if self.formula() is None:
            return f"{self.name}[{', '.join(map(repr, member.tolist()))}](x)"
        from funcprobe.symbolic import derived

        return derived.expression(self, member, lo, hi, tol)

    def _screen_by_fits(self, x: Floats, y: Floats, tol: Floats) -> Bools:
        """Fit every stretch, except inside long tiles of which a few points fit. Flags may be too few."""
        span, size = self.freedom, len(x) - self.freedom
        tiles = (256, 16) if size > 4096 else ()
        starts = np.arange(0, size, tiles[0] if tiles else 1)
        for tile, part in pairwise((*tiles, 1)):
            corners = np.linspace(0, tile + span - 1, span + 2).astype(np.int64)
            few = np.minimum(starts[:, None] + corners, len(x) - 1)
            if len(starts):
                starts = starts[~self.fit_batch(x[few], y[few], tol[few]).consistent]
            starts = (starts[:, None] + np.arange(0, tile, part)).ravel()
            starts = starts[starts < size]
        flags, rows = np.zeros(len(x) - span, dtype=bool), starts[:, None] + np.arange(span + 1)
        if len(starts):
            flags[starts] = self.fit_batch(x[rows], y[rows], tol[rows]).inconsistent
        return flags

    def _fit_one(self, x: Floats, y: Floats, tol: Floats) -> Fit:
        fit = self.hooks("fit", x=x, y=y, tol=tol)
        if not isinstance(fit, Fit):
            raise self.hooks.broken("fit", f"must return a Fit, not {fit!r}")
        return fit


def _spelling(plugin: FunctionClass, name: str) -> str:
    """The text that names this instance, with its options: "polynomial(3)"."""
    fields: tuple[dataclasses.Field[Any], ...] = (
        dataclasses.fields(plugin) if dataclasses.is_dataclass(plugin) else ()
    )
    options = [(getattr(plugin, field.name), field.default) for field in fields if field.repr]
    if all(value == default for value, default in options):
        return name
    return f"{name}({', '.join(repr(value) for value, _ in options)})"
