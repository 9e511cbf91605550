from fractions import Fraction
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from funcprobe.stats.binomial import at_least, at_most, clean_run, lower_bound, upper_bound


def summed(hits, trials, chance):
    p = Fraction(chance)
    return float(sum(comb(trials, i) * p**i * (1 - p) ** (trials - i) for i in hits if 0 <= i <= trials))


@given(st.integers(-2, 42), st.integers(0, 40), st.sampled_from([0, 1e-6, 0.03, 0.5, 0.9, 1]))
def test_tails_equal_exact_sums(hits, trials, chance):
    assert at_most(hits, trials, chance) == pytest.approx(
        summed(range(hits + 1), trials, chance), rel=1e-6, abs=0
    )
    assert at_least(hits, trials, chance) == pytest.approx(
        summed(range(hits, 41), trials, chance), rel=1e-6, abs=0
    )


@pytest.mark.parametrize("chance", [0.001, 0.07, 0.5, 0.93])
def test_bounds_miss_at_most_alpha_of_the_time(chance):
    outcomes = range(61)
    assert summed([h for h in outcomes if upper_bound(h, 60, 0.05) < chance], 60, chance) <= 0.05
    assert summed([h for h in outcomes if lower_bound(h, 60, 0.05) > chance], 60, chance) <= 0.05


def test_bounds_are_tight():
    assert at_most(7, 1000, upper_bound(7, 1000, 1e-9)) == pytest.approx(1e-9, rel=1e-6, abs=0)
    assert at_least(7, 1000, lower_bound(7, 1000, 1e-9)) == pytest.approx(1e-9, rel=1e-6, abs=0)
    assert (lower_bound(0, 0, 0.05), upper_bound(0, 0, 0.05)) == (0, 1)


def test_a_clean_run_is_the_shortest_that_serves():
    trials = clean_run(0.01, 0.05)
    assert 0.99**trials <= 0.05 < 0.99 ** (trials - 1)
