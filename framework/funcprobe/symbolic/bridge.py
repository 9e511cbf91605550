"""Between trees and SymPy expressions."""

import operator
from typing import Any

import sympy

from funcprobe.errors import InputError
from funcprobe.symbolic.parser import MAX_EXPONENT
from funcprobe.symbolic.tree import Node

_OPERATIONS = {"+": sympy.Add, "*": sympy.Mul, "**": sympy.Pow, "&": sympy.And, "|": sympy.Or}
_OPERATIONS |= {"<": operator.lt, "<=": operator.le}


def sympy_of(tree: Node, exact: bool = True) -> Any:
    args = [sympy_of(arg, exact) for arg in tree.args]
    match tree.op:
        case "number":
            rational = sympy.Rational(tree.value.numerator, tree.value.denominator)
            simple = tree.value.denominator <= 2 and abs(tree.value) < 2**53
            return rational if exact or simple else sympy.Float(rational, 17)
        case "name":
            return sympy.Symbol(tree.name, real=exact or None)
        case "pi":
            return sympy.pi
        case "Piecewise":
            return sympy.Piecewise((args[1], args[0]), (args[2], True))
        case "exp" | "**" if _explosive(tree.op, args[-1]):
            return (sympy.exp if tree.op == "exp" else sympy.Pow)(*args, evaluate=False)
    return (_OPERATIONS.get(tree.op) or getattr(sympy, tree.op))(*args)


def _explosive(op: str, exponent: Any) -> bool:
    """Whether SymPy might work out a huge power on the spot, as it does for exp(10**10*log(9))."""
    large = any(abs(number) > MAX_EXPONENT for number in exponent.atoms(sympy.Rational))
    return large and (op == "**" or exponent.has(sympy.log))


class _Printer(sympy.StrPrinter):  # type: ignore[misc]
    def _print_Exp1(self, expr: Any) -> str:
        return "exp(1)"

    def _print_ImaginaryUnit(self, expr: Any) -> str:
        return "sqrt(-1)"

    def _print_Float(self, expr: Any) -> str:
        return repr(float(expr))


def text_of(expr: Any) -> str:
    """A SymPy expression as a formula."""
    if not isinstance(expr, sympy.Expr):
        raise InputError(f"a formula must be text or a SymPy expression, not {expr!r}")
    return str(_Printer().doprint(expr))
