"""Reading formulas. The text is never run: only what is listed here becomes part of a tree."""

import ast
import difflib
import keyword
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from funcprobe.arrays import Floats
from funcprobe.errors import InputError
from funcprobe.symbolic.numeric import evaluate
from funcprobe.symbolic.tree import MAX_BITS, ONE, PI, ZERO, Node, bits, node, symbol

MAX_LENGTH = 2000
MAX_DEPTH = 40
MAX_EXPONENT = 1000

_ARCS = ("asin", "acos", "atan", "asinh", "atanh")
_PLAIN = ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", *_ARCS, "erf", "Abs", "sign", "floor")
_DEFINED = {
    "sqrt": "u**(1/2)",
    "log2": "log(u)/log(2)",
    "log10": "log(u)/log(10)",
    "cot": "1/tan(u)",
    "sec": "1/cos(u)",
    "csc": "1/sin(u)",
    "sech": "1/cosh(u)",
    "coth": "1/tanh(u)",
    "erfc": "1 - erf(u)",
    "ceiling": "-floor(-u)",
    "Heaviside": "(1 + sign(u))/2",
}
FUNCTIONS = (*_PLAIN, *_DEFINED, "Max", "Min", "Piecewise")
_SPELLINGS = {name.lower(): name for name in FUNCTIONS} | {"ln": "log", "ceil": "ceiling"}
_SPELLINGS |= {f"arc{name[1:]}": name for name in _ARCS}

_TYPOGRAPHY = str.maketrans({"^": "**", "−": "-", "×": "*", "·": "*", "π": "pi", "²": "**2", "³": "**3"})
_NUMBER = r"(?<![\w.])(?>(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
_JUXTAPOSED = re.compile(rf"({_NUMBER}|\)) ?(\w+|\()|(\w+) (\w+)")


def parse(text: str, *, max_length: int = MAX_LENGTH) -> Node:
    """The tree of a formula, as it was written."""
    if not isinstance(text, str):
        raise InputError(f"a formula must be text, not {text!r}")
    if len(text) > max_length:
        raise InputError(f"a formula is limited to {max_length:,} characters, and this one has {len(text):,}")
    return _parse(text)


@dataclass(frozen=True)
class FormulaFunction:
    """A formula in x alone, as a function of arrays."""

    text: str

    def __call__(self, x: Floats) -> Floats:
        x = np.asarray(x, dtype=float)
        values: Floats = evaluate(_parse(self.text), {"x": x}) + np.zeros(x.shape)
        return values


def function_of(text: str, *, max_length: int = MAX_LENGTH) -> Callable[[Floats], Floats]:
    """A formula in x alone as a NumPy function, which can be pickled."""
    require_only_x(parse(text, max_length=max_length), text)
    return FormulaFunction(text)


def require_only_x(tree: Node, text: str) -> None:
    if tree.parameters:
        others = ", ".join(tree.parameters)
        raise InputError(f"{text!r} must be a formula in x alone, but it also has {others}")


def to_sympy(text: str, *, max_length: int = MAX_LENGTH, exact: bool = True) -> Any:
    """A formula in SymPy: with rationals and real symbols if `exact`, else with floats and plain ones."""
    from funcprobe.symbolic.bridge import sympy_of

    return sympy_of(parse(text, max_length=max_length), exact)


@lru_cache(maxsize=256)
def _parse(text: str) -> Node:
    source = " ".join(text.translate(_TYPOGRAPHY).split())
    try:
        _screen(source)
        tree = _Reader(source.encode()).value(ast.parse(source, mode="eval").body, 0)
        _weigh(tree)
        if "X" in tree.names and not tree.varies:
            raise ValueError("the variable is x, in lower case")
    except (SyntaxError, ValueError) as error:
        cause = error.msg if isinstance(error, SyntaxError) else error
        shown = text if len(text) <= 80 else f"{text[:77]}..."
        raise InputError(f"cannot read the formula {shown!r}: {cause}") from None
    except (RecursionError, MemoryError):
        raise InputError(f"a formula is limited to {MAX_DEPTH} levels of nesting") from None
    return tree


