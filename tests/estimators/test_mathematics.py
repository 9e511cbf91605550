"""The identities that the estimators rest on, each against a direct computation."""

import itertools

import numpy as np
import pytest
from scipy import stats

import funcprobe as fp
from funcprobe.testing.cube import majority, sparse_mix
from funcprobe_plugins.estimators import chebyshev, crossed, folded, levels


@pytest.mark.parametrize("count", range(2, 16))
def test_chebyshev_weights_solve_equation_4(count):
    nodes, weights = chebyshev.nodes_and_weights(count)
    assert np.cos(count * np.arccos(nodes)) == pytest.approx(0, abs=1e-12)
    assert weights @ np.vander(nodes, increasing=True) == pytest.approx(np.eye(count)[1], abs=1e-12)
    assert np.linalg.norm(weights) <= count


def test_pairs_is_the_mean_over_all_pairs():
    asked = []

    def f(x):
        asked.append(x.copy())
        return (x[:, 0] + x[:, 1] * x[:, 2]) / 2

    result = fp.linearity(f, 5, method="pairs(300)", bound=1, rng=0, vectorized=True)
    x = np.vstack(asked)
    products = np.outer(f(x), f(x)) * (x @ x.T)
    assert result.weight == pytest.approx(products[np.triu_indices(300, 1)].mean())


@pytest.mark.parametrize("level", [1, 2, 3, 4])
def test_folded_response_by_enumeration(level):
    """Every choice of columns and labels for a monomial, on the Hadamard matrix of order 8."""
    p, used = 7, 2
    matrix = np.vstack([folded._paley(p)[np.subtract.outer(range(p), range(p))], np.ones(p)])
    assert matrix.T @ matrix == pytest.approx(8 * np.eye(p))
    seen = []
    for columns in itertools.combinations(range(p), used):
        for labels in itertools.product(columns, repeat=level):
            y = matrix[:, labels].prod(axis=1)
            unused = np.delete(matrix, columns, axis=1).T @ y / 8
            seen.append((p / (p - used) * unused @ unused, y.var()))
    response = folded.response(p)
    expected = response.counts[0] if level == 1 else response.omits[level - 2]
    assert np.mean(seen, axis=0) == pytest.approx(expected)


def test_folded_response_with_distinct_columns():
    p, used, seen = 11, 4, []
    matrix = np.vstack([folded._paley(p)[np.subtract.outer(range(p), range(p))], np.ones(p)])
    for columns in itertools.combinations(range(p), used):
        for strong, other in itertools.product(itertools.combinations(columns, 3), columns):
            y = matrix[:, [*strong, other]].prod(axis=1)
            unused = np.delete(matrix, columns, axis=1).T @ y / 12
            seen.append((p / (p - used) * unused @ unused, y.var()))
    assert np.abs(folded.response(p, 3).omits - np.mean(seen, axis=0)).sum(axis=1).min() < 1e-12


@pytest.mark.parametrize("own", [False, True])
@pytest.mark.parametrize(("a", "b"), [(1, 0), (0, 1), (2, 0), (1, 1), (0, 2), (3, 0)])
def test_crossed_response_by_simulation(a, b, own):
    rng, q, s, blocks = np.random.default_rng(0), 5, 3, 20_000
    y, (row, column) = np.ones((blocks, q, q)), np.indices((q, q))
    for i in range(a + b):
        strata = rng.permuted(np.tile(np.arange(q), (blocks, 1)), axis=1)
        values = (strata - 2) / np.sqrt(2) if i < a else rng.choice([-1, 1], (blocks, q))
        direction = np.full(blocks, i) if own else rng.integers(s, size=blocks)
        y *= values[np.arange(blocks)[:, None, None], (column + direction[:, None, None] * row) % q]
    seen = crossed.interaction(y, s).mean(), y.var(axis=(1, 2)).mean()
    assert seen == pytest.approx(crossed.expectations(q, s, own, np.array([a]), np.array([b]))[0], abs=0.03)


@pytest.mark.parametrize("level", [2, 3])
def test_level_kernels_single_out_their_level(level):
    kernel, (least, most), _ = levels.folded_kernel(level, 0.01)
    distance = np.arange(len(kernel))
    chance, rho = stats.binom.pmf(distance, distance[-1], 0.5), 1 - 2 * distance / distance[-1]
    responses = (rho ** np.arange(1000)[:, None]) @ (kernel * chance)
    assert responses[: level + 1] == pytest.approx(np.eye(level + 1)[level], abs=1e-9)
    assert -0.01 <= least <= responses[level + 1 :].min() + 1e-9
    assert responses[level + 1 :].max() - 1e-9 <= most <= 0.01


def test_level_statistic_is_the_mean_over_distinct_quadruples():
    rng = np.random.default_rng(0)
    words, y, kernel = rng.integers(16, size=7, dtype=np.uint64), rng.normal(size=7), rng.normal(size=5)
    terms = [
        kernel[int(words[s] ^ words[t]).bit_count()] * (y[s] - y[u]) * (y[t] - y[v])
        for s, t, u, v in itertools.permutations(range(7), 4)
    ]
    assert levels._pair_mean(words, y - y.mean(), kernel) == pytest.approx(np.mean(terms))


def test_exact_shares():
    assert fp.linearity(majority(9), 9).share == pytest.approx(majority(9).share)
    assert [fp.linearity(sparse_mix(7), 7, level=d).share for d in (1, 2, 3, 4)] == pytest.approx(
        [0.5, 0.3, 0.2, 0]
    )
    assert fp.linearity(lambda x: x[:, 0] ** 2, 2, inputs=[0, 1, 2], of="linear").share == pytest.approx(
        12 / 13
    )


def test_learn_returns_the_linear_part_within_eps():
    slopes = np.linspace(-1, 1, 200)
    result = fp.linearity(lambda x: 7 + x @ slopes + 5 * x[:, 0] * x[:, 1], 200, method="learn", rng=0)
    assert ((result.coefficients - slopes) ** 2).sum() <= 0.02 * result.variance
    assert result.intercept == pytest.approx(7, abs=0.3)


def test_an_input_that_the_search_missed_is_still_counted():
    def f(x):
        return x[:, 0] * x[:, 1] + 2 * (x[:, 30] > 0.98)

    additive, mixed = 1 / 24 + 4 * 0.02 * 0.98, 1 / 144
    for seed in range(10):
        result = fp.linearity(f, 40, inputs=stats.uniform(), rng=seed)
        assert result.low <= additive / (additive + mixed) <= result.high
