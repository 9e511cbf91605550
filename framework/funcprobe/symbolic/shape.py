"""What holds of every member on a domain: signs, branches, and how analytic it is."""

from collections.abc import Iterator, Mapping
from enum import IntEnum
from fractions import Fraction
from itertools import pairwise
from typing import Any

import flint

from funcprobe.symbolic.deadline import attempt
from funcprobe.symbolic.intervals import MONOTONE, Box, End, Interval, enclose, hull, truth
from funcprobe.symbolic.terms import collected
from funcprobe.symbolic.tree import KINKS, ONE, Node, X, add, call, derivative, mul, node, simplified

TINY = Fraction(1, 2**100)
_SPLITS = 40


class Grade(IntEnum):
    """Up to RIGID, a function that vanishes on a set of positive measure vanishes everywhere."""

    ANALYTIC = 0
    MEROMORPHIC = 1  # a quotient of analytic functions
    RIGID = 2  # rational in logarithms and entire functions of meromorphic ones
    UNKNOWN = 3


def spots(domain: Interval, count: int, salt: int = 0) -> list[Fraction]:
    """Ascending points inside a domain, at no special places."""
    lo, hi = core_of(domain)
    shares = (
        Fraction(97 * i + 11 + (31 * i + 17 * salt + 29) ** 2 % 73, 97 * count + 4) for i in range(count)
    )
    return [lo + (hi - lo) * share for share in shares]


def core_of(domain: Interval) -> tuple[Fraction, Fraction]:
    """The domain itself, or a bounded stretch of it."""
    lo, hi = domain.lo, domain.hi
    if isinstance(lo, float):
        lo = Fraction(-3) if isinstance(hi, float) else min(hi, Fraction(0)) - max(hi, -hi, Fraction(3))
    if isinstance(hi, float):
        hi = max(lo, Fraction(0)) + max(lo, -lo, Fraction(3))
    return Fraction(lo), Fraction(hi)


def at(values: Mapping[str, Fraction], radius: Fraction = Fraction(0)) -> dict[str, Interval]:
    return {name: Interval(value - radius, value + radius) for name, value in values.items()}


def bounds(tree: Node, box: Box) -> Interval:
    """An enclosure that is refined along x for as long as that may settle its sign."""
    found = enclose(tree, box)
    if found.nonzero or not tree.varies or not tree.names <= box.keys():
        return found
    if tree.op == "+" and (square := enclose(_factored(tree), box)).lo >= 0:
        found = square
    slope = derivative(tree) if all(is_smooth(part) for part in tree.walk() if part.varies) else None
    parts: list[Interval] = []
    waiting = [box["x"]]
    while waiting and len(parts) + len(waiting) < _SPLITS:
        stretch = waiting.pop(0)
        part = _along(tree, slope, {**box, "x": stretch})
        if part.nonzero:
            parts.append(part)
            if hull(*parts).lo < 0 < hull(*parts).hi:
                return found
        else:
            middle = sum(core_of(stretch), Fraction(0)) / 2
            waiting += [
                stretch._replace(hi=middle, open_hi=False),
                stretch._replace(lo=middle, open_lo=False),
            ]
    refined = hull(*parts, *(_along(tree, slope, {**box, "x": stretch}) for stretch in waiting))
    return refined if refined.lo >= 0 or refined.hi <= 0 else found


def _along(tree: Node, slope: Node | None, box: Box) -> Interval:
    """A strictly monotone function lies between its values at the ends."""
    found = enclose(tree, box)
    if found.nonzero or slope is None or not (rate := enclose(slope, box)).nonzero:
        return found

    def side(value: End, is_open: bool, upper: bool) -> tuple[End, bool]:
        if isinstance(value, float):
            return found.ends[upper]
        return enclose(tree, {**box, "x": Interval.point(value)}).ends[upper][0], is_open

    low, high = box["x"].ends if rate.positive else box["x"].ends[::-1]
    (lo, open_lo), (hi, open_hi) = side(*low, upper=False), side(*high, upper=True)
    return Interval(lo, hi, open_lo, open_hi)


def is_smooth(part: Node) -> bool:
    """Whether the outermost operation is analytic on the whole line."""
    if part.op == "**":
        return (part.args[1].integer or 0) > 0
    return part.op in ("+", "*", "name", "tanh", "atan", "asinh", "exp", "sin", "cos", "sinh", "cosh", "erf")


def resolved(tree: Node, domain: Interval) -> Node:
    """The tree without the kinks and jumps that no member has on the domain."""
    if not tree.args:
        return tree
    tree = call(tree.op, *(resolved(arg, domain) for arg in tree.args))
    args, box = tree.args, {"x": domain}
    match tree.op:
        case "*" if any(arg.op == "Abs" for arg in args):
            return call("*", *(resolved(arg, domain) for arg in args))
        case "**" if args[0].op == "Abs":
            return resolved(args[0], domain) ** args[1]
        case "**" if args[0].op == "+" and args[1].integer is None and _factored(args[0]).op == "**":
            return resolved(_factored(args[0]) ** args[1], domain)
        case "Abs" | "Max" | "Min":
            first, second = (args[0], -args[0]) if tree.op == "Abs" else args
            gap = bounds(first if tree.op == "Abs" else first - second, box)
            if gap.lo >= 0 or gap.hi <= 0:
                return first if (gap.lo >= 0) == (tree.op != "Min") else second
        case "sign" if (gap := bounds(args[0], box)).nonzero:
            return node(1 if gap.positive else -1)
        case "floor" if (steps := enclose(tree, box)).lo == steps.hi:
            return node(Fraction(steps.lo))
        case "Piecewise" if (holds := _holds(args[0], box)) is not None:
            return args[1] if holds else args[2]
    return tree


