"""Array types and the few index tricks that several layers share."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Values: TypeAlias = NDArray[Any]

EPS = float(np.finfo(np.float64).eps)


def spread_out(counts: Ints) -> tuple[Ints, Ints]:
    """Number the items of groups of these sizes: each item's group, and its place in the group."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (np.cumsum(counts) - counts)[group]


def first_at_least(x: Floats, first: Ints, last: Ints, value: Floats) -> Ints:
    """Search each x[first..last], which ascends though the whole of x need not; `last` if all are less."""
    while (first < last).any():
        middle = (first + last) // 2
        less = (x[middle] < value) & (first < last)
        first, last = np.where(less, middle + 1, first), np.where(less, last, middle)
    return first
