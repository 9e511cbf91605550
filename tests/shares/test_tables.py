import itertools

import numpy as np
import pandas as pd
import pytest

import funcprobe as fp


def measure(x, y, **options):
    return fp.linearity(fp.Table(x, y), rng=0, **options)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_bits_give_one_answer_however_they_are_written(rng):
    bits = rng.integers(2, size=(600, 800))
    y = bits[:, 0] + (bits[:, 1] ^ bits[:, 2])
    results = [measure(x, y) for x in (bits, 2.0 * bits - 1, bits > 0)]
    assert [r.share for r in results] == pytest.approx([results[0].share] * 3)
    assert (results[0].method, results[0].queries, results[0].rows) == ("pairs", 0, 600)
    assert results[0].low <= 0.5 <= results[0].high


@pytest.mark.parametrize("chance", [0.5, 0.1])
@pytest.mark.parametrize("shape", [(400, 600), (400, 300), (400, 10)])
def test_coverage_on_independent_columns(shape, chance, rng):
    covered = 0
    for _ in range(60):
        x = rng.random(shape) < chance
        y = (x[:, :10].sum(axis=1) - 10 * chance) / np.sqrt(10 * chance * (1 - chance)) + rng.normal(size=400)
        result = measure(x, y)
        covered += result.low <= 0.5 <= result.high
    assert covered >= 53


@pytest.mark.parametrize("correlation", [0.001, 0.01, 0.3])
def test_a_wide_table_of_correlated_columns_is_refused(correlation, rng):
    x = np.sign(rng.normal(size=(1000, 2000)) + np.sqrt(correlation * np.pi / 2) * rng.normal(size=(1000, 1)))
    with pytest.raises(fp.InputError, match="correlated"):
        measure(x, x.sum(axis=1))


def test_a_wide_table_of_rare_bits_is_refused(rng):
    x = rng.random((500, 1000)) < 0.004
    with pytest.raises(fp.InputError, match="unbalanced"):
        measure(x, x.sum(axis=1))


def test_a_tall_table_may_have_correlated_repeated_and_constant_columns(rng):
    a, b = rng.normal(size=(2, 5000))
    x = np.column_stack([a, a + b / 10, a, np.ones(5000)]) + 1e6
    assert measure(x, b + rng.normal(size=5000), of="linear").share == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("shape", [np.square, np.sign, lambda x: np.sin(20 * x)])
def test_any_function_of_a_continuous_column_is_additive(shape, rng):
    x = rng.normal(size=(3000, 3))
    assert measure(x, shape(x[:, 0])).share > 0.98
    assert measure(x, shape(x[:, 0]) * x[:, 1] * x[:, 2]).low < 0.02


def test_labels_beside_numbers(rng):
    frame = pd.DataFrame({"colour": rng.choice(["red", "green", "blue"], 4000), "size": rng.random(4000)})
    assert measure(frame, (frame.colour == "red") * frame["size"]).share == pytest.approx(7 / 9, abs=0.02)


def test_a_truth_table_is_exact(rng):
    x = rng.permutation(list(itertools.product([0, 1], repeat=3)))
    result = measure(x, x.sum(axis=1) > 1)
    assert (result.interval, result.share) == ("exact", pytest.approx(0.75))


def test_a_bound_gives_a_finite_sample_interval_on_fair_bits(rng):
    x = rng.integers(2, size=(20_000, 21))
    result = measure(x, np.sign(x.sum(axis=1) - 10.5), bound=1)
    assert result.interval == "finite-sample"
    assert 0.5 < result.low < 0.652 < result.high < 0.8
    with pytest.raises(fp.InputError, match="unbalanced"):
        measure(x[:, :10] & x[:, 10:20], x[:, 0], bound=1)


def test_bad_tables_name_their_cause(rng):
    x, y = rng.normal(size=(50, 100)), rng.normal(size=50)
    with pytest.raises(fp.InputError, match='of="linear"'):
        measure(x, y)
    with pytest.raises(fp.InputError, match="100 columns"):
        fp.linearity(fp.Table(x, y), 7)
    x[3, 5] = np.nan
    with pytest.raises(fp.InputError, match="row 3"):
        measure(x, y)


@pytest.mark.parametrize("of", ["linear", "additive"])
@pytest.mark.parametrize("span", [1e6, 1e8, 1e10])
def test_a_small_difference_of_two_columns_counts(of, span, rng):
    start, duration = 1.7e9 + span * rng.random(3000), rng.uniform(0, 10, 3000)
    noise = rng.normal(0, duration.std(), 3000)
    result = measure(np.column_stack([start, start + duration, start]), duration + noise, of=of)
    assert result.low <= 0.5 <= result.high < 0.6


@pytest.mark.parametrize("of", ["linear", "additive"])
@pytest.mark.parametrize("axis", [[0, 1, 10], list(range(20))])
@pytest.mark.parametrize("dtype", [float, object])
def test_a_full_grid_is_exact_whatever_its_values(of, axis, dtype, rng):
    x = rng.permutation(list(itertools.product(axis, axis))).astype(float)
    y = x[:, 0] ** 2 * x[:, 1]
    if of == "linear":
        fit = np.column_stack([np.ones(len(x)), x])
    else:
        fit = (x[:, :, None] == axis).reshape(len(x), -1).astype(float)
    result = measure(x.astype(dtype), y, of=of)
    assert result.interval == "exact"
    assert result.share == pytest.approx((fit @ np.linalg.lstsq(fit, y)[0]).var() / y.var())


def test_coverage_under_a_heavy_tail(rng):
    results = [measure(x, np.exp(x[:, 0]), of="linear") for x in rng.normal(size=(200, 2000, 3))]
    assert sum(r.low <= 1 / (np.e - 1) <= r.high for r in results) >= 186


def test_the_size_of_a_column_changes_nothing_or_is_named(rng):
    x = rng.integers(-100, 100, size=(500, 3))
    y = 60 * x[:, 0] + x[:, 1] * x[:, 2]
    share = measure(x, y, of="linear").share
    assert measure(x * [1e-170, 1, 1e170], y, of="linear").share == pytest.approx(share)
    assert measure(x * 10**9 + 2**60, y, of="linear").share == pytest.approx(share)
    with pytest.raises(fp.InputError, match=r"column 0 .* offset"):
        measure(x + 2**60, y, of="linear")


@pytest.mark.parametrize("term", [lambda x: x > 0.7, lambda x: np.sin(40 * x)], ids=["steps", "waves"])
def test_what_the_splines_miss_in_many_columns_is_allowed_for(term, rng):
    results = [measure(x, term(x).sum(axis=1)) for x in rng.random((20, 1000, 30))]
    assert sum(r.high == 1 for r in results) >= 18


def test_two_alike_columns_among_many_are_refused(rng):
    for x in rng.integers(2, size=(10, 400, 600)):
        x[:, 5] = x[:, 0] ^ (rng.random(400) < 0.25)
        with pytest.raises(fp.InputError, match="correlated: 0 and 5"):
            measure(x, x[:, 0] + (x[:, 7] ^ x[:, 8]))


def test_a_rare_outcome_does_not_make_columns_look_correlated(rng):
    for x in rng.random((30, 300, 500)) < 0.1:
        assert measure(x, x[:, 0] & x[:, 1]).method == "pairs"
