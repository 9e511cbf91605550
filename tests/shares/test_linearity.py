import json
import math
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import funcprobe as fp
from funcprobe.shares.probe import BATCH_COORDINATES
from funcprobe.testing.cube import ishigami, majority, monomials, near_linear, sparse_mix, tribes


def measure(known, seed=0, **options):
    return fp.linearity(known, known.n, rng=seed, **(dict(known.options) | options))


@pytest.mark.parametrize(
    ("known", "most"),
    [
        (majority(101), 7_000),
        (sparse_mix(100), 15_000),
        (tribes(100), 22_000),
        (near_linear(100), 2_500),
        (ishigami(500), 10_000),
    ],
    ids=["majority", "sparse", "tribes", "near-linear", "ishigami"],
)
def test_cost_and_coverage(known, most):
    """The cost of these two methods does not depend on n, so a small one keeps the test quick."""
    results = [
        measure(known, seed, method="crossed" if "inputs" in known.options else "folded")
        for seed in range(30)
    ]
    assert np.median([r.queries for r in results]) <= most
    assert sum(r.low <= known.share <= r.high for r in results) >= 28
    assert all(r.complete and r.high - r.low <= 0.04 + 1e-9 for r in results)


def test_one_dominant_interaction_has_no_long_tail_of_cost():
    parity = monomials(200, {(7, 50, 199): 1})
    assert max(measure(parity, seed, method="folded").queries for seed in range(10)) < 40_000


def test_the_fields_agree_with_each_other_and_with_the_truth():
    result = fp.linearity(lambda x: 5 + 3 * x[:, 0] + 4 * x[:, 1] * x[:, 2], 3000, rng=1)
    assert result.share == pytest.approx(result.weight / result.variance)
    assert (result.weight, result.variance, result.mean) == pytest.approx((9, 25, 5), rel=0.06)
    assert (result.distance_to_affine, result.distance_to_linear) == pytest.approx((16, 41), rel=0.06)
    assert result.trace[-1] == (result.queries, result.low, result.high)
    assert "asymptotic" in str(result)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["share"] == result.share


@pytest.mark.parametrize(("scale", "offset"), [(1e6, 0), (1, 1e6), (-1e-6, 1), (1e-170, 0), (1e150, 0)])
def test_scale_and_offset_change_nothing(scale, offset):
    known = majority(1201)
    plain, moved = measure(known), fp.linearity(lambda x: scale * known(x) + offset, known.n, rng=0)
    assert moved.queries == plain.queries
    assert moved.share == pytest.approx(plain.share, abs=1e-9)


