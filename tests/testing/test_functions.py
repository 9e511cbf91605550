import numpy as np
import pytest
from scipy import stats

import funcprobe as fp
from funcprobe.testing.functions import hard_pair, just_far, piecewise_member

GRID = (np.arange(6000) + 0.5) / 6000


def distance_to_steps(y, pieces):
    """The exact share of values that must change, by dynamic programming."""
    values = np.unique(y)
    best = np.zeros((pieces, len(values)))
    for value in y:
        best[1:] = np.maximum(best[1:], best[:-1].max(axis=1, keepdims=True))
        best += values == value
    return 1 - best.max() / len(y)


@pytest.mark.parametrize("even", [True, False])
@pytest.mark.parametrize("name", ["constant", "polynomial(3)", "shifted-sine", "gaussian", "a*exp(b*x)"])
def test_a_member_has_exactly_its_pieces(name, even):
    f = piecewise_member(name, 7, even=even, rng=3)
    table = fp.Table(GRID, f(GRID))
    assert [fp.check(table, name, pieces=k).decision for k in (6, 7)] == ["reject", "accept"]
    assert f(0.3) == f(np.array([[0.3]]))[0, 0]


def test_pieces_have_equal_mass_under_any_law():
    f = piecewise_member("constant", 4, domain=stats.norm(5, 2))
    assert f.breakpoints == pytest.approx(stats.norm(5, 2).ppf([0.25, 0.5, 0.75]))
    assert (f(f.breakpoints - 1e-9) != f(f.breakpoints + 1e-9)).all()


@pytest.mark.parametrize(("pieces", "eps"), [(20, 0.1), (100, 0.4), (30, 0.8)])
def test_a_far_function_is_far_but_only_just(pieces, eps):
    f = just_far("constant", pieces, eps=eps)
    true = distance_to_steps(f((np.arange(f.pieces) + 0.5) / f.pieces), pieces)
    assert eps <= f.distance <= true + 1e-12 < eps + 0.04


def test_the_hard_pair_differs_only_in_how_often_the_coin_is_tossed():
    near, far = hard_pair("constant", 40)
    x = (np.arange(far.pieces) + 0.5) / far.pieces
    assert distance_to_steps(near(x), 40) == 0
    assert distance_to_steps(far(x), 40) >= far.distance == 0.25
    for f in hard_pair("constant", 10**9):
        heads = f(GRID) == near(0.5)
        assert heads.mean() == pytest.approx(0.5, abs=0.03)
        assert (heads[1:] == heads[:-1]).mean() == pytest.approx(0.5, abs=0.03)


def test_what_cannot_be_built_is_an_error():
    with pytest.raises(fp.InputError, match="eps must be below"):
        just_far("constant", 5, eps=0.999)
    with pytest.raises(fp.InputError, match="no two members"):
        piecewise_member("gaussian", 5, domain=(0, 1000))
