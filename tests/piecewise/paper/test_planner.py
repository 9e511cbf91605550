import json
import math
import re
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import funcprobe as fp
from funcprobe.piecewise.paper import bounds
from funcprobe.testing.functions import piecewise_member


def test_active_queries_are_flat_and_passive_samples_grow_as_the_root():
    def planned(method, pieces):
        return fp.plan("constant", pieces=pieces, eps=0.4, method=method)

    assert len({planned("active", 10**power).queries for power in range(3, 10)}) == 1
    ratio = planned("constant-passive", 10**9).samples / planned("constant-passive", 10**5).samples
    assert ratio == pytest.approx(100, rel=0.01)


def test_the_papers_sizes_meet_its_own_inequalities():
    found = fp.plan("gaussian", pieces=200, eps=0.4, method="active")
    m = math.ceil(3 * 65 * 33**2 * math.log(12) / 0.4**4)
    ell = found.paper_queries // m - 1

    def deviation(ell):
        return 4 * (2 * math.log(math.e * ell) + math.log(96 * m)) / ell

    assert deviation(ell) <= 0.4**4 / (65 * 68 * 33) < deviation(ell - 2)
    assert found.paper_samples == m + 2 * ell * 40_000
    assert fp.plan("polynomial(3)", pieces=1, eps=0.1, method="interpolate").paper_queries == 4 + 11


@given(st.integers(2, 10**9), st.floats(0.02, 0.9), st.floats(1e-6, 0.45))
def test_the_pairs_meet_both_exact_tails(pieces, eps, alpha):
    scale = bounds.Scale(pieces, eps)
    pairs, inside = bounds.pair_count(scale, alpha), 1 - 2 * scale.delta
    allowed = math.floor(pairs * scale.threshold / inside)
    assert stats.binom.sf(allowed, pairs, float(scale.member / inside)) <= alpha * (1 + 1e-6)
    assert stats.binom.cdf(allowed, pairs, scale.far() / float(inside)) <= alpha * (1 + 1e-6)
    assert scale.far() >= scale.member * (1 + Fraction(eps) / 4)  # at least as sharp as Lemma 2


@pytest.mark.parametrize("alpha", [1 / 3, 0.05, 0.001])
@pytest.mark.parametrize("width", [None, 2 / 3])
def test_the_anchors_meet_the_exact_tail_of_a_member(alpha, width):
    """With pieces wider than the window, or all but one of the width that has the most variance."""
    scale = bounds.Scale(200, 0.4)
    m, ell = bounds.window_sizes(scale, alpha, 1)
    place = (np.arange(1000) + 0.5) / 1000
    share, mass = (place / 2, 2) if width is None else (np.array([1 - width / 2]), width)
    one = (
        stats.binom.pmf(np.arange(ell + 1)[:, None], ell, share).mean(axis=1)
        * mass
        * 200
        * float(scale.delta)
    )
    one[0] += 1 - one.sum()
    total = np.fft.irfft(np.fft.rfft(one, 2**14) ** m)
    assert total[math.floor(m * ell * scale.threshold) + 1 :].sum() <= alpha


def test_the_empirical_minimum_equals_its_definition():
    hits = np.arange(9)
    direct = (np.minimum(hits, 8 - hits) / 8 * stats.binom.pmf(hits, 8, 0.3)).sum()
    assert bounds.empirical_minimum(np.array(8.0), np.array(0.3)) == pytest.approx(direct)


def test_without_a_method_all_are_shown():
    found = fp.plan("polynomial(3)", pieces=10**6, eps=0.01)
    sized = [one.method for one in found.methods if one.queries]
    assert (found.queries, sized) == (None, ["active", "learn"])
    assert all(one.method in str(found) for one in found.methods)
    assert len(json.loads(json.dumps(found.to_dict()))["methods"]) == 6
    assert fp.plan("constant", pieces=5, method="auto").queries is None


@pytest.mark.parametrize("budget", [None, 10**6])
def test_a_run_over_budget_is_refused_unpaid_and_the_advice_works(budget, watched):
    f = watched(piecewise_member("constant", 500))
    options = {"pieces": 1000, "domain": (0, 1), "budget": budget, "method": "constant-active"}
    with pytest.raises(fp.BudgetError, match="the method learn") as refusal:
        fp.check(f, "constant", **options)
    assert not len(f.seen())
    eps = float(re.search(r"Use eps=([\d.]+)", str(refusal.value))[1])
    assert fp.plan("constant", pieces=1000, eps=eps, method="constant-active").queries <= (budget or 10**9)


@pytest.mark.parametrize("method", ["active", "learn", "interpolate"])
def test_the_planned_budget_is_enough_and_one_less_is_refused(method):
    options = {"pieces": 1 if method == "interpolate" else 50, "eps": 0.4, "alpha": 1 / 3, "method": method}
    budget = fp.plan("polynomial(2)", **options).queries
    assert (
        fp.check(np.square, "polynomial(2)", domain=(0, 1), budget=budget, rng=0, **options).decision
        == "accept"
    )
    with pytest.raises(fp.BudgetError):
        fp.check(np.square, "polynomial(2)", domain=(0, 1), budget=budget - 1, **options)


@dataclass(frozen=True)
class Declared(fp.FunctionClass):
    crossings: bool
    dimension: float
    name = "declared"

    @fp.hookimpl
    def fit(self, y):
        return fp.Fit.consistent(y[0]) if np.ptp(y) == 0 else fp.Fit.unknown()

    @fp.hookimpl
    def evaluate(self, members, x):
        return members + 0 * x

    @fp.hookimpl
    def graph_dimension(self):
        return self.dimension

    @fp.hookimpl
    def zero_measure_crossings(self):
        return self.crossings


@pytest.mark.parametrize(
    ("cls", "options", "message"),
    [
        (Declared(False, 1), {"method": "active"}, "zero-measure crossings.*window and learn still apply"),
        (Declared(True, math.inf), {"method": "active"}, "finite graph dimension.*window still applies"),
        (Declared(True, math.inf), {"method": "learn"}, "finite graph dimension.*window still applies"),
        ("sin(w*x)", {"method": "active"}, "finite graph dimension"),
        ("a*abs(x - b) + c", {"method": "active"}, "zero-measure crossings"),
        ("gaussian", {"method": "constant-active"}, "for constants"),
        ("polynomial(1)", {"method": "interpolate"}, "single polynomial"),
        ("constant", {"method": "fastest"}, "method must be one of"),
        ("constant", {"m": 10}, "m and ell"),
        ("constant", {"method": "learn", "m": 10}, "m and ell"),
        ("constant", {"method": "constant-active", "ell": 3}, "m alone"),
        ("constant", {"method": "active", "m": 0}, "whole number"),
        ("constant", {"method": "learn", "pieces": 10**8}, "in memory"),
        ("constant", {"method": "active", "pieces": 10**12}, "too fine"),
    ],
)
def test_a_run_that_cannot_be_made_is_refused_unpaid(cls, options, message, watched):
    f = watched(np.sign)
    with pytest.raises(fp.InputError, match=message):
        fp.check(f, cls, **{"pieces": 200, "eps": 0.4, "domain": (0, 1)} | options)
    assert not len(f.seen())


@pytest.mark.parametrize("options", [{"method": "learn"}, {"method": "active", "m": 500, "ell": 2}])
def test_a_class_that_proves_nothing_never_causes_a_rejection(options):
    verdict = fp.check(np.sin, Declared(True, 1), pieces=3, eps=0.4, domain=(0, 1), rng=0, **options)
    assert verdict.decision == "undecided"
