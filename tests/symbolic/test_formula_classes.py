import numpy as np
import pytest
from scipy.optimize import linprog

import funcprobe as fp
from funcprobe.symbolic.parser import function_of

PIECES = {
    "a*log(x) + b/x": ("2*log(x) + 3/x", "1/x - log(x)", "log(x)/2 - 4/x"),
    "a*sin(x) + b*cos(x) + c": ("sin(x)", "2*cos(x) + 1", "sin(x + 1) - 3"),
    "a*Abs(x - 1) + b*x + c": ("Abs(x - 1)", "2*x + 3", "7 - x"),
    "a*sin(x + t)": ("2*sin(x + 1)", "sin(x - 2)", "3*cos(x)"),
    "a*exp(b*x)": ("2*exp(x/2)", "-3*exp(-x)", "exp(x)/10"),
    "a*x**b": ("x", "1.5**2/x", "1.5**2/3.5**3*x**2"),
    "sqrt(a*x + b)": ("sqrt(x + 1)", "sqrt(3*x + 2)", "sqrt(10 - x)"),
    "a*exp(-(x - m)**2/(2*s**2))": ("2*exp(-(x - 1)**2)", "exp(-(x - 2)**2/4)", "3*exp(-2*(x - 4)**2)"),
    "(a*x + b)/(x + c)": ("(2*x + 1)/(x + 1)", "(x - 3)/(x + 4)", "(5*x + 2)/(x - 1)"),
    "(a*x + b)/(c*x + d)": ("(2*x + 1)/(x + 1)", "x - 3", "1/x"),
    "a*exp(b*x) + c": ("exp(x)", "exp(3 - x)", "exp(2*x - 7) + exp(-1/2) - 1"),
    "a*log(x - t) + b": ("log(x + 1)", "2*log(x + 3) + 1", "-log(x + 1/2)"),
}


def three_pieces(first, second, third):
    return function_of(f"Piecewise(({first}, x < 1.5), ({second}, x < 3.5), ({third}, True))")


@pytest.mark.parametrize("formula", PIECES)
def test_the_pieces_are_found_and_one_fewer_is_rejected(formula):
    f, options = three_pieces(*PIECES[formula]), {"domain": (0, 5), "rng": 0}
    fit = fp.recover(f, formula, eps=0.01, **options)
    assert fit.complete
    assert fit.breakpoints == pytest.approx([1.5, 3.5], abs=1e-6)
    for text, x in zip(fit.formulas, np.array([1, 2.5, 4.5]), strict=True):
        assert function_of(text)(x) == pytest.approx(f(x), abs=1e-8)
    assert fp.check(f, formula, pieces=2, **options).decision == "reject"


def test_without_a_certificate_a_failed_fit_is_never_a_rejection():
    f = three_pieces("sin(3*x)", "2*sin(5*x + 1)", "cos(2*x)")
    assert fp.check(f, "a*sin(w*x + t)", pieces=2, domain=(0, 5), rng=0, budget=400).decision == "undecided"


@pytest.mark.parametrize("formula", PIECES)
@pytest.mark.parametrize("tol", [1e-11, 1e-6, 1e-2])
def test_noise_within_the_tolerance_fits_in_wide_rows_and_is_never_rejected_in_tight_ones(formula, tol):
    cls, rng = fp.function_class(formula, (0, 5)), np.random.default_rng(0)
    widths = np.repeat([4, 1e-2, 1e-5, 1e-9, 1e-15], 10)[:, None]
    x = 0.7 + widths * np.sort(rng.random((len(widths), 12)))
    noise = np.sign(np.sin(x.view(np.int64) % 1009))  # a repeated x repeats its y
    fits = cls.fit_batch(x, function_of(PIECES[formula][0])(x) + 0.9 * tol * noise, np.full(x.shape, tol))
    assert not fits.inconsistent.any()
    assert fits.consistent[:10].all()


def test_linear_fits_agree_with_a_linear_programme():
    cls, rng = fp.function_class("a*sin(3*x) + b*x**2 + c*Abs(x)"), np.random.default_rng(1)
    for _ in range(40):
        x, y, tol = np.sort(rng.uniform(-3, 3, 15)), rng.normal(size=15), rng.uniform(0.5, 2, 15)
        basis = np.column_stack([np.sin(3 * x), x**2, np.abs(x)])
        rows = np.block([[basis, -tol[:, None]], [-basis, -tol[:, None]]])
        level = linprog([0, 0, 0, 1], rows, np.concatenate([y, -y]), bounds=(None, None)).fun
        assert cls.fit(x, y, tol * level * 1.001).status == "consistent"
        proof = cls.fit(x, y, tol * level * 0.999).certificate
        assert cls.fit(x[proof], y[proof], (tol * level * 0.999)[proof]).status == "inconsistent"


