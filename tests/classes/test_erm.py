from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import funcprobe as fp
from funcprobe.classes.erm import erm_from_fits


def fewest_mismatches(cls, x, y, tol, anchored):
    for size in range(len(x), 0, -1):
        for kept in map(list, combinations(range(len(x)), size)):
            if (kept[0] == 0 or not anchored) and cls.fit(x[kept], y[kept], tol[kept]).status == "consistent":
                return len(x) - size
    return len(x)


@given(
    name=st.sampled_from(["constant", "polynomial(1)", "polynomial(2)"]),
    values=st.lists(st.integers(-2, 2), min_size=1, max_size=6),
    anchored=st.booleans(),
    seed=st.integers(0, 99),
)
def test_short_rows_are_solved_exactly(name, values, anchored, seed):
    cls, y = fp.function_class(name), np.array(values, dtype=float)
    x, tol = np.random.default_rng(seed).permutation(len(y)).astype(float), np.full(len(y), 0.0137)
    best = erm_from_fits(cls, x[None], y[None], tol[None], anchored)
    matched = cls.matches(best.members, x[None], y[None], tol[None])[0]
    assert best.at_least[0] == best.mismatches[0] == fewest_mismatches(cls, x, y, tol, anchored)
    assert best.mismatches[0] == np.count_nonzero(~matched)
    assert matched[0] or not anchored


@pytest.mark.parametrize("anchored", [False, True])
def test_long_rows_bracket_the_optimum_that_a_plugin_computes(anchored):
    rng, cls = np.random.default_rng(0), fp.function_class("constant")
    x, y, tol = rng.random((200, 30)), rng.integers(3, size=(200, 30)).astype(float), np.zeros((200, 30))
    derived, exact = erm_from_fits(cls, x, y, tol, anchored), cls.erm(x, y, tol, anchored)
    assert (derived.at_least <= exact.mismatches).all()
    assert (exact.mismatches <= derived.mismatches).all()
    assert derived.at_least.mean() > 0.8 * exact.mismatches.mean()


@pytest.mark.parametrize(("degree", "points", "certified"), [(1, 33, 7), (3, 25, 7), (12, 25, 3)])
def test_the_points_past_a_break_are_the_mismatches(degree, points, certified):
    x = np.tile(np.linspace(0, 1, points), (3, 1))
    y = x**degree + (np.arange(points) >= points - 7)
    best = fp.function_class(f"polynomial({degree})").erm(x, y, np.full(x.shape, 1e-11), anchored=True)
    assert (best.mismatches == 7).all()
    assert (best.at_least == certified).all()


def test_an_anchor_that_fits_no_member_mismatches_everything():
    x, y = np.array([[0.2, 0.1, 0.3]]), np.array([[2, np.sin(0.1), np.sin(0.3)]])
    sines, tol = fp.function_class("shifted-sine"), np.full((1, 3), 1e-9)
    best = erm_from_fits(sines, x, y, tol, anchored=True)
    assert best.mismatches[0] == best.at_least[0] == 3
    assert np.isnan(best.members).all()
    assert erm_from_fits(sines, x, y, tol, anchored=False).mismatches[0] == 1


def test_an_unknown_fit_certifies_nothing():
    class Timid(fp.FunctionClass):
        name = "timid"

        @fp.hookimpl
        def fit(self, y):
            return fp.Fit.consistent(y[0]) if np.ptp(y) == 0 else fp.Fit.unknown()

        @fp.hookimpl
        def evaluate(self, members, x):
            return members + 0 * x

    x, y = np.arange(5.0)[None], np.array([[1.0, 1, 2, 2, 1]])
    best = fp.function_class(Timid).erm(x, y, 0 * y, anchored=True)
    assert (best.at_least[0], best.mismatches[0]) == (0, 2)
