"""Which of a ledger's answers to ask again, so that few queries show an edit of f."""

import numpy as np

from funcprobe.arrays import Floats, Ints, Values

_SPREAD = 8
_JUMPS = 6


def telling(place: Floats, values: Values, size: int) -> Ints:
    """The index of `size` answers. `place` ascends, and is the share of the inputs below each.

    Some lie evenly over the inputs, so that every wide piece has one. Two flank the steepest jump,
    and one of them shows if it has moved at all. The rest go to the narrow pieces between jumps.
    """
    if len(place) <= size:
        return np.arange(len(place))
    even = np.searchsorted(place, place[0] + np.ptp(place) * (np.arange(_SPREAD) + 0.5) / _SPREAD)
    with np.errstate(over="ignore"):
        rise = np.abs(np.diff(values)) if values.dtype.kind == "f" else values[1:] != values[:-1]
        jumps = 1 + np.argsort(-(rise / np.maximum(np.diff(place), 1e-300)), kind="stable")[:_JUMPS]
    chosen = [*even, jumps[0] - 1, jumps[0]]
    pieces = np.split(np.arange(len(place)), np.sort(jumps))
    pieces.sort(key=lambda piece: place[piece[0]] - place[piece[-1]])  # the widest first
    chosen += [piece[len(piece) // 2] for piece in pieces if not np.isin(chosen, piece).any()]
    spare = np.linspace(0, len(place) - 1, size).astype(int)
    return np.array(list(dict.fromkeys([*chosen, spare[-1], *spare]))[:size])
