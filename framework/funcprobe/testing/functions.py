"""Functions whose answer is known, for any class. They take arrays, and 1e9 pieces need no memory."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from funcprobe.arguments import MAX_PIECES, Seed, seed_of, share, whole
from funcprobe.arrays import Floats, Ints
from funcprobe.classes.checked import CheckedClass
from funcprobe.classes.lookup import ClassLike
from funcprobe.classes.lookup import function_class as class_of
from funcprobe.errors import InputError
from funcprobe.oracles.laws import Law, law_of

__all__ = ["KnownFunction", "hard_pair", "just_far", "piecewise_member"]

_PALETTE = 64
_TRIES = 256
_MAX_UNEVEN = 10**7
_HARD_RATIO = 128


@dataclass(frozen=True, eq=False)
class KnownFunction:
    """A function of `pieces` cells, each holding one of a few members that differ almost everywhere.

    It is at least `distance` from the number of pieces that it was made for.
    """

    cls: CheckedClass
    pieces: int
    law: Law = field(repr=False)
    palette: Floats = field(repr=False)
    distance: float = 0.0
    cuts: Floats | None = field(default=None, repr=False)  # in quantiles; None for cells of equal mass
    key: int | None = field(default=None, repr=False)  # picks members at random; None takes them in turn

    @property
    def breakpoints(self) -> Floats:
        """The boundaries between the cells."""
        return self.law.at(np.arange(1, self.pieces) / self.pieces if self.cuts is None else self.cuts)

    def __call__(self, x: ArrayLike) -> Any:
        points = np.asarray(x, dtype=float).reshape(-1)
        u = self.law.below(points)
        if self.cuts is None:
            cell = np.minimum((u * self.pieces).astype(np.int64), self.pieces - 1)
        else:
            cell = self.cuts.searchsorted(u, side="right")
        choice = (cell if self.key is None else _scrambled(cell + self.key)) % len(self.palette)
        return self.cls.evaluate(self.palette.take(choice, axis=0), points[:, None]).reshape(np.shape(x))[()]


def piecewise_member(
    function_class: ClassLike, pieces: int, *, domain: Any = (0, 1), even: bool = True, rng: Seed = 0
) -> KnownFunction:
    """A function of exactly this many pieces: of equal mass, which testers find hardest, or cut at random."""
    pieces = whole("pieces", pieces, most=MAX_PIECES * _HARD_RATIO if even else _MAX_UNEVEN)
    law, generator = law_of(domain), np.random.default_rng(seed_of(rng))
    cls = class_of(function_class, (law.lo, law.hi))
    palette = _palette(cls, law, generator)
    return KnownFunction(
        cls, pieces, law, palette, cuts=None if even else np.sort(generator.random(pieces - 1))
    )


def just_far(
    function_class: ClassLike, pieces: int, *, eps: float, domain: Any = (0, 1), rng: Seed = 0
) -> KnownFunction:
    """The fewest equal pieces that are provably `eps` from every function of `pieces` pieces.

    With P members in turn, one piece matches at most 1 + (L - 1)/P of the L cells that it spans. So N cells
    are (1 - pieces/N)(1 - 1/P) away, if the class has zero-measure crossings and values compare exactly.
    """
    near, eps = piecewise_member(function_class, pieces, domain=domain, rng=rng), share("eps", eps)
    if near.cls.zero_measure_crossings() is False:
        raise InputError(f"members of {near.cls.name} can agree on an interval, so no distance is proved")
    if eps >= (reach := 1 - 1 / len(near.palette)):
        raise InputError(f"eps must be below {reach:.3g} for {near.cls.name} on this domain, not {eps}")
    cells = math.floor(near.pieces / (1 - eps / reach)) + 1
    return replace(near, pieces=cells, distance=(1 - near.pieces / cells) * reach)


def hard_pair(
    function_class: ClassLike, pieces: int, *, domain: Any = (0, 1), rng: Seed = 0
) -> tuple[KnownFunction, KnownFunction]:
    """The pair behind the Ω(√k) bound: a coin picks one of two members in each of k, or of 128k, cells.

    Until two points share a cell, which takes about √k of them, both show the same fair coins. The
    first has at most k pieces, and the second is 1/4 from any such, except with probability exp(-9k).
    """
    generator = np.random.default_rng(seed_of(rng))
    base = piecewise_member(
        function_class, whole("pieces", pieces, most=MAX_PIECES), domain=domain, rng=generator
    )
    keys = generator.integers(2**62, size=2).tolist()
    near = replace(base, palette=base.palette[:2], key=keys[0])
    return near, replace(near, pieces=_HARD_RATIO * near.pieces, key=keys[1], distance=0.25)


def _palette(cls: CheckedClass, law: Law, rng: np.random.Generator) -> Floats:
    """Members that are finite and apart all over the domain, found by fitting random values."""
    probes = law.at(np.linspace(1e-6, 1 - 1e-6, 65))
    members: list[Floats] = []
    curves = np.empty((0, len(probes)))
    for points in range(cls.freedom, 0, -1):  # the graph dimension may overstate how many can be fitted
        nodes = law.at((1 - np.cos(np.pi * (np.arange(points) + 0.5) / points)) / 2)
        for size in (1.0, 0.1, 10.0, 1e-3, 1e3):
            y = size * rng.uniform(-1, 1, (_TRIES, 1)) * rng.uniform(0.5, 1, (_TRIES, points))
            fits = cls.fit_batch(np.tile(nodes, (_TRIES, 1)), y, 1e-9 * np.abs(y))
            for member in fits.members[fits.consistent]:
                curve = cls.evaluate(member, probes)
                if np.isfinite(curve).all() and (np.abs(curves - curve) > 1e-6 * np.abs(curve)).all():
                    members.append(member)
                    curves = np.vstack([curves, curve])
                if len(members) == _PALETTE:
                    return np.array(members)
    if len(members) < 2:
        raise InputError(f"no two members of {cls.name} were found that differ all over this domain")
    return np.array(members)


def _scrambled(cells: Ints) -> Ints:
    """Bits that look independent from cell to cell: the mixing steps of SplitMix64."""
    bits = cells.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return (bits >> np.uint64(33)).astype(np.int64)
