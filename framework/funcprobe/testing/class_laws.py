"""What every function class must obey. A law that takes `draw` is tried on many inputs."""

import itertools
import math
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from hypothesis import strategies as st

from funcprobe.arrays import Bools, Floats, Ints
from funcprobe.classes.checked import CheckedClass
from funcprobe.oracles.laws import Law
from funcprobe.symbolic import verify
from funcprobe.symbolic.audit import some_members
from funcprobe.symbolic.parser import function_of

Draw = Callable[[Any], Any]

_EQUAL, _APART = 1e-12, 1e-4  # relative gaps below and above which two values surely agree, or differ


@dataclass(frozen=True)
class Subject:
    """A class, the law of x, and some members that its own `fit` has given."""

    cls: CheckedClass
    law: Law

    @cached_property
    def members(self) -> list[Floats]:
        members = some_members(self.cls, self.law.at, np.random.default_rng(0))
        require(members, "fit gave no member for any sample, not even of one point; is the domain right?")
        return members

    def spread(self, rng: np.random.Generator, size: int) -> Floats:
        return self.law.at((np.arange(size) + rng.uniform(0.1, 0.9, size)) / size)

    def values(self, member: Floats, x: Floats) -> Floats:
        return np.array(self.cls.evaluate(member, x))

    def scale(self, member: Floats) -> float:
        """The member's typical size, which a pole does not move."""
        y = np.abs(self.values(member, self.law.at(np.linspace(0.01, 0.99, 41))))
        return float(np.quantile(y, 0.9)) or 1.0

    def near_member(self, draw: Draw, least: int = 1) -> tuple[Floats, Floats, Floats]:
        """Ascending points, all within their tolerance of one member and many barely so."""
        member, rng = draw(st.sampled_from(self.members)), _generator(draw)
        awkward = draw(st.lists(st.floats(0.001, 0.999), max_size=6))  # Hypothesis likes ties and clusters
        u = np.concatenate([awkward, rng.random(draw(st.integers(least, least + 30)))])
        x, place = np.unique(self.law.at(u), return_inverse=True)
        y = self.values(member, x)
        tol = (self.scale(member) + np.abs(y)) * 10.0 ** draw(st.integers(-9, -2)) * rng.uniform(1, 3, len(x))
        noise = np.clip(rng.normal(rng.uniform(-2, 2), 2, len(x)), -0.99, 0.99) * draw(st.integers(0, 3)) / 3
        place = np.sort(place)
        return x[place], (y + noise * tol)[place], tol[place]

    def with_outliers(self, draw: Draw, least: int) -> tuple[Floats, Floats, Floats, Ints]:
        """Points near a member, but for a few, whose indices come last."""
        x, y, tol = self.near_member(draw, least)
        rng, once = _generator(draw), np.unique(x, return_index=True)[1]
        x, y, tol = x[once], y[once], tol[once]
        moved = rng.choice(len(x), min(len(x), draw(st.integers(1, 3))), replace=False)
        y[moved] += tol[moved] * rng.choice([-1, 1], len(moved)) * 10 ** rng.uniform(0, 6, len(moved))
        return x, y, tol, moved

    def missing(self, x: Floats, y: Floats, sides: Any, gap: float) -> Floats | None:
        """A member that passes above y where `sides` is 1, below it where -1, and through it where 0."""
        for reach in (10 * gap, 1e3 * gap, 1e6 * gap):
            fit = self.cls.fit(x, y + sides * (gap + reach), np.where(sides, reach, _EQUAL * np.abs(y)))
            if fit.member is not None:
                return fit.member
        return None


def require(condition: object, complaint: str, **shown: Any) -> None:
    if not condition:
        lines = (f"\n  {name} = {np.asarray(value).tolist()}" for name, value in shown.items())
        raise AssertionError(complaint + "".join(lines))


def _generator(draw: Draw) -> np.random.Generator:
    return np.random.default_rng(draw(st.integers(0, 2**32)))


def survives_pickling(subject: Subject) -> None:
    from loky.backend.reduction import dumps  # as parallel runs do, so a class may live in a notebook

    x, member = subject.spread(np.random.default_rng(0), 9), subject.members[0]
    copy = pickle.loads(dumps(subject.cls))
    same = np.array_equal(copy.evaluate(member, x), subject.values(member, x), equal_nan=True)
    require(same, "a pickled copy evaluates a member differently")


