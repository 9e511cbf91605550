"""Upper bounds on the graph dimension."""

import math
from collections import defaultdict
from collections.abc import Iterator

from funcprobe.results import counted
from funcprobe.symbolic.branches import branches
from funcprobe.symbolic.deadline import attempt
from funcprobe.symbolic.intervals import LINE, MONOTONE, End, Interval, enclose
from funcprobe.symbolic.shape import Grade, bounds, grade, is_monotone, is_smooth, kinks
from funcprobe.symbolic.spans import span_of
from funcprobe.symbolic.stages import Stage, stages
from funcprobe.symbolic.terms import Monomial, as_quotient, expanded, terms_of, with_exponentials
from funcprobe.symbolic.tree import (
    COMPARISONS,
    Node,
    X,
    bind,
    call,
    derivative,
    occurrences,
    substitute,
    symbol,
)

Bound = tuple[float, str]
UNBOUNDED: Bound = math.inf, "no rule gave a bound"


def upper_bound(tree: Node, domain: Interval, enough: float = 0) -> Bound:
    """The least bound found and its reason. The search ends at `enough`, a known lower bound."""
    if not tree.parameters:
        return 0, "there is just one member"
    best = UNBOUNDED
    for rule in (_by_span, _by_level_sets, _by_meetings, _by_branches):
        for stage in stages(tree, domain):
            if stage.counts and (bound := attempt(rule, stage, domain)):
                # Members of the other sign can add the empty set, which shatters one point at most.
                bound = max(bound[0], 1 if stage.steps else 0), bound[1]
                best = min(best, bound, key=lambda pair: pair[0])
            if best[0] <= enough:
                return best
    return best


def _by_span(stage: Stage, domain: Interval) -> Bound | None:
    if (span := span_of(stage.tree)) is None:
        return None
    size = len(span.reduced(domain).functions)
    return size, f"{stage.label} differ by elements of a linear space of dimension {size}"


def _by_meetings(stage: Stage, domain: Interval) -> Bound | None:
    found = [attempt(_roots, tree, values) for tree, values, _ in _reparametrised(stage.tree, domain)]
    found.append(attempt(_by_rolle, stage.tree, domain))
    if (most := _least(found)) is None:
        return None
    return most + 1, f"{stage.label}, if distinct, meet in at most {counted(most, 'point')}"


def meetings(tree: Node, domain: Interval) -> int | None:
    """The most points in which distinct members meet, if they are analytic and a rule applies."""
    if grade(tree, domain) is not Grade.ANALYTIC:
        return None
    return _least([_directly(tree, domain), attempt(_by_rolle, tree, domain)])


def _directly(tree: Node, domain: Interval) -> int | None:
    found = []
    for stage in stages(tree, domain):
        if stage.counts and all(bounds(step.factor, {"x": domain}).nonzero for step in stage.steps):
            for outer, values, inner in _reparametrised(stage.tree, domain):
                if grade(inner, domain) is Grade.ANALYTIC and is_monotone(inner, domain):
                    found.append(attempt(_roots, outer, values))
    return _least(found)


def _least(counts: list[int | None]) -> int | None:
    return min((count for count in counts if count is not None), default=None)


def _by_rolle(tree: Node, domain: Interval) -> int | None:
    """Between two meetings the slopes meet. One of the two may be an end at which all members meet."""
    smooth = grade(tree, domain) is Grade.ANALYTIC
    slopes = _directly(derivative(tree), domain) if smooth else None
    return None if slopes is None else slopes + (not any(_pinned(tree, end) for end in domain[:2]))


def _pinned(tree: Node, x: End) -> bool:
    """Whether all members are continuous at x, and have the same value there."""
    if isinstance(x, float):
        return False
    continuous = all(
        is_smooth(part) or (part.op in ("log", "**") and enclose(bind(part.args[0], {"x": x}), {}).positive)
        for part in tree.walk()
        if part.varies
    )
    return continuous and not expanded(bind(tree, {"x": x})).parameters


