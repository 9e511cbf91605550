import math
import random
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import funcprobe as fp
from funcprobe.oracles.meter import TRIAL_QUERIES, Meter

X = np.random.default_rng(0).uniform(0, 3, 200)


def overwrites_its_argument(x):
    x *= 2
    return x


WRITTEN_FOR_NUMBERS = {
    "branch": lambda x: 0 if x < 1 else x,
    "math": math.floor,
    "constant": lambda x: 5,
    "text": lambda x: f"{x:.0f}",
    "str": lambda x: str(x)[:3],
    "three letters": lambda x: ("a", "b", "c"),
    "np.max of a list": lambda x: np.max([x, np.ones_like(x)]),
    "np.all": lambda x: x if np.all(x < 1) else 2 * x,
    "np.any": lambda x: x if np.any(x < 1) else 2 * x,
    "a band": lambda x: x if np.all((x > 1) & (x < 2)) else 2 * x,
    "added comparisons": lambda x: (x > 1) + (x > 2),
    "norm": lambda x: x * np.linalg.norm(x),
    "sum": lambda x: 1e9 + x + np.sum(x),
    "isinstance": lambda x: x if isinstance(x, float) else 0 * x,
}
VECTORISED = {
    "where": lambda x: np.where(x < 1, 0, x),
    "arrays only": lambda x: x[:, None] ** 2,
    "list": lambda x: [value * 2 for value in x],
    "series": lambda x: pd.Series(x) * 2,
    "float32": lambda x: np.float32(x) ** 3,
    "labels": lambda x: np.where(x < 1, "low", "high"),
    "writes": overwrites_its_argument,
}


@pytest.mark.parametrize("name", WRITTEN_FOR_NUMBERS)
def test_a_function_of_one_number_gives_its_own_values(name, ask, spy):
    f = spy(WRITTEN_FOR_NUMBERS[name])
    values, meter = ask(f, X)
    assert values.tolist() == [f.f(x) for x in X.tolist()]
    assert meter.queries == len(f.points) == len(X) + TRIAL_QUERIES


@pytest.mark.parametrize("name", VECTORISED)
def test_a_vectorised_function_gets_arrays(name, ask, spy):
    f, points = spy(VECTORISED[name]), X.copy()
    values, meter = ask(f, points)
    expected = np.ravel(f.f(X.copy()))
    assert (values.tolist(), values.dtype) == (expected.tolist(), expected.dtype)
    assert points.tolist() == X.tolist()
    assert len(f.calls) <= 5
    assert meter.queries == len(f.points) <= len(X) + TRIAL_QUERIES


@pytest.mark.parametrize(("vectorized", "calls"), [(True, 1), (False, len(X))])
def test_saying_how_to_call_f_costs_no_trial(vectorized, calls, ask, spy):
    f = spy(np.sin)
    assert ask(f, X, vectorized=vectorized)[1].queries == len(X)
    assert len(f.calls) == calls


def test_a_function_may_reuse_its_buffer():
    buffer = np.empty(3)
    with Meter(lambda x: np.add(x, 1, out=buffer), 10, {"vectorized": True}) as meter:
        first = meter.ask(np.zeros(3))
        meter.ask(np.ones(3))
    assert first.tolist() == [1, 1, 1]


def raising(x):
    if np.any(x == X[137]):
        raise KeyError("no such rate")
    return x


def spoiled(value):
    return lambda x: value if x == X[137] else x


FAILING = {
    "raises": raising,
    "raises, arrays only": lambda x: raising(x[:]),
    "raises, numbers only": lambda x: raising(float(x)),
    "exits": lambda x: sys.exit(3) if x == X[137] else x,
    "nan": lambda x: np.where(x == X[137], np.nan, x),
    "infinity": lambda x: np.where(x == X[137], -np.inf, x),
    "masked": lambda x: np.ma.masked_equal(x, X[137]),
    "complex": lambda x: np.emath.sqrt(np.where(x == X[137], -1, x)),
    "none": spoiled(None),
    "pandas' NA": spoiled(pd.NA),
    "NaT": spoiled(pd.NaT),
    "a list": spoiled([1, 2]),
    "an array": spoiled(np.ones((2, 2))),
    "a generator": spoiled(x for x in ()),
}