def test_batches_are_bounded_and_every_query_is_counted():
    shapes = []

    def f(x):
        shapes.append(x.shape)
        assert x.dtype == np.float64
        assert abs(x[0, -1]) == 1
        return x[:, 0]

    tracemalloc.start()
    result = fp.linearity(f, 200_000, rng=0, min_queries=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sum(m for m, _ in shapes) == result.queries
    assert max(m * n for m, n in shapes) <= BATCH_COORDINATES
    assert peak < 100e6


@pytest.mark.parametrize("budget", [1, 30, 500, 3000])
@pytest.mark.parametrize(
    "known", [tribes(3000), tribes(30), ishigami(40)], ids=["folded", "small", "crossed"]
)
def test_a_budget_ends_the_run_incomplete(known, budget):
    result = measure(known, budget=budget, threshold=known.share)
    assert result.queries <= budget
    assert not result.complete
    assert result.low <= known.share <= result.high
    assert "raise budget" in str(result)


def test_a_fixed_size_over_budget_is_refused_with_an_eps_that_fits():
    with pytest.raises(fp.BudgetError, match=r"eps=0\.125 would fit"):
        fp.linearity(pytest.fail, 100, method="chebyshev", budget=10**6)


def test_the_floor_finds_a_rare_event():
    def spiked(x):
        return x[:, 20] + 64 * (x[:, :12].min(axis=1) > 0)

    careful = fp.linearity(spiked, 1200, rng=0, eps=0.1, min_queries=40_000, budget=60_000)
    assert careful.queries >= 40_000
    assert careful.low < 0.51
    assert careful.rarest_event == 3 / careful.queries


@pytest.mark.parametrize("options", [{}, {"bound": 1}, {"inputs": stats.uniform()}])
def test_a_constant_has_no_share(options):
    result = fp.linearity(lambda x: np.full(len(x), 0.1), 1200, rng=0, threshold=0.5, **options)
    assert math.isnan(result.share)
    assert (result.low, result.high, result.variance, result.decision) == (0, 1, 0, "undecided")
    assert "did not vary" in result.reason


@pytest.mark.parametrize(("threshold", "decision"), [(0, "accept"), (0.6, "accept"), (0.67, "reject")])
def test_a_threshold_is_decided(threshold, decision):
    result = measure(majority(1201), threshold=threshold)
    assert result.decision == decision
    assert str(result).startswith(decision.capitalize())


def test_a_bound_gives_an_interval_that_survives_a_hidden_event():
    """The event has chance 1/1024 and nearly half of the variance, so short runs often miss it."""

    def spiked(x):
        return 0.03 * x[:, 10] + 0.9 * (x[:, :10].min(axis=1) > 0)

    share = fp.linearity(spiked, 11).share
    results = [fp.linearity(spiked, 40, bound=1, budget=700, rng=seed) for seed in range(30)]
    assert all(r.interval == "finite-sample" and r.low <= share <= r.high for r in results)
    unbounded = [fp.linearity(spiked, 40, budget=700, rng=seed) for seed in range(30)]
    assert sum(r.low > share for r in unbounded) > 5


@pytest.mark.parametrize(
    ("inputs", "f", "share"),
    [
        (["a", "b", "c"], lambda x: (x[:, 0] == "a") & (x[:, 1] == "a"), 0.5),
        (stats.bernoulli(0.2), lambda x: x[:, 0] * x[:, 1], 1 / 3),
        (stats.norm(1, 1), lambda x: x[:, 0] * x[:, 1], 2 / 3),
        (np.linspace(0, 1, 100_000), lambda x: x[:, 0] * x[:, 1], 6 / 7),
        (stats.poisson(3), lambda x: x[:, 0] * x[:, 1], 6 / 7),
        ([["a", "b", "c"], stats.uniform()] * 15, lambda x: (x[:, 0] == "a") * x[:, 1].astype(float), 7 / 9),
        ([[0, 1], [2, 4]] * 15, lambda x: x[:, 0] * x[:, 1], 10 / 11),
        (stats.norm, lambda x: np.sign(x.sum(axis=1)), 0.645),
    ],
    ids=["labels", "biased", "gaussian", "long list", "poisson", "mixed", "two cubes", "dense"],
)
@pytest.mark.parametrize("method", ["auto", "crossed"])
def test_the_additive_share_under_other_laws(inputs, f, share, method):
    assert fp.linearity(f, 30, inputs=inputs, method=method, rng=0).share == pytest.approx(share, abs=0.025)


@pytest.mark.parametrize("method", ["folded", "regression", "pairs"])
def test_a_square_is_additive_but_not_linear(method):
    def f(x):
        return x[:, 0] + (x[:, 1] - 3) ** 2 / 4

    assert fp.linearity(f, 20, inputs=stats.norm(3, 2), rng=0).low > 0.97
    linear = fp.linearity(f, 20, inputs=stats.norm(3, 2), of="linear", method=method, rng=0)
    assert linear.share == pytest.approx(2 / 3, abs=0.025)


@pytest.mark.parametrize(("n", "level", "eps"), [(30, 2, 0.02), (100, 2, 0.05), (20, 3, 0.05), (100, 3, 0.2)])
def test_higher_levels(n, level, eps):
    known = sparse_mix(n, level)
    result = measure(known, eps=eps)
    assert result.method == "levels"
    assert result.low <= known.share <= result.high


def test_a_scikit_learn_predict_is_a_function():
    from sklearn.tree import DecisionTreeClassifier

    x = np.random.default_rng(0).choice([-1.0, 1.0], (500, 40))
    tree = DecisionTreeClassifier(random_state=0).fit(x, x[:, :3].sum(axis=1) > 0)
    assert fp.linearity(tree.predict, 40, rng=0).share == pytest.approx(0.75, abs=0.02)


def test_one_point_at_a_time_and_another_dtype():
    def f(x):
        assert x.dtype == np.int8
        return int(x[0]) * int(x[1]) + int(x[2])

    assert fp.linearity(f, 3, dtype="int8").share == pytest.approx(0.5)


def test_a_ledger_resumes_the_same_run(tmp_path):
    known, ledger = majority(1201), tmp_path / "paid"
    first, second = (fp.linearity(known, known.n, ledger=ledger) for _ in range(2))
    assert second.share == first.share
    assert second.queries < 20


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n": None}, "how many inputs"),
        ({"n": 0}, "n must be"),
        ({"n": 10**9}, "limited to"),
        ({"eps": 0}, "eps"),
        ({"eps": 1e-9}, "at least"),
        ({"alpha": 1}, "alpha"),
        ({"of": "affine"}, "of must be"),
        ({"level": 4}, "levels 2 and 3"),
        ({"bound": -1}, "positive"),
        ({"bound": 0.5}, "beyond bound"),
        ({"threshold": 90}, "threshold"),
        ({"method": "chebychev"}, "nearest are chebyshev"),
        ({"method": "pairs(3)"}, "at least 16"),
        ({"method": "chebyshev", "inputs": stats.norm()}, "fair bits"),
        ({"inputs": [[0, 1]] * 3}, "lists 3"),
        ({"inputs": []}, "at least one value"),
        ({"inputs": stats.gamma}, "frozen"),
        ({"inputs": stats.norm(0, -1)}, "invalid"),
        ({"inputs": (-0.5, 0.5)}, "range or two values"),
        ({"inputs": ["a", "b", "c"], "of": "linear"}, "no slope"),
        ({"inputs": ["a", "b"]}, "no number"),
        ({"dtype": "uint8"}, "cannot hold"),
        ({"dtype": int, "inputs": stats.norm()}, "cannot hold"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(fp.FuncprobeError, match=cause):
        fp.linearity(lambda x: x[:, 0], **({"n": 40} | options))


def test_a_plan_compares_the_estimators_and_predicts_the_choice():
    for n, method in [(8, "exact"), (100, "regression"), (10**6, "folded")]:
        assert fp.plan_linearity(n).method == method
    assert measure(sparse_mix(100)).method == "regression"
    plan = fp.plan_linearity(10**6)
    assert plan.queries is None
    assert "chebyshev" in str(plan)
    assert fp.plan_linearity(10**6, method="chebyshev").queries == 2 * 96 * 7**3 * 64**2


@pytest.mark.parametrize("n", [4, 50])
@pytest.mark.parametrize("offset", [2**60, 10**30, Fraction(10**30, 3)])
def test_an_offset_does_not_blur_exact_values(n, offset):
    def f(x):
        return (x[:, 0] + x[:, 1] * x[:, 2]).astype(np.int64)

    def shifted(x):
        return (f(x) if offset == 2**60 else f(x).astype(object)) + offset

    assert fp.linearity(shifted, n, rng=0).share == pytest.approx(fp.linearity(f, n, rng=0).share)


def test_a_tiny_alpha_has_a_finite_cost():
    result = fp.linearity(lambda x: x[:, 0] + x[:, 1] * x[:, 2], 50, eps=0.1, alpha=1e-18, rng=0)
    assert result.complete
    assert result.low <= 0.5 <= result.high


def test_a_heavy_tail_does_not_stop_the_run_early():
    options = {"inputs": stats.norm(), "of": "linear", "eps": 0.1}
    results = [fp.linearity(lambda x: np.exp(x[:, 0]), 2, rng=seed, **options) for seed in range(100)]
    assert sum(r.low <= 1 / (math.e - 1) <= r.high for r in results) >= 90


@pytest.mark.parametrize("rare", [stats.bernoulli(0.002), stats.poisson(0.002), [0] * 499 + [1]])
def test_an_input_that_seldom_varies_is_waited_for(rare):
    options = {"inputs": [rare, stats.uniform(-1, 2), stats.uniform(-1, 2)], "eps": 0.1, "budget": 50_000}
    for seed in range(4):
        result = fp.linearity(lambda x: 20 * x[:, 0] * x[:, 1] + x[:, 2], 3, rng=seed, **options)
        assert result.low <= 1 / 1.8 <= result.high


@pytest.mark.parametrize("n", [3, 40, 3000])
def test_ids_that_floats_confuse_are_told_apart(n):
    def both(x):
        return (x[:, :2] == 2**60).all(axis=1)

    result = fp.linearity(both, n, inputs=[2**60, 2**60 + 1], eps=0.1, rng=0)
    assert result.share == pytest.approx(2 / 3, abs=0.1)
