"""Minimax fits in any linear basis, for many rows at once, and the test that no fit exists.

A basis has the shape (functions, rows, points). A fit may pass up to `below` under the target
and up to `above` over it; either may be infinite.
"""

from dataclasses import dataclass

import numpy as np

from funcprobe.arrays import EPS, Bools, Floats, Ints

_NEGLIGIBLE = 1 / 256  # of the tolerance: a residual that does not justify another function
_CENTRAL = 1 / 8  # of the tolerance: a residual that leaves nothing to gain from exchanges
_CANCELLED = 1e-4  # of its terms: what is left of a function that would need huge coefficients
_WIDE = 1e9  # stands in for an unbounded side, as a multiple of the row's widest finite one


@dataclass(frozen=True, eq=False)
class Minimax:
    """No fit stays within less than `level` tolerances at the points of `reference`, up to rounding."""

    coefficients: Floats
    level: Floats
    reference: Ints


def minimax(basis: Floats, target: Floats, below: Floats, above: Floats, finish: bool = False) -> Minimax:
    """Interpolate, then exchange points. Unless `finish`, a row ends once its level passes 1."""
    below, above = _usable(target, below, above)
    weight = 1 / (below + above)
    first = _Elimination(basis, target, weight, _NEGLIGIBLE / 2)
    ratio = np.maximum(first.residual / below, -first.residual / above)
    worst = ratio.argmax(axis=1)
    best = ratio[np.arange(len(worst)), worst]
    found = Minimax(first.coefficients, np.zeros(len(worst)), np.column_stack([first.pivots, worst]))
    if not finish:  # no move at the pivots can make up for a gross residual
        found.level[
            (np.abs(first.residual) * weight)[np.arange(len(worst)), worst] > 1e3 * 2 ** len(basis)
        ] = np.inf
    if (rows := np.flatnonzero((best > _CENTRAL) & (found.level == 0))).size:
        hard = basis[:, rows], target[rows], below[rows], above[rows]
        coefficients, peak, found.level[rows], found.reference[rows] = _exchange(*hard, finish)
        better = peak < best[rows]
        found.coefficients[rows[better]] = coefficients[better]
    return found


def refutes(
    basis: Floats, error: Floats, target: Floats, below: Floats, above: Floats, absent: Bools
) -> Bools:
    """Whether provably no fit exists, when the basis is known to within `error`.

    The values at the pivots confine the value at one more point. Every function must have a
    pivot, except those that are `absent`, of the shape (functions, rows), which are zero.
    """
    size, rows = len(basis), np.arange(len(target))
    error = error + (size + 2) * EPS * np.abs(basis)
    room = _usable(target, below, above)
    done = _Elimination(basis, target, 1 / (room[0] + room[1]), 0, cardinal=True)
    residual = np.einsum("jrp,rj->rp", basis, done.coefficients) - target
    doubt = np.einsum("jrp,rj->rp", error, np.abs(done.coefficients)) + 2 * EPS * np.abs(target) + 1e-300
    up, down = above - residual + doubt, below + residual + doubt  # how far a fit can be from this one
    cardinal = np.einsum("krp,rjk->rpj", basis, done.transform)
    blur = np.einsum("krp,rjk->rpj", error, np.abs(done.transform))

    at_pivots = rows[:, None], done.pivots
    up_, down_ = (np.where(done.kept, side[at_pivots], 0) for side in (up, down))
    reach = np.maximum(np.abs(up_), np.abs(down_))[:, :, None]
    defect = (np.abs(cardinal[at_pivots] - np.eye(size)) + blur[at_pivots]) * done.kept[:, :, None]
    bound = reach + 4 * defect @ reach
    regular = (reach + defect @ bound <= bound).all(axis=(1, 2)) & (done.kept.sum(1) + absent.sum(0) == size)

    slack = (np.abs(cardinal) @ (defect @ bound + 4 * size * EPS * reach) + blur @ bound)[:, :, 0]
    rise, fall = np.maximum(cardinal, 0), np.maximum(-cardinal, 0)
    highest = (rise @ up_[:, :, None] + fall @ down_[:, :, None])[:, :, 0] + slack
    lowest = -(rise @ down_[:, :, None] + fall @ up_[:, :, None])[:, :, 0] - slack
    proved: Bools = regular & ((highest < -down) | (lowest > up)).any(axis=1)
    return proved


