import numpy as np
import pytest

import funcprobe as fp
from funcprobe.shares.ratios import betting_interval


@pytest.mark.parametrize("chance", [0.002, 0.05, 0.5])
def test_bets_cover_at_every_look_when_rare_blocks_carry_the_ratio(chance):
    rng, misses = np.random.default_rng(0), 0
    for _ in range(40):
        parts, wholes = 1.5 * (rng.random(400) < chance), np.ones(400)
        looks = (betting_interval(parts[:k], wholes[:k], 1.5, 0, (0, 1), 0.1) for k in (20, 100, 400))
        misses += any(not low <= 1.5 * chance <= high for low, high in looks)
    assert misses <= 4


def test_a_response_brackets_the_share_of_every_mixture():
    rng = np.random.default_rng(0)
    counts, omits = np.array([[0, 1], [0, 0.9]]), np.array([[0.9, 1], [1.1, 0.95], [1, 1]])
    response = fp.Response(counts, omits)
    for weights in rng.dirichlet([0.3] * 5, 200):
        part, whole = weights @ np.vstack([counts, omits])
        low, high = response.shares(part / whole)
        assert low - 1e-12 <= weights[:2].sum() <= high + 1e-12
        assert high - max(low, 0) < 0.3
