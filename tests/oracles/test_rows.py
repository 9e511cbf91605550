"""What people bring as tables, through the questions themselves."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest

import funcprobe as fp

ROWS = np.arange(60)
STEP = (ROWS >= 37).astype(int)
WORDS = ["low"] * 37 + ["high"] * 23
DAYS = np.datetime64("2024-01-01") + ROWS.astype("m8[D]")
CLASSES = ["constant", "polynomial(1)"]


def assert_step(table, cls, at):
    fit = fp.recover(table, cls)
    assert (fit.pieces, fit.complete) == (2, True)
    assert fit.breakpoints[0] == at
    assert [fp.check(table, cls, pieces=k).decision for k in (1, 2)] == ["reject", "accept"]
    return fit


@pytest.mark.parametrize("cls", CLASSES)
@pytest.mark.parametrize(
    "y",
    [
        STEP * 1e-9,
        STEP * 1e9,
        STEP + 1e9,
        (255 - STEP).astype(np.uint8),
        (0.1 + STEP * 0.1).astype(np.float32),
        STEP + 2**62,
        [2**80 + int(step) for step in STEP],
        STEP.astype(bool),
        pd.Series(STEP + 2**62, dtype="Int64"),
        pl.Series(STEP + 2**62).cast(pl.Int128),
        [Decimal("0.1") * int(step) for step in STEP],
        pd.DataFrame({"y": STEP}),
    ],
)
def test_a_step_is_found_at_any_scale_and_in_any_type(cls, y):
    assert_step(fp.Table(ROWS, y), cls, 37)


@pytest.mark.parametrize(
    "y",
    [
        WORDS,
        np.array(WORDS),
        pd.Series(WORDS),
        pd.Categorical(WORDS),
        pl.Series(WORDS, dtype=pl.Categorical),
        [1] * 37 + ["1"] * 23,
    ],
)
def test_labels_are_values(y):
    fit = assert_step(fp.Table(ROWS, y), "constant", 37)
    assert list(fit(np.array([36, 37]))) == list(y)[36:38]


@pytest.mark.parametrize("cls", CLASSES)
@pytest.mark.parametrize("order", [ROWS, ROWS[::-1], np.random.default_rng(0).permutation(60)])
@pytest.mark.parametrize(
    "x",
    [
        ROWS**3 / 7,
        ROWS + 10**18,
        ROWS * 256.0 + 1e18,
        ROWS.astype(np.uint64) + np.uint64(2**64 - 100),
        (ROWS - 30) * (2**58 + 1),
        np.array([10**30 + int(row) for row in ROWS]),
    ],
)
def test_the_order_and_size_of_x_do_not_matter(cls, order, x):
    assert_step(fp.Table(x[order], STEP[order]), cls, x[37])


@pytest.mark.parametrize(
    "x",
    [
        *(DAYS.astype(f"M8[{unit}]") for unit in ("D", "h", "s", "ms", "us", "ns")),
        DAYS.tolist(),
        list(DAYS),
        DAYS.astype("M8[s]").tolist(),
        list(map(str, DAYS)),
        pd.DatetimeIndex(DAYS),
        list(pd.DatetimeIndex(DAYS)),
        pd.period_range("2024-01-01", periods=60),
        pl.Series(DAYS),
    ],
)
def test_dates_in_any_unit_come_back_as_dates(x):
    fit = assert_step(fp.Table(x, STEP * ROWS), "polynomial(1)", DAYS[37])
    assert fit.to_dict()["breakpoints"] == ["2024-02-07"]
    assert fit(date(2024, 2, 10)) == pytest.approx(40)
    assert fit(datetime(2024, 2, 10, 12)) == pytest.approx(40.5)


def test_nanoseconds_over_years_come_back_exactly():
    x = np.datetime64("2001-01-01", "ns") + (ROWS * (10**16 + 1)).astype("m8[ns]")
    assert_step(fp.Table(x, STEP), "constant", x[37])


@pytest.mark.parametrize("column", [list, pd.Series, pd.DatetimeIndex, pl.Series])
def test_the_hour_that_clocks_repeat_is_two_hours(column):
    instants = [datetime(2024, 11, 2, tzinfo=UTC) + timedelta(hours=int(row)) for row in ROWS]
    local = [instant.astimezone(ZoneInfo("America/New_York")) for instant in instants]
    fit = assert_step(fp.Table(column(local), STEP), "constant", np.datetime64("2024-11-03T13:00"))
    assert fit(local[36:38]).tolist() == [0, 1]
    assert "UTC" in str(fit)


def test_durations_are_an_axis():
    x = [timedelta(minutes=int(row)) for row in ROWS]
    assert_step(fp.Table(x, STEP), "constant", np.timedelta64(37, "m"))


def test_a_repeated_x_must_repeat_its_value():
    assert_step(fp.Table([*ROWS, 5], [*STEP, 0]), "constant", 37)
    with pytest.raises(fp.InputError, match=r"x = 5 .*row 5.*row 60"):
        fp.recover(fp.Table([*ROWS, 5], [*STEP, 1]), "constant")


@pytest.mark.parametrize(
    "y",
    [
        [2**60, None, 2**60 + 1],
        [2**60, float("nan"), 2**60 + 1],
        [2**60, pd.NA, 2**60 + 1],
        np.ma.array([2**60, 0, 2**60 + 1], mask=[0, 1, 0]),
        pd.array([2**60, None, 2**60 + 1], dtype="Int64"),
        pd.Categorical([2**60, None, 2**60 + 1]),
        pl.Series([2**60, None, 2**60 + 1]),
    ],
)
def test_a_missing_value_is_named_or_skipped_without_loss(y):
    with pytest.raises(fp.InputError, match=r"row 1 \(x = 20\) has no value"):
        fp.Table([10, 20, 30], y)
    table = fp.Table([10, 20, 30], y, skip_missing=True)
    assert (table.x.tolist(), table.y.tolist()) == ([10, 30], [2**60, 2**60 + 1])
    assert (table.skipped, table.row(1)) == (1, "row 2")


@pytest.mark.parametrize(
    "x",
    [
        [1.0, np.inf],
        [date(2024, 1, 1), pd.NaT],
        np.array(["2024", "NaT"], dtype="M8[Y]"),
        [[1, 2], [3, None]],
    ],
)
def test_a_missing_x_is_named_or_skipped(x):
    with pytest.raises(fp.InputError, match="row 1 has no x"):
        fp.Pool(x, str)
    assert len(fp.Table(x, [1, 2], skip_missing=True)) == 1


@pytest.mark.parametrize("cls", CLASSES)
def test_few_rows_have_the_trivial_answer(cls):
    assert fp.recover(fp.Table([3], [4.5]), cls).pieces == 1
    assert fp.check(fp.Table([3], [4.5]), cls, pieces=1).decision == "accept"
    assert fp.check(fp.Table([1, 2, 3], [5, -1, 8]), cls, pieces=10).decision == "accept"


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frames_columns_keep_their_types(frame):
    table = fp.Table(frame({"id": [2**60 + 1, 2], "size": [0.5, 1.5]}), [1, 2])
    assert (table.names, table.x.tolist()) == (("id", "size"), [[2**60 + 1, 0.5], [2, 1.5]])


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([], [], "no rows"),
        ([1, 2], [1], "one value for each of 2 rows"),
        (5, 5, "must be a list"),
        ({1, 2}, [1, 2], "must be a list"),
        ([[1, 2], [3]], [1, 2], "differ in length"),
        ([[1, 2], [3, 4]], [1, 2], "one column"),
        (["a", "b"], [1, 2], "text 'a'"),
        ([1, date(2024, 1, 1)], [1, 2], "numbers alone or dates alone"),
        ([datetime(2024, 1, 1), datetime(2024, 1, 2, tzinfo=UTC)], [1, 2], "time zone"),
        ([0, 2**62, 2**62 + 1], [1, 2, 3], "too close"),
        (range(10**12), range(10**12), "limit of 100,000,000 rows"),
    ],
)
def test_unusable_columns_are_refused_with_the_cause(x, y, message):
    with pytest.raises(fp.InputError, match=message):
        fp.check(fp.Table(x, y), "constant", pieces=1)