def finds_exact_members(subject: Subject) -> None:
    rng, found = np.random.default_rng(0), 0
    for member in subject.members:
        x = subject.spread(rng, 3 * subject.cls.freedom + 3)
        y = subject.values(member, x)
        found += subject.cls.fit(x, y, 1e-9 * (np.abs(y) + subject.scale(member))).status == "consistent"
    require(
        2 * found >= len(subject.members),
        f"fit found just {found} of {len(subject.members)} of its own members again from exact values",
    )


def agrees_with_its_formula(subject: Subject) -> None:
    if subject.cls.formula() is not None:
        found = verify(subject.cls, domain=(subject.law.lo, subject.law.hi)).contradictions
        require(not found, " ".join(found))


def never_rejects_a_member(subject: Subject, draw: Draw) -> None:
    x, y, tol = subject.near_member(draw)
    rejected = subject.cls.fit_batch(x[None], y[None], tol[None]).inconsistent[0]
    complaint = "fit says inconsistent, but a member is within tol of every point (least squares does that)"
    require(not rejected, complaint, x=x, y=y, tol=tol)


def keeps_its_claims(subject: Subject, draw: Draw) -> None:
    x, y, tol, _ = subject.with_outliers(draw, least=1)
    with np.errstate(all="ignore"):
        claim = subject.cls.hooks("fit", x=x.copy(), y=y.copy(), tol=tol.copy())
    if getattr(claim, "member", None) is not None:
        close = np.abs(subject.values(claim.member, x) - y) <= 1.001 * tol
        require(close.all(), "fit says consistent, but its member misses a point", x=x, y=y, tol=tol)
    fits = subject.cls.fit_batch(x[None], y[None], tol[None])
    if fits.inconsistent[0] and fits.certificates is not None:
        proof = fits.certificates[0]
        inside = len(proof) and proof.min() >= -len(x) and proof.max() < len(x)
        require(inside, "a certificate must hold indices of the points", certificate=proof, x=x)
        fitted = subject.cls.fit(x[proof], y[proof], 0.999 * tol[proof]).status == "consistent"
        require(not fitted, "a member fits the points of a certificate", certificate=proof, x=x, y=y, tol=tol)


def treats_rows_alike(subject: Subject, draw: Draw) -> None:
    samples = [subject.with_outliers(draw, least=3)[:3], subject.near_member(draw, least=3)]
    size = min(len(x) for x, _, _ in samples)
    batch = np.stack([np.array(sample)[:, :size] for sample in samples], axis=1)
    given = batch.copy()
    together, again = subject.cls.fit_batch(*batch), subject.cls.fit_batch(*given.copy())
    require(np.array_equal(batch, given), "fit changed the arrays that it was given")
    require(np.array_equal(together.members, again.members, equal_nan=True), "fit is not repeatable")
    for row in range(len(samples)):
        alone = subject.cls.fit_batch(*batch[:, row : row + 1])
        clash = (alone.consistent & together.inconsistent[row]) | (
            alone.inconsistent & together.consistent[row]
        )
        require(not clash[0], "a row's answer depends on the other rows of its batch", x_y_tol=batch)


def screens_soundly(subject: Subject, draw: Draw) -> None:
    cls, size = subject.cls, subject.cls.freedom + 1
    if "screen" not in cls.hooks.implemented:
        return
    x, y, tol = subject.near_member(draw, least=size)
    require(not cls.screen(x, y, tol).any(), "screen flags points within tol of a member", x=x, y=y, tol=tol)
    x, y, tol, _ = subject.with_outliers(draw, least=size)
    if (flagged := np.flatnonzero(cls.screen(x, y, tol))[:, None] + np.arange(size)).size:
        fitted = cls.fit_batch(x[flagged], y[flagged], 0.999 * tol[flagged]).consistent
        require(not fitted.any(), "screen flags a stretch that a member fits", x=x, y=y, tol=tol)


