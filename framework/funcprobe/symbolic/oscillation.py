"""Showing that the graph dimension is infinite."""

import itertools
import math
from fractions import Fraction

from funcprobe.symbolic.deadline import attempt
from funcprobe.symbolic.intervals import POSITIVE, Interval, enclose
from funcprobe.symbolic.lower import Point, interior_members
from funcprobe.symbolic.shape import TINY, Grade, at, grade, is_member, spots
from funcprobe.symbolic.terms import collected
from funcprobe.symbolic.tree import ONE, Node, bind, derivative, symbol
from funcprobe.symbolic.upper import Bound

_WAVES = ("sin", "cos", "tan")


def by_oscillation(tree: Node, domain: Interval) -> Bound | None:
    """A free frequency shatters any number of points."""
    if not any(part.op in _WAVES and part.varies and part.parameters for part in tree.walk()):
        return None
    points = list(itertools.islice(interior_members(tree, domain), 2))
    for point, name in itertools.product(points, tree.parameters):
        # Another parameter at 0 may switch off a term in which the frequency also acts.
        for off in (name, *(other for other in point if other != name)):
            fixed = {other: value * (other != off) for other, value in point.items() if other != name}
            if attempt(_oscillates, tree, domain, name, fixed):
                return (
                    math.inf,
                    f"{name} is a free frequency, which can set the phases at any number of points",
                )
    return None


def _oscillates(tree: Node, domain: Interval, name: str, fixed: Point) -> bool:
    """Whether the parameter w acts just through the phase w·u(x) of waves, and does act."""
    if not is_member(tree, domain, at(fixed) | {name: POSITIVE}):
        return False
    x = spots(domain, 3)[1]
    near = Interval(x - TINY, x + TINY)
    member = bind(tree, fixed)
    # The zeros of one sine are enough, if the other factors never vanish.
    zeros = [
        factor for factor in member.parts("*") if not enclose(factor, {"x": near, name: POSITIVE}).nonzero
    ]
    if len(zeros) == 1 and zeros[0].op == "sin" and list(_by_speed(zeros[0], name)) == [symbol(name)]:
        member = zeros[0]
    if not (phases := _phases(member, name)) or len({(speed, _direction(u)) for speed, u in phases}) != 1:
        return False
    speed, u = phases[0]
    power = [arg.op for arg in speed.parts("**")] in (["name"], ["name", "number"])
    rate = derivative(speed.args[0], name) if speed.op == "exp" else speed
    if not (power or (not rate.names and enclose(rate, {}).positive)):  # either takes every large value
        return False
    values = [enclose(member, {"x": near} | at({name: Fraction(w, 7)}, TINY)) for w in (3, 5, 8, 13)]
    acts = all(value.bounded for value in values) and min(v.hi for v in values) < max(v.lo for v in values)
    return acts and grade(u, near) is Grade.ANALYTIC and enclose(derivative(u), {"x": near}).nonzero


def _by_speed(wave: Node, name: str) -> dict[Node, Node]:
    return collected(wave.args[0], lambda factor: name in factor.names)


def _phases(tree: Node, name: str) -> list[tuple[Node, Node]] | None:
    """Each term speed(w)·u(x) inside a wave, or None if w occurs elsewhere too."""
    if name not in tree.names:
        return []
    if tree.op in _WAVES and not any(speed.varies for speed in _by_speed(tree, name)):
        return [(speed, u) for speed, u in _by_speed(tree, name).items() if speed != ONE]
    inner = [_phases(arg, name) for arg in tree.args]
    return None if not inner or None in inner else [phase for found in inner for phase in found or ()]


def _direction(tree: Node) -> frozenset[tuple[Node, Fraction]]:
    """What rational multiples of one function have in common."""
    terms = collected(tree, lambda factor: True)
    first = next(iter(terms.values())).value
    return frozenset((key, value.value / first) for key, value in terms.items())
