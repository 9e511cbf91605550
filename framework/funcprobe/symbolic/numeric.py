"""Evaluating a tree on arrays. Where it is not real, the value is NaN."""

import math
import sys
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from funcprobe.arrays import EPS
from funcprobe.symbolic.tree import Node

Inputs: TypeAlias = Mapping[str, Any]
_LARGEST = int(sys.float_info.max)


def _erf(u: Any) -> Any:
    from scipy.special import erf

    return erf(u)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "sinh", "tanh")},
    **{"erf": _erf, "Abs": np.abs, "sign": np.sign, "floor": np.floor, "Max": np.maximum, "Min": np.minimum},
    **{"<": np.less, "<=": np.less_equal, "&": np.logical_and, "|": np.logical_or, "Piecewise": np.where},
    "**": np.power,
}


def to_float(value: Fraction | float) -> float:
    return float(value) if -_LARGEST <= value <= _LARGEST else math.inf if value > 0 else -math.inf


def evaluate(tree: Node, inputs: Inputs) -> Any:
    """The value, given an array or a float for each name."""
    with np.errstate(all="ignore"):
        return _value(tree, inputs)


def rounding_error(tree: Node, inputs: Inputs) -> Any:
    """A bound on how far `evaluate` is from the exact value, taking the inputs as exact."""
    with np.errstate(all="ignore"):
        return _with_error(tree, inputs)[1]


def _value(tree: Node, inputs: Inputs) -> Any:
    match tree.op:
        case "number" | "pi":
            return np.float64(math.pi if tree.op == "pi" else to_float(tree.value))
        case "name":
            return inputs[tree.name]
        case "+":
            return reduce(np.add, (_value(arg, inputs) for arg in tree.args))
        case "*":
            product = _value(tree.args[0], inputs)
            for arg in tree.args[1:]:
                divides = arg.op == "**" and arg.args[1].integer == -1
                product = product / _value(arg.args[0], inputs) if divides else product * _value(arg, inputs)
            return product
        case "**" if (whole := tree.args[1].integer) in (2, 3, 4):
            return reduce(np.multiply, [_value(tree.args[0], inputs)] * whole)  # pow is slow below 0
    return _OPERATIONS[tree.op](*(_value(arg, inputs) for arg in tree.args))


def _with_error(tree: Node, inputs: Inputs) -> tuple[Any, Any]:
    if not tree.args:
        value = _value(tree, inputs)
        exact = tree.op == "name" or (tree.op == "number" and float(value) == tree.value)
        return value, 0.0 if exact else EPS * abs(value)
    values, errors = zip(*(_with_error(arg, inputs) for arg in tree.args), strict=True)
    value, error = values[0], errors[0]
    if tree.op in ("+", "*"):
        for other, slack in zip(values[1:], errors[1:], strict=True):
            if tree.op == "+":
                value, error = value + other, error + slack
            else:
                value, error = value * other, error * (abs(other) + slack) + slack * abs(value)
            error = error + EPS * abs(value)
        return value, error
    operation = _OPERATIONS[tree.op]
    value = operation(*values)
    if tree.op in ("<", "<=", "&", "|"):  # the error of a condition is positive where it is in doubt
        total = errors[0] + errors[1]
        return value, total if tree.op in "&|" else 1.0 * (abs(values[0] - values[1]) < total)
    if tree.op == "Piecewise":
        return value, np.where(error > 0, np.inf, np.where(values[0], errors[1], errors[2]))
    error = 4 * EPS * abs(value)
    for i, slack in enumerate(errors):
        if np.any(slack):
            low, high = (operation(*values[:i], values[i] + s * slack, *values[i + 1 :]) for s in (-2, 2))
            error = error + np.maximum(abs(low - value), abs(high - value))
    if tree.op in ("sin", "cos", "tan"):  # a shift by whole periods would go unseen
        error = np.where(errors[0] < 0.1, error, np.inf)
    return value, error
