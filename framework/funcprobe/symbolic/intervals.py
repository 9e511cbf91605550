"""Interval arithmetic with exact, possibly infinite and possibly open ends.

Open ends settle strict signs, such as that of 1 - x**2 on (0, 1). Arithmetic is done in rationals,
and functions are enclosed by Arb's balls.
"""

import math
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

import flint

from funcprobe.symbolic.deadline import tick
from funcprobe.symbolic.tree import Node, bits

End: TypeAlias = Fraction | float  # a float is infinite
_BITS = 512
_TURN = threading.RLock()
_HUGE = Fraction(2) ** 16384


class Interval(NamedTuple):
    lo: End
    hi: End
    open_lo: bool = False
    open_hi: bool = False

    @classmethod
    def point(cls, value: Fraction) -> "Interval":
        return cls(value, value)

    @classmethod
    def between(cls, lo: End, hi: End) -> "Interval":
        return cls(lo, hi, True, True)

    @property
    def positive(self) -> bool:
        return self.lo > 0 or (self.lo == 0 and self.open_lo)

    @property
    def negative(self) -> bool:
        return self.hi < 0 or (self.hi == 0 and self.open_hi)

    @property
    def nonzero(self) -> bool:
        return self.positive or self.negative

    @property
    def bounded(self) -> bool:
        return isinstance(self.lo, Fraction) and isinstance(self.hi, Fraction)

    @property
    def size(self) -> End:
        return max(-self.lo, self.hi)

    @property
    def sharp(self) -> bool:
        """A wide value at an exact point betrays a jump or a pole."""
        return self.bounded and (self.hi - self.lo) * 2**100 <= 1 + self.size

    def avoids(self, other: "Interval") -> bool:
        return _meet(self, other) is None

    @property
    def fractional(self) -> bool:
        """Whether it holds no whole number."""
        return self.bounded and math.ceil(self.lo) > self.hi

    @property
    def ends(self) -> tuple[tuple[End, bool], tuple[End, bool]]:
        return (self.lo, self.open_lo), (self.hi, self.open_hi)

    def __str__(self) -> str:
        return f"({', '.join(repr(float(end)).removesuffix('.0') for end in (self.lo, self.hi))})"


Box: TypeAlias = Mapping[str, Interval]
LINE = Interval.between(-math.inf, math.inf)
POSITIVE = Interval.between(Fraction(0), math.inf)
_UNIT = Interval(Fraction(-1), Fraction(1))
NON_NEGATIVE = Interval(Fraction(0), math.inf, False, True)
_OPEN_UNIT = Interval.between(Fraction(-1), Fraction(1))

# Where each strictly monotone function is real, and where its values lie.
MONOTONE = {
    "exp": (LINE, POSITIVE),
    "log": (POSITIVE, LINE),
    "sinh": (LINE, LINE),
    "asinh": (LINE, LINE),
    "tanh": (LINE, _OPEN_UNIT),
    "erf": (LINE, _OPEN_UNIT),
    "atanh": (_OPEN_UNIT, LINE),
    "atan": (LINE, LINE),
    "asin": (_UNIT, LINE),
    "acos": (_UNIT, NON_NEGATIVE),
}


def enclose(tree: Node, box: Box) -> Interval:
    """All values that the tree takes where it is real. A name that the box lacks may be anything."""
    if not tree.args:
        if tree.op == "pi":
            return _interval(_precisely(flint.arb.pi))
        return box.get(tree.name, LINE) if tree.name else Interval.point(tree.value)
    tick()
    if tree.op == "Piecewise":
        holds = truth(tree.args[0], box)
        return hull(*(enclose(tree.args[i], box) for i in {True: [1], False: [2], None: [1, 2]}[holds]))
    args = [enclose(arg, box) for arg in tree.args]
    u = args[0]
    match tree.op:
        case "+":
            return reduce(_plus, args)
        case "*":
            at_point = box.get("x", LINE).lo == box.get("x", LINE).hi
            singular = (
                at_point and not all(arg.bounded for arg in args) and any(arg[:2] == (0, 0) for arg in args)
            )
            return LINE if singular else reduce(_times, args)  # 0 times a pole can have any limit
        case "**":
            return _power(u, args[1], tree.args[1].integer)
        case "Abs" | "cosh":
            return _absolute(u) if tree.op == "Abs" else _monotone("cosh", _absolute(u), LINE, POSITIVE)
        case "Max":
            return _larger(u, args[1])
        case "Min":
            return _negated(_larger(_negated(u), _negated(args[1])))
        case "sign":  # here and for floor, a value right on a jump counts as lying on both sides
            return Interval(Fraction(1 if u.positive else -1), Fraction(-1 if u.negative else 1))
        case "floor" if u.bounded:
            lo = math.floor(u.lo) if u.open_lo else math.ceil(u.lo) - 1
            return Interval(Fraction(lo), Fraction(math.ceil(u.hi) - 1 if u.open_hi else math.floor(u.hi)))
        case "sin" | "cos" | "tan":
            return _periodic(tree.op, u)
    return _monotone(tree.op, u, *MONOTONE[tree.op]) if tree.op in MONOTONE else LINE


