import numpy as np
import pytest

import funcprobe as fp
from funcprobe.testing import cube


@pytest.mark.parametrize(
    ("known", "error"),
    [
        (cube.majority(10), 1e-9),
        (cube.tribes(12, 3, 4), 1e-9),
        (cube.sparse_mix(8, level=3), 1e-9),
        (cube.near_linear(9), 1e-9),
        (cube.noisy_dictator(17), 0.01),
        (cube.hidden_direction(17, 0.3), 0.03),
    ],
)
def test_the_stated_shares_are_those_of_enumeration(known, error):
    result = fp.linearity(known, known.n, method="exact", **known.options)
    assert (result.share, result.variance) == pytest.approx((known.share, known.variance), abs=error)


def test_ishigami_against_a_fine_grid():
    known, grid = cube.ishigami(3), (np.arange(80) + 0.5) / 40 * np.pi - np.pi
    assert fp.linearity(known, 3, inputs=grid, method="exact").share == pytest.approx(known.share, abs=2e-3)


def test_the_hard_instances_are_functions():
    x = np.random.default_rng(0).choice([-1.0, 1.0], (50, 70))
    for known in (cube.noisy_dictator(70), cube.hidden_direction(70)):
        assert known(x[::-1]).tolist() == known(x)[::-1].tolist()