def least_squares(basis: Floats, target: Floats) -> tuple[Floats, Floats]:
    """Each row's coefficients and residual, by Gram and Schmidt. Dependent functions get 0."""
    size = len(basis)
    scale = np.abs(basis).max(axis=2, keepdims=True) + 1e-300
    work = np.concatenate([basis / scale, target[None]])
    shares = np.zeros((size, size + 1, len(target)))
    for j in range(size):
        products = np.einsum("krp,rp->kr", work[j:], work[j])
        shares[j, j + 1 :] = np.where(products[0] > (16 * EPS) ** 2, products[1:] / products[0], 0)
        work[j + 1 :] -= shares[j, j + 1 :, :, None] * work[j]
    coefficients = shares[:, size]
    for j in reversed(range(1, size)):
        coefficients[:j] -= shares[:j, j] * coefficients[j]
    return (coefficients / scale[:, :, 0]).T, work[size]


class _Elimination:
    """Interpolation at well-spread points. A function that adds only rounding noise is not kept.

    With `cardinal`, function j of `values`, whose coefficients are `transform[:, j]`, is 1 at
    pivot j and 0 at the others.
    """

    def __init__(
        self, basis: Floats, target: Floats, weight: Floats, negligible: float, cardinal: bool = False
    ) -> None:
        size, rows = len(basis), np.arange(len(target))
        work = np.concatenate([basis, target[None]])
        transform = np.tile(np.eye(size + 1, size)[:, :, None], len(rows))
        self.pivots, self.kept = np.empty((len(rows), size), np.int64), np.empty((len(rows), size), bool)
        for j in range(size):
            for last_try in (j == size - 1, True):
                pivot = self.pivots[:, j] = (np.abs(work[j]) * weight).argmax(axis=1)
                heights = work[:, rows, pivot]
                terms = np.abs(transform[j] * basis[:, rows, pivot]).sum(axis=0)
                weak = np.flatnonzero(np.abs(heights[j]) < _CANCELLED * terms)
                if last_try or not (weak.size and _advance_strongest(basis, work, transform, j, weak)):
                    break
            kept = self.kept[:, j] = np.abs(heights[j]) > 4 * EPS * terms
            shares = np.where(kept, heights / heights[j], 0)
            if j:
                shares[size] *= np.abs(heights[size]) * weight[rows, pivot] > negligible
            for k in range(0 if cardinal else j + 1, size + 1):
                if k != j:
                    work[k] -= shares[k, :, None] * work[j]
                    transform[k] -= shares[k] * transform[j]
            if cardinal:
                unit = np.where(kept, 1 / heights[j], 0)
                work[j] *= unit[:, None]
                transform[j] *= unit
        self.values, self.residual = work[:size], work[size]
        self.transform, self.coefficients = transform[:size].transpose(2, 0, 1), -transform[size].T


def _advance_strongest(basis: Floats, work: Floats, transform: Floats, j: int, rows: Ints) -> bool:
    """Swap function j for a later one that has cancelled far less, as sin(x) has beside cos(x) near 0."""
    left, whole = (np.abs(part[:, rows]).max(axis=2) for part in (work[j:-1], basis))
    strength = left / ((np.abs(transform[j:-1, :, rows]) * whole).sum(axis=1) + 1e-300)
    strength[0] *= 100
    later = strength.argmax(axis=0)
    rows, k = rows[later > 0], j + later[later > 0]
    work[j, rows], work[k, rows] = work[k, rows], work[j, rows]
    transform[j, :, rows], transform[k, :, rows] = transform[k, :, rows], transform[j, :, rows]
    return bool(rows.size)


