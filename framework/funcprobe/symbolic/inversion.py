"""Getting a class's parameters back from the weights of its span."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from funcprobe.symbolic.stages import INVERSES, SIGN
from funcprobe.symbolic.tree import ONE, PI, Node, call, mul, occurrences


@dataclass
class Solution:
    """`values` gives each parameter from the knowns and the parameters before it.

    If `forced`, no other choice can give another member. `conditions` must vanish for the
    equations to hold: they are those that were not used.
    """

    values: dict[str, Node] = field(default_factory=dict)
    conditions: list[Node] = field(default_factory=list)
    forced: bool = True


def solve_for(names: Sequence[str], weights: Sequence[Node], knowns: Sequence[Node]) -> Solution:
    """Solve weights = knowns one parameter at a time. Those that cannot be had are set to 1."""
    found, equations = Solution(), list(zip(weights, knowns, strict=True))
    while left := [name for name in names if name not in found.values]:
        if not (_solve_angle(left, equations, found) or _solve_one(left, equations, found)):
            found.values[left[-1]], found.forced = ONE, False
    found.conditions += [weight - known for weight, known in equations]
    return found


def _solve_one(left: list[str], equations: list[tuple[Node, Node]], found: Solution) -> bool:
    options = []
    for weight, known in equations:
        unknown = [name for name in left if name in weight.names]
        if len(unknown) == 1 and occurrences(weight, unknown[0]) == 1:
            value, forced = _isolate(weight, known, unknown[0])
            options += [] if value is None else [(forced, unknown[0], value, (weight, known))]
    if options:
        forced, name, value, used = max(options, key=lambda option: option[0])
        found.values[name], found.forced = value, found.forced and forced
        equations.remove(used)
    return bool(options)


def _isolate(side: Node, value: Node, name: str) -> tuple[Node | None, bool]:
    forced = True
    while side.args:
        inner = next(arg for arg in side.args if name in arg.names)
        rest = [arg for arg in side.args if arg is not inner]
        if side.op in ("+", "*"):
            value = value - call("+", *rest) if side.op == "+" else value / mul(*rest)
        elif side.op == "**" and inner is side.args[1]:
            value = call("log", value) / call("log", rest[0])
        elif side.op == "**" and (rest[0].integer or 0) % 2:
            value = call("sign", value) * call("Abs", value) ** (ONE / rest[0])
        elif side.op == "**":
            value, forced = value ** (ONE / rest[0]), forced and rest[0].value % 1 > 0
        elif side.op in INVERSES or side.op == "Abs":
            value = value if side.op == "Abs" else call(INVERSES[side.op], value)
            forced = forced and side.op not in ("sin", "cos", "tan", "Abs")
        else:
            return None, False
        side = inner
    return value, forced


def _solve_angle(left: list[str], equations: list[tuple[Node, Node]], found: Solution) -> bool:
    """From r·cos(t) and r·sin(t), where r is a parameter or 1."""
    knowns = dict(equations)
    for weight in knowns:
        for wave in (part for part in weight.parts("*") if part.op == "cos" and part.args[0].name in left):
            radius = mul(*(part for part in weight.parts("*") if part is not wave))
            partners = [
                w for w in knowns if set(w.parts("*")) | {ONE} == {radius, call("sin", *wave.args), ONE}
            ]
            if not partners or not (radius == ONE or radius.name in left):
                continue
            c, s = knowns[weight], knowns[partners[0]]
            equations[:] = [pair for pair in equations if pair[0] not in (weight, partners[0])]
            found.values[wave.args[0].name] = _angle(c, s)
            if radius == ONE:
                found.conditions.append(c**2 + s**2 - 1)
            else:
                found.values[radius.name] = (c**2 + s**2) ** Fraction(1, 2)
            # Whole turns give the same member only if the angle acts in no other way.
            found.forced &= not any(
                {*radius.names, *wave.names} & w.names - {SIGN.name} for w, _ in equations
            )
            return True
    return False


def _angle(c: Node, s: Node) -> Node:
    flat, steep = call("atan", s / c), call("sign", s) * PI / 2 - call("atan", c / s)
    height = call("Abs", s) * Fraction(10, 11)  # an odd slope, so that ties are rare
    backward = Node("Piecewise", (Node("<", (height, -c)), flat + PI, steep))
    return Node("Piecewise", (Node("<", (height, c)), flat, backward))
