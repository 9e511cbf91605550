"""The answers that the core derives from a class's formula."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from funcprobe.arrays import Floats
from funcprobe.classes.checked import CheckedClass
from funcprobe.errors import InputError
from funcprobe.symbolic.containment import membership
from funcprobe.symbolic.deadline import attempt, time_limit
from funcprobe.symbolic.domains import interval_of, no_member
from funcprobe.symbolic.fitting.curves import Curves
from funcprobe.symbolic.fitting.formula_class import FormulaClass
from funcprobe.symbolic.fitting.origins import CentredClass, symmetry_of
from funcprobe.symbolic.intervals import Interval
from funcprobe.symbolic.parser import parse
from funcprobe.symbolic.proofs import Proofs
from funcprobe.symbolic.spelling import spelled
from funcprobe.symbolic.tree import Node
from funcprobe.symbolic.verification import TIME_LIMIT


def formula_class(text: str, domain: tuple[float, float] | None) -> FormulaClass:
    tree = parse(text)
    with time_limit(TIME_LIMIT):
        interval = interval_of(domain, tree)
        if domain is not None and (cause := no_member(tree, interval)):
            raise InputError(f"the class {text} has no member: {cause}")
        symmetry = attempt(symmetry_of, tree, interval) if tree.varies and tree.parameters else None
    return FormulaClass(text, interval) if symmetry is None else CentredClass(text, interval, symmetry)


def evaluate(cls: CheckedClass, members: Floats, x: Floats) -> Floats:
    return _curves(cls, members.shape[1]).values(members, x)


def expression(cls: CheckedClass, member: Floats, lo: float, hi: float, tol: float) -> str:
    if "evaluate" in cls.hooks.implemented:
        # The member is the plugin's own vector, so find the formula's parameters from its values.
        x = np.linspace(lo, hi, 65)
        by_formula = CheckedClass(FormulaClass(str(cls.formula()), domain_of(cls)))
        y = cls.evaluate(member, x)
        fit = by_formula.fit(x, y, tol / 4) if np.isfinite(y).all() else None
        if fit is None or fit.member is None:
            return f"{cls.name}[{', '.join(map(repr, member.tolist()))}](x)"
        return by_formula.expression(fit.member, lo, hi, tol / 2)
    return spelled(_curves(cls, len(member)), member, lo, hi, tol)


def graph_dimension(cls: CheckedClass) -> float | None:
    proofs = _proofs(_tree(cls), domain_of(cls))
    with time_limit(TIME_LIMIT):
        high = proofs.high[0]
        return high if high < math.inf or proofs.rank[0] == math.inf else None


def zero_measure_crossings(cls: CheckedClass) -> bool | None:
    proofs = _proofs(_tree(cls), domain_of(cls))
    with time_limit(TIME_LIMIT):
        return proofs.crossings


def contains(cls: CheckedClass, expr: Any, domain: tuple[float, float] | None) -> bool | None:
    return membership(cls, expr, domain=domain).member


def domain_of(cls: CheckedClass) -> Interval:
    """Where a class is meant to be used, when no domain is given."""
    if isinstance(cls.plugin, FormulaClass):
        return cls.plugin.domain
    with time_limit(TIME_LIMIT):
        return interval_of(None, None if cls.formula() is None else _tree(cls))


@lru_cache(maxsize=64)
def _proofs(tree: Node, domain: Interval) -> Proofs:
    return Proofs(tree, domain)


def _tree(cls: CheckedClass) -> Node:
    try:
        return parse(cls.hooks("formula"))
    except InputError as error:
        raise cls.hooks.broken("formula", f"is of no use: {error}") from error


def _curves(cls: CheckedClass, size: int) -> Curves:
    if len(names := (tree := _tree(cls)).parameters) != size:
        raise cls.hooks.broken("fit", f"gives members of {size} numbers, but its formula has {list(names)}")
    return Curves(tree, names)
