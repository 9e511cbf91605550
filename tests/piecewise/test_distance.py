from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.specimens import polynomials, with_glitches

import funcprobe as fp


def distance(f, degree, pieces, **options):
    return fp.distance(f, f"polynomial({degree})", pieces=pieces, **{"domain": (0, 1), "rng": 0} | options)


def fewest_changes(y, pieces, best_agreement):
    cuts = (cut for count in range(pieces) for cut in combinations(range(1, len(y)), count))
    return len(y) - max(sum(best_agreement(y[a:b]) for a, b in pairwise((0, *cut, len(y)))) for cut in cuts)


@pytest.mark.parametrize("degree", [0, 2])
def test_glitches_are_measured_and_named(degree):
    clean = polynomials(7, degree)
    result = distance(with_glitches(clean, 0.1), degree, 7)
    assert result.complete
    assert result.low <= 0.1 <= result.high < 0.145
    np.testing.assert_allclose(result.fit.breakpoints, np.arange(1, 7) / 7, atol=1e-5)
    assert len(result.outliers) > 100
    assert (result.outlier_values != clean(result.outliers)).all()


@pytest.mark.parametrize(
    ("f", "degree", "true"),
    [
        (with_glitches(polynomials(3), 0.3), 0, 0.3),
        (with_glitches(polynomials(3, 1), 0.2), 1, 0.2),
        (polynomials(4), 0, 0.25),
    ],
)
def test_the_interval_covers(f, degree, true):
    results = [distance(f, degree, 3, eps=0.08, alpha=0.2, rng=seed) for seed in range(40)]
    assert sum(not result.low <= true <= result.high for result in results) <= 8
    assert np.mean([result.complete for result in results]) > 0.9


@given(st.lists(st.integers(0, 3), min_size=1, max_size=9), st.integers(1, 4), st.sampled_from([None, 0.5]))
def test_constants_on_a_table_are_exact(y, pieces, atol):
    def agreement(part):
        return max(sum(low <= value <= low + 2 * (atol or 0) for value in part) for low in part)

    result = fp.distance(fp.Table(range(len(y)), y), "constant", pieces=pieces, atol=atol)
    assert result.low == result.high == fewest_changes(y, pieces, agreement) / len(y)
    assert result.fit.pieces <= pieces


@given(st.lists(st.integers(0, 2), min_size=2, max_size=10), st.integers(1, 3))
def test_lines_on_a_table_are_bracketed(y, pieces):
    def agreement(part):
        points = list(enumerate(part))
        lines = combinations(points, 2)
        return max(
            (sum((k - i) * (b - a) == (j - i) * (c - a) for k, c in points) for (i, a), (j, b) in lines),
            default=1,
        )

    result = fp.distance(fp.Table(range(len(y)), y), "polynomial(1)", pieces=pieces)
    assert result.low <= fewest_changes(y, pieces, agreement) / len(y) <= result.high


def test_a_long_table_gives_all_its_outliers():
    x = np.linspace(0, 1, 200_000)
    clean, glitchy = polynomials(5, 1)(x), with_glitches(polynomials(5, 1), 0.05)(x)
    result = fp.distance(fp.Table(x, glitchy), "polynomial(1)", pieces=5, rng=0)
    assert result.outliers.tolist() == x[clean != glitchy].tolist()
    assert result.high == (clean != glitchy).mean()


def test_repeated_rows_weigh_in_both_bounds():
    x = np.arange(100).repeat(10)
    result = fp.distance(fp.Table(x, np.where(x % 10 == 5, -x * x, x)), "polynomial(1)", pieces=1)
    assert (result.low, result.high) == (0.1, 0.1)


def test_a_weak_lower_bound_is_admitted():
    result = distance(polynomials(8, 2), 2, 4)
    assert not result.complete
    assert "weak" in result.reason
    assert result.high == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("budget", [1, 50, 600])
def test_the_budget_is_kept(budget):
    result = distance(with_glitches(polynomials(3, 1), 0.2), 1, 3, budget=budget)
    assert result.queries <= budget
    assert result.low <= 0.2 <= result.high
    assert "budget" in str(result)


def test_too_many_pieces_are_refused_at_once():
    with pytest.raises(fp.InputError, match="limited to 500"):
        distance(np.sin, 0, 501)
