from fractions import Fraction

import numpy as np
import pytest
from numpy.polynomial import Chebyshev

import funcprobe as fp
from funcprobe.stats.binomial import at_least
from funcprobe.testing.functions import just_far, piecewise_member


def decisions(f, name, runs, **options):
    return [fp.check(f, name, domain=(0, 1), rng=seed, **options).decision for seed in range(runs)]


@pytest.mark.parametrize("name", ["constant", "polynomial(3)", "shifted-sine", "gaussian"])
def test_learning_keeps_its_error_rate(name):
    options = {"pieces": 20, "eps": 0.2, "method": "learn"}
    accepts = decisions(piecewise_member(name, 20), name, 40, **options).count("accept")
    assert at_least(40 - accepts, 40, 0.05) > 0.01
    assert decisions(just_far(name, 20, eps=0.2), name, 10, **options) == ["reject"] * 10


def test_learning_works_on_rounded_values():
    def tax(x):
        return np.round(np.interp(x, [0, 1e4, 4e4, 9e4, 2e5], [0, 0, 6e3, 2.2e4, 7e4]), 2)

    options = {"domain": (0, 2e5), "atol": 0.005, "method": "learn", "rng": 0}
    assert [fp.check(tax, "polynomial(1)", pieces=k, **options).decision for k in (3, 4)] == [
        "reject",
        "accept",
    ]


@pytest.mark.parametrize("options", [{}, {"atol": 1e-12}])
@pytest.mark.parametrize("domain", [(0, 1), (1e9, 1e9 + 1)])
def test_interpolation_is_right_at_degree_12(domain, options):
    options = options | {"pieces": 1, "domain": domain, "method": "interpolate"}
    for seed in range(12):
        coefficients = np.random.default_rng(seed).normal(size=14)
        for size, decision in ((13, "accept"), (14, "reject")):
            f = Chebyshev(coefficients[:size], domain=(0, 1))
            verdict = fp.check(lambda x, f=f: f(x - domain[0]), "polynomial(12)", rng=seed, **options)
            assert verdict.decision == decision


@pytest.mark.parametrize("number", [float, Fraction])
def test_interpolation_misses_a_far_function_at_most_alpha_of_the_time(number):
    def f(x):
        return number(x) ** 2 + (0.4 < x < 0.5)

    found = decisions(
        f,
        "polynomial(2)",
        200,
        pieces=1,
        eps=0.1,
        alpha=0.2,
        method="interpolate",
        atol=0.0 if number is Fraction else 1e-9,
    )
    assert at_least(found.count("accept"), 200, 0.2) > 0.01
    assert "undecided" not in found


def test_interpolation_compares_fractions_exactly():
    options = {"pieces": 1, "domain": (0, 1), "method": "interpolate", "vectorized": False, "rng": 0}
    exact = fp.check(lambda x: Fraction(x) ** 12 / 3, "polynomial(12)", **options)
    assert (exact.decision, exact.atol, exact.queries) == ("accept", 0, 13 + 59)

    def nudged(x):
        return Fraction(x) ** 12 / 3 + Fraction(x > 0.5, 10**40)

    assert len(fp.check(nudged, "polynomial(12)", **options).witness.sets[0][0]) == 14
    assert fp.check(nudged, "polynomial(12)", atol=1e-9, **options).decision == "accept"


def test_interpolation_compares_whole_rows_exactly_unless_x_was_rounded():
    n, options = np.arange(1000), {"pieces": 1, "method": "interpolate", "rng": 0}
    cubes = [10**20 * i**3 for i in n.tolist()]
    assert fp.check(fp.Table(n, cubes), "polynomial(3)", **options).decision == "accept"
    off_by_one = [cube + i % 2 for i, cube in enumerate(cubes)]
    assert fp.check(fp.Table(n, off_by_one), "polynomial(3)", **options).decision == "reject"
    assert fp.check(fp.Table(n / 10, n), "polynomial(1)", **options).decision == "accept"
