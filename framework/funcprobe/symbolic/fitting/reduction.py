"""Classes that are linear in some weights, perhaps after a monotone map or a multiplication by a denominator.

The weights are treated as free. That can only enlarge the class, so a certificate holds for it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from funcprobe.arrays import EPS, Bools, Floats, Ints
from funcprobe.classes.fits import Fits
from funcprobe.symbolic.deadline import attempt
from funcprobe.symbolic.fitting.minimax import minimax, refutes
from funcprobe.symbolic.intervals import Interval
from funcprobe.symbolic.inversion import solve_for
from funcprobe.symbolic.numeric import Inputs, evaluate, rounding_error, to_float
from funcprobe.symbolic.shape import kinks, pieces
from funcprobe.symbolic.spans import Span, span_of
from funcprobe.symbolic.stages import SIGN, Stage, Step, Y, stages
from funcprobe.symbolic.terms import as_quotient
from funcprobe.symbolic.tree import ONE, ZERO, Node, bind, symbol

_STRIDE = 16


class Band(NamedTuple):
    """A value, and how far under and over it a member may pass."""

    middle: Floats
    below: Floats
    above: Floats


@dataclass(frozen=True, eq=False)
class Reduction:
    """After `steps`, a member is `top`, or `top`/`bottom`. The two have the same weights."""

    names: tuple[str, ...]
    steps: tuple[Step, ...]
    top: Span
    bottom: Span | None = None
    idle: tuple[tuple[float, float, tuple[int, ...]], ...] = ()  # stretches where some functions add nothing

    @property
    def size(self) -> int:
        return len(self.top.weights)

    @cached_property
    def parameters(self) -> dict[str, Node]:
        return solve_for(self.names, self.top.weights, [symbol(f"_{j}") for j in range(self.size)]).values

    @property
    def direct(self) -> bool:
        """Whether a fit of the weights always gives a member, so that no search can add anything."""
        return self.top.linear and not self.steps and self.bottom is None

    def fit(self, x: Floats, y: Floats, tol: Floats) -> tuple[Fits, Bools]:
        """The fits, and the rows that no weights fit as far as floats can tell, proved or not."""
        band, inputs, impossible, anchor = self._mapped(x, y, tol)
        absent = np.zeros((self.size, len(x)), dtype=bool)
        for lo, hi, idle in self.idle:
            absent[:, (lo < x[:, 0]) & (x[:, -1] < hi)] = np.isin(range(self.size), idle)[:, None]
        basis, band, lower = self._system(x, band, absent)
        found = minimax(basis, *band)
        if lower is not None:
            for _ in range(3 if found.level.any() else 1):  # the tolerance counts times the denominator
                room = band.below * np.abs(_combined(lower, found.coefficients))
                found = minimax(basis, band.middle, room, room)
        inconsistent, certificates = np.zeros(len(x), dtype=bool), found.reference
        if (rows := np.flatnonzero(found.level > 1)).size:
            chosen = rows[:, None], found.reference[rows]
            part = self._mapped(x[chosen], y[chosen], tol[chosen], inputs[SIGN.name][rows])[0]
            inconsistent[rows] = self._refuted(x[chosen], part, absent[:, rows], found.coefficients[rows])
        if self.steps:
            rows = np.flatnonzero(impossible.any(axis=1))
            inconsistent[rows], certificates[rows] = True, impossible[rows].argmax(axis=1)[:, None]
            certificates = np.column_stack([certificates, anchor])
        hopeless = (found.level > 2) & (lower is None)  # a quotient's level rests on a guessed denominator
        return Fits(self._members(found.coefficients, inputs), inconsistent, certificates), hopeless

    def suspects(self, x: Floats, y: Floats, tol: Floats) -> Ints:
        """The first points of the stretches whose generalised divided difference is too large."""
        near = np.arange(len(x))
        if len(x) > 256 * _STRIDE:  # look closely only where a first, coarse look saw something
            coarse = self._uneven(x[::_STRIDE], y[::_STRIDE], tol[::_STRIDE])
            cells = np.append(np.convolve(coarse, np.ones(self.size + 1, dtype=bool)), True)
            near = (np.flatnonzero(cells)[:, None] * _STRIDE + np.arange(_STRIDE)).ravel()
            near = near[near < len(x)]
        if len(near) <= self.size:
            return near[:0]
        unbroken = near[self.size :] - near[: -self.size] == self.size
        found: Ints = near[: -self.size][unbroken & self._uneven(x[near], y[near], tol[near])]
        return found

    def _uneven(self, x: Floats, y: Floats, tol: Floats) -> Bools:
        band = self._mapped(x[:, None], y[:, None], tol[:, None])[0] if self.steps else Band(y, tol, tol)
        change, room = band.middle.ravel(), np.minimum(band.below, band.above).ravel()
        functions = [evaluate(function, {"x": x}) for function in self.top.functions]
        if self.bottom is not None:
            functions = [
                f - change * evaluate(g, {"x": x})
                for f, g in zip(functions, self.bottom.functions, strict=True)
            ]
            change, room = change * evaluate(self.bottom.fixed, {"x": x}), room * EPS**0.25
        if self.top.fixed != ZERO:
            change = change - evaluate(self.top.fixed, {"x": x})
        while functions:
            pivot = functions.pop(0)
            if np.ndim(pivot):
                unit = 1 / pivot
                functions, change, room = [f * unit for f in functions], change * unit, room * np.abs(unit)
            functions = [f[1:] - f[:-1] if np.ndim(f) else f * 0 for f in functions]
            change, room = change[1:] - change[:-1], room[1:] + room[:-1]
        suspect: Bools = np.abs(change) > room
        return suspect

    def _mapped(
        self, x: Floats, y: Floats, tol: Floats, sign: Floats | None = None
    ) -> tuple[Band, Inputs, Bools, Ints]:
        """The band after the steps, the sign, the points out of range, and the one that set the sign."""
        rows, anchor = np.arange(len(x)), np.zeros(len(x), dtype=np.int64)
        inputs = {"x": x, SIGN.name: np.ones((len(x), 1)) if sign is None else sign}
        if not self.steps:
            return Band(y, tol, tol), inputs, np.zeros((len(x), 1), dtype=bool), anchor
        room = tol + 2 * EPS * np.abs(y)
        low, high, impossible = y - room, y + room, np.zeros(x.shape, dtype=bool)
        for step in self.steps:
            assert step.inverse is not None
            if SIGN.name in step.inverse.names and sign is None:
                anchor = np.maximum(low, -high).argmax(axis=1)
                inputs[SIGN.name] = np.where(y[rows, anchor, None] < 0, -1.0, 1.0)
            least, most = to_float(step.values.lo), to_float(step.values.hi)
            impossible |= (high < least - 4 * EPS * abs(least)) | (low > most + 4 * EPS * abs(most))
            straddles = step.pole & (low <= 0) & (high >= 0)
            ends = inputs | {Y.name: np.clip(np.stack([low, high]), least, most)}
            images = evaluate(step.inverse, ends)
            error = np.where(np.isinf(images), 0, rounding_error(step.inverse, ends))
            unbounded = (
                straddles
                | np.isnan(images + error).any(axis=0)
                | (images[0] == images[1]) & np.isinf(images[0])
            )
            inside = np.where((least < y) & (y < most), y, ends[Y.name].mean(axis=0))
            y = evaluate(step.inverse, inputs | {Y.name: inside})
            low = np.where(unbounded, -np.inf, (images - error).min(axis=0))
            high = np.where(unbounded, np.inf, (images + error).max(axis=0))
            y = np.clip(np.where(np.isfinite(y), y, 0), low, high)
        return Band(y, (y - low) * (1 + 4 * EPS), (high - y) * (1 + 4 * EPS)), inputs, impossible, anchor

    def _system(self, x: Floats, band: Band, absent: Bools) -> tuple[Floats, Band, Floats | None]:
        """The linear constraints, and the denominator's functions, its fixed one last."""
        upper = _stacked(self.top, x, evaluate)
        lower = None if self.bottom is None else _stacked(self.bottom, x, evaluate)
        if lower is None:
            band = band._replace(middle=band.middle - upper[-1])
        else:
            upper -= band.middle * lower
            room = np.maximum(band.below, band.above)
            band = Band(-upper[-1], room, room)
        upper[:-1][absent] = 0
        if not np.isfinite(upper.sum()):  # such a point constrains nothing, and the core checks it anyway
            lost = ~np.isfinite(upper).all(axis=0)
            upper[:, lost] = 0
            band = Band(
                *(np.where(lost, fill, part) for fill, part in zip((0, np.inf, np.inf), band, strict=True))
            )
        return upper[:-1], band, lower

    def _refuted(self, x: Floats, band: Band, absent: Bools, guess: Floats) -> Bools:
        basis, (target, below, above), lower = self._system(x, band, absent)
        error = _stacked(self.top, x, rounding_error)
        if self.bottom is not None and lower is not None:
            # |top - y·bottom| ≤ tol·|bottom|, with the weights counted from the guess.
            blur = _stacked(self.bottom, x, rounding_error) + (self.size + 2) * EPS * np.abs(lower)
            error += (np.abs(band.middle) + below) * blur
            error[:-1] += (self.size + 2) * EPS * np.abs(basis)
            doubt = _combined(error, np.abs(guess)) + 4 * EPS * np.abs(target)
            error[:-1] += below * np.abs(lower[:-1])
            error[-1], target = doubt, -_combined(np.concatenate([basis, -target[None]]), guess)
            below = above = below * np.abs(_combined(lower, guess))
        error[:-1][absent] = 0
        return refutes(basis, error[:-1], target, below + error[-1], above + error[-1], absent)

    def _members(self, weights: Floats, inputs: Inputs) -> Floats:
        known = {f"_{j}": weights[:, j] for j in range(self.size)} | {SIGN.name: inputs[SIGN.name][:, 0]}
        members = np.empty((len(weights), len(self.names)))
        for name, value in self.parameters.items():
            known[name] = members[:, self.names.index(name)] = evaluate(value, known)
        return members


