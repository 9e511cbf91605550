import json

import numpy as np
import pytest
from scipy import stats
from scipy.interpolate import CubicSpline
from tests.specimens import polynomials, tax, utc_offset, with_glitches, years

import funcprobe as fp

K = 10**6
SPLINE = CubicSpline(np.linspace(0, 1, 101), np.random.default_rng(0).normal(size=101))


def verdicts(f, cls, pieces, runs, **options):
    options = {"domain": (0, 1), "eps": 0.1} | options
    return [fp.check(f, cls, pieces=pieces, rng=seed, **options) for seed in range(runs)]


@pytest.mark.parametrize(
    ("f", "cls", "pieces", "options"),
    [
        (utc_offset("America/New_York"), "constant", 51, {"domain": years(2000, 2025)}),
        (SPLINE, "polynomial(3)", 98, {"domain": (0, 1)}),
        (tax, "polynomial(1)", 7, {"domain": (0, 1e6), "atol": 0.005}),
    ],
)
def test_real_functions_pass_at_their_count_and_fail_at_a_third(f, cls, pieces, options):
    assert fp.check(f, cls, pieces=pieces, rng=0, **options).decision == "accept"
    witness = fp.check(f, cls, pieces=pieces // 3, rng=0, **options).witness
    assert len(witness) == pieces // 3
    for (x, y), (following, _) in zip(witness.sets, [*witness.sets[1:], ([np.inf], None)], strict=True):
        assert fp.function_class(cls).fit(x, y, options.get("atol", 1e-13)).status == "inconsistent"
        assert x[-1] <= following[0]


@pytest.mark.parametrize(
    ("f", "degree", "pieces", "decision", "most"),
    [
        (polynomials(K), 0, K, "accept", 20_000),
        (polynomials(K, equal=False), 0, K, "accept", 20_000),
        (polynomials(K, span=0.5), 0, K, "accept", 30_000),
        (polynomials(K, 3), 3, K, "accept", 40_000),
        (polynomials(K * 1000, 3), 3, K * 1000, "accept", 40_000),
        (polynomials(K * 5 // 4), 0, K, "reject", 1_500),
        (polynomials(K * 5 // 4, 3), 3, K, "reject", 5_000),
    ],
)
def test_a_million_pieces_cost_few_queries(f, degree, pieces, decision, most):
    results = verdicts(f, f"polynomial({degree})", pieces, 5)
    assert {result.decision for result in results} == {decision}
    assert np.median([result.queries for result in results]) <= most


@pytest.mark.parametrize(
    ("f", "cls", "pieces", "right"),
    [
        (polynomials(K, alternating=True), "constant", K, "accept"),
        (polynomials(K, alternating=True, equal=False), "constant", K, "accept"),
        (polynomials(K, 1, span=0.1), "polynomial(1)", K, "accept"),
        (polynomials(K * 113 // 100), "constant", K, "reject"),
        (polynomials(K * 126 // 100, alternating=True), "constant", K, "reject"),
        (polynomials(K * 13 // 10, span=0.5), "constant", K, "reject"),
        (with_glitches(polynomials(5), 0.12), "constant", K, "reject"),
        (with_glitches(polynomials(5), 0.101, scattered=False), "constant", K, "reject"),
        (with_glitches(polynomials(5), 0.101), "constant", 200, "reject"),
        (lambda x: np.sin(1000 * x), "polynomial(1)", 200_000, "reject"),
    ],
)
def test_wrong_verdicts_stay_under_alpha_on_hard_inputs(f, cls, pieces, right):
    decisions = [result.decision for result in verdicts(f, cls, pieces, 30, alpha=0.2)]
    assert "undecided" not in decisions
    assert decisions.count(right) >= 24


def test_a_function_made_from_the_runs_own_seed_is_judged_fairly():
    members = [polynomials(10**5, equal=False, seed=seed) for seed in range(60)]
    options = {"pieces": 10**5, "domain": (0, 1), "eps": 0.1}
    results = [fp.check(f, "constant", rng=seed, **options) for seed, f in enumerate(members)]
    assert sum(result.decision != "accept" for result in results) <= 3


@pytest.mark.parametrize("pieces", [20_000, 200_000])
def test_a_smooth_function_is_judged_by_how_many_pieces_it_needs(pieces):
    # A line is within atol of x² on a width of sqrt(8·atol), so it needs 50,000.
    result = fp.check(np.square, "polynomial(1)", pieces=pieces, domain=(0, 1), atol=5e-11, eps=0.1, rng=0)
    assert result.decision == ("accept" if pieces > 50_000 else "reject")


def test_few_pieces_cost_no_more_than_learning_them():
    f = polynomials(20, 2, equal=False)
    learned = fp.recover(f, "polynomial(2)", domain=(0, 1), eps=0.1, rng=0)
    assert verdicts(f, "polynomial(2)", 20, 1)[0].queries <= learned.queries


def test_a_pool_pays_only_for_its_own_points_and_once():
    rng = np.random.default_rng(0)
    pool, breaks, asked = rng.normal(size=500_000), np.sort(rng.normal(size=19_999)), []

    def label(x):
        asked.extend(x)
        return np.searchsorted(breaks, x)

    result = fp.check(fp.Pool(pool, label), "constant", pieces=20_000, eps=0.1, vectorized=True, rng=0)
    assert result.decision == "accept"
    assert result.queries == len(asked) == len(set(asked)) < 20_000
    assert np.isin(asked, pool).all()


@pytest.mark.parametrize("pieces", [5000, 10**6])
def test_a_pool_with_a_piece_for_each_row_is_accepted(pieces):
    assert verdicts(fp.Pool(np.arange(5000), abs), "constant", pieces, 1, domain=None)[0].decision == "accept"


def test_an_unknown_fit_hides_no_proof():
    # Zeros and one more point fit an absurdly steep member, which the class can neither give nor rule out.
    def f(x):
        return np.select([x < 3.1, x < 7.2], [np.exp(0.3 * x), 0], 2 * np.exp(-x))

    assert verdicts(f, "a*exp(b*x)", 2, 1, domain=(0, 10))[0].decision == "reject"


def test_float32_values_do_not_excuse_a_saw():
    def saw(x):
        return (x / 3600 % 1).astype(np.float32)

    assert verdicts(saw, "polynomial(1)", 1, 1, domain=(1.7e9, 1.7e9 + 604_800))[0].decision == "reject"


def test_rounding_of_x_is_covered_on_a_steep_piece_that_the_pilot_steps_over():
    def f(seconds):
        return np.interp(seconds / 3600, [472222, 472300, 472301, 472400], [0, 1, 50, 51])

    results = verdicts(f, "polynomial(1)", 3, 20, domain=(1.7e9, 1.7e9 + 6e5), eps=0.05)
    assert {result.decision for result in results} == {"accept"}


def test_a_sine_with_a_huge_phase_is_one_sine():
    assert verdicts(lambda x: np.sin(x + 1e6), "shifted-sine", 1, 1)[0].decision == "accept"


def test_tied_rows_weigh_as_many():
    # Half the rows share one x, and the rest are 0.25 away from 3,000 pieces.
    x = np.append(np.zeros(60_000), np.arange(1, 60_001))
    results = verdicts(fp.Pool(x, lambda x: x // 10), "constant", 3000, 10, domain=None)
    assert {result.decision for result in results} == {"reject"}


def test_the_law_decides_what_matters():
    def f(x):
        return np.where(x > 5, np.floor(x * 100), 0)

    assert verdicts(f, "constant", 1000, 1, domain=stats.norm(0, 0.5))[0].decision == "accept"
    assert verdicts(f, "constant", 1000, 1, domain=stats.expon(0, 50))[0].decision == "reject"


@pytest.mark.parametrize("pieces", [1, K])
def test_one_impossible_value_is_a_witness(pieces):
    result = verdicts(lambda x: 2 + x, "shifted-sine", pieces, 1)[0]
    assert result.witness.single_point
    assert "single point" in str(result)


@pytest.mark.parametrize("budget", [1, 10, 100, 1000])
def test_the_budget_is_kept(budget):
    calls = []
    result = verdicts(
        lambda x: calls.append(np.size(x)) or polynomials(K, 1)(x), "polynomial(1)", K, 1, budget=budget
    )[0]
    assert result.decision == "undecided"
    assert result.queries == sum(calls) <= budget


def test_a_result_replays_and_is_json_but_no_truth_value():
    first = fp.check(polynomials(K), "constant", pieces=K, domain=(0, 1), eps=0.2)
    again = fp.check(polynomials(K), "constant", pieces=K, domain=(0, 1), eps=0.2, rng=first.seed)
    assert json.loads(json.dumps(first.to_dict(), allow_nan=False)) == again.to_dict()
    with pytest.raises(TypeError, match="neither true nor false"):
        bool(first)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("eps", value) for value in (0, 1, np.nan, "0.1", 1e-12)],
        *[("alpha", value) for value in (-0.1, 1)],
        *[("pieces", value) for value in (0, 2.5, True, 10**13)],
        *[("domain", value) for value in (None, (1, 1), (2, 1), (0, np.inf), 5, (0, 1, 2))],
        *[("atol", value) for value in (-1, np.inf)],
        ("method", "fastest"),
        ("budget", 0),
        ("epsilon", 0.1),
    ],
)
def test_a_bad_option_is_named(name, value):
    with pytest.raises(fp.InputError, match=name):
        fp.check(np.sin, "constant", **{"pieces": 3, "domain": (0, 1), name: value})