def _holds(condition: Node, box: Box) -> bool | None:
    if condition.op in "&|":
        return truth(condition, box)
    gap = bounds(condition.args[1] - condition.args[0], box)
    if gap.hi <= 0 if condition.op == "<" else gap.negative:
        return False
    return True if (gap.positive if condition.op == "<" else gap.lo >= 0) else None


def kinks(tree: Node) -> Iterator[Node]:
    """The nodes at which a member may have a kink or a jump, the innermost first."""
    return (part for part in tree.walk() if part.op in KINKS and part.varies)


def grade(tree: Node, domain: Interval) -> Grade:
    """How analytic every member is, isolated points apart."""
    if not tree.varies or not tree.args:
        return Grade.ANALYTIC
    op, inner = tree.op, tree.args[0]
    if op == "log" and inner.op == "Abs":
        return Grade.RIGID if grade(inner.args[0], domain) <= Grade.MEROMORPHIC else Grade.UNKNOWN
    worst = Grade.UNKNOWN if op in KINKS else max(grade(arg, domain) for arg in tree.args)
    whole = tree.args[1].integer if op == "**" else None
    if worst is Grade.UNKNOWN or op in ("+", "*") or (whole or 0) > 0:
        return worst
    smooth = worst is Grade.ANALYTIC
    if whole is not None:
        return worst if smooth and bounds(inner, {"x": domain}).nonzero else max(worst, Grade.MEROMORPHIC)
    if op == "tan" and smooth:
        return worst if bounds(call("cos", inner), {"x": domain}).nonzero else Grade.MEROMORPHIC
    if op in ("asin", "acos", "atanh"):
        inside = smooth and _stays_off_zero(ONE - inner, domain) and _stays_off_zero(ONE + inner, domain)
        return worst if inside else Grade.UNKNOWN
    if op in ("log", "**") and smooth and _stays_off_zero(inner, domain):
        exponent = tree.args[-1]
        if (
            op == "log"
            or not inner.varies
            or exponent.op == "number"
            or bounds(inner, {"x": domain}).positive
        ):
            return worst
        return Grade.UNKNOWN if exponent.varies else Grade.MEROMORPHIC  # a whole exponent allows any sign
    if op == "**" and inner.value <= 0:  # any base but a positive number
        return Grade.UNKNOWN
    if smooth and op != "log":
        return worst
    return Grade.UNKNOWN if worst is Grade.RIGID or op in ("atan", "asinh") else Grade.RIGID


def _stays_off_zero(tree: Node, domain: Interval) -> bool:
    """Whether an analytic member that is never negative is either positive throughout or constant."""
    if bounds(tree, {"x": domain}).positive or is_monotone(tree, domain):
        return True
    powers = collected(tree, lambda factor: factor.varies)
    return powers.keys() <= {ONE, X, X**2} and enclose(powers.get(X**2, node(0)), {}).hi <= 0


def is_monotone(tree: Node, domain: Interval) -> bool:
    """Whether each member that is continuous is strictly monotone or constant."""
    moving = [arg for arg in tree.args if arg.varies]
    if len(moving) != 1:
        return not moving or (
            tree.op not in KINKS
            and (
                collected(tree, lambda factor: factor.varies).keys() <= {ONE, X}
                or (not any(kinks(tree)) and bounds(derivative(tree), {"x": domain}).nonzero)
            )
        )
    if tree.op == "**" and tree.args[0].varies:
        odd = (tree.args[1].integer or 0) % 2 == 1 or tree.args[1].value.denominator > 1
        return (odd or bounds(moving[0], {"x": domain}).nonzero) and is_monotone(moving[0], domain)
    return tree.op in ("+", "*", "**", *MONOTONE) and is_monotone(moving[0], domain)


def is_member(tree: Node, domain: Interval, parameters: Box) -> bool:
    """Whether all parameters in a box provably make the tree real on the domain, isolated points apart."""
    box = {**parameters, "x": domain}
    if tree.op == "Piecewise" and (cut := _threshold(tree.args[0], parameters)) is not None:
        below, above = tree.args[1:] if tree.args[0].args[0] == X else tree.args[:0:-1]
        sides = (below, domain.lo, min(cut.hi, domain.hi)), (above, max(cut.lo, domain.lo), domain.hi)
        return all(
            lo >= hi or is_member(side, Interval.between(lo, hi), parameters) for side, lo, hi in sides
        )
    if not all(is_member(arg, domain, parameters) for arg in tree.args):
        return False
    inner = simplified(tree.args[0]) if tree.args else tree
    match tree.op:
        case "log":
            return bounds(inner, box).lo >= 0 and rarely_zero(inner, box)
        case "**":
            exponent = enclose(tree.args[1], box)
            whole = exponent.lo == exponent.hi and exponent.lo % 1 == 0
            return (whole or bounds(inner, box).lo >= 0) and (exponent.positive or rarely_zero(inner, box))
        case "tan":
            return rarely_zero(call("cos", inner), box)
        case "asin" | "acos" | "atanh":
            sides_ = ONE - inner, ONE + inner
            return all(bounds(s, box).lo >= 0 and (tree.op != "atanh" or rarely_zero(s, box)) for s in sides_)
    return True


