import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import funcprobe as fp
from funcprobe.piecewise.paper.neighbours import birthday_pairs
from funcprobe.stats.binomial import at_least
from funcprobe.testing.functions import hard_pair, just_far, piecewise_member

QUICK = {"pieces": 200, "eps": 0.4, "alpha": 1 / 3, "rng": 1}
UNIT = QUICK | {"domain": (0, 1)}
CLASSES = ["constant", "polynomial(3)", "shifted-sine", "gaussian"]
CONSTANT_METHODS = ["active", "constant-active", "constant-passive"]


@pytest.mark.parametrize("name", CLASSES)
def test_active_accepts_150_pieces_and_rejects_600(name, watched):
    options = {"pieces": 200, "eps": 0.4, "method": "active"}
    few, planned = watched(piecewise_member(name, 150)), fp.plan(name, **options).queries
    accepted = fp.check(few, name, domain=(0, 1), budget=planned, rng=0, **options)
    assert accepted.decision == "accept"
    assert 2.3e6 < accepted.queries == len(few.seen()) <= planned < 3.4e6
    assert 0 < few.seen().min() < few.seen().max() < 1
    assert (accepted.details["guard_queries"] > 0) == (name != "constant")
    rejected = fp.check(piecewise_member(name, 600), name, domain=(0, 1), rng=0, **options)
    assert rejected.decision == "reject"
    cls = fp.function_class(name)
    assert [cls.fit(x, y, rejected.atol / 2).status for x, y in rejected.witness.sets] == [
        "inconsistent"
    ] * 200


@pytest.mark.parametrize("method", ["active", "constant-active"])
@pytest.mark.parametrize("pieces", [10**3, 10**9])
def test_queries_do_not_grow_with_the_pieces(method, pieces):
    options = UNIT | {"pieces": pieces, "method": method}
    near = fp.check(piecewise_member("constant", pieces // 2), "constant", **options)
    assert near.decision == "accept"
    assert near.queries == pytest.approx(
        fp.plan("constant", pieces=200, eps=0.4, alpha=1 / 3, method=method).queries, rel=0.02
    )
    assert fp.check(just_far("constant", pieces, eps=0.4), "constant", **options).decision == "reject"


@pytest.mark.parametrize(("method", "runs"), [("active", 60), ("constant-active", 400)])
def test_error_rates_on_the_hardest_inputs_stay_within_alpha(method, runs):
    options = UNIT | {"pieces": 10**4, "method": method}
    member, far = piecewise_member("constant", 10**4), just_far("constant", 10**4, eps=0.4)
    for f, wrong in ((member, "reject"), (far, "accept")):
        errors = sum(
            fp.check(f, "constant", **options | {"rng": seed}).decision == wrong for seed in range(runs)
        )
        assert at_least(errors, runs, 1 / 3) > 0.01


def test_a_smooth_function_is_not_taken_for_lines():
    options = UNIT | {"pieces": 200_000, "method": "active", "atol": 1e-9}
    bare = fp.check(lambda x: np.sin(1000 * x), "polynomial(1)", m=20_000, ell=4, **options)
    guarded = fp.check(lambda x: np.sin(1000 * x), "polynomial(1)", **options)
    assert (bare.decision, guarded.decision) == ("accept", "reject")
    assert "no guarantee" in bare.guarantee
    assert guarded.details["statistic"] <= guarded.details["threshold"]
    assert guarded.details["guard_queries"] > 0


@pytest.mark.parametrize("method", CONSTANT_METHODS)
def test_a_slope_is_not_taken_for_constants_under_a_tolerance(method):
    options = UNIT | {"pieces": 50, "method": method}
    assert fp.check(lambda x: x, "constant", atol=1e-3, **options).decision == "reject"
    assert fp.check(lambda x: x, "constant", atol=0.05, **options).decision == "accept"


def test_a_value_that_no_member_takes_is_a_witness():
    verdict = fp.check(lambda x: np.where(x < 0.9999, np.sin(x), 2), "shifted-sine", method="active", **UNIT)
    assert verdict.decision == "reject"
    assert verdict.witness.single_point


@pytest.mark.parametrize("name", ["polynomial(3)", "polynomial(12)"])
def test_noise_is_rejected_early(name):
    verdict = fp.check(lambda x: np.sin(1e12 * x), name, method="active", **UNIT)
    assert verdict.decision == "reject"
    assert verdict.queries < verdict.details["planned_queries"] / 20


@pytest.mark.parametrize(
    "label", [lambda i: f"zone {i % 3}", lambda i: 10**30 + i % 2, lambda i: 1 + Fraction(i % 2, 10**40)]
)
def test_exact_values_compare_exactly(label):
    for cells, decision in ((100, "accept"), (600, "reject")):
        verdict = fp.check(lambda x, n=cells: label(int(n * x)), "constant", method="constant-active", **UNIT)
        assert (verdict.decision, verdict.atol, verdict.details["guard_queries"]) == (decision, 0, 0)


def test_unions_of_intervals_are_the_two_valued_case():
    for intervals, decision in ((60, "accept"), (900, "reject")):
        verdict = fp.check(
            lambda x, n=intervals: n * x % 1 < 0.5, "constant", method="constant-active", **UNIT
        )
        assert verdict.decision == decision


def test_the_passive_tester_tells_the_hard_pair_apart_in_bounded_memory():
    near, far = hard_pair("constant", 200)
    planned = fp.plan("constant", pieces=200, eps=0.4, alpha=1 / 3, method="constant-passive")
    tracemalloc.start()
    accepted = fp.check(near, "constant", method="constant-passive", **UNIT)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert accepted.decision == "accept"
    assert 0.9 * planned.samples < accepted.queries <= planned.queries == planned.samples
    assert peak < accepted.queries * 8 / 4
    assert fp.check(far, "constant", method="constant-passive", **UNIT).decision == "reject"


def test_birthday_pairs_are_uniform_and_as_common_as_planned():
    rng, delta = np.random.default_rng(0), 0.02  # so wide a window would show any bias
    u = rng.random((300_000, 16))
    anchor, neighbour = u.take(birthday_pairs(u, delta, rng)).T
    assert stats.kstest(anchor, stats.uniform(delta, 1 - 2 * delta).cdf).pvalue > 0.01
    assert stats.kstest(np.abs(neighbour - anchor), stats.uniform(0, delta).cdf).pvalue > 0.01
    assert (neighbour > anchor).mean() == pytest.approx(0.5, abs=0.004)
    assert len(anchor) / len(u) > (1 - 2 * delta) * (1 - 4 * delta) ** 7 * (1 - (1 - 16 * delta) ** 8)


@pytest.mark.parametrize("method", ["active", "constant-active"])
def test_sizes_set_by_hand_are_used_in_full_and_promise_nothing(method):
    sizes = {"m": 5000, "ell": 9} if method == "active" else {"m": 25_000}
    verdict = fp.check(
        piecewise_member("constant", 2000), "constant", method=method, vectorized=True, **UNIT, **sizes
    )
    assert (verdict.decision, verdict.queries) == ("reject", 50_000)
    assert verdict.details["statistic"] == pytest.approx(1999 * verdict.details["delta"] / 2, rel=0.25)
    assert "no guarantee" in verdict.guarantee


@pytest.mark.parametrize(
    ("method", "pieces"), [("active", 5), ("constant-active", 1), ("constant-passive", 1)]
)
def test_few_pieces_go_to_the_learner(method, pieces):
    verdict = fp.check(
        piecewise_member("constant", pieces), "constant", method=method, **UNIT | {"pieces": pieces}
    )
    assert (verdict.decision, verdict.method) == ("accept", "learn")