def reduction_of(tree: Node, names: tuple[str, ...], domain: Interval) -> Reduction | None:
    """The reduction with the fewest weights, and of those the plainest."""
    usable = [stage for stage in stages(tree, domain) if all(step.inverse for step in stage.steps)]
    found = (attempt(rule, stage, names, domain) for rule in (_linear, _quotient) for stage in usable)
    return min(filter(None, found), key=lambda reduction: reduction.size, default=None)


def _linear(stage: Stage, names: tuple[str, ...], domain: Interval) -> Reduction | None:
    if (span := span_of(stage.tree)) is None or not span.functions:
        return None
    reduced = span.reduced(domain)
    return (
        Reduction(names, stage.steps, reduced, idle=attempt(_idle, reduced, domain) or ())
        if reduced.functions
        else None
    )


def _idle(span: Span, domain: Interval) -> tuple[tuple[float, float, tuple[int, ...]], ...]:
    """On runs of pieces, the functions that depend on the others there. Longer runs come first."""
    together = Node("list", span.functions)
    parts = pieces(together, domain) if any(kinks(together)) else []
    found = []
    for length in reversed(range(1, len(parts) if len(parts) <= 8 else 2)):
        for first, last in zip(parts, parts[length - 1 :], strict=False):
            kept = span.reduced(Interval.between(first.lo, last.hi)).functions
            idle = tuple(j for j, function in enumerate(span.functions) if function not in kept)
            found += [(to_float(first.lo), to_float(last.hi), idle)] if idle else []
    return tuple(found)


