"""Settling the rows that no linear problem has: propose members, improve them, and look for alternation."""

import numpy as np

from funcprobe.arrays import Bools, Floats, Ints
from funcprobe.classes.fits import Fits
from funcprobe.symbolic.fitting.alternation import Alternation
from funcprobe.symbolic.fitting.curves import Curves
from funcprobe.symbolic.fitting.minimax import minimax

# In tolerances: how far a linear step tries to reach. Short steps stay linear, and long ones can
# involve a point that lies far outside the others.
_LONG, _SHORT = 1e4, 20


def search(
    curves: Curves,
    alternation: Alternation | None,
    known: Fits,
    hopeless: Bools,
    x: Floats,
    y: Floats,
    tol: Floats,
) -> Fits:
    """Complete the fits of the rows that `known` leaves open, unless they are `hopeless`."""
    members, inconsistent = known.members.copy(), known.inconsistent.copy()
    given = np.zeros((len(x), 1), dtype=np.int64) if known.certificates is None else known.certificates
    width = max(given.shape[1], alternation.meetings + 2 if alternation else 0)
    certificates = given[:, np.arange(width) % given.shape[1]]
    fitted = _passes(members, curves.values(members, x), y, tol)

    def settle(rows: Ints, trials: Floats, reach: float) -> None:
        """Take minimax steps from each trial, until its row is decided."""
        target, room = y[rows], tol[rows]
        for step in range(8):
            values = curves.values(trials, x[rows])
            passed = _passes(trials, values, y[rows], tol[rows])
            members[rows[passed]], fitted[rows[passed]] = trials[passed], True
            if alternation is not None and not passed.all():
                proved, points = alternation.refutes(curves, trials, x[rows], y[rows], tol[rows])
                inconsistent[rows[proved]] = True
                certificates[rows[proved]] = points[proved][:, np.arange(width) % points.shape[1]]
            live = ~(fitted | inconsistent)[rows] & np.isfinite(values).all(axis=1)
            rows = rows[live]
            trials, values, target, room = (part[live] for part in (trials, values, target, room))
            if not len(rows):
                return
            if step == 0:
                target, room = _softened(values, target, room, reach)
            trials = _improved(curves, trials, values, x[rows], target, room)

    if (rows := np.flatnonzero(~(fitted | inconsistent | hopeless))).size:
        tries = 1 if len(curves.curved) < 2 else 4
        members[rows] = curves.search(x[rows], y[rows], tol[rows], members[rows], tries)
        settle(rows, members[rows], _LONG)
    if (rows := np.flatnonzero(~(fitted | inconsistent | hopeless))).size:
        # Where a row holds a break, a member that fits one side of it shows the alternation.
        parts = _parts(x[rows], alternation is not None)
        rows = np.repeat(rows, len(parts) // len(rows))
        chosen = rows[:, None], parts
        tries = 3 if alternation and len(curves.curved) < 2 else 12
        trials = curves.search(x[chosen], y[chosen], tol[chosen], members[rows], tries)
        for reach in (_SHORT, _LONG):
            if (open_ := ~(fitted | inconsistent)[rows]).any():
                settle(rows[open_], trials[open_], reach)
    return Fits(members, inconsistent, certificates)


def _passes(members: Floats, values: Floats, y: Floats, tol: Floats) -> Bools:
    """A parameter that is NaN can hide in a branch not taken, and is no member."""
    return np.array((np.abs(values - y) <= tol).all(axis=1) & np.isfinite(members).all(axis=1))


def _parts(x: Floats, partial: bool) -> Ints:
    """Indices for each row in turn: all of it, and perhaps its halves and all but either end."""
    last = (x < x[:, -1:]).sum(axis=1)
    first = np.zeros_like(last)
    ends = [(first, last), (first, last - 1), (first + 1, last), (first, last // 2), (last // 2, last)]
    lo, hi = np.array(ends[: None if partial else 1]).transpose(1, 2, 0).reshape(2, -1, 1)
    index: Ints = np.clip(np.arange(x.shape[1]), lo, hi)
    return index.clip(0, x.shape[1] - 1)


def _softened(values: Floats, y: Floats, tol: Floats, reach: float) -> tuple[Floats, Floats]:
    """Where most points are close, keep one of the far ones and draw it near. It stays on its side."""
    rows, ratio = np.arange(len(y)), np.abs(y - values) / tol
    far = (ratio > reach) & (ratio.min(axis=1, keepdims=True) < 1)
    room, worst = np.where(far, np.inf, tol), ratio.argmax(axis=1)
    room[rows, worst] = tol[rows, worst]
    return np.where(far, values + np.sign(y - values) * reach * tol, y), room


def _improved(curves: Curves, members: Floats, values: Floats, x: Floats, y: Floats, tol: Floats) -> Floats:
    columns = curves.linear + curves.curved
    basis = np.nan_to_num(curves.jacobian(members, x, columns))
    step = minimax(basis, y - values, tol, tol, finish=True).coefficients
    change = np.einsum("jrp,rj->rp", basis, step)
    weight = np.nan_to_num((tol.min(axis=1, keepdims=True) + 1e-300) / (tol + 1e-300))
    best, least = members, np.full(len(x), np.inf)
    for share in (1, 1 / 4):
        moved = members.copy()
        moved[:, columns] += share * step
        # Parameters that nearly cancel make a linear step crude, and the linear ones can absorb that.
        moved = curves.projected(moved, x, values + share * change, weight)[0]
        peak = (np.abs(curves.values(moved, x) - y) / (tol + 1e-300)).max(axis=1)
        best, least = np.where((peak < least)[:, None], moved, best), np.fmin(peak, least)
    return best
