"""The proofs stand on these rewritings and enclosures, so hold them against plain floats."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import funcprobe as fp
from funcprobe.symbolic.deadline import attempt
from funcprobe.symbolic.intervals import Interval, enclose
from funcprobe.symbolic.numeric import evaluate, rounding_error, to_float
from funcprobe.symbolic.parser import FUNCTIONS, parse
from funcprobe.symbolic.shape import at, bounds, resolved, spots
from funcprobe.symbolic.terms import expanded
from funcprobe.symbolic.tree import derivative


def compound(parts):
    return st.one_of(
        st.builds("({}{}{})".format, parts, st.sampled_from("+-*/"), parts),
        st.builds("{}({})".format, st.sampled_from(FUNCTIONS[:-3]), parts),
        st.builds("({})**({})".format, parts, st.sampled_from(["2", "3", "-1", "-2", "1/2", "a", "x"])),
        st.builds("{}({}, {})".format, st.sampled_from(["Max", "Min"]), parts, parts),
        st.builds("Piecewise(({}, x < {}), ({}, True))".format, parts, parts, parts),
    )


FORMULAS = st.recursive(st.sampled_from(["x", "x", "a", "2", "(1/2)", "pi"]), compound, max_leaves=6)
DOMAINS = st.sampled_from([(-2, 2), (0, 1), (1, 3), (-3, 0)]).map(
    lambda d: Interval.between(*map(Fraction, d))
)
A = {"a": Fraction(5, 8)}


def sampled(text, domain):
    """The tree, and the inputs and values at points where floats can be trusted."""
    try:
        tree = parse(text)
    except fp.InputError:
        assume(False)
    x = np.array(spots(domain, 9), dtype=float)
    y, error = (how(tree, {"x": x, "a": 5 / 8}) + 0 * x for how in (evaluate, rounding_error))
    good = (np.abs(y) < 1e6) & (error < 1e-10)
    assume(good.any())
    return tree, {"x": x[good], "a": 5 / 8}, y[good]


@settings(max_examples=150)
@given(FORMULAS, DOMAINS)
def test_rewriting_keeps_the_values(text, domain):
    tree, inputs, y = sampled(text, domain)
    for other in (parse(tree.text), resolved(tree, domain), attempt(expanded, tree) or tree):
        wrong = np.abs(evaluate(other, inputs) - y) > 1e-8 + rounding_error(other, inputs)
        assert not wrong.any()


@settings(max_examples=150)
@given(FORMULAS, DOMAINS)
def test_enclosures_hold_the_values_and_floats_keep_their_error_bound(text, domain):
    tree, inputs, y = sampled(text, domain)
    whole = bounds(tree, at(A) | {"x": domain})
    assert to_float(whole.lo) - 1e-9 <= y.min() <= y.max() <= to_float(whole.hi) + 1e-9
    exact = enclose(tree, at(A | {"x": Fraction(inputs["x"][0])}))
    error = Fraction(np.max(rounding_error(tree, inputs))) + Fraction(1, 10**300)
    assert exact.lo - error <= Fraction(y[0]) <= exact.hi + error


@pytest.mark.parametrize("name", FUNCTIONS[:-3])
def test_derivatives_match_differences(name):
    tree, x = parse(f"{name}(x**x/2)"), np.array([0.3, 0.8])
    slope = (evaluate(tree, {"x": x + 1e-6}) - evaluate(tree, {"x": x - 1e-6})) / 2e-6
    assert evaluate(derivative(tree), {"x": x}) + 0 * x == pytest.approx(slope, rel=1e-6)


def test_open_ends_settle_strict_signs():
    unit = {"x": Interval.between(Fraction(0), Fraction(1))}
    assert all(bounds(parse(text), unit).positive for text in ("1 - x**2", "-log(x)", "x - x**2", "sin(x)"))
    assert not any(
        bounds(parse(text), unit).nonzero for text in ("(x - 1/2)**2", "x**2*a**2", "floor(x + x)")
    )


def test_zero_times_a_pole_has_no_value():
    assert not enclose(parse("(x**3 - 1)/(x - 1)"), at({"x": Fraction(1)})).bounded
