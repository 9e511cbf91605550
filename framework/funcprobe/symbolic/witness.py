"""Refuting zero-measure crossings: floats propose two members, and exact arithmetic confirms them."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from funcprobe.arrays import Floats, Ints
from funcprobe.symbolic.deadline import attempt, tick
from funcprobe.symbolic.identities import coordinates, nonzero_at, provably_independent, vanishes
from funcprobe.symbolic.intervals import Interval, enclose
from funcprobe.symbolic.numeric import evaluate, to_float
from funcprobe.symbolic.shape import core_of, far_and_near, is_member, pieces, resolved, spots
from funcprobe.symbolic.spans import span_of
from funcprobe.symbolic.tree import ONE, PI, ZERO, Node, bind, call, node

Values = Mapping[str, Node]
_MEMBERS, _TRIES = 12_000, 24
_WORK = 1_000_000  # members times characters of the formula


@dataclass(frozen=True)
class Collision:
    first: Values
    second: Values
    interval: Interval
    apart: Fraction


def find_collision(tree: Node, domain: Interval) -> Collision | None:
    """Two members that provably agree on an interval and differ around a point."""
    cuts = attempt(pieces, tree, domain) or [domain]
    sites = sorted(
        {*(x for part in cuts[:12] for x in spots(part, 48 // len(cuts[:12]))), *far_and_near(domain)}
    )
    for search in (_from_null_space(tree, domain, cuts, sites), _from_grid(tree, domain, sites)):
        for first, second, site in attempt(lambda pairs: list(pairs), search) or ():
            if found := attempt(_confirm, tree, domain, first, second, site):
                return found
    return None


def _from_null_space(
    tree: Node, domain: Interval, cuts: list[Interval], sites: list[Fraction]
) -> Iterator[tuple[Values, Values, Fraction]]:
    """In a linear class, a dependence that holds on one stretch only gives two such members."""
    if (span := span_of(resolved(tree, domain))) is None or not span.linear:
        return
    functions = [span.functions[j] for j in provably_independent(span.functions, domain)]
    names = [span.weights[span.functions.index(function)].name for function in functions]
    zeros = dict.fromkeys(tree.parameters, ZERO)
    for site in [*(spots(part, 1)[0] for part in cuts[:12]), *sites[::6]]:
        near = next(itertools.islice(_around(site, domain), 8, None))
        kept = provably_independent(functions, near)
        for j in sorted(set(range(len(functions))) - set(kept))[:1]:
            if (shares := coordinates(functions[j], [functions[i] for i in kept], near)) is not None:
                other = {names[i]: share for i, share in zip(kept, shares, strict=True)}
                yield zeros | {names[j]: ONE}, zeros | other, site
                return


def _from_grid(
    tree: Node, domain: Interval, sites: list[Fraction]
) -> Iterator[tuple[Values, Values, Fraction]]:
    """Pairs of simple members whose floats are equal around a site and unequal elsewhere."""
    choices, names = _simple_values(tree, domain), tree.parameters
    picks = _simplest_picks(len(choices), len(names))[: _WORK // len(tree.text)]
    numbers = np.array([float(evaluate(choice, {})) for choice in choices])[picks]
    centres = np.array([to_float(site) for site in sites])
    gaps = np.diff(centres, append=centres[-1] - (centres[-1] - centres[-2]) / 1e3)
    x = (centres[:, None] + gaps[:, None] * [0, 0.071, 0.19]).ravel()
    y = evaluate(tree, {"x": x, **dict(zip(names, numbers.T[:, :, None], strict=True))})
    y = np.broadcast_to(y, (len(picks), len(x)))
    real = np.flatnonzero(~np.isnan(y).any(axis=1) & (np.isfinite(y).mean(axis=1) > 0.7))
    y = y[real]
    found: dict[tuple[int, int], list[Fraction]] = {}
    for i, site in enumerate(sites):
        tick()
        for pair in _look_alikes(y, y[:, 3 * i : 3 * i + 3]):
            found.setdefault(pair, []).append(site)
    # Saturation and underflow mimic agreement, but only at large values and at few sites.
    for pair in sorted(found, key=lambda pair: (len(found[pair]) < 3, max(pair)))[:_TRIES]:
        first, second = (
            {name: choices[k] for name, k in zip(names, picks[real[row]], strict=True)} for row in pair
        )
        yield first, second, found[pair][len(found[pair]) // 2]


def _look_alikes(everywhere: Floats, here: Floats) -> list[tuple[int, int]]:
    with np.errstate(all="ignore"):
        key = here @ [1, math.e, math.pi]
        order = np.argsort(key.astype(np.float32), kind="stable")
        first, second = order[:-1], order[1:]
        close = np.abs(here[first] - here[second]) <= 1e-14 * np.abs(here[first])
        first, second = first[close.all(axis=1)], second[close.all(axis=1)]
        a, b = everywhere[first], everywhere[second]
        differ = (np.abs(a - b) > 1e-6 * (np.abs(a) + np.abs(b)) + 1e-12).any(axis=1)
    return sorted(zip(first[differ].tolist(), second[differ].tolist(), strict=True), key=max)[:4]


def _simple_values(tree: Node, domain: Interval) -> list[Node]:
    lo, hi = core_of(domain)
    own = [part.value for part in tree.walk() if part.op == "number"][:4]
    inside = [(lo + hi) / 2, (3 * lo + hi) / 4, (hi - lo) / 4, lo, hi]
    sizes = [Fraction(1), *inside[:3], Fraction(2), Fraction(1, 2), *inside[3:], *own]
    sizes += [1 / size for size in inside[:2] if size]
    special = [PI / 2, PI] if any(part.op.endswith(("sin", "cos", "tan")) for part in tree.walk()) else []
    special += [call("exp", ONE)] if any(part.op == "exp" for part in tree.walk()) else []
    values = [ZERO, *(node(sign * abs(size)) for size in sizes for sign in (1, -1)), *special]
    return list(dict.fromkeys(values))


def _simplest_picks(choices: int, parameters: int) -> Ints:
    """Rows of indices into the choices: all of them, or a sample that favours the early ones."""
    if choices**parameters <= _MEMBERS:
        picks = np.indices((choices,) * parameters).reshape(parameters, -1).T
    else:
        draws = np.random.default_rng(0).random((_MEMBERS, parameters))
        picks = np.unique((draws**3 * choices).astype(np.int64), axis=0)
    return picks[np.argsort(picks.sum(axis=1), kind="stable")]


def _around(site: Fraction, domain: Interval) -> Iterator[Interval]:
    """Ever shorter intervals with round ends that hold the site."""
    lo, hi = core_of(domain)
    width = Fraction(2) ** math.ceil(math.log2(max(hi - lo, abs(site) / 2**20)) - 1)
    for _ in range(40):
        start = site // width * width
        yield Interval.between(max(start, domain.lo), min(start + width, domain.hi))
        width /= 2


def _differs(difference: Node, x: Fraction) -> bool:
    value = enclose(difference, {"x": Interval.point(x)})
    return value.nonzero and value.sharp


def _confirm(tree: Node, domain: Interval, first: Values, second: Values, site: Fraction) -> Collision | None:
    difference = bind(tree, first) - bind(tree, second)
    if enclose(difference, {"x": Interval.point(site)}).nonzero:
        return None
    for values in (first, second):
        if not is_member(tree, domain, {name: enclose(value, {}) for name, value in values.items()}):
            return None
    if (apart := nonzero_at(difference, domain)) is None:
        return None
    rounder = (round(apart, digits) for digits in range(16))
    apart = next((x for x in rounder if domain.lo < x < domain.hi and _differs(difference, x)), apart)
    piece = next(part for part in pieces(difference, domain) if part.lo <= site < part.hi)
    asked = 0
    for interval in (piece, *_around(site, piece)):
        if interval.bounded and nonzero_at(difference, interval) is None:
            if vanishes(difference, interval):
                return Collision(first, second, interval, apart)
            if (asked := asked + 1) > 5:
                break
    return None
