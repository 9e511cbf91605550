"""Formulas as immutable trees.

The parser keeps the user's own tree, as simplifying it would drop side conditions: exp(log(x)) is
not x on the whole line. The constructors here do simplify, so what they build may be defined in
more places than what it was built from, and equals it wherever that is defined.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

MAX_BITS = 4096
COMPARISONS = ("<", "<=")
JUMPS = ("sign", "floor", "Piecewise")
KINKS = ("Abs", "Max", "Min", *JUMPS)


@dataclass(frozen=True, repr=False)
class Node:
    """`op` is "number", "name", "pi", "+", "*", "**", a function, or part of a condition.

    The arguments of "Piecewise" are a condition, the value where it holds, and the value elsewhere.
    """

    op: str
    args: tuple[Node, ...] = ()
    value: Fraction = Fraction(0)
    name: str = ""

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset([self.name] if self.name else []).union(*(arg.names for arg in self.args))

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """Every name but x, in alphabetical order."""
        return tuple(sorted(self.names - {"x"}, key=lambda name: (name.lower(), name)))

    @property
    def varies(self) -> bool:
        return "x" in self.names

    @property
    def integer(self) -> int | None:
        return int(self.value) if self.op == "number" and self.value.denominator == 1 else None

    @cached_property
    def text(self) -> str:
        return _text(self)

    def walk(self) -> Iterator[Node]:
        """Every node, the innermost first."""
        for arg in self.args:
            yield from arg.walk()
        yield self

    def parts(self, op: str) -> tuple[Node, ...]:
        """The summands or the factors, of which there may be just one."""
        return self.args if self.op == op else (self,)

    def __repr__(self) -> str:
        return self.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __add__(self, other: Operand) -> Node:
        return add(self, other)

    def __sub__(self, other: Operand) -> Node:
        return add(self, mul(-1, other))

    def __mul__(self, other: Operand) -> Node:
        return mul(self, other)

    def __truediv__(self, other: Operand) -> Node:
        return mul(self, power(other, -1))

    def __pow__(self, other: Operand) -> Node:
        return power(self, other)

    def __neg__(self) -> Node:
        return mul(-1, self)


Operand: TypeAlias = Node | Fraction | int


def node(value: Operand) -> Node:
    return value if isinstance(value, Node) else Node("number", value=Fraction(value))


def symbol(name: str) -> Node:
    return Node("name", name=name)


X, PI, ZERO, ONE, HALF = symbol("x"), Node("pi"), node(0), node(1), node(Fraction(1, 2))


def add(*terms: Operand) -> Node:
    flat = [part for term in terms for part in node(term).parts("+")]
    constant = sum(part.value for part in flat)
    rest = [part for part in flat if part.op != "number"] + ([node(constant)] if constant else [])
    return Node("+", tuple(rest)) if len(rest) > 1 else rest[0] if rest else ZERO


def mul(*factors: Operand) -> Node:
    flat = [part for factor in factors for part in node(factor).parts("*")]
    constant = math.prod(part.value for part in flat if part.op == "number")
    rest = ([node(constant)] if constant != 1 else []) + [part for part in flat if part.op != "number"]
    return ZERO if not constant else Node("*", tuple(rest)) if len(rest) > 1 else rest[0] if rest else ONE


def power(base: Operand, exponent: Operand) -> Node:
    base, exponent = node(base), node(exponent)
    whole = exponent.integer
    if whole == 0 or base == ONE:
        return ONE
    if whole == 1 or (base == ZERO and exponent.value > 0):
        return base
    if base.op == "exp":
        return call("exp", base.args[0] * exponent)
    if whole is None:
        if base.op == "**" and (inner := base.args[1].integer) and inner % 2 == 0:
            return power(call("Abs", base.args[0]), exponent * inner)
    elif base.op == "number":
        if base.value and abs(whole) * bits(base.value) <= MAX_BITS:
            return node(base.value**whole)
    elif base.op == "*":
        return mul(*(power(factor, whole) for factor in base.args))
    elif base.op == "**":
        return power(base.args[0], base.args[1] * whole)
    elif base.op == "Abs" and whole % 2 == 0:
        return power(base.args[0], whole)
    return Node("**", (base, exponent))


_AT_ZERO = {"exp": ONE, "cos": ONE, "cosh": ONE, "acos": Node("*", (HALF, PI)), "log": None}
_EXACT: dict[str, Callable[..., Fraction | int]] = {
    "Abs": abs,
    "sign": lambda value: (value > 0) - (value < 0),
    "floor": math.floor,
    "Max": max,
    "Min": min,
}
_UNDOES = {"exp": "log", "log": "exp", "sin": "asin", "cos": "acos", "tan": "atan"}
_UNDOES |= {"sinh": "asinh", "asinh": "sinh", "tanh": "atanh", "atanh": "tanh"}


def call(op: str, *args: Node) -> Node:
    """Any operation on its arguments."""
    if op in ("+", "*", "**"):
        return power(*args) if op == "**" else add(*args) if op == "+" else mul(*args)
    if op in _EXACT and all(arg.op == "number" for arg in args):
        return node(_EXACT[op](*(arg.value for arg in args)))
    if op == "Piecewise" and args[1] == args[2]:
        return args[1]
    if args == (ZERO,) and op != "list":
        return _AT_ZERO.get(op, ZERO) or Node(op, args)
    if (op, args) == ("log", (ONE,)):
        return ZERO
    if op == "atan" and args[0].integer in (1, -1):
        return PI * args[0] / 4
    if _UNDOES.get(op) == args[0].op:
        return args[0].args[0]
    if op == "Abs" and args[0].op == "*":
        return mul(*(call("Abs", factor) for factor in args[0].args))
    return Node(op, args)


def substitute(tree: Node, values: Mapping[Node, Node]) -> Node:
    """Replace subtrees, and simplify."""
    if tree in values or not tree.args:
        return values.get(tree, tree)
    return call(tree.op, *(substitute(arg, values) for arg in tree.args))


def bind(tree: Node, values: Mapping[str, Operand]) -> Node:
    """Give names values, and simplify."""
    return substitute(tree, {symbol(name): node(value) for name, value in values.items()})


def simplified(tree: Node) -> Node:
    return substitute(tree, {})


def occurrences(tree: Node, name: str) -> int:
    return sum(part.name == name for part in tree.walk())


def bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


_SLOPES: dict[str, Callable[[Node], Node]] = {
    "exp": lambda u: call("exp", u),
    "log": lambda u: u**-1,
    "sin": lambda u: call("cos", u),
    "cos": lambda u: -call("sin", u),
    "tan": lambda u: call("cos", u) ** -2,
    "sinh": lambda u: call("cosh", u),
    "cosh": lambda u: call("sinh", u),
    "tanh": lambda u: call("cosh", u) ** -2,
    "asin": lambda u: (ONE - u**2) ** -HALF,
    "acos": lambda u: -((ONE - u**2) ** -HALF),
    "atan": lambda u: (u**2 + 1) ** -1,
    "asinh": lambda u: (u**2 + 1) ** -HALF,
    "atanh": lambda u: (ONE - u**2) ** -1,
    "erf": lambda u: call("exp", -(u**2)) * 2 / PI**HALF,
    "Abs": lambda u: call("sign", u),
    "sign": lambda u: ZERO,
    "floor": lambda u: ZERO,
}


def derivative(tree: Node, name: str = "x") -> Node:
    """The derivative, away from kinks and jumps."""
    if name not in tree.names or not tree.args:
        return ONE if tree.name == name else ZERO
    args = tree.args
    if tree.op == "Piecewise":
        return call("Piecewise", args[0], derivative(args[1], name), derivative(args[2], name))
    slopes = [derivative(arg, name) for arg in args]
    match tree.op:
        case "+":
            return add(*slopes)
        case "*":
            return add(*(mul(*args[:i], slope, *args[i + 1 :]) for i, slope in enumerate(slopes)))
        case "**":
            return args[1] * args[0] ** (args[1] - 1) * slopes[0] + tree * call("log", args[0]) * slopes[1]
        case "Max" | "Min":
            return call("Piecewise", Node("<", args if tree.op == "Min" else args[::-1]), *slopes)
    return _SLOPES[tree.op](args[0]) * slopes[0]


def _text(tree: Node) -> str:
    """Text that parses to an equal function."""
    args = tree.args
    match tree.op:
        case "number" | "name" | "pi":
            return str(tree.value) if tree.op == "number" else tree.name or "pi"
        case "+":
            return " + ".join(_wrapped(arg, "+") for arg in args).replace("+ -", "- ")
        case "*" | "**" if tree.op == "*" or _divides(tree):
            factors = tree.parts("*")
            if (scale := factors[0].value).denominator > 1:  # pi/2 reads better than 1/2*pi
                whole = [node(scale.numerator)] * (scale.numerator != 1)
                factors = (*whole, *factors[1:], Node("**", (node(scale.denominator), node(-1))))
            above = "*".join(_wrapped(arg, "+") for arg in factors if not _divides(arg)) or "1"
            above = f"-{above[3:]}" if above.startswith("-1*") else above
            below = [Node("**", (arg.args[0], -arg.args[1])) for arg in factors if _divides(arg)]
            below = [arg.args[0] if arg.args[1] == ONE else arg for arg in below]
            return "/".join([above, *(_wrapped(arg, "+", "*", "number") for arg in below)])
        case "**" if args[1] == HALF:
            return f"sqrt({args[0]})"
        case "**":
            return "**".join(_wrapped(arg, "+", "*", "**", "number") for arg in args)
        case "<" | "<=":
            return f"{args[0]} {tree.op} {args[1]}"
        case "&" | "|":
            return f" {tree.op} ".join(f"({arg})" for arg in args)
        case "Piecewise":
            return f"Piecewise(({args[1]}, {args[0]}), ({args[2]}, True))"
    return f"{tree.op}({', '.join(arg.text for arg in args)})"


def _wrapped(tree: Node, *loose: str) -> str:
    op = "*" if _divides(tree) else tree.op
    return f"({tree})" if op in loose and not tree.text.isdigit() else tree.text


def _divides(tree: Node) -> bool:
    return tree.op == "**" and tree.args[1].value < 0