def counts_mismatches_truly(subject: Subject, draw: Draw) -> None:
    if "erm" not in subject.cls.hooks.implemented:
        return
    x, y, tol, moved = subject.with_outliers(draw, least=4)
    order, anchored = _generator(draw).permutation(len(x)), draw(st.booleans())
    rows = x[order][None], y[order][None], tol[order][None]
    best = subject.cls.erm(*rows, anchored)
    shown = {"x": rows[0], "y": rows[1], "tol": rows[2], "anchored": anchored}
    matched = subject.cls.matches(best.members, *rows)[0]
    missed = len(x) if anchored and not matched[0] else int((~matched).sum())
    require(best.mismatches[0] == missed, f"erm reports {best.mismatches[0]} of {missed} mismatches", **shown)
    possible = missed if anchored and order[0] in moved else min(missed, len(moved))
    complaint = f"erm says every member has {best.at_least[0]} mismatches or more, but one has {possible}"
    require(best.at_least[0] <= possible, complaint, **shown)


def writes_its_members(subject: Subject, draw: Draw) -> None:
    if "expression" not in subject.cls.hooks.implemented and subject.cls.formula() is None:
        return
    member, x = draw(st.sampled_from(subject.members)), subject.spread(_generator(draw), 20)
    y = subject.values(member, x)
    tol = np.abs(y).max() * 10.0 ** draw(st.integers(-8, -2))
    text = subject.cls.expression(member, float(x[0]), float(x[-1]), tol)
    close = np.abs(function_of(text, max_length=len(text))(x) - y) <= 1.001 * tol
    require(close.all(), f"expression gives {text}, which strays from its member", member=member, tol=tol)


def has_its_dimension(subject: Subject, draw: Draw) -> None:
    """Tries to shatter one point more than the declared dimension."""
    dimension = subject.cls.hooks("graph_dimension")
    if dimension is None or dimension == math.inf:
        return
    require(dimension >= 0 and dimension % 1 == 0, f"graph_dimension must be a whole number, not {dimension}")
    member, rng, size = draw(st.sampled_from(subject.members)), _generator(draw), int(dimension) + 1
    x = subject.spread(rng, size)
    y, gap = subject.values(member, x), _APART * subject.scale(member)
    # Missing a single point is the hardest, so an honest class leaves at the first subset.
    for count in range(1, size + 1):
        for missed in itertools.islice(itertools.combinations(range(size), count), 32):
            tries = np.zeros((2 ** min(count, 4), size))
            ways = itertools.islice(itertools.product((1, -1), repeat=count), len(tries))
            tries[:, missed] = list(ways)
            if all(subject.missing(x, y, sides, gap) is None for sides in tries):
                return
    require(False, f"graph_dimension says {dimension}, but members shatter these {size} points", x=x, y=y)


def crosses_only_in_points(subject: Subject, draw: Draw) -> None:
    """Tries to find two members that agree on a stretch and then part."""
    if not subject.cls.hooks("zero_measure_crossings"):
        return
    member, rng = draw(st.sampled_from(subject.members)), _generator(draw)
    x = subject.law.at(np.linspace(0.001, 0.999, 400))
    y, scale, first = subject.values(member, x), subject.scale(member), int(rng.integers(340))
    outside = int(rng.choice(np.r_[:first, first + 60 : 400]))
    chosen = np.append(np.arange(first, first + 60, 2), outside)
    sides = np.where(chosen == outside, rng.choice([-1, 1]), 0)
    rivals = [
        subject.missing(x[chosen], y[chosen], sides, _APART * scale),
        draw(st.sampled_from(subject.members)),
    ]
    for rival in (rival for rival in rivals if rival is not None):
        gap = np.abs(subject.values(rival, x) - y)
        equal, apart = gap <= 10 * _EQUAL * np.abs(y), gap > 1e-7 * (scale + np.abs(y))
        if _part_abruptly(equal, apart) or _part_abruptly(equal[::-1], apart[::-1]):
            complaint = "zero_measure_crossings says True, but two distinct members agree on an interval"
            require(False, complaint, one=member, other=rival, near=np.median(x[equal]))


def _part_abruptly(equal: Bools, apart: Bools) -> bool:
    """Smooth members can be close for a while too, but they drift apart slowly."""
    long_agreement = np.convolve(equal, np.ones(40))[: len(equal)] == 40
    return bool((long_agreement[:-4] & apart[4:]).any())


SINGLE_LAWS = (finds_exact_members, survives_pickling, agrees_with_its_formula)
LAWS = (
    never_rejects_a_member,
    keeps_its_claims,
    treats_rows_alike,
    screens_soundly,
    counts_mismatches_truly,
    writes_its_members,
    has_its_dimension,
    crosses_only_in_points,
)
