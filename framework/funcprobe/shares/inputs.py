"""The law of all n inputs, which are independent, and the ways to make points from it."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

import numpy as np

from funcprobe.arrays import Floats, Ints, Values
from funcprobe.errors import InputError
from funcprobe.shares.marginals import Listed, Marginal, identity_of, is_law, marginal_of


class Inputs:
    """`groups` pairs each distinct marginal law with the columns that follow it."""

    def __init__(self, n: int, laws: Any = None, dtype: Any = None) -> None:
        self.n = n
        self.groups = _groups(n, [-1.0, 1.0] if laws is None else laws)
        self.marginals = [marginal for marginal, _ in self.groups]
        self.dtype = _dtype(self.marginals, dtype)
        listed = [law.weights for law in self.marginals if law.weights is not None]
        self.finite = len(listed) == len(self.groups)
        self.cube = self.finite and all(weights.tolist() == [0.5, 0.5] for weights in listed)
        self.gaussian = all(law.gaussian for law in self.marginals)

    def __str__(self) -> str:
        return str(self.marginals[0]) if len(self.groups) == 1 else f"of {len(self.groups):,} laws"

    def draw(self, rng: np.random.Generator, count: int) -> Values:
        """Independent points."""
        return self._assemble(count, lambda law, columns: law.draw(rng, (count, len(columns))))

    def at(self, u: Floats, columns: Ints | None = None) -> Values:
        """The points at these quantiles, which have a column for each input, or for each of `columns`."""
        if columns is None:
            return self._assemble(len(u), lambda law, own: law.at(u if len(own) == self.n else u[:, own]))
        points = np.empty(u.shape, self.dtype)
        for law, own in self.groups:
            if (chosen := np.isin(columns, own)).any():
                points[:, chosen] = law.at(u[:, chosen])
        return points

    def corners(self, bits: Values, sources: Ints | None = None) -> Values:
        """Points of a cube, from rows of 0 and 1. Input i copies column `sources[i]`, by default i."""
        if len(self.groups) == 1:
            rows = self._ends[:, 0].take(bits, mode="clip")
            return np.asarray(rows if sources is None else rows.take(sources, axis=1, mode="clip"))
        chosen = bits if sources is None else bits.take(sources, axis=1)
        return np.asarray(np.where(chosen, self._ends[1], self._ends[0]))

    def spread(self, attribute: str) -> Floats:
        """The `mean` or the `deviation` of each input."""
        spread = np.empty(self.n)
        for law, columns in self.groups:
            spread[columns] = getattr(law, attribute)
        return spread

    @cached_property
    def _ends(self) -> Values:
        quartiles = np.array([[0.25], [0.75]])
        if len(self.groups) == 1:
            return self.marginals[0].at(quartiles).astype(self.dtype)
        return self._assemble(2, lambda law, _: law.at(quartiles))

    def _assemble(self, count: int, make: Callable[[Marginal, Ints], Values]) -> Values:
        if len(self.groups) == 1:
            return make(*self.groups[0]).astype(self.dtype, copy=False)
        points = np.empty((count, self.n), self.dtype)
        for law, columns in self.groups:
            points[:, columns] = make(law, columns)
        return points


def _groups(n: int, laws: Any) -> list[tuple[Marginal, Ints]]:
    if not (isinstance(laws, list | tuple | np.ndarray) and any(map(is_law, laws))):
        return [(marginal_of(laws), np.arange(n))]
    if len(laws) != n:
        raise InputError(f"inputs must be one law or a list of n = {n:,}, but it lists {len(laws):,}")
    laws = list(laws)  # keeps the rows of an array alive, and so their ids distinct
    keys = {address: identity_of(law) for address, law in {id(law): law for law in laws}.items()}
    columns: dict[Hashable, list[int]] = {}
    for column, law in enumerate(laws):
        columns.setdefault(keys[id(law)], []).append(column)
    return [(marginal_of(laws[own[0]]), np.array(own)) for own in columns.values()]


def _dtype(marginals: list[Marginal], wanted: Any) -> np.dtype[Any]:
    """The type of the points: the values' own, or one that was asked for and can hold them."""
    if wanted is None:
        mixed = len({law.numeric for law in marginals}) > 1
        return np.dtype(object if mixed else np.result_type(*{law.dtype for law in marginals}))
    try:
        dtype: np.dtype[Any] = np.dtype(wanted)
    except TypeError as error:
        raise InputError(f"dtype must be a NumPy type, not {wanted!r}") from error
    for law in marginals:
        if not _holds(dtype, law):
            raise InputError(f"dtype {dtype} cannot hold the values of an input that is {law}")
    return dtype


def _holds(dtype: np.dtype[Any], law: Marginal) -> bool:
    if not isinstance(law, Listed):
        return dtype.kind in "fO"
    if dtype.kind != "O" and law.numeric != (dtype.kind in "fiub"):
        return False
    with np.errstate(all="ignore"):
        cast = law.values.astype(dtype)
    if dtype.kind == "f":
        return bool(np.isfinite(cast).all()) and len(np.unique(cast)) == len(cast)
    return bool((cast == law.values).all())
