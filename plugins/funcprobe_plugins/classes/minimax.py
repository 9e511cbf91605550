"""Weighted minimax fits by polynomials, for many rows at once.

A member is in Newton's form: its scale, then p nodes, then p + 1 coefficients. The form takes
differences of x alone, so it is as accurate near 1e9 as near 0.
"""

import numpy as np

from funcprobe import Bools, Fits, Floats, Ints

_EPS = np.finfo(float).eps
_NEGLIGIBLE = 1 / 256  # of the tolerance: a residual that does not justify a higher degree
_CENTRAL = 1 / 8  # of the tolerance: a residual that leaves nothing to gain from exchanges


def evaluate(members: Floats, x: Floats) -> Floats:
    degree = members.shape[1] // 2 - 1
    scale, nodes, coefficients = members[:, :1], members[:, 1 : degree + 1], members[:, degree + 1 :]
    values = np.empty_like(x, dtype=float)
    values[:] = coefficients[:, degree:]
    for j in reversed(range(degree)):
        values *= x - nodes[:, j, None]
        values /= scale
        values += coefficients[:, j, None]
    return values


def fit(x: Floats, y: Floats, tol: Floats, degree: int) -> Fits:
    """Interpolate, and where that leaves a residual, exchange points until the error is level."""
    weight = 1 / np.maximum(tol, 1e-300)
    if not tol.all():
        weight = np.where(tol > 0, weight, 1 / (_EPS**2 * np.abs(y).max(axis=1, keepdims=True) + 1e-200))
    members, pivots, residual = _interpolate(x, y, weight, degree)
    ratio = np.abs(residual) * weight
    worst = ratio.argmax(axis=1)
    reference = np.sort(np.column_stack([pivots, worst]), axis=1)
    best = ratio[np.arange(len(x)), worst]
    inconsistent = np.zeros(len(x), dtype=bool)
    rows = np.flatnonzero(best > _CENTRAL)
    for _ in range(20 + 10 * degree):
        if not len(rows):
            break
        chosen = rows[:, None], reference[rows]
        level, signs, inconsistent[rows] = _level(x[chosen], y[chosen], tol[chosen])
        alive = ~inconsistent[rows] & np.isfinite(level)
        rows, level, signs = rows[alive], level[alive], signs[alive]
        if not len(rows):
            break
        chosen = rows[:, None], reference[rows]
        target = y[chosen] - signs * level[:, None] * tol[chosen]
        levelled = _interpolate(x[chosen], target, weight[chosen], degree, negligible=0)[0]
        error = (y[rows] - evaluate(levelled, x[rows])) * weight[rows]
        worst = np.abs(error).argmax(axis=1)
        peak = error[np.arange(len(rows)), worst]
        better = np.abs(peak) < best[rows]
        members[rows[better]], best[rows[better]] = levelled[better], np.abs(peak[better])
        # Stop once nine tenths of the possible margin is won, or when rounding stalls the exchange.
        going = (best[rows] - level > (1 - level) / 10) & (x[chosen] != x[rows, worst, None]).all(axis=1)
        rows = rows[going]
        reference[rows] = _exchange(reference[rows], signs[going], worst[going], np.sign(peak[going]))
    return Fits(members, inconsistent, reference)


def _interpolate(
    x: Floats, y: Floats, weight: Floats, degree: int, negligible: float = _NEGLIGIBLE
) -> tuple[Floats, Ints, Floats]:
    """Interpolate each row at well-spread points: elimination with pivoting, in Leja's order."""
    rows = np.arange(len(x))
    members, pivots = np.empty((len(x), 2 * degree + 2)), np.empty((len(x), degree + 1), dtype=np.int64)
    span = x[:, -1:] - x[:, :1]
    scale = members[:, :1] = np.where(span > 0, span / 4, 1)  # keeps the products near 1
    basis, residual = np.ones(x.shape), y.copy()
    for j in range(degree + 1):
        pivot = pivots[:, j] = (np.abs(basis) * weight).argmax(axis=1)
        height, left = basis[rows, pivot], residual[rows, pivot]
        wanted = (height != 0) & ((j == 0) | (np.abs(left) * weight[rows, pivot] > negligible))
        coefficient = members[:, degree + 1 + j] = np.where(wanted, left / height, 0)
        residual -= coefficient[:, None] * basis
        if j < degree:
            node = members[:, 1 + j] = x[rows, pivot]
            basis *= (x - node[:, None]) / scale
    return members, pivots, residual


def _level(x: Floats, y: Floats, tol: Floats) -> tuple[Floats, Floats, Bools]:
    """The least multiple of `tol` that fits p + 2 points, the residuals' signs, and whether it exceeds 1.

    The weights l = 1/∏(xi - xj) annihilate every member, so none fits if |Σ l·y| > Σ |l|·tol.
    """
    size = x.shape[1]
    scale = (x[:, -1:] - x[:, :1]) / 4
    gaps = (x.T[:, :, None] - x) / scale
    gaps[np.arange(size), :, np.arange(size)] = 1
    weights = 1 / gaps.prod(axis=0)
    terms = weights * (y - y[np.arange(len(y)), np.abs(weights).argmax(axis=1), None])
    total, room = terms.sum(axis=1), (np.abs(weights) * tol).sum(axis=1)
    rounding = 4 * size * _EPS * (np.abs(terms).sum(axis=1) + room)
    signs = np.sign(weights) * np.where(total < 0, -1, 1)[:, None]
    return np.abs(total) / room, signs, np.abs(total) > room + rounding


def _exchange(reference: Ints, signs: Floats, new: Ints, sign: Floats) -> Ints:
    """Bring a point into each reference, dropping the one that keeps the signs alternating."""
    rows, size = np.arange(len(new)), reference.shape[1]
    place = (reference < new[:, None]).sum(axis=1)
    right = np.minimum(place, size - 1)
    dropped = np.where(signs[rows, right] == sign, right, np.where(place == size, 0, (place - 1) % size))
    reference[rows, dropped] = new
    return np.sort(reference, axis=1)
