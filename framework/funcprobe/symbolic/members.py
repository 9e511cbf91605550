"""Deciding whether a function of x is a member of a formula's class."""

from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from funcprobe.classes.checked import CheckedClass
from funcprobe.symbolic.deadline import ask_sympy, attempt
from funcprobe.symbolic.fitting.formula_class import FormulaClass
from funcprobe.symbolic.identities import (
    coordinates,
    nonzero_at,
    parsed,
    probes,
    provably_independent,
    vanishes,
)
from funcprobe.symbolic.intervals import Interval, enclose
from funcprobe.symbolic.inversion import solve_for
from funcprobe.symbolic.numeric import evaluate, rounding_error, to_float
from funcprobe.symbolic.shape import at, is_member, resolved, spots, unreal_part
from funcprobe.symbolic.spans import span_of
from funcprobe.symbolic.stages import SIGN, Stage, Y, stages
from funcprobe.symbolic.terms import expanded
from funcprobe.symbolic.tree import Node, bind, node

Values = Mapping[str, Node]
Answer = tuple[bool | None, Values | None, str]
_EQUAL = "with these parameters the difference is exactly zero"


def decide(tree: Node, function: Node, domain: Interval) -> Answer:
    """Whether the function is a member, its exact parameters if so, and the reason."""
    if (part := attempt(unreal_part, function, domain)) is not None:
        return False, None, f"{part} is not real on all of {domain}"
    found = attempt(lambda: list(stages(resolved(tree, domain), domain))) or []
    answers = (attempt(_by_span, tree, stage, function, domain) for stage in found)
    answer = next(filter(None, answers), None) or attempt(_by_fitting, tree, function, domain)
    if answer is None or (answer[0] and not attempt(is_member, function, domain, {})):
        return None, None, "neither a proof nor a refutation was found"
    return answer


def _by_span(tree: Node, stage: Stage, function: Node, domain: Interval) -> Answer | None:
    """A member lies in the span, and its coordinates there often leave just one candidate."""
    if (span := span_of(stage.tree)) is None:
        return None
    span, target, sign = span.reduced(domain), function, node(1)
    for step in stage.steps:
        if step.inverse is None or (x := nonzero_at(target, domain)) is None:
            return None
        if SIGN.name in step.inverse.names and enclose(target, at({"x": x})).negative:
            sign = node(-1)
        target = bind(step.inverse, {Y.name: target, SIGN.name: sign})
    target -= span.fixed
    if len(provably_independent([*span.functions, target], domain)) > len(span.functions):
        return False, None, f"no member has its values at {len(span.functions) + 1} points"
    if len(provably_independent(span.functions, domain)) < len(span.functions):
        return None
    if (weights := coordinates(target, span.functions, domain)) is None:
        return None
    solution = solve_for(tree.parameters, span.weights, weights)
    values: dict[str, Node] = {}
    for name, value in solution.values.items():
        values[name] = expanded(resolved(bind(value, values | {SIGN.name: sign}), domain))
    if not all(enclose(value, {}).bounded and is_member(value, domain, {}) for value in values.values()):
        return None
    difference = bind(tree, values) - function
    if (x := nonzero_at(difference, domain)) is not None:
        return (
            (False, None, f"the only candidate differs from it at x = {float(x):.6g}")
            if solution.forced
            else None
        )
    # Without a map in between, the equations that the solution left unused are all there is to prove.
    direct = solution.forced and not stage.steps and _are_angles(values)
    conditions = [bind(condition, values) for condition in solution.conditions] if direct else [difference]
    return _proved(tree, values, conditions, domain)


def _are_angles(values: Values) -> bool:
    return any(part.op == "atan" for value in values.values() for part in value.walk())


def _by_fitting(tree: Node, function: Node, domain: Interval) -> Answer | None:
    """Fit floats. That yields a certificate, or parameters whose exact form can be guessed."""
    cls = CheckedClass(FormulaClass(tree.text, domain))
    for places in (spots(domain, 24), probes([function], domain, 8)):
        x = np.array([to_float(place) for place in places])
        y, error = (how(function, {"x": x}) + 0 * x for how in (evaluate, rounding_error))
        real = np.isfinite(y + error)
        if not real.any():
            continue
        fit = cls.fit(x[real], y[real], (error + 1e-13 * (np.abs(y) + np.median(np.abs(y[real]))))[real])
        if fit.status == "inconsistent":
            return False, None, "its values at a few points fit no member"
        if fit.member is not None and (answer := _guessed(tree, function, domain, fit.member.tolist())):
            return answer
    return None


def _guessed(tree: Node, function: Node, domain: Interval, member: list[float]) -> Answer | None:
    exact = [Fraction(value).limit_denominator(10_000) for value in member]
    rough = [j for j, value in enumerate(member) if abs(exact[j] - value) > 1e-11 * (1 + abs(value))]
    guesses = dict(enumerate(map(node, exact)))
    if rough:
        guesses |= dict(
            zip(rough, parsed(ask_sympy("identify", [member[j] for j in rough])) or (), strict=False)
        )
    values = {name: guesses[j] for j, name in enumerate(tree.parameters)}
    return _proved(tree, values, [bind(tree, values) - function], domain)


def _proved(tree: Node, values: Values, zeros: list[Node], domain: Interval) -> Answer | None:
    member = is_member(tree, domain, {name: enclose(value, {}) for name, value in values.items()})
    return (True, values, _EQUAL) if member and all(vanishes(zero, domain) for zero in zeros) else None
