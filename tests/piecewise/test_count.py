import math

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor
from tests.specimens import polynomials, random_edges, with_glitches

import funcprobe as fp


def count(f, cls="constant", **options):
    return fp.count(f, cls, **{"domain": (0, 1), "eps": 0.1, "rng": 0} | options)


def test_a_large_tree_is_counted_within_a_fifth():
    rng = np.random.default_rng(0)
    x = rng.random((100_000, 1))
    tree = DecisionTreeRegressor(max_leaf_nodes=30_000).fit(x, np.sin(9 * x[:, 0]) + rng.normal(size=len(x)))
    result = count(lambda x: tree.predict(x[:, None]), vectorized=True)
    assert result.complete
    assert result.at_least <= 30_000
    assert result.estimate == pytest.approx(30_000, rel=0.2)


def test_an_interpolated_table_is_counted_within_a_fifth():
    knots, values = random_edges(25_000), np.random.default_rng(1).normal(size=25_001)
    result = count(lambda x: np.interp(x, knots, values), "polynomial(1)")
    assert result.estimate == pytest.approx(25_000, rel=0.2)
    assert result.queries < 25_000


@pytest.mark.parametrize("pieces", [1, 7, 100])
def test_few_pieces_are_counted_exactly(pieces):
    result = count(polynomials(pieces, 2, equal=False), "polynomial(2)")
    assert (result.at_least, result.enough, result.estimate) == (pieces,) * 3


def test_both_bounds_hold_for_equal_pieces():
    results = [count(polynomials(10**7), eps=0.2, alpha=0.2, rng=seed) for seed in range(40)]
    assert all(result.complete for result in results)
    assert sum(result.at_least > 10**7 or result.enough < 0.8 * 10**7 for result in results) <= 8


def test_a_table_is_counted_without_chance():
    result = fp.count(fp.Table(range(9000), np.arange(9000) // 3), "constant")
    assert (result.at_least, result.enough) == (3000, 3000)


def test_a_value_that_fits_no_member_needs_infinitely_many():
    result = count(lambda x: 1 + x, "shifted-sine")
    assert (result.at_least, result.enough, result.complete) == (math.inf, None, False)
    assert result.to_dict()["at_least"] == "inf"


@pytest.mark.parametrize("scattered", [True, False])
def test_noise_is_soon_incomplete(scattered):
    result = count(with_glitches(polynomials(5), 0.3, scattered))
    assert not result.complete
    assert "noisy" in result.reason
    assert result.queries < 200_000


def test_a_spent_budget_keeps_what_was_shown():
    result = count(polynomials(10**6), budget=3000)
    assert result.enough is None
    assert 10**5 < result.at_least <= 10**6
    assert result.queries <= 3000
