from datetime import datetime

import numpy as np
import pytest

import funcprobe as fp
from funcprobe.tables import delimited

TIMES = [datetime(2024, 1, 5, 15, 30), datetime(2024, 1, 31, 3, 0), datetime(2024, 2, 1)]
DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%m/%d/%y", "%d-%m-%Y"]
NAMED = ["%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%d%b%Y"]


def table_of(cells):
    return "when,value\n" + "".join(f'"{cell}",{i}\n' for i, cell in enumerate(cells))


@pytest.mark.parametrize("day", DAYS + NAMED)
@pytest.mark.parametrize("time", ["", " %H:%M", "T%H:%M:%S.%f", " %I:%M:%S %p"])
def test_every_spelling_gives_the_same_dates(read, day, time):
    table = read(table_of(when.strftime(day + time) for when in TIMES))
    assert table.x.tolist() == (TIMES if time else [when.date() for when in TIMES])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2024-01-05", "2024-01-05 03:30"], ["2024-01-05T00:00", "2024-01-05T03:30"]),
        (["2024-01", "2024-02"], ["2024-01-01", "2024-02-01"]),
        (["2024-01-05T03:30:00+01:00", "2024-01-05T03:30:00Z"], ["2024-01-05T02:30", "2024-01-05T03:30"]),
        (["2024-01-05 03:30:00.000000001"], ["2024-01-05T03:30:00.000000001"]),
        (["1500-01-01", "9999-12-31"], ["1500-01-01", "9999-12-31"]),
    ],
)
def test_the_resolution_is_the_files(read, cells, expected):
    assert (read(table_of(cells)).x == np.array(expected, dtype="M8")).all()


def test_times_of_day_are_durations(read):
    assert (read(table_of(["9:30", "1:15 PM"])).x == np.array([570, 795], dtype="m8[m]")).all()


def test_day_or_month_first_is_never_guessed(read):
    content = table_of(["01/01/2024", "01/02/2024"])
    with pytest.raises(fp.InputError, match=r"'01/02/2024' in row 3.*'%d/%m/%Y' or --date-format '%m/%d/%Y'"):
        read(content)
    assert str(read(content, date_format="%d/%m/%Y").x[1]) == "2024-02-01"


def test_a_late_row_settles_the_order(read, monkeypatch):
    monkeypatch.setattr(delimited, "_BATCH", 64)
    assert str(read(table_of(["02/01/2024"] * 30 + ["02/13/2024"])).x[0]) == "2024-02-01"


def test_a_format_makes_dates_of_numbers(read):
    assert str(read(table_of(["20240131"]), date_format="%Y%m%d").x[0]) == "2024-01-31"


@pytest.mark.parametrize(
    "cells",
    [["13/01/2024", "01/13/2024"], ["2024-01-05", "2024-02-30"], ["2024-01-05 03:00", "2024-01-05 04:00Z"]],
)
def test_a_date_that_breaks_the_columns_rule_is_named(read, cells):
    with pytest.raises(fp.InputError, match=f"row 3.*'{cells[1]}'"):
        read(table_of(cells))
