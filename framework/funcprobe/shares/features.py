"""Points as centred columns of numbers, whose linear span holds the functions that a share counts."""

from collections import Counter
from numbers import Real
from typing import NamedTuple

import numpy as np

from funcprobe.arrays import EPS, Floats, Ints, Values
from funcprobe.errors import InputError
from funcprobe.shares.inputs import Inputs

_MOST_CODED, _MOST_COUNTED = 32, 1024  # values of a law: with more, it is curved, and as if continuous
_MOST_LEVELS = 12  # a table's column of numbers with more distinct values is taken for continuous


class Coded(NamedTuple):
    """Some columns that take the same few values."""

    columns: Ints
    values: Values
    weights: Floats


class Features:
    """Sorts the inputs into three kinds.

    A `plain` input gives one feature: it is a number that has two values, or of which only the slope
    counts. A `coded` one gives a feature for each of its values but one. A `curved` one has too many
    values for that, yet any function of it counts. Constant inputs give none.
    """

    def __init__(self, levels: Floats, centre: Floats, scale: Floats, coded: list[Coded], additive: bool):
        self.levels = levels  # how many values each input takes; infinite if continuous
        self.coded = coded
        free = levels > 1
        for group in coded:
            free[group.columns] = False
        self.curved = np.flatnonzero(free & (levels > 2) & additive)
        free[self.curved] = False
        self.plain = np.flatnonzero(free)
        self.centre, self.scale = centre[self.plain], scale[self.plain]
        self.width = len(self.plain) + sum(len(g.columns) * (len(g.values) - 1) for g in coded)
        self._contrasts = [_contrasts(group.weights) for group in coded]

    def __call__(self, points: Values) -> Floats:
        """The features of the plain and the coded inputs. Each has mean 0 and variance 1."""
        chosen = points if len(self.plain) == points.shape[1] else points[:, self.plain]
        plain = chosen.astype(float)
        plain -= self.centre
        plain /= self.scale
        coded = [
            basis[(points[:, g.columns, None] == g.values.astype(points.dtype)).argmax(axis=2)]
            for g, basis in zip(self.coded, self._contrasts, strict=True)
        ]
        return np.hstack([plain, *(block.reshape(len(points), -1) for block in coded)]) if coded else plain


def features_of_law(inputs: Inputs, additive: bool) -> Features:
    levels, coded = np.full(inputs.n, np.inf), []
    for law, columns in inputs.groups:
        if law.values is not None and law.weights is not None:
            count = len(law.values)
            levels[columns] = count if count <= _MOST_COUNTED else np.inf
            if not (additive or law.numeric or count <= 2):
                raise InputError(f'an input that is {law} has no slope: ask for of="additive"')
            if 1 < count <= _MOST_CODED and (not law.numeric or (additive and count > 2)):
                coded.append(Coded(columns, law.values, law.weights))
        elif not (additive or np.isfinite(law.deviation)):
            raise InputError(f'an input that is {law} has no variance, so no slope: ask for of="additive"')
    return Features(levels, inputs.spread("mean"), inputs.spread("deviation"), coded, additive)


def features_of_table(x: Values, additive: bool) -> Features:
    rows, n = x.shape
    numeric = np.full(n, x.dtype.kind in "fiub")
    if x.dtype.kind == "O":
        numeric[:] = [all(issubclass(kind, Real | np.bool_) for kind in set(map(type, c))) for c in x.T]
    levels, centre, scale, coded = np.full(n, np.inf), np.zeros(n), np.ones(n), []
    for columns in np.array_split(np.flatnonzero(numeric), 1 + x.size // 2**22):
        block = x.take(columns, axis=1).astype(float)
        lo, hi = block.min(axis=0), block.max(axis=0)
        two = ((block == lo) | (block == hi)).all(axis=0)
        levels[columns[two]] = 1 + (hi > lo)[two]
        size = np.ldexp(0.5, np.frexp(np.maximum(hi, -lo))[1])  # so that squares stay within the floats
        block /= size
        centre[columns], scale[columns] = block.mean(axis=0) * size, block.std(axis=0) * size
        for column in columns[(size >= 2**53) & (scale[columns] < 1000 * EPS * size)]:
            if x.dtype.kind != "f" and (x[:, column] != x[0, column]).any():
                raise InputError(
                    f"column {column} varies too little for floats of its size: remove its offset"
                )
    for column in np.flatnonzero(~numeric | (additive & (levels > 2))):
        values, counts = _tally(x[:, column])
        if numeric[column] and len(values) > _MOST_LEVELS:
            continue
        if not additive and len(values) > 2:
            raise InputError(f'column {column} holds labels, which have no slope: ask for of="additive"')
        if len(values) > max(_MOST_LEVELS, min(rows // 2, 2000)):
            raise InputError(f"column {column} has {len(values):,} labels in {rows:,} rows: leave it out")
        levels[column] = len(values)
        if len(values) > 1:
            coded.append(Coded(np.array([column]), values, counts / rows))
    return Features(levels, centre, scale, coded, additive)


def _tally(column: Values) -> tuple[Values, Ints]:
    if column.dtype.kind != "O":
        return np.unique(column, return_counts=True)
    counts = Counter(column)
    return np.fromiter(counts, object, len(counts)), np.array(list(counts.values()))


def _contrasts(weights: Floats) -> Floats:
    """An orthonormal basis of the functions of mean 0 on some values, as one row for each value."""
    roots = np.sqrt(weights)[:, None]
    basis: Floats = np.linalg.qr(roots, mode="complete")[0][:, 1:] / roots
    return basis
