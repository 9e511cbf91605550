import re
import subprocess
import sys

import numpy as np
import pytest

import funcprobe as fp
from funcprobe import testing
from funcprobe.testing import assert_linear_share, assert_piecewise


def half_linear(x):
    return x[:, 0] + x[:, 1] * x[:, 2]


def test_enough_pieces_pass():
    assert assert_piecewise(np.floor, "constant", pieces=4, domain=(0, 4)).decision == "accept"


def test_a_failure_shows_a_witness_that_its_seed_replays():
    with pytest.raises(AssertionError, match="expected at most 2 constant pieces") as failure:
        assert_piecewise(np.floor, "constant", pieces=2, domain=(0, 4), rng=None)
    seed = int(re.search(r"rng=(\d+)", str(failure.value))[1])
    witness = fp.check(np.floor, "constant", pieces=2, domain=(0, 4), rng=seed).witness
    assert all(f"{x[0]}, " in str(failure.value) for x, _ in witness.sets)


def test_undecided_does_not_pass():
    with pytest.raises(AssertionError, match="Undecided"):
        assert_piecewise(np.floor, "constant", pieces=4, domain=(0, 4), budget=3)


def test_a_share_in_range_passes():
    assert assert_linear_share(half_linear, 5, at_least=0.45, at_most=0.55).share == pytest.approx(
        0.5, abs=0.04
    )
    assert assert_linear_share(lambda x: x.sum(axis=1), 5, at_least=1).high == pytest.approx(1)


@pytest.mark.parametrize(
    ("f", "options"),
    [
        (half_linear, {"at_least": 0.6}),
        (half_linear, {"at_most": 0.4}),
        (half_linear, {"at_least": 0.4, "budget": 60}),
        (lambda x: 0 * x[:, 0], {"at_least": 0.4}),
    ],
)
def test_a_share_out_of_range_or_unknown_fails(f, options):
    with pytest.raises(AssertionError, match=r"(?s)expected a share between.*rng=0"):
        assert_linear_share(f, 50, **options)


def test_an_assertion_that_cannot_fail_is_refused():
    with pytest.raises(fp.InputError, match="at_least"):
        assert_linear_share(half_linear, 5)


def test_every_listed_name_is_there():
    assert {"assert_piecewise", "check_class", "majority", "piecewise_member"} <= set(testing.__all__)
    assert all(getattr(testing, name) is not None for name in testing.__all__)
    assert not hasattr(testing, "no_such_name")


def test_only_the_kits_need_the_extra():
    script = (
        "import sys; sys.modules['hypothesis'] = sys.modules['pytest'] = None\n"
        "from funcprobe.testing import assert_piecewise, majority, piecewise_member; print('fine')\n"
        "from funcprobe.testing import check_class"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "fine\n"
    assert "pip install 'funcprobe[testing]'" in done.stderr
