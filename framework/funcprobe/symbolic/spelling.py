"""Writing a member as its formula, with no more digits than the tolerance needs."""

from fractions import Fraction

import numpy as np

from funcprobe.arrays import Floats
from funcprobe.classes.digits import short
from funcprobe.symbolic.fitting.curves import Curves
from funcprobe.symbolic.tree import Node, X, substitute, symbol


def spelled(curves: Curves, member: Floats, lo: float, hi: float, tol: float, variable: Node = X) -> str:
    x = np.linspace(lo, hi, 129)[None]
    with np.errstate(all="ignore"):
        exact = curves.values(member[None], x)
        allowed = tol + 1e-14 * (np.abs(exact) - np.fmin.reduce(np.abs(exact), axis=None))
        slopes = np.abs(curves.jacobian(member[None], x, list(range(len(member)))))
        slack = np.fmin.reduce(allowed / slopes, axis=(1, 2), initial=np.inf) / (len(member) + 1)
        # The slopes miss jumps and curvature, so check the rounded member, and keep more digits if need be.
        for share in (1, 1e-3, 0):
            digits = [
                short(value, share * min(room, 1 + abs(value)))
                for value, room in zip(member, slack, strict=True)
            ]
            if not (np.abs(curves.values(np.array([digits], dtype=float), x) - exact) > allowed).any():
                break
    numbers = {symbol(name): number(text) for name, text in zip(curves.names, digits, strict=True)}
    return substitute(curves.tree, numbers | {X: variable}).text


def number(text: str) -> Node:
    """Whole numbers may simplify the formula. Decimals are shown as they are, as if they were names."""
    size = text.removeprefix("-")
    magnitude = Node("number", value=Fraction(size)) if size in ("0", "1") else symbol(size)
    return -magnitude if size != text else magnitude