def _threshold(condition: Node, parameters: Box) -> Interval | None:
    """Where a condition such as x < t switches."""
    others = [side for side in condition.args if side != X]
    plain = len(others) == 1 and not others[0].varies
    return cut if plain and (cut := enclose(others[0], parameters)).bounded else None


def rarely_zero(tree: Node, box: Box) -> bool:
    """Whether the zeros are isolated, for all parameters in the box."""
    if enclose(tree, box).nonzero:
        return True
    if tree.op in ("*", "Abs", "sign") or (tree.op == "**" and not tree.args[1].varies):
        return all(rarely_zero(arg, box) for arg in (tree.args if tree.op == "*" else tree.args[:1]))
    if grade(tree, box["x"]) is Grade.UNKNOWN:
        return bounds(tree, box).nonzero
    points = [{**box, "x": Interval.point(x)} for x in spots(box["x"], 3)]
    moving = derivative(tree.args[0] if tree.op in ("sin", "cos") else tree)
    return any(enclose(part, point).nonzero for point in points for part in (tree, moving))


def unreal_part(tree: Node, domain: Interval) -> Node | None:
    """A part without parameters that is provably not real on some stretch of the domain."""
    if tree.op == "Piecewise":
        return None
    for arg in tree.args:
        if (found := unreal_part(arg, domain)) is not None:
            return found
    root = tree.op == "**" and enclose(tree.args[1], {}).fractional
    if tree.parameters or not (root or tree.op in ("log", "asin", "acos", "atanh")):
        return None
    room = tree.args[0] if tree.op in ("log", "**") else ONE - tree.args[0] ** 2
    values = (enclose(room, at({"x": x}, TINY**2)) for x in far_and_near(domain))
    return tree if any(value.negative for value in values) else None


def far_and_near(domain: Interval) -> list[Fraction]:
    """Points throughout a domain, towards its ends, and on every scale."""
    lo, hi = core_of(domain)
    scales = [
        sign * Fraction(137, 101) * Fraction(10) ** k for k in (-6, -3, -1, 1, 2, 3, 6) for sign in (1, -1)
    ]
    extra = [*scales, *(end + (hi - lo) * scale for end in (lo, hi) for scale in scales[:4])]
    return [*spots(domain, 8), *(x for x in extra if domain.lo < x < domain.hi)]


def pieces(tree: Node, domain: Interval) -> list[Interval]:
    """The domain, cut at the rational points where a kink or a pole is fixed."""
    cuts: set[Fraction] = set()
    for part in tree.walk():
        if not part.varies or part.parameters or part.op not in (*KINKS, "<", "<=", "**", "log"):
            continue
        if part.op == "Piecewise" or (part.op == "**" and (part.args[1].integer or 0) > 0):
            continue
        switch = part.args[0] - part.args[1] if part.op in ("Max", "Min", "<", "<=") else part.args[0]
        levels = range(0, 1)
        if (
            part.op == "floor"
            and (steps := enclose(part, {"x": domain})).bounded
            and steps.hi - steps.lo < 64
        ):
            levels = range(int(steps.lo), int(steps.hi) + 1)
        if (polynomial := _polynomial(switch)) is not None:
            cuts |= {Fraction(str(root)) for level in levels for root, _ in (polynomial - level).roots()}
    ends = [domain.lo, *sorted(cut for cut in cuts if domain.lo < cut < domain.hi), domain.hi]
    return [Interval.between(lo, hi) for lo, hi in pairwise(ends)]


def _factored(tree: Node) -> Node:
    """A polynomial with a repeated root as a product of powers. Anything else as it is."""
    if (polynomial := _polynomial(tree)) is None:
        return tree
    scale, factors = polynomial.factor_squarefree()
    if all(times == 1 for _, times in factors):
        return tree
    sums = (
        add(*(X**k * Fraction(str(c)) for k, c in enumerate(f.coeffs()))) ** times for f, times in factors
    )
    return mul(Fraction(str(scale)), *sums)


def _polynomial(tree: Node) -> Any:
    """The tree as a polynomial with rational coefficients, if it is one of modest degree."""
    powers = {} if tree.parameters else attempt(collected, tree, lambda factor: factor.varies)
    if not powers:
        return None
    found = [powers.pop(X**k, node(0)) for k in range(13)]
    if powers or any(c.op != "number" for c in found):
        return None
    return flint.fmpq_poly([flint.fmpq(*c.value.as_integer_ratio()) for c in found])
