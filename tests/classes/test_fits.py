import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

import funcprobe as fp


def least_error(x, y, degree):
    """The minimax error, by a linear programme."""
    basis = np.polynomial.chebyshev.chebvander(2 * (x - x.min()) / np.ptp(x) - 1, degree)
    ones = np.ones((len(x), 1))
    rows = np.block([[basis, -ones], [-basis, -ones]])
    return linprog([0] * (degree + 1) + [1], rows, np.append(y, -y), bounds=(None, None)).fun


@given(st.integers(0, 12), st.sampled_from([0.0, 1e9]), st.integers(0, 10**6))
def test_polynomials_fit_exactly_when_the_minimax_error_is_within_the_tolerance(degree, offset, seed):
    rng = np.random.default_rng(seed)
    x, y = offset + (np.arange(40) + rng.random(40)) / 40, rng.normal(size=40)
    error, cls = least_error(x, y, degree), fp.function_class(f"polynomial({degree})")
    fit = cls.fit(x, y, error * 1.001)
    assert fit.status == "consistent"
    assert np.abs(cls.evaluate(fit.member, x) - y).max() <= error * 1.001
    proof = cls.fit(x, y, error * 0.999).certificate
    weights = [1 / math.prod(Fraction(x[i]) - Fraction(x[j]) for j in proof if j != i) for i in proof]
    total = sum(weight * Fraction(y[i]) for weight, i in zip(weights, proof, strict=True))
    assert len(proof) == degree + 2
    assert abs(total) > sum(map(abs, weights)) * Fraction(error * 0.999)


@pytest.mark.parametrize("centre", [0.3, math.pi / 2, -math.pi / 2, 1e9])
def test_sines_fit_noise_just_inside_the_tolerance_even_at_a_peak(centre):
    rng, cls = np.random.default_rng(0), fp.function_class("shifted-sine")
    for width in 10.0 ** np.arange(-5, 2):
        x = centre + width * rng.uniform(-1, 1, 30)
        y = np.sin(x) + 0.99e-9 * rng.uniform(-1, 1, 30)
        assert cls.fit(x, y, 1e-9).status == "consistent"
        y[7] += 1e-2
        assert cls.fit(x, y, 1e-9).status == "inconsistent"


@pytest.mark.parametrize("distance", [0, 1, 8, 30, 37])
def test_gaussians_keep_their_structure_in_the_tail(distance):
    def f(x):
        return np.exp(-((x + distance + 0.01 * np.floor(5 * x)) ** 2) / 2) / np.sqrt(2 * np.pi)

    fit = fp.recover(f, "gaussian", domain=(0, 1), rng=0)
    np.testing.assert_allclose(fit.breakpoints, [0.2, 0.4, 0.6, 0.8], atol=1e-8)


def test_a_gaussian_that_underflows_is_still_one_gaussian():
    assert fp.recover(lambda x: 3 * np.exp(-(x**2) / 2), "gaussian(3)", domain=(30, 50), rng=0).pieces == 1


@pytest.mark.parametrize(("name", "value"), [("shifted-sine", 1.1), ("gaussian", 0.5), ("gaussian", -0.1)])
def test_a_value_out_of_range_is_inconsistent_alone(name, value):
    assert fp.function_class(name).fit([0], [value], 1e-3).status == "inconsistent"


def test_a_repeated_x_fits_only_if_its_bands_overlap():
    cls = fp.function_class("polynomial(1)")
    assert cls.fit([2, 0, 2, 1], [2.1, 0, 1.9, 1], 0.11).status == "consistent"
    assert cls.fit([2, 0, 2, 1], [2.1, 0, 1.9, 1], 0.09).certificate.tolist() == [0, 2]


@pytest.mark.parametrize("name", ["constant", "shifted-sine", "gaussian"])
def test_the_anchor_outweighs_a_majority(name):
    cls, x = fp.function_class(name), np.linspace(0, 1, 7)
    first, second = (cls.fit([0], [value], 1e-12).member for value in (0.1, 0.3))
    y = np.where(np.arange(7) < 2, cls.evaluate(first, x), cls.evaluate(second, x))
    rows = x[None], y[None], np.full((1, 7), 1e-9)
    assert cls.erm(*rows).mismatches.tolist() == [2]
    assert cls.erm(*rows, anchored=True).at_least.tolist() == [5]


def test_built_ins_declare_their_dimensions_and_survive_pickling():
    names = ["constant", "polynomial(4)", "shifted-sine", "gaussian"]
    copies = [pickle.loads(pickle.dumps(fp.function_class(name))) for name in names]
    assert [cls.name for cls in copies] == names
    assert [cls.graph_dimension() for cls in copies] == [1, 5, 2, 2]


@given(st.floats(allow_nan=False, allow_infinity=False), st.floats(0, 1e300))
def test_a_short_number_stays_within_its_slack(value, slack):
    assert abs(float(fp.short(value, slack)) - value) <= slack
