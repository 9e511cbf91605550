import numpy as np
import pytest

from funcprobe.stats import betting


@pytest.mark.parametrize("chance", [0.02, 0.5, 0.95])
def test_a_fair_game_is_rarely_refuted_however_often_one_looks(chance):
    ratios = (np.random.default_rng(0).random((200, 1000)) < chance) / chance
    ever = np.any([betting.refutes(ratios[:draws], 0.1) for draws in range(1, 200, 6)], axis=0)
    assert ever.mean() <= 0.1


def test_a_biased_game_is_refuted_when_forecast():
    ratios = np.full(1000, 1.05)
    draws = 10 + int(np.ceil(betting.draws_needed(ratios[:10], 0.05)))
    assert betting.refutes(ratios[:draws], 0.05)
    assert not betting.refutes(ratios[: draws * 3 // 4], 0.05)


def test_the_lower_bound_covers_and_is_close():
    bounds = np.array(
        [betting.mean_at_least(row, 0.05) for row in np.random.default_rng(0).poisson(7, (60, 200))]
    )
    assert (bounds > 7).mean() <= 0.05
    assert np.median(bounds) > 6.2


def test_the_attempts_share_alpha():
    assert 0.0499 < sum(betting.attempt_level(0.05, attempt) for attempt in range(1000)) <= 0.05
