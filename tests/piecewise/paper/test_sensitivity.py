import numpy as np
import pytest

import funcprobe as fp
from funcprobe.stats.binomial import at_least
from funcprobe.testing.functions import just_far, piecewise_member

CLASSES = ["constant", "polynomial(1)", "shifted-sine", "gaussian"]


@pytest.mark.parametrize("name", CLASSES)
def test_lemma_1_holds_and_is_attained_by_equal_pieces(name):
    options, bound = {"delta": 0.004, "domain": (0, 1), "rng": 0}, 49 * 0.004 / 2
    even = fp.noise_sensitivity(piecewise_member(name, 50), name, **options)
    assert 0.8 * bound < even.low <= bound <= even.high < 1.25 * bound
    assert fp.noise_sensitivity(piecewise_member(name, 50, even=False), name, **options).low <= bound


@pytest.mark.parametrize("name", CLASSES)
def test_lemma_2_a_far_function_is_more_sensitive_than_its_bound(name):
    pieces, eps = 200, 0.45
    delta = eps**2 / (32 * pieces)
    f = just_far(name, pieces, eps=eps)
    found = fp.noise_sensitivity(f, name, delta=delta, domain=(0, 1), m=50_000, ell=8, rng=0)
    assert found.low > (pieces - 1) * delta / 2 * (1 + eps / 4)


@pytest.mark.parametrize(
    ("name", "pieces", "truth"), [("constant", 5000, 0.975), ("polynomial(1)", 20, 0.038)]
)
def test_the_interval_covers_as_often_as_it_says(name, pieces, truth):
    def f(x):
        return np.floor(pieces * x) ** 2

    options = {"delta": 0.004, "domain": (0, 1), "m": 300, "ell": 4, "alpha": 0.2}
    found = [fp.noise_sensitivity(f, name, rng=seed, **options) for seed in range(100)]
    assert at_least(sum(not one.low <= truth <= one.high for one in found), 100, 0.2) > 0.01


def test_values_that_no_member_takes_count_in_full():
    found = fp.noise_sensitivity(lambda x: x + 2, "shifted-sine", delta=0.1, domain=(0, 1), m=500, rng=0)
    assert found.estimate == found.high == 1
    assert "between" in str(found)


def test_a_run_over_budget_is_refused_unpaid(watched):
    f = watched(np.sin)
    with pytest.raises(fp.BudgetError, match="lower m"):
        fp.noise_sensitivity(f, "constant", delta=0.1, domain=(0, 1), budget=1000)
    assert not len(f.seen())
