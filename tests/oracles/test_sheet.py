import csv
from fractions import Fraction

import numpy as np
import pytest

import funcprobe as fp

X = np.array([2 / 3, 0.1, 1e-7 / 3])


@pytest.fixture
def sheet(tmp_path):
    return tmp_path / "labels.csv"


def rows_of(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))[1:]


def save(sheet, rows, separator=",", encoding="utf-8", title=(), header=("id", "x", "value", "recorded")):
    with sheet.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows([*title, header, *rows])


def fill(sheet, f):
    save(sheet, [(name, x, "" if known else f(x), known) for name, x, _, known in rows_of(sheet)])


@pytest.fixture
def names(sheet, ask):
    """The ids of X, in its order, on a sheet that was just written."""
    with pytest.raises(fp.LabelsNeeded, match="3 points"):
        ask(fp.ByHand(sheet), X)
    by_x = {float(x): name for name, x, *_ in rows_of(sheet)}
    assert list(by_x) == sorted(X)
    return [by_x[x] for x in X]


def test_rounds_by_hand_reach_the_result_of_the_function(sheet):
    days = np.arange("2024-01", "2024-04", dtype="datetime64[D]")

    def season(day):
        return "winter" if str(day) < "2024-03-20" else "spring"

    for _ in range(30):
        try:
            verdict = fp.check(fp.Pool(days, fp.ByHand(sheet)), "constant", pieces=2)
            break
        except fp.LabelsNeeded:
            fill(sheet, season)
    direct = fp.check(fp.Pool(days, season), "constant", pieces=2, rng=verdict.seed)
    assert verdict.decision == "accept"
    assert verdict.to_dict() | {"queries": 0} == direct.to_dict() | {"queries": 0}


@pytest.mark.parametrize(
    ("mark", "style"),
    [
        (".", {"encoding": "utf-8-sig"}),
        (",", {"separator": ";", "encoding": "cp1252"}),
        (",", {}),
        (".", {"separator": "\t", "encoding": "utf-16"}),
        (".", {"title": [("My readings", "", "", ""), ("", "", "", "")]}),
        (".", {"header": ("ID", "X", "Value", "Recorded")}),
    ],
)
def test_a_sheet_survives_a_spreadsheet(mark, style, sheet, names, ask):
    cells = zip(names, X, ["1.5", "-2", "0.25"], strict=True)
    rows = [(name, f"{x:.2E}".replace(".", mark), y.replace(".", mark), "") for name, x, y in cells]
    save(sheet, [rows[1], ("", "", "", ""), rows[2], rows[0]], **style)
    values, meter = ask(fp.ByHand(sheet), X)
    assert (values.tolist(), meter.queries) == ([1.5, -2, 0.25], 3)


def test_columns_of_the_users_own_outlast_a_new_sheet(sheet, names, ask):
    rows = zip(names, X, [1, 2, 3], "   ", ["wet, cold", "", "=1+1"], strict=True)
    save(sheet, rows, separator=";", header=("id", "x", "value", "recorded", "weather"))
    with pytest.raises(fp.LabelsNeeded):
        ask(fp.ByHand(sheet), [X[0], 99.0])
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        kept = [(float(row["x"]), row["recorded"], row["weather"]) for row in csv.DictReader(file)]
    assert kept == [(99, "", ""), (X[0], "1", "wet, cold"), (X[2], "3", "'=1+1")]


def test_labels_and_exact_numbers_may_mix(sheet, names, ask):
    save(sheet, zip(names, X, ["1/3", 10**20 + 1, "très haut"], "   ", strict=True))
    assert ask(fp.ByHand(sheet), X)[0].tolist() == [Fraction(1, 3), 10**20 + 1, "très haut"]


def test_a_sheet_half_filled_is_kept_as_it_is_and_its_values_are_safe(sheet, names, ask):
    save(sheet, zip(names, X, [5, "", ""], "   ", strict=True))
    before = sheet.read_bytes()
    with pytest.raises(fp.LabelsNeeded, match="2 points"):
        ask(fp.ByHand(sheet), X)
    assert sheet.read_bytes() == before
    sheet.unlink()
    with pytest.raises(fp.LabelsNeeded, match="2 points"):
        ask(fp.ByHand(sheet), X)
    assert [row[3] for row in rows_of(sheet)] == ["", "", "5"]


def test_a_recorded_value_can_be_corrected(sheet, names, ask):
    fill(sheet, lambda x: 1)
    assert ask(fp.ByHand(sheet), X)[0].tolist() == [1, 1, 1]
    save(sheet, [(names[1], X[1], 2, 1)])
    assert ask(fp.ByHand(sheet), X)[0].tolist() == [1, 2, 1]
    sheet.unlink()
    assert ask(fp.ByHand(sheet), X)[0].tolist() == [1, 2, 1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (lambda name: [("", 1, 5, "")], "none of ours"),
        (lambda name: [(name, 1, 5, ""), (name, 1, 6, "")], "two values"),
        (lambda name: [(name, 1, "Wet", ""), ("p" + "0" * 16, 2, "wet", "")], "spell them alike"),
    ],
)
def test_a_spoiled_sheet_is_refused_untouched(rows, message, sheet, names, ask):
    save(sheet, rows(names[0]))
    before = sheet.read_bytes()
    with pytest.raises(fp.InputError, match=message):
        ask(fp.ByHand(sheet), X)
    assert sheet.read_bytes() == before


@pytest.mark.parametrize("text", ["a,b\n1,2\n", "id,value\n1,\n2,\n"])
def test_a_file_that_is_no_sheet_is_not_overwritten(text, sheet, ask):
    sheet.write_text(text)
    with pytest.raises(fp.InputError):
        ask(fp.ByHand(sheet), X)
    assert sheet.read_text() == text


def test_text_is_never_written_as_a_formula(sheet, ask):
    with pytest.raises(fp.LabelsNeeded):
        ask(fp.ByHand(sheet), [["=1+1", "a"], ["-1", "b"]])
    assert [row[1] for row in rows_of(sheet)] == ["'=1+1 a", "'-1 b"]


def test_a_ledger_belongs_to_its_sheet(sheet, names, ask):
    for f in (np.sin, fp.ByHand(sheet.with_name("other.csv"))):
        with pytest.raises(fp.LedgerError, match=r"the sheet labels\.csv"):
            ask(f, X, ledger=f"{sheet}.ledger")
