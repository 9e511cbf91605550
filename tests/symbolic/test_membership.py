import pytest
import sympy

import funcprobe as fp

CASES = {
    "constant": (
        "0; cosh(x)**2 - sinh(x)**2; Max(x, 0) + Min(x, 0) - x; tan(x)*cos(x)/sin(x); sign(x)**2;"
        "log(2*exp(x)) - x; 0.1*3*x - 0.3*x; floor(1/(2 + x**2))",
        "atan(x) + atan(1/x); Piecewise((1, x > 100), (0, True)); 1 + x/10**300; Max(0, x - 10**9)",
    ),
    "polynomial(2)": (
        "sqrt(x**4 + 2*x**2 + 1); (x**3 - 1)/(x - 1); sign(x)*Abs(x)*x; log(2**x); Abs(x**2 - 2*x + 1);"
        "cosh(2*asinh(x))",
        "x*Abs(x); sqrt(x**2); exp(log(x)); sqrt(x)**2; asin(sin(x)); x**2 + sin(x)/10**40",
    ),
    "polynomial(20)": ("(x + 1)**20", "(x + 1)**21; exp(x)"),
    "shifted-sine": (
        "-sin(x); sin(2 - x); (sin(x) + cos(x))/sqrt(2); -0.6*sin(x) - 0.8*cos(x); sin(x + pi/7);"
        "2*tan(x/2)/(1 + tan(x/2)**2); cos(x + sqrt(2)); sin(x + 100)",
        "0; sin(2*x); Abs(sin(x)); sin(x)*(1 + 1/10**30); sin(x*(1 + 1/10**25)); 0.707*(sin(x) + cos(x))",
    ),
    "gaussian": (
        "exp(-(x + pi)**2/2)/sqrt(2)/sqrt(pi); exp(-(x - 1)**2/2 - log(2*pi)/2);"
        "exp(-(x - 1000)**2/2)/sqrt(2*pi); sqrt(exp(-(x - 3)**2)/(2*pi))",
        "0; -exp(-x**2/2)/sqrt(2*pi); 0.3989422804014327*exp(-x**2/2); exp(-x**2/2)/sqrt(2*pi) + 1/10**40",
    ),
    "a*exp(b*x)": ("2**x; -3*exp(x + 1); 0; 5", "x; exp(x) + 1"),
    "a*exp(b*x) + c": ("2*exp(3*x) + 1; 2**x - 1; 7", "x**2; sin(x)"),
    "(a*x + b)/(x + c)": ("1/x; (2*x + 1)/(3*x + 4)", "x**2"),
    "a*log(x) + b/x": ("log(1/x) + 3/x", "x"),
    "a**2*x": ("4*x", "-x"),
}


@pytest.mark.parametrize(
    ("cls", "expression", "member"),
    [(cls, e, not side) for cls, sides in CASES.items() for side in (0, 1) for e in sides[side].split(";")],
)
def test_contains(cls, expression, member):
    assert fp.function_class(cls).contains(expression) is member


def test_the_parameters_are_exact():
    assert fp.membership("shifted-sine", "cos(x)").parameters == {"t": "pi/2"}
    assert fp.membership("a*exp(b*x)", "-2**x").parameters == {"a": "-1", "b": "log(2)"}
    found = fp.membership("polynomial(2)", (sympy.Symbol("x") + sympy.E) ** 2)
    assert found.parameters == {"a0": "exp(2)", "a1": "2*exp(1)", "a2": "1"}


def test_a_free_power_of_x_is_read_on_positive_x_everywhere():
    assert fp.membership("a*x**b", "sqrt(4*x)").parameters == {"a": "2", "b": "1/2"}
    assert fp.verify("a*x**b").domain == (0, float("inf"))


def test_the_domain_matters():
    lines = fp.function_class("polynomial(1)")
    assert (lines.contains("Abs(x)"), lines.contains("Abs(x)", domain=(0, None))) == (False, True)


def test_an_expression_has_no_parameters():
    with pytest.raises(fp.InputError, match="also has a"):
        fp.function_class("constant").contains("a*x")


def test_a_plugin_without_a_formula_answers_for_itself():
    class Opaque(fp.FunctionClass):
        name = "opaque"

        @fp.hookimpl
        def fit(self):
            return fp.Fit.unknown()

        @fp.hookimpl
        def evaluate(self, x):
            return x

        @fp.hookimpl
        def contains(self, expr):
            return True if expr.is_polynomial() else None

    cls = fp.function_class(Opaque)
    assert (cls.contains("x**2"), cls.contains("sin(x)")) == (True, None)
    assert fp.verify(cls).passed is None