def _usable(target: Floats, below: Floats, above: Floats) -> tuple[Floats, Floats]:
    """The two sides, made positive and finite."""
    if below is above and 0 < below.min() <= below.max() < np.inf:
        return below, above
    least = np.maximum(EPS**2 * np.abs(target).max(axis=1, keepdims=True), 1e-200)
    widest = np.nan_to_num(np.minimum(below, above), posinf=0).max(axis=1, keepdims=True)
    most = _WIDE * (widest + np.abs(target).max(axis=1, keepdims=True)) + least
    return np.clip(below, least, most), np.clip(above, least, most)


def _exchange(
    basis: Floats, target: Floats, below: Floats, above: Floats, finish: bool
) -> tuple[Floats, Floats, Floats, Ints]:
    """The dual simplex method on: least t with -t·below ≤ fit - target ≤ t·above.

    The unknowns are the fit's moves at the pivots, and t. `inverse` is that of the tight constraints.
    """
    size, count = len(basis), len(target)
    start = _Elimination(basis, target, 1 / (below + above), 0, cardinal=True)
    values, gap, rows = start.values.transpose(1, 2, 0), start.residual, np.arange(count)
    worst = np.maximum(gap / below, -gap / above).argmax(axis=1)
    signs = np.where(values[rows, worst] * gap[rows, worst, None] < 0, -1.0, 1.0)
    at_pivots = rows[:, None], start.pivots
    inverse = np.zeros((count, size + 1, size + 1))
    inverse[:, range(size), range(size)], inverse[:, size, size] = signs, -1
    inverse[:, :size, size] = -signs * np.where(signs > 0, above[at_pivots], below[at_pivots])
    reference = np.column_stack([np.where(start.kept, start.pivots, worst[:, None]), worst])
    point, moves, best = np.zeros((count, size + 1)), np.zeros((count, size)), np.full(count, np.inf)
    for _ in range(20 + 10 * size):
        error = (values[rows] @ point[rows, :size, None])[:, :, 0] - gap[rows]
        ratio = np.maximum(error / above[rows], -error / below[rows])
        own, worst = np.arange(len(rows)), ratio.argmax(axis=1)
        peak, sign, level = ratio[own, worst], np.sign(error[own, worst]), point[rows, size]
        better = rows[peak < best[rows]]
        moves[better], best[better] = point[better, :size], peak[peak < best[rows]]
        # Go on until nine tenths of the possible margin is won, or the level is clearly too high.
        going = (best[rows] - level > np.abs(1 - level) / 10) & (finish | (level < 2))
        rows, worst, sign, peak = rows[going], worst[going], sign[going], peak[going]
        if not len(rows):
            break
        own, room = np.arange(len(rows)), np.where(sign > 0, above[rows, worst], below[rows, worst])
        entering = np.column_stack([sign[:, None] * values[rows, worst], -room])
        part = inverse[rows]
        shares = (entering[:, None] @ part)[:, 0]
        usable = shares > 1e-12 * np.abs(shares[:, :size]).max(axis=1, keepdims=True)
        usable[:, size] |= (shares[:, size] > 0) & (point[rows, size] == 0)
        leaving = np.where(usable, -part[:, size] / shares, np.inf)
        leaving = size - leaving[:, ::-1].argmin(axis=1)
        column = part[own, :, leaving] / shares[own, leaving, None]
        point[rows] -= column * ((peak - point[rows, size]) * room)[:, None]
        part -= column[:, :, None] * shares[:, None]
        part[own, :, leaving] = column
        inverse[rows], reference[rows, leaving] = part, worst
    coefficients = start.coefficients + (moves[:, None] @ start.transform)[:, 0]
    return coefficients, best, point[:, size], reference
