import numpy as np
import pytest
import sympy
from scipy import stats
from scipy.interpolate import CubicSpline, PchipInterpolator, make_interp_spline
from sklearn.ensemble import GradientBoostingRegressor
from tests import specimens
from tests.specimens import polynomials, random_edges, scrambled, tax, with_glitches

import funcprobe as fp

EVEN, UNEVEN = np.linspace(0, 1, 101), random_edges(100, seed=5)
HEIGHTS = np.random.default_rng(1).normal(size=101)


def recover(f, cls, **options):
    return fp.recover(f, cls, **{"domain": (0, 1), "rng": 0} | options)


@pytest.mark.parametrize(
    ("f", "degree", "breaks", "kind", "error", "most"),
    [
        (lambda x: HEIGHTS[np.searchsorted(UNEVEN, x)], 0, UNEVEN[1:-1], "jump", 3e-16, 5500),
        (lambda x: np.interp(x, UNEVEN, HEIGHTS), 1, UNEVEN[1:-1], "kink", 1e-12, 1400),
        (CubicSpline(UNEVEN, HEIGHTS, bc_type="natural"), 3, UNEVEN[1:-1], "kink", 1e-7, 1800),
    ],
)
def test_a_hundred_pieces_cost_few_queries(f, degree, breaks, kind, error, most):
    fit = recover(f, f"polynomial({degree})", eps=0.01)
    assert fit.complete
    assert fit.fewest
    assert set(fit.kinds) == {kind}
    np.testing.assert_allclose(fit.breakpoints, breaks, rtol=0, atol=error)
    assert ((fit.brackets[:, 0] <= breaks) & (breaks <= fit.brackets[:, 1])).all()
    assert fit.queries <= most


@pytest.mark.parametrize(
    ("f", "degree", "domain", "breaks"),
    [
        (CubicSpline(EVEN, HEIGHTS), 3, (0, 1), EVEN[2:-2]),
        (CubicSpline(EVEN, np.sin(7 * EVEN)), 3, (0, 1), EVEN[2:-2]),
        (CubicSpline(1e9 + 1e3 * EVEN, HEIGHTS), 3, (1e9, 1e9 + 1e3), 1e9 + 1e3 * EVEN[2:-2]),
        (
            lambda x: np.interp(x / 3600, 3e5 + EVEN, HEIGHTS),
            1,
            (108e7, 108e7 + 3600),
            108e7 + 3600 * EVEN[1:-1],
        ),
        (PchipInterpolator(EVEN, HEIGHTS), 3, (0, 1), EVEN[1:-1]),
        (make_interp_spline(EVEN, HEIGHTS, k=2), 2, (0, 1), EVEN[1:-2] + 0.005),
        (polynomials(4, 9, equal=False), 9, (0, 1), random_edges(4)[1:-1]),
        (polynomials(3, 12, equal=False), 12, (0, 1), random_edges(3)[1:-1]),
        (specimens.relu_network(0)[0], 1, (-3, 3), specimens.relu_network(0)[1]),
        (CubicSpline(EVEN, np.exp(EVEN)), 3, (0, 1), EVEN[2:-2]),
        (lambda x: np.where(x < 0.97, -9.99e33, np.abs(x - 0.98)), 1, (0, 1), [0.97, 0.98]),
        (lambda x: np.where(x < 0.6, 1e12 * (1 + x), np.abs(x - 0.8) / 100), 1, (0, 1), [0.6, 0.8]),
        (lambda x: 1 + 1e-5 * np.abs(x * 20 % 2 - 1), 1, (0, 1), np.arange(1, 20) / 20),
        (lambda x: np.polyval([7e-4, -4.2105, 8442.05, -5642101.3], x), 3, (1990, 2020), []),
        (lambda x: x - np.maximum(x - 500.1, 0), 1, (0, 1e5), [500.1]),
        (
            lambda x: np.maximum(np.subtract.outer(x, [3.1, 4.1, 5.1]), 0) @ [1, -2, 1],
            1,
            (0, 100),
            [3.1, 4.1, 5.1],
        ),
        (lambda x: np.maximum(x - 0.9, 0).astype(np.float32).astype(float), 1, (0, 1), [0.9]),
        (np.floor, 1, (0, 500), np.arange(1, 500)),
        (lambda x: 0 if x < 1 else x, 1, (-1, 2), [1]),
        (lambda x: 1e9 + 0.01 * np.floor(3 * x), 1, (0, 1), [1 / 3, 2 / 3]),
        (lambda x: np.where(x < 0.2, 1e15, 1e-9 * np.abs(x - 0.5)), 1, (0, 1), [0.2, 0.5]),
        (lambda x: np.maximum(0.7 * x - 0.69, 0), 1, (0, 1), [0.69 / 0.7]),
        (lambda x: np.abs(x.astype(np.float32) - np.float32(0.3)) * np.float32(1.7), 1, (0, 1), [0.3]),
    ],
)
def test_the_default_tolerance_finds_every_piece_and_no_other(f, degree, domain, breaks):
    fit = recover(f, f"polynomial({degree})", domain=domain)
    assert fit.complete
    np.testing.assert_allclose(fit.breakpoints, breaks, rtol=0, atol=1e-5 * np.ptp(domain))