def _quotient(stage: Stage, names: tuple[str, ...], domain: Interval) -> Reduction | None:
    above, below = as_quotient(stage.tree)
    top, bottom = span_of(above), span_of(below)
    if top is None or bottom is None or not bottom.weights:
        return None
    if top.fixed == bottom.fixed == ZERO and top.linear and bottom.linear:
        # A common factor is free. Members in which this weight is 0 are limits of the others.
        return _quotient(Stage(bind(stage.tree, {bottom.weights[-1].name: ONE}), stage.steps), names, domain)
    weights = tuple(dict.fromkeys(top.weights + bottom.weights))
    top, bottom = (
        Span(
            span.fixed,
            tuple(dict(zip(span.weights, span.functions, strict=True)).get(w, ZERO) for w in weights),
            weights,
        )
        for span in (top, bottom)
    )
    return Reduction(names, stage.steps, top, bottom)


def _stacked(span: Span, x: Floats, how: Callable[[Node, Inputs], Any]) -> Floats:
    """Each function at x, and then the fixed one."""
    values = np.empty((len(span.functions) + 1, *x.shape))
    for j, function in enumerate((*span.functions, span.fixed)):
        values[j] = how(function, {"x": x})
    return values


def _combined(stacked: Floats, weights: Floats) -> Floats:
    total: Floats = np.einsum("jrp,rj->rp", stacked[:-1], weights) + stacked[-1]
    return total