def truth(condition: Node, box: Box) -> bool | None:
    """Whether a condition holds throughout the box, fails throughout, or neither was shown."""
    left, right = condition.args
    if condition.op in "&|":
        both, decisive = (truth(left, box), truth(right, box)), condition.op == "|"
        return decisive if decisive in both else None if None in both else not decisive
    gap = enclose(right - left, box)
    return gap.positive if gap.nonzero else None


def hull(*parts: Interval) -> Interval:
    return _spanning([end for part in parts for end in part.ends])


def ball(interval: Interval) -> Any:
    """An Arb ball around an interval."""
    if not interval.bounded:
        return flint.arb("nan")
    lo, hi = (_precisely(flint.arb, flint.fmpq(*end.as_integer_ratio())) for end in interval[:2])
    return _precisely(lo.union, hi)


@contextmanager
def precision() -> Iterator[None]:
    """Arb's precision is global, so threads take turns at changing it."""
    with _TURN, flint.ctx.workprec(_BITS):
        yield


def _precisely(function: Callable[..., Any], *args: Any) -> Any:
    with precision():
        return function(*args)


def _interval(enclosure: Any) -> Interval:
    if not enclosure.is_finite():
        return LINE
    (middle, place), (radius, scale) = enclosure.mid().man_exp(), enclosure.rad().man_exp()
    if max(abs(place), abs(scale)) > 20_000:  # too long to write out
        far = abs(enclosure) > 1
        size = Interval(_HUGE, math.inf, True, True) if far else Interval.between(Fraction(0), 1 / _HUGE)
        extreme = abs(enclosure) > flint.arb(2) ** 16385 or abs(enclosure) < flint.arb(2) ** -16385
        return size if extreme and enclosure > 0 else _negated(size) if extreme and enclosure < 0 else LINE
    centre, room = int(middle) * Fraction(2) ** int(place), int(radius) * Fraction(2) ** int(scale)
    return Interval(centre - room, centre + room)


def _spanning(ends: list[tuple[End, bool]]) -> Interval:
    (lo, open_lo), (hi, closed_hi) = min(ends), max((value, not is_open) for value, is_open in ends)
    found = Interval(lo, hi, open_lo, not closed_hi)
    if any(isinstance(end, Fraction) and bits(end) > 32_768 for end in (lo, hi)):
        return _interval(ball(found))
    return found


def _negated(u: Interval) -> Interval:
    return Interval(-u.hi, -u.lo, u.open_hi, u.open_lo)


def _plus(u: Interval, v: Interval) -> Interval:
    lo = -math.inf if -math.inf in (u.lo, v.lo) else u.lo + v.lo
    hi = math.inf if math.inf in (u.hi, v.hi) else u.hi + v.hi
    return Interval(lo, hi, u.open_lo or v.open_lo, u.open_hi or v.open_hi)


def _times(u: Interval, v: Interval) -> Interval:
    def corner(a: End, open_a: bool, b: End, open_b: bool) -> tuple[End, bool]:
        if not (a and b):
            return Fraction(0), (open_a or a != 0) and (open_b or b != 0)
        if isinstance(a, float) or isinstance(b, float):
            return math.inf if (a > 0) == (b > 0) else -math.inf, True
        return a * b, open_a or open_b

    return _spanning([corner(*a, *b) for a in set(u.ends) for b in set(v.ends)])


