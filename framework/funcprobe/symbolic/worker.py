"""SymPy's share of the proofs. It runs in a child process, which may be ended at any moment."""

import faulthandler
import pickle
import sys
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import sympy

from funcprobe.symbolic.bridge import sympy_of
from funcprobe.symbolic.tree import Node

_X = sympy.Symbol("x", real=True)


def serve() -> None:
    while True:  # the end of the input raises, which ends the process
        arguments, seconds = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(seconds + 1, exit=True)  # in case the parent is gone
        try:
            answer = vanishes_near(*arguments)
        except Exception:
            answer = False
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def vanishes_near(tree: Node, x: Fraction | None, anchors: list[Fraction]) -> bool:
    """Whether a tree is zero around x, or else everywhere. It is analytic from x to each anchor."""
    expr = sympy_of(tree)
    if _is_zero(expr, x):
        return True
    slope = expr.diff(_X)
    flat = slope != 0 and anchors and _is_zero(slope, x)
    return bool((flat or slope == 0) and any(_is_zero(expr.subs(_X, sympy.Rational(a)), a) for a in anchors))


def _is_zero(expr: Any, x: Fraction | None) -> bool:
    return any(form == 0 for form in _forms(expr if x is None else _local(expr, sympy.Rational(x))))


def _forms(expr: Any) -> Iterator[Any]:
    """Expressions that vanish only if this one does, the cheapest first."""
    yield expr
    yield sympy.expand(sympy.numer(sympy.together(expr)))
    waves = (sympy.sin, sympy.cos, sympy.tan, sympy.cot, sympy.sinh, sympy.cosh, sympy.tanh)
    rewritten = sympy.expand(sympy.expand_trig(expr).rewrite(waves, sympy.exp))
    yield sympy.expand(sympy.numer(sympy.together(rewritten)))
    if not expr.free_symbols:
        yield sympy.expand_log(expr.rewrite(sympy.log), factor=True)
    yield sympy.simplify(expr)


def _local(expr: Any, x: Any) -> Any:
    """Split roots and logarithms of products, and open each Abs, as the signs at x allow."""

    def sign(part: Any) -> int:
        value = part.subs(_X, x).evalf(30, strict=True)
        if value == 0:
            raise ArithmeticError
        return 1 if value > 0 else -1

    def factors(product: Any) -> list[tuple[Any, Any]]:
        pairs = (factor.as_base_exp() for factor in sympy.Mul.make_args(sympy.factor(product)))
        return [(base * sign(base), exponent) for base, exponent in pairs]

    if expr.is_Atom:
        return expr
    expr = expr.func(*(_local(arg, x) for arg in expr.args))
    if isinstance(expr, sympy.Abs):
        return expr.args[0] * sign(expr.args[0])
    if isinstance(expr, sympy.log) and sign(expr.args[0]) > 0:
        return sympy.Add(*(k * sympy.log(base) for base, k in factors(expr.args[0])))
    if expr.is_Pow and not expr.exp.is_integer and expr.base.has(_X) and sign(expr.base) > 0:
        base = sympy.trigsimp(expr.base) if expr.base.has(sympy.sin, sympy.cos, sympy.sinh) else expr.base
        return sympy.Mul(*(root ** (k * expr.exp) for root, k in factors(base)))
    return expr