def test_a_time_zone_changes_on_the_hour():
    fit = recover(specimens.utc_offset("Europe/London"), "constant", domain=specimens.years(1990, 2020))
    assert fit.pieces == 61
    np.testing.assert_allclose(fit.breakpoints % 86400, 3600, atol=1e-5)


def test_a_tree_ensemble_breaks_at_its_thresholds():
    x = np.random.default_rng(0).random((500, 1))
    model = GradientBoostingRegressor(n_estimators=20, random_state=0).fit(x, np.sin(9 * x[:, 0]))
    trees = [tree.tree_ for tree in model.estimators_[:, 0]]
    thresholds = np.unique(np.concatenate([tree.threshold[tree.feature == 0] for tree in trees]))
    fit = recover(lambda x: model.predict(x[:, None]), "constant", vectorized=True)
    np.testing.assert_allclose(fit.breakpoints, thresholds, atol=1e-7)


@pytest.mark.parametrize("atol", [0.005, 0.01])
def test_a_tax_schedule_in_cents_reads_off(atol):
    fit = recover(tax, "polynomial(1)", domain=(0, 1e6), atol=atol, eps=1e-4)
    np.testing.assert_allclose(fit.breakpoints, specimens.TAX_BRACKETS[1:], atol=1)
    slopes = [float(sympy.sympify(formula).diff("x")) for formula in fit.formulas]
    np.testing.assert_allclose(slopes, specimens.TAX_RATES, atol=1e-6)
    assert fit.queries < 100_000


def test_the_fit_agrees_with_every_value_seen():
    f, seen = polynomials(30, 2, equal=False), []
    fit = recover(lambda x: seen.append(np.ravel(x)) or f(x), "polynomial(2)")
    x = np.concatenate(seen)
    assert fit.queries == len(x)
    assert 0 < x.min() < x.max() < 1
    np.testing.assert_allclose(fit(x), f(x), rtol=0, atol=10 * fit.atol)


@pytest.mark.parametrize("seed", range(20))
def test_a_jump_beside_a_crossing_of_its_pieces_is_no_kink(seed):
    def f(x):
        return np.where(x < 0.4, 1e3 * (x - 0.4001) + 50 * x * (x - 0.4001) ** 3, 0.4001 - x)

    fit = recover(f, "polynomial(5)", eps=0.1, rng=seed)
    assert fit.kinds == ("jump",)
    assert fit.breakpoints == pytest.approx([0.4], abs=1e-15)


def test_a_jump_at_zero_costs_no_more_than_another():
    at_zero, elsewhere = (recover(lambda x, t=t: x >= t, "constant", domain=(-1, 1)) for t in (0, 0.9))
    assert at_zero.breakpoints.tolist() == [0]
    assert at_zero.queries <= elsewhere.queries + 2


def test_a_fit_wrong_on_eps_passes_at_most_alpha_of_the_time():
    def f(x):
        return np.abs(x - 0.4) < 0.0026

    fits = [recover(f, "constant", eps=0.005, alpha=0.3, rng=seed) for seed in range(200)]
    assert 0 < np.mean([fit.pieces == 1 for fit in fits]) <= 0.3


@pytest.mark.parametrize(
    ("f", "degree", "domain", "word"),
    [
        (tax, 1, (0, 1e6), "rounded"),
        (lambda x: np.round(x**3, 4), 3, (0, 1), "rounded"),
        (lambda x: x + 1e-3 * scrambled(x.view(np.uint64)), 1, (0, 1), "noisy"),
        (np.sin, 0, (0, 6), "not piecewise"),
        (np.sin, 1, (0, 6), "smooth"),
        (np.exp, 3, (0, 1), "smooth"),
    ],
)
def test_other_functions_are_soon_incomplete_and_get_an_atol(f, degree, domain, word):
    fit = recover(f, f"polynomial({degree})", domain=domain)
    assert not fit.complete
    assert word in fit.reason
    assert f"atol={fit.suggested_atol:g}" in str(fit)
    assert fit.queries < 10_000