@pytest.mark.parametrize("name", FAILING)
def test_a_failure_names_its_x(name, spy):
    f = spy(FAILING[name])
    with Meter(f, 1000, {}) as meter, pytest.raises(fp.OracleError, match=f"at x = {X[137]}"):
        meter.ask(X)
    assert meter.queries == len(f.points) <= 2 * len(X) + TRIAL_QUERIES


def test_the_exception_of_f_is_the_cause(ask):
    with pytest.raises(fp.OracleError, match=r"KeyError.*no such rate") as caught:
        ask(raising, X)
    assert isinstance(caught.value.__cause__, KeyError)


def test_our_own_errors_from_inside_f_are_failures_of_f(ask):
    def nested(x):
        raise fp.BudgetError("of another run")

    with pytest.raises(fp.OracleError, match="BudgetError at x = "):
        ask(nested, X)


@pytest.mark.parametrize("f", [lambda x: x[1:], lambda x: np.zeros(3), lambda x: np.stack([x, x], -1)])
def test_a_wrong_shape_names_an_x(f, ask):
    with pytest.raises(fp.OracleError, match=r"(?s)one value.*x = \d"):
        ask(f, X)


@given(
    st.sampled_from([np.sin, math.sin, lambda x: x[:], *FAILING.values()]),
    st.integers(1, 450),
    st.lists(st.integers(1, 200), min_size=1, max_size=4),
)
def test_the_budget_holds_on_every_path(f, budget, sizes):
    seen = []
    with Meter(lambda x: seen.append(np.size(x)) or f(x), budget, {}) as meter:
        try:
            for size in sizes:
                meter.ask(X[137 - size // 2 :][:size])
        except (fp.BudgetError, fp.OracleError):
            pass
    assert meter.queries == sum(seen) <= budget


def test_a_batch_beyond_the_budget_makes_no_call(ask, spy):
    f = spy(np.sin)
    with pytest.raises(fp.BudgetError):
        ask(f, X, budget=len(X) - 1)
    assert not f.calls


def test_a_budget_without_room_for_the_trial_still_gives_the_values(ask):
    values, meter = ask(lambda x: x * np.max(x), X, budget=len(X))
    assert (values.tolist(), meter.queries) == ((X * X).tolist(), len(X))


ROWS = np.random.default_rng(0).choice([-1.0, 1.0], (40, 3))


def test_rows_are_neither_copied_nor_asked_twice(ask):
    shared = []
    values, meter = ask(lambda x: shared.append(np.shares_memory(x, ROWS)) or x.sum(axis=1), ROWS)
    assert values.tolist() == ROWS.sum(axis=1).tolist()
    assert shared == [True, True]
    assert meter.queries == len(ROWS)


@pytest.mark.parametrize("vectorized", [None, True])
def test_a_function_that_writes_into_rows_gets_a_copy(vectorized, ask):
    rows = ROWS.copy()
    values, _ = ask(lambda x: overwrites_its_argument(x)[:, 0], rows, vectorized=vectorized)
    assert values.tolist() == (2 * ROWS[:, 0]).tolist()
    assert rows.tolist() == ROWS.tolist()


@pytest.mark.parametrize("inputs", [2, 3, 4])
@pytest.mark.parametrize("f", [lambda row: row[0] * row[1], np.sum, lambda row: max(row)])
def test_a_function_of_one_row_works(f, inputs, ask):
    rows = np.random.default_rng(0).normal(size=(inputs, inputs))
    assert ask(f, rows)[0].tolist() == [f(row) for row in rows]


def test_a_failure_names_its_row(ask):
    rows = np.arange(200).reshape(100, 2)
    with pytest.raises(fp.OracleError, match=r"ZeroDivisionError at x = \[74, 75\]"):
        ask(lambda x: [1 / (first - 74) for first in x[:, 0].tolist()], rows)


@pytest.mark.parametrize(
    "access",
    [{"budgett": 5}, {"budget": 0}, {"rng": -1}, {"vectorized": "no"}, {"executor": 4}, {"progress": "yes"}],
)
def test_a_bad_option_is_named(access):
    with pytest.raises(fp.InputError, match=next(iter(access))):
        Meter(np.sin, 10, access)


def test_global_random_state_is_left_alone(tmp_path):
    def states():
        return random.getstate(), repr(np.random.get_state())  # noqa: NPY002

    before = states()
    fp.check(np.floor, "constant", pieces=3, domain=(0, 3), ledger=tmp_path / "ledger")
    assert states() == before
