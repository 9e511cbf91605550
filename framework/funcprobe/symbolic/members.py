"""Deciding whether a function of x is a member of a formula's class."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction

import numpy as np

from funcprobe.classes.checked import CheckedClass
from funcprobe.results import counted
from funcprobe.symbolic.deadline import attempt
from funcprobe.symbolic.fitting.formula_class import FormulaClass
from funcprobe.symbolic.identities import (
    combination,
    coordinates,
    interpolated,
    nonzero_at,
    probes,
    provably_independent,
    recognised,
    vanishes,
)
from funcprobe.symbolic.intervals import Interval, ball, enclose
from funcprobe.symbolic.inversion import Solution, solve_for
from funcprobe.symbolic.numeric import evaluate, rounding_error, to_float
from funcprobe.symbolic.shape import TINY, at, is_member, resolved, spots, unreal_part
from funcprobe.symbolic.spans import span_of
from funcprobe.symbolic.stages import SIGN, Stage, Y, stages
from funcprobe.symbolic.terms import expanded, is_plainly_zero
from funcprobe.symbolic.tree import HALF, ONE, PI, Node, bind, call, node

Values = Mapping[str, Node]
Answer = tuple[bool | None, Values | None, str]
_EQUAL = "with these parameters the difference is exactly zero"


def decide(tree: Node, function: Node, domain: Interval) -> Answer:
    """Whether the function is a member, its exact parameters if so, and the reason."""
    if (part := attempt(unreal_part, function, domain)) is not None:
        return False, None, f"{part} is not real on all of {domain}"
    found = attempt(lambda: list(stages(resolved(tree, domain), domain))) or []
    answers = (attempt(_by_span, tree, stage, function, domain) for stage in found)
    answer = (
        next(filter(None, answers), None)
        or attempt(_by_range, tree, function, domain)
        or attempt(_by_fitting, tree, function, domain)
    )
    if answer is None or (answer[0] and not attempt(is_member, function, domain, {})):
        return None, None, "neither a proof nor a refutation was found"
    return answer


def _by_span(tree: Node, stage: Stage, function: Node, domain: Interval) -> Answer | None:
    """A member lies in the span, and its coordinates there often leave just one candidate."""
    if (span := span_of(stage.tree)) is None or (mapped := _mapped(function, stage, domain)) is None:
        return None
    span = span.reduced(domain)
    target, basis = mapped[0] - span.fixed, span.functions
    outside = False, None, f"no member has its values at {counted(len(basis) + 1, 'point')}"
    if len(provably_independent([*basis, target], domain)) > len(basis):
        return outside
    # Multiplied out, a difference shows even when it is far below the precision of the balls.
    exact = attempt(interpolated, target, basis, domain) if len(basis) < 8 else None
    if exact and nonzero_at(expanded(target - combination(exact, basis)), domain) is not None:
        return outside
    if len(provably_independent(basis, domain)) < len(basis):
        return None
    if (weights := coordinates(target, basis, domain)) is None:
        return None
    return _candidate(
        tree, function, domain, solve_for(tree.parameters, span.weights, weights), mapped[1], stage
    )


def _mapped(function: Node, stage: Stage, domain: Interval) -> tuple[Node, Node] | None:
    """What the function is at this stage if it is a member, and its sign."""
    sign = ONE
    for step in stage.steps:
        if step.inverse is None or (x := nonzero_at(function, domain)) is None:
            return None
        if SIGN.name in step.inverse.names and enclose(function, at({"x": x})).negative:
            sign = -ONE
        function = bind(step.inverse, {Y.name: function, SIGN.name: sign})
    return (attempt(expanded, function) or function if stage.steps else function), sign


def _candidate(
    tree: Node, function: Node, domain: Interval, solution: Solution, sign: Node, stage: Stage
) -> Answer | None:
    values: dict[str, Node] = {}
    for name, value in solution.values.items():
        values[name] = expanded(resolved(bind(value, values | {SIGN.name: sign}), domain))
    if not all(enclose(value, {}).sharp and is_member(value, domain, {}) for value in values.values()):
        return None
    difference = bind(tree, values) - function
    if (x := nonzero_at(attempt(expanded, difference) or difference, domain)) is not None:
        reason = f"the only candidate differs from it at x = {float(x):.6g}"
        return (False, None, reason) if solution.forced else None
    plain = {name: recognised(ball(enclose(value, {}))) or value for name, value in values.items()}
    if is_plainly_zero(bind(tree, plain) - function):
        return _proved(tree, plain, [], domain)
    # An angle is hard to get back out of an arctangent, and the equations left unused say all the rest.
    angles = any(part.op == "atan" for value in values.values() for part in value.walk())
    if angles and solution.forced and not stage.steps:
        return _proved(tree, values, [bind(condition, values) for condition in solution.conditions], domain)
    return _proved(tree, values, [difference], domain)


def _by_range(tree: Node, function: Node, domain: Interval) -> Answer | None:
    for x in spots(domain, 8):
        around = at({"x": x}, TINY**2)
        if enclose(tree, around).avoids(enclose(function, around)):
            return False, None, f"no member has its value near x = {float(x):.6g}"
    return None


def _by_fitting(tree: Node, function: Node, domain: Interval) -> Answer | None:
    """Fit floats. That yields a certificate, or parameters whose exact form can be guessed."""
    cls = CheckedClass(FormulaClass(tree.text, domain))
    for places in (spots(domain, 24), probes([function], domain, 8)):
        x = np.array([to_float(place) for place in places])
        y, error = (how(function, {"x": x}) + 0 * x for how in (evaluate, rounding_error))
        if not (real := np.isfinite(y + error)).any():
            continue
        fit = cls.fit(x[real], y[real], (error + 1e-13 * (np.abs(y) + np.median(np.abs(y[real]))))[real])
        if fit.status == "inconsistent":
            return False, None, "its values at a few points fit no member"
        if fit.member is not None and np.isfinite(fit.member).all():
            values = dict(zip(tree.parameters, map(_guess, fit.member.tolist()), strict=False))
            if answer := _proved(tree, values, [bind(tree, values) - function], domain):
                return answer
    return None


def _guess(value: float) -> Node:
    """A simple constant near a float: a rational, perhaps times pi or under a root, exp or log."""
    size, sign = abs(value), -1 if value < 0 else 1
    forms: list[tuple[float, Callable[[Node], Node]]] = [
        (size, lambda q: q),
        (size / math.pi, lambda q: q * PI),
        (size * size, lambda q: q**HALF),
        (math.log(size or 1), lambda q: call("exp", q)),
        (math.exp(min(size, 20)), lambda q: call("log", q)),
    ]
    for inner, form in forms:
        guess = form(node(Fraction(min(inner, 1e300)).limit_denominator(1000))) * sign
        if abs(evaluate(guess, {}) - value) <= 1e-10 * (1 + size):
            return guess
    return node(Fraction(f"{value:.10g}"))


def _proved(tree: Node, values: Values, zeros: list[Node], domain: Interval) -> Answer | None:
    member = is_member(tree, domain, {name: enclose(value, {}) for name, value in values.items()})
    return (True, values, _EQUAL) if member and all(vanishes(zero, domain) for zero in zeros) else None
