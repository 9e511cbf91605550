import io
from datetime import date, time

import numpy as np
import polars as pl
import pytest
import xlsxwriter

import funcprobe as fp

DAYS = [date(2024, 1, 5), date(2024, 1, 6), date(2024, 2, 1)]
VALUES = [1.234567890123456e-9, 5.00000000001, 1e20]


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 1, 1, row)
    return content.getvalue()


def saved(write):
    content = io.BytesIO()
    write(content)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        workbook(Notes=[["Read me"]], Data=[["Prices"], [], ["day", "v"], *zip(DAYS, VALUES, strict=True)]),
        saved(pl.DataFrame({"v": VALUES, "day": DAYS}).write_parquet),
        saved(pl.DataFrame({"day": list(map(str, DAYS)), "v": VALUES}).write_parquet),
        saved(lambda f: np.save(f, np.array(list(zip(DAYS, VALUES, strict=True)), "M8[D], f8"))),
    ],
    ids=["xlsx", "parquet", "parquet text", "npy"],
)
def test_each_format_keeps_dates_and_digits_as_a_file_and_as_a_stream(read, content):
    for table in (read(content), fp.read_table(io.BytesIO(content))):
        assert (table.x.tolist(), table.y.tolist()) == (DAYS, VALUES)


def test_a_workbook_with_two_tables_needs_a_sheet(read):
    content = workbook(East=[[1, 2]], West=[[1, 3]])
    with pytest.raises(fp.InputError, match=r"--sheet.*'East', 'West'"):
        read(content)
    assert [read(content, sheet=name).y[0] for name in ("west", 1)] == [3, 2]


def test_a_workbooks_rows_have_their_own_numbers(read):
    with pytest.raises(fp.InputError, match=r"row 4 of .*x = 2"):
        read(workbook(Data=[["x", "y"], [1, 5], [2, None]]))


def test_text_in_a_workbook_is_read_like_other_text(read):
    assert read(workbook(Data=[[1, str(2**63 + 1)], [2, 4]])).y.tolist() == [2**63 + 1, 4]
    assert read(workbook(Data=[[time(0, 1), 4]])).x[0] == np.timedelta64(60, "s")
    with pytest.raises(fp.InputError, match="--decimal"):
        read(workbook(Data=[[1, "1.200"]]))


def test_parquet_keeps_its_types_beside_nulls(read):
    content = saved(pl.DataFrame({"x": [1, 2, 3], "y": [2**60 + 1, None, 2**60]}).write_parquet)
    assert read(content, skip_missing=True).y.tolist() == [2**60 + 1, 2**60]


def test_arrays_are_vectors_or_matrices(read):
    vector = read(saved(lambda f: np.save(f, np.float32([4, 5]))))
    assert (vector.x.tolist(), vector.y.dtype) == ([0, 1], np.float32)
    matrix = read(saved(lambda f: np.save(f, np.arange(6).reshape(2, 3))), many=True)
    assert (matrix.x.tolist(), matrix.y.tolist()) == ([[0, 1], [3, 4]], [2, 5])


@pytest.mark.parametrize(
    "content",
    [
        saved(lambda f: np.save(f, np.array([{}], dtype=object))),
        saved(lambda f: np.save(f, np.zeros((2, 2, 2)))),
        saved(lambda f: np.save(f, np.zeros(50)))[:-20],
        saved(pl.DataFrame({"x": [1], "y": [2]}).write_parquet)[:-20],
        workbook(Data=[[1, 2]])[:-200],
    ],
    ids=["pickle", "cube", "cut npy", "cut parquet", "cut xlsx"],
)
def test_an_unusable_file_is_an_input_error(read, content):
    with pytest.raises(fp.InputError, match=r"data\.csv"):
        read(content)
