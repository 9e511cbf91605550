import pickle

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import funcprobe as fp
from funcprobe.symbolic.parser import function_of, parse, to_sympy

X = np.array([0.3, 0.9, 1.7])


def compound(parts):
    return st.one_of(
        st.builds("({}{}{})".format, parts, st.sampled_from("+-*"), parts),
        st.builds("({}/(3 + cos({})))".format, parts, parts),
        st.builds("{}({})".format, st.sampled_from(["sin", "tanh", "abs", "-"]), parts),
        st.builds("({})**2".format, parts),
    )


ARITHMETIC = st.recursive(st.sampled_from(["x", "2", "0.25", "1e-1", "pi"]), compound, max_leaves=8)
PIECES = [*"xab()+-*/,.<>=&|_[]'\":; \n09ej", "**", "exp", "Piecewise", "Max", "True", "lambda", "__import__"]


@given(ARITHMETIC)
def test_a_formula_means_what_python_means(text):
    expected = eval(text, {"x": X, "pi": np.pi, "sin": np.sin, "cos": np.cos, "tanh": np.tanh}) + 0 * X
    for spelling in (text, parse(text).text, text.replace("**", "^")):
        assert function_of(spelling)(X) == pytest.approx(expected, rel=1e-9, abs=1e-9)
    assert float(to_sympy(text, exact=False).subs("x", X[0])) == pytest.approx(expected[0], abs=1e-9)


@settings(max_examples=500)
@given(st.one_of(st.text(max_size=30), st.lists(st.sampled_from(PIECES), max_size=12).map("".join)))
def test_any_text_gives_a_tree_or_a_clear_error(text):
    try:
        tree = parse(text)
    except fp.InputError:
        return
    assert parse(tree.text).names == tree.names


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2x", r"2\*x"),
        ("2(x + 1)", r"write products with \*"),
        ("(x + 1)(x + 2)", r"\(\.\.\.\)\*\(\.\.\.\)"),
        ("|x - t|", "Abs"),
        ("sin^2(x)", r"sin\(\.\.\.\)\*\*2"),
        ("pow(x, a)", r"did you mean \*\*"),
        ("a*X + b", "lower case"),
        ("E**(a*x)", "exp"),
        ("sin x", r"sin\(x\)"),
        ("sine(x)", "did you mean sin"),
        ("np.sin(x)", "nothing before it"),
        ("e**x", "exp"),
        ("lambda*x", "reserved word"),
        ("y = x", "right-hand side"),
        ("x < 1", "Piecewise"),
        ("Piecewise((1, x < 0))", "True"),
        ("exp(x, 2)", "one argument"),
        ("", "empty"),
        ("x/0", "divides by zero"),
        ("x*sqrt(-1)", "not a real number"),
        ("len([1, 2])*x", "no meaning"),
        ("9**9**9**9", "limited"),
        ("1e999999999*x", "limited"),
        ("((9*x)**999)**999", "limited"),
        ("x*exp(10**10*log(9))", "range of floats"),
        ("x*floor(exp(exp(exp(3))))", "range of floats"),
        ("sin(" * 50 + "x" + ")" * 50, "nesting"),
        ("x+" * 2000 + "x", "characters"),
    ],
)
def test_a_slip_is_named(text, message):
    with pytest.raises(fp.InputError, match=message):
        parse(text)


def test_text_is_never_run(tmp_path):
    with pytest.raises(fp.InputError):
        fp.verify(f"x + len(open({str(tmp_path / 'made')!r}, 'w').name)")
    assert not list(tmp_path.iterdir())


def test_decimals_are_exact_and_names_are_plain_symbols():
    assert to_sympy("0.1*3*x - 0.3*x") == 0
    assert to_sympy("E*I*gamma*x").free_symbols == set(sympy.symbols("E I gamma x", real=True))


def test_sympy_is_not_left_to_work_out_a_huge_power():
    assert to_sympy("exp(x + 10**10*log(9))").func is sympy.exp


def test_a_function_can_be_pickled_and_has_no_parameters():
    assert pickle.loads(pickle.dumps(function_of("2")))(X).tolist() == [2, 2, 2]
    with pytest.raises(fp.InputError, match="also has a"):
        function_of("a*x")
