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