def _larger(u: Interval, v: Interval) -> Interval:
    (lo, open_lo), (hi, closed_hi) = (
        max(u.ends[0], v.ends[0]),
        max((u.hi, not u.open_hi), (v.hi, not v.open_hi)),
    )
    return Interval(lo, hi, open_lo, not closed_hi)


def _absolute(u: Interval) -> Interval:
    folded = [(max(value, -value), is_open) for value, is_open in u.ends]
    return _spanning([*folded, (Fraction(0), False)] if u.lo < 0 < u.hi else folded)


def _power(base: Interval, exponent: Interval, whole: int | None) -> Interval:
    if whole is None:
        if base.lo < 0 and not exponent.fractional:
            return LINE  # a negative base is real under a whole exponent
        logarithm = _monotone("log", base, POSITIVE, LINE)
        found = _monotone("exp", _times(logarithm, exponent), LINE, POSITIVE)
        zero_to_any = [Interval(Fraction(0), Fraction(0 if exponent.positive else 1))]
        return hull(found, *([] if base.positive else zero_to_any))
    if whole < 0:
        if not base.nonzero:
            return POSITIVE if whole % 2 == 0 or base.lo == 0 < base.hi else LINE
        pole = math.inf if base.positive else -math.inf
        flipped = [(Fraction(0) if isinstance(v, float) else 1 / v if v else pole, o) for v, o in base.ends]
        return _power(_spanning(flipped), exponent, -whole)
    if whole * max((bits(end) for end in base[:2] if isinstance(end, Fraction)), default=0) > 32_768:
        half = (
            _power(_interval(ball(base)) if base.bounded else base, exponent, whole // 2)
            if whole > 1
            else base
        )
        square = _times(_absolute(half), _absolute(half))
        return base if whole == 1 else _times(square, base) if whole % 2 else square
    return _spanning(
        [(v**whole if whole else Fraction(1), o) for v, o in (base if whole % 2 else _absolute(base)).ends]
    )


def _monotone(name: str, u: Interval, domain: Interval, values: Interval) -> Interval:
    def image(value: End, is_open: bool) -> Interval:
        if isinstance(value, float) and name == "atan":
            return _interval(_precisely(getattr(flint.arb(value), name)))
        if (value == domain.lo and domain.open_lo) or (value == domain.hi and domain.open_hi):
            limit = values.lo if value == domain.lo else values.hi
            return Interval.between(limit, limit)
        found = _interval(_precisely(getattr(ball(Interval(value, value)), name)))
        return found._replace(open_lo=found.open_lo or is_open, open_hi=found.open_hi or is_open)

    if (inside := _meet(u, domain)) is None:
        return LINE
    return _meet(hull(*(image(*end) for end in set(inside.ends))), values) or values


def _meet(u: Interval, v: Interval) -> Interval | None:
    (lo, open_lo), (hi, closed_hi) = (
        max(u.ends[0], v.ends[0]),
        min((u.hi, not u.open_hi), (v.hi, not v.open_hi)),
    )
    empty = lo > hi or (lo == hi and (open_lo or not closed_hi))
    return None if empty else Interval(lo, hi, open_lo, not closed_hi)


def _periodic(name: str, u: Interval) -> Interval:
    if not u.bounded:
        return LINE if name == "tan" else _UNIT
    # The turning points and poles lie at whole quarter turns, and in between the function is monotone.
    quarters = _times(u, _interval(_precisely(lambda: 2 / flint.arb.pi())))
    first = math.floor(quarters.lo) + 1 if quarters.open_lo else math.ceil(quarters.lo)
    last = math.ceil(quarters.hi) - 1 if quarters.open_hi else math.floor(quarters.hi)
    turns = [k for k in range(first, min(last, first + 3) + 1) if k % 2 == (name != "cos")]
    if name == "tan" and turns:
        return LINE
    ends = (
        _interval(_precisely(getattr(ball(Interval(value, value)), name)))._replace(open_lo=o, open_hi=o)
        for value, o in set(u.ends)
    )
    found = hull(*ends, *(Interval.point(Fraction(1 if k % 4 < 2 else -1)) for k in turns))
    return found if name == "tan" else _meet(found, _UNIT) or _UNIT
