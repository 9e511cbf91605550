import numpy as np
import pytest
from scipy import stats

import funcprobe as fp
from funcprobe.testing.functions import piecewise_member

LAW = stats.norm(3, 2)
CASES = [
    ("active", "polynomial(1)", 40),
    ("constant-active", "constant", 40),
    ("constant-passive", "constant", 4),
    ("learn", "shifted-sine", 40),
    ("interpolate", "polynomial(3)", 1),
]


@pytest.mark.parametrize("model", ["chosen", "pool", "table"])
@pytest.mark.parametrize(("method", "name", "pieces"), CASES)
def test_every_tester_works_in_every_model_under_a_normal_law(model, method, name, pieces, watched):
    options = {"pieces": pieces, "eps": 0.45, "alpha": 1 / 3, "method": method}
    planned = fp.plan(name, **options)
    x = LAW.rvs(planned.samples, random_state=0)
    for true, decision in ((max(1, pieces // 2), "accept"), (8 * pieces, "reject")):
        f = watched(piecewise_member(name, true, domain=LAW))
        source = {
            "chosen": lambda f: f,
            "pool": lambda f: fp.Pool(x, f),
            "table": lambda f: fp.Table(x, f(x)),
        }
        verdict = fp.check(
            source[model](f), name, domain=LAW if model == "chosen" else None, rng=0, **options
        )
        assert (verdict.decision, verdict.method) == (decision, method)
        assert 0 < verdict.queries <= planned.queries
        if model == "pool":
            assert verdict.queries == len(f.seen()) == len(np.intersect1d(f.seen(), x))


@pytest.mark.parametrize(("method", "name", "pieces"), CASES)
def test_too_few_rows_are_undecided_with_the_size_needed(method, name, pieces, watched):
    options = {"pieces": pieces, "eps": 0.45, "alpha": 1 / 3, "method": method}
    needed, f = fp.plan(name, **options).samples, watched(np.sin)
    x = np.arange(needed - 1.0)
    for rows in (fp.Pool(x, f), fp.Table(x, x)):
        verdict = fp.check(rows, name, **options)
        assert (verdict.decision, verdict.queries, verdict.details["samples_needed"]) == (
            "undecided",
            0,
            needed,
        )
        assert f"{needed:,}" in verdict.reason
    assert not len(f.seen())


def test_the_answer_depends_on_the_law():
    def f(x):
        return np.floor(1e4 * np.maximum(x, 5))

    options = {"pieces": 200, "eps": 0.4, "method": "constant-active", "rng": 0}
    assert fp.check(f, "constant", domain=stats.norm(-2), **options).decision == "accept"
    assert fp.check(f, "constant", domain=stats.norm(5), **options).decision == "reject"


def test_a_pool_is_never_refused_a_budget_that_covers_all_its_rows():
    pool = fp.Pool(np.arange(40_000), lambda i: i // 400)
    verdict = fp.check(pool, "constant", pieces=200, eps=0.4, method="constant-active", budget=40_000, rng=0)
    assert verdict.decision == "accept"