def _reparametrised(tree: Node, domain: Interval) -> Iterator[tuple[Node, Interval, Node]]:
    """For each promising u(x): the tree in u, renamed x; the values of u; and u, up to a logarithm."""
    rest = symbol("_u")
    if not tree.varies:
        yield tree, domain, X
    for inner in dict.fromkeys(part for part in tree.walk() if part.varies and not part.parameters):
        if not (outer := substitute(tree, {inner: rest})).varies:
            yield bind(outer, {rest.name: X}), (values := enclose(inner, {"x": domain})), inner
            if values.positive:
                yield bind(outer, {rest.name: call("exp", X)}), LINE, inner


def _roots(tree: Node, domain: Interval) -> int | None:
    """The most points in which distinct members meet, if they are quotients of exponential sums.

    A sum of polynomials times exp(rate·x), with N coefficients in all, has under N real zeros.
    If it is even or odd, half of those that are not 0 lie on either side.
    """
    above, below = as_quotient(with_exponentials(tree))
    primed = {name: symbol(f"{name}'") for name in tree.parameters}
    difference = above * bind(below, primed) - bind(above, primed) * below
    if domain.nonzero:  # a common power of x has no zero there
        difference *= X ** -min(
            (dict(monomial).get(X, 0) // 1 for monomial in terms_of(difference)), default=0
        )
        difference = expanded(difference)
    degrees: dict[Monomial, int] = defaultdict(int)
    for monomial in terms_of(difference):
        moving = {base: exponent for base, exponent in monomial if base.varies}
        degree = moving.pop(X, 0)
        if degree < 0 or degree % 1 or not all(map(_is_exponential, moving)):
            return None
        rate = frozenset(moving.items())
        degrees[rate] = max(degrees[rate], int(degree))
    spent = domain.nonzero and not terms_of(bind(difference, {"x": 0}))  # one zero lies outside
    mirror = bind(difference, {"x": -X})
    paired = domain.nonzero and not (terms_of(difference - mirror) and terms_of(difference + mirror))
    return max(0, sum(degree + 1 for degree in degrees.values()) - 1 - spent) // (1 + paired)


def _is_exponential(factor: Node) -> bool:
    return factor.op == "exp" and [part for part in factor.args[0].parts("*") if part.varies] == [X]


def _by_level_sets(stage: Stage, domain: Interval) -> Bound | None:
    """With one parameter that acts monotonically, each point of the plane selects an interval of it."""
    if len(names := stage.tree.parameters) != 1 or occurrences(stage.tree, names[0]) != 1:
        return None
    path = [part for part in stage.tree.walk() if part.parameters and part.args]
    for part in path:
        rising = part.op == "**" and (part.args[1].integer or 0) % 2 == 1 and part.args[1].value > 0
        root = part.op == "**" and enclose(part.args[1], {}).fractional
        plain = ("+", "*", "Max", "Min", "sign", "floor", "Piecewise", "&", "|", *COMPARISONS, *MONOTONE)
        if not (part.op in plain or ((rising or root) and part.args[0].parameters)):
            return None
    if any(part.op == "floor" for part in path):
        return 2, f"the values of {names[0]} that put a member through a point form an interval"
    return 1, f"the values of {names[0]} that put a member through a point form a half-line at most"


def _by_branches(stage: Stage, domain: Interval) -> Bound | None:
    """The graphs are Boolean combinations of sets from simpler classes, so count by Sauer's lemma."""
    if not any(kinks(stage.tree)):
        return None
    smooth, switches = branches(stage.tree, domain)
    dimensions = [upper_bound(branch, LINE)[0] for branch in smooth]
    for switch in switches:
        if (span := span_of(switch)) is None:
            return None
        dimensions += [len(span.functions)] * 2  # where it is positive, and where it is negative
    if math.inf in dimensions:
        return None
    points = 1
    while 2**points <= math.prod(sum(math.comb(points, i) for i in range(int(d) + 1)) for d in dimensions):
        points += 1
    shape = f"switch among {counted(len(smooth), 'branch', 'branches')} of finite dimension"
    return points - 1, f"{stage.label} {shape}, and Sauer's lemma bounds the subsets that they cut out"