def test_the_suggested_atol_completes_a_rounded_function():
    atol = recover(tax, "polynomial(1)", domain=(0, 1e6)).suggested_atol
    assert recover(tax, "polynomial(1)", domain=(0, 1e6), atol=atol).pieces == 7


@pytest.mark.parametrize(
    ("f", "advice"), [(with_glitches(polynomials(5), 0.1), "distance"), (polynomials(10**7), "count")]
)
def test_the_wrong_question_names_the_right_one(f, advice):
    fit = recover(f, "constant")
    assert advice in fit.reason
    assert fit.queries < 10_000


def test_a_smooth_curve_gets_the_fewest_pieces_within_a_given_atol():
    fit, x = recover(np.square, "polynomial(1)", atol=1.4e-3, eps=0.01), np.linspace(0, 1, 10_001)
    assert fit.pieces == 10  # each spans sqrt(8·atol)
    assert (np.abs(fit(x) - x**2) > 1.4e-3).mean() < 0.01


@pytest.mark.parametrize("budget", [1, 120, 500])
def test_a_spent_budget_is_incomplete(budget):
    fit = recover(polynomials(10, 1), "polynomial(1)", budget=budget)
    assert not fit.complete
    assert fit.queries <= budget
    assert "budget" in str(fit)
    assert len(fit.to_dict()["formulas"]) == fit.pieces


def test_labels_come_back_as_they_were():
    fit = recover(
        lambda x: "cold" if x < 0 else 10**20 if x < 1 else 10**20 + 1, "constant", domain=stats.norm()
    )
    assert fit([-1, 0.5, 2]).tolist() == ["cold", 10**20, 10**20 + 1]


@pytest.mark.parametrize("kind", ["constants", "cubics", "spline", "sines", "gaussians", "formula"])
def test_a_table_is_cut_at_the_right_rows(kind):
    x, y, cls, cuts = specimens.table(20_000, 40, kind)
    fit = fp.recover(fp.Table(x, y), cls)
    assert fit.complete
    np.testing.assert_allclose(fit.breakpoints, x[cuts], rtol=0, atol=1e-7 if kind == "spline" else 1e-12)
    np.testing.assert_allclose(fit(x), y, rtol=1e-9, atol=10 * fit.atol)


def test_one_odd_row_in_a_long_table_is_found():
    x, y, cls, _ = specimens.table(50_000, 1, "sines")
    y[12_345] *= 0.5
    assert fp.recover(fp.Table(x, y), cls).breakpoints.tolist() == x[12_345:12_347].tolist()


def test_a_rounded_table_suggests_an_atol_that_works():
    x = np.linspace(0, 1e6, 5003)
    rough = fp.recover(fp.Table(x, tax(x)), "polynomial(1)")
    assert not rough.complete
    assert fp.recover(fp.Table(x, tax(x)), "polynomial(1)", atol=rough.suggested_atol).pieces == 7


def test_an_atol_of_zero_allows_for_the_rounding_of_the_fit():
    x = np.arange(21)
    fit = fp.recover(fp.Table(x, np.abs(x - 10) ** 3), "polynomial(3)", atol=0)
    assert fit.breakpoints == pytest.approx([10])
    assert fit.atol < 1e-10


def test_a_heavy_tail_neither_adds_pieces_nor_blurs_the_formulas():
    fit = recover(lambda x: np.abs(x - 0.3) ** 3, "polynomial(3)", domain=stats.cauchy())
    assert fit.formulas == ("-x**3 + 0.9*x**2 - 0.27*x + 0.027", "x**3 - 0.9*x**2 + 0.27*x - 0.027")


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_formulas_hold_at_extreme_scales(scale):
    fit = recover(lambda x: (x / scale) ** 3, "polynomial(3)", domain=(0, scale))
    assert float(fit.to_sympy().subs("x", 0.9 * scale)) == pytest.approx(0.729)


def test_a_table_of_few_significant_digits_looks_rounded():
    x = np.linspace(0, 10, 5000)
    y = [float(f"{value:.4g}") for value in np.interp(x, [0, 3, 7, 10], [0.5, 31.4, 2.7, 14.1])]
    rough = fp.recover(fp.Table(x, y), "polynomial(1)")
    assert not rough.complete
    assert fp.recover(fp.Table(x, y), "polynomial(1)", atol=rough.suggested_atol).pieces == 3