@pytest.mark.parametrize("formula", ["a*sin(x) + b*cos(x) + c", "a*cos(x) + b*sinh(x) + c"])
def test_a_cluster_fits_where_one_function_is_flat(formula):
    x = np.geomspace(1e-8, 1e-5, 30)[:, None] * np.linspace(-1, 1, 9)
    assert fp.function_class(formula).fit_batch(x, 1 + 2 * x, 0 * x + 1e-12).consistent.all()


def test_a_pole_between_the_points_is_not_taken_for_inconsistency():
    x = np.linspace(0, 1, 10)
    assert fp.function_class("(a*x + b)/(x + c)").fit(x, 1 / (x - 0.5), 1e-9).status == "consistent"


def test_a_tail_below_the_tolerance_fits():
    x = np.linspace(0, 100, 50)
    fit = fp.function_class("a*exp(b*x)").fit(x, -3 * np.exp(-x), 1e-10)
    assert fit.member[:2] == pytest.approx([-3, -1])


@pytest.mark.parametrize(
    ("formula", "first", "second"),
    [
        ("a*exp(b*x)", "exp((2000 - x)/2)", "exp(0.6*(2000 - x))"),
        ("a*b**x", "2**(x - 2000)", "3**(x - 2000)"),
        ("a*exp(b*x) + c", "1 + exp((x - 2000)/2)", "exp(0.6*(x - 2000)) - 4"),
        ("a*x**b", "(x/2000)**200", "(x/2000)**300"),
        ("a*x**5 + b*x**4 + c*x**3 + d*x**2 + f*x + g", "(x - 2003)**5", "(2017 - x)**4"),
    ],
)
def test_members_whose_parameters_overflow_or_cancel_are_found(formula, first, second):
    f, x = function_of(f"Piecewise(({first}, x < 2010), ({second}, True))"), np.array([2004.5, 2013.5])
    options = {"domain": (2000, 2020), "rng": 0, "budget": 6000}
    fit = fp.recover(f, formula, **options)
    assert fit.complete
    assert fit.breakpoints == pytest.approx([2010])
    assert [function_of(text)(at) for text, at in zip(fit.formulas, x, strict=True)] == pytest.approx(f(x))
    assert fp.check(f, formula, pieces=1, **options).decision == "reject"


@pytest.mark.parametrize(
    "formula", ["a*x**2 + b", "a*(1 - exp(b*x))", "a*x + a", "a*exp(b*x) + x", "a*x**b + x"]
)
def test_a_class_that_a_shift_changes_gains_no_members(formula):
    x = np.linspace(10, 12, 20)
    moved = function_of(formula.replace("a", "2").replace("b", "0.3"))(x - 10)
    assert fp.function_class(formula, (1, 20)).fit(x, moved, 1e-9).status != "consistent"


def test_a_member_stays_real_beyond_its_points():
    cls = fp.function_class("a*sqrt(x)**2 + b", (0, 20))
    assert cls.evaluate(cls.fit([10, 11, 12], [21, 23, 25], 1e-9).member, np.ones(1)) == pytest.approx(3)


@pytest.mark.parametrize("formula", ["a*exp(b*x)", "a*x**b"])
def test_a_piece_that_is_zero_is_written_as_zero(formula):
    fit = fp.recover(three_pieces("2", "0", "-3"), formula, domain=(0, 5), rng=0, budget=8000)
    assert fit.formulas == ("2", "0", "-3")
    assert fit.breakpoints == pytest.approx([1.5, 3.5])


def test_a_row_at_the_very_end_of_a_table_counts_as_it_is():
    x = np.arange(10.0)
    assert fp.recover(fp.Table(x, 2 * np.sign(x) + 1), "a*sign(x) + b").pieces == 1


def test_the_screen_finds_the_jumps_of_a_large_table():
    x = np.linspace(0.1, 5, 40_000)
    flags = fp.function_class("a*log(x) + b/x").screen(
        x, three_pieces(*PIECES["a*log(x) + b/x"])(x), 0 * x + 1e-10
    )
    assert x[:-2][flags].round(2).tolist() == [1.5, 1.5, 3.5, 3.5]


def test_a_class_without_members_on_the_domain_is_refused():
    with pytest.raises(fp.InputError, match="not real"):
        fp.check(np.sin, "a*log(x)", pieces=1, domain=(-1, 1))


@pytest.mark.parametrize("tol", [1e-10, 1e-2])
@pytest.mark.parametrize("place", [0, 13, 29])
def test_one_wild_point_among_rounded_ones_is_proved_inconsistent(place, tol):
    x = np.linspace(142, 158, 30)
    y = np.round(-1.78 * np.exp(0.011 * x) / tol) * tol
    y[place] += 800
    assert fp.function_class("a*exp(b*x) + c").fit(x, y, tol).status == "inconsistent"