def _screen(source: str) -> None:
    """Name the common slips, for which Python's own messages would be no help."""
    if not source:
        raise ValueError("it is empty")
    if stray := re.search(r"[^\w .,+*/()<>=&|-]", source):
        raise ValueError(f"the character {stray[0]!r} has no meaning in a formula")
    for word in re.findall(r"[^\W\d]\w*", source):
        if keyword.iskeyword(word) and word != "True":
            raise ValueError(f"{word} is a reserved word: rename the parameter, or branch with Piecewise")
    if "|" in source and "piecewise" not in source.lower():
        raise ValueError("write Abs(u) for |u|")
    if (power := re.search(r"(\w+) ?\*\* ?(\d+) ?\(", source)) and power[1] in _SPELLINGS:
        raise ValueError(f"write {power[1]}(...)**{power[2]}")
    if pair := _JUXTAPOSED.search(source):
        left, right = filter(None, pair.groups())
        if left in _SPELLINGS:
            raise ValueError(f"write {left}({right})")
        left, right = left.replace(")", "(...)"), right.replace("(", "(...)")
        raise ValueError(f"write products with *, as in {left}*{right}")
    if re.search(r"(?<![<>])=", source):
        raise ValueError("= has no meaning here: give the right-hand side alone")


@dataclass(frozen=True)
class _Reader:
    source: bytes

    def value(self, item: ast.expr, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise RecursionError
        match item:
            case ast.Constant(value=int() | float()) if item.value is not True:
                return _literal(self._spelling(item))
            case ast.Name(id=name):
                return _name(name)
            case ast.UnaryOp(op=ast.UAdd() | ast.USub() as sign):
                operand = self.value(item.operand, depth + 1)
                return operand if isinstance(sign, ast.UAdd) else _joined("*", node(-1), operand)
            case ast.BinOp(op=ast.Pow()):
                return _raised(self.value(item.left, depth + 1), self.value(item.right, depth + 1))
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                return self._chain(item, "+", ast.Add, ast.Sub, depth)
            case ast.BinOp(op=ast.Mult() | ast.Div()):
                return self._chain(item, "*", ast.Mult, ast.Div, depth)
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                return self._call(name, item.args, depth + 1)
            case ast.Call(func=ast.Attribute(attr=name)) | ast.Attribute(attr=name):
                raise ValueError(f"write {name} with nothing before it")
            case ast.Compare():
                raise ValueError("comparisons belong in Piecewise((value, condition), ..., (value, True))")
        raise ValueError(f"{self._spelling(item)} is not arithmetic on real numbers")

    def _spelling(self, item: ast.expr) -> str:
        return self.source[item.col_offset : item.end_col_offset].decode()

    def _chain(self, item: ast.expr, op: str, direct: type, inverse: type, depth: int) -> Node:
        """A long sum or product is one level deep, and keeps its order."""
        operands = []
        while isinstance(item, ast.BinOp) and isinstance(item.op, (direct, inverse)):
            operand = self.value(item.right, depth + 1)
            if isinstance(item.op, inverse):
                operand = _joined("*", node(-1), operand) if op == "+" else _raised(operand, node(-1))
            operands.append(operand)
            item = item.left
        return reduce(lambda a, b: _joined(op, a, b), reversed(operands), self.value(item, depth + 1))

    def _call(self, spelling: str, items: list[ast.expr], depth: int) -> Node:
        if (name := _SPELLINGS.get(spelling.lower())) is None:
            near = difflib.get_close_matches(spelling, FUNCTIONS, n=1)
            near = ["**"] if spelling in ("pow", "power") else near
            hint = f"did you mean {near[0]}?" if near else f"for a product write {spelling}*(...)."
            raise ValueError(f"{spelling} is not a function; {hint} The functions are {', '.join(FUNCTIONS)}")
        if name == "Piecewise":
            return self._piecewise(items, depth)
        args = [self.value(item, depth + len(items) - 1) for item in items]
        if name in ("Max", "Min"):
            if len(args) < 2:
                raise ValueError(f"{name} takes two or more arguments")
            return reduce(lambda a, b: Node(name, (a, b)), args)
        if name == "log" and len(args) == 2:
            return _joined("*", Node("log", (args[0],)), _raised(Node("log", (args[1],)), node(-1)))
        if len(args) != 1:
            raise ValueError(f"{name} takes one argument, not {len(args)}")
        return _filled(_parse(_DEFINED[name]), args[0]) if name in _DEFINED else Node(name, (args[0],))

    def _piecewise(self, items: list[ast.expr], depth: int) -> Node:
        match items:
            case [ast.Tuple(elts=[value, ast.Constant(value=True)])]:
                return self.value(value, depth)
            case [ast.Tuple(elts=[value, condition]), _, *_]:
                first = self._condition(condition, depth), self.value(value, depth)
                return Node("Piecewise", (*first, self._piecewise(items[1:], depth + 1)))
        raise ValueError("write Piecewise((value, condition), ..., (value, True))")

    def _condition(self, item: ast.expr, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise RecursionError
        if isinstance(item, ast.BinOp) and isinstance(item.op, ast.BitAnd | ast.BitOr):
            both = self._condition(item.left, depth + 1), self._condition(item.right, depth + 1)
            return Node("&" if isinstance(item.op, ast.BitAnd) else "|", both)
        if not isinstance(item, ast.Compare) or len(item.ops) > 2:
            raise ValueError(f"{self._spelling(item)} is not a condition such as x < 0 or 0 <= x < 1")
        sides = [self.value(side, depth + 1) for side in (item.left, *item.comparators)]
        tests = [
            Node(
                "<" if isinstance(op, ast.Lt | ast.Gt) else "<=",
                (a, b) if isinstance(op, ast.Lt | ast.LtE) else (b, a),
            )
            for op, a, b in zip(item.ops, sides, sides[1:], strict=False)
        ]
        return reduce(lambda a, b: Node("&", (a, b)), tests)


def _literal(spelling: str) -> Node:
    """Decimals are exact, so that 0.1*3 - 0.3 is 0."""
    if re.search(r"[eE][-+]?0*[1-9]\d{4}", spelling):
        raise ValueError(f"numbers are limited to {MAX_BITS} bits")
    return _sized(Fraction(spelling))


def _sized(value: Fraction) -> Node:
    if bits(value) > MAX_BITS:
        raise ValueError(f"numbers are limited to {MAX_BITS} bits")
    return node(value)


def _name(name: str) -> Node:
    if name == "e":
        raise ValueError("e would be a parameter: write exp(x) for e**x, or give the parameter another name")
    if name in _SPELLINGS or name in FUNCTIONS:
        raise ValueError(f"{name} is a function: write {name}(...)")
    if name.startswith("_") or name in ("inf", "oo", "nan", "zoo"):
        raise ValueError(f"{name} is neither a real number nor a name for a parameter")
    return PI if name == "pi" else symbol(name)


def _joined(op: str, left: Node, right: Node) -> Node:
    if left.op == right.op == "number":
        return _sized(left.value + right.value if op == "+" else left.value * right.value)
    return Node(op, (*left.parts(op), right))


def _raised(base: Node, exponent: Node) -> Node:
    if base == ZERO and exponent.value < 0:
        raise ValueError("it divides by zero")
    if base.name == "E" and exponent.varies:
        raise ValueError("E would be a parameter: write exp(x) for E**x, or give the parameter another name")
    if base.op == "number" and (whole := exponent.integer) is not None:
        if abs(whole) * (bits(base.value) - 1) > MAX_BITS:
            raise ValueError(f"numbers are limited to {MAX_BITS} bits")
        return _sized(base.value**whole)
    return Node("**", (base, exponent))


def _filled(template: Node, argument: Node) -> Node:
    if not template.args:
        return argument if template.name else template
    return Node(template.op, tuple(_filled(arg, argument) for arg in template.args))


def _weigh(tree: Node) -> Fraction:
    """The product of nested exponents. Refuses huge ones, and constants that are not real."""
    weight = max(map(_weigh, tree.args), default=ONE.value)
    if tree.op == "**":
        weight *= max(abs(tree.args[1].value), ONE.value)
    if weight > MAX_EXPONENT:
        raise ValueError(f"exponents, multiplied where they are nested, are limited to {MAX_EXPONENT:,}")
    if tree.args and not tree.names and not math.isfinite(evaluate(tree, {})):
        raise ValueError(f"{tree} is not a real number within the range of floats")
    return weight
