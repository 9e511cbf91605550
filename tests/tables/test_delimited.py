import gzip
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import funcprobe as fp
from funcprobe.oracles import columns
from funcprobe.tables import delimited, files
from funcprobe.tables.reading import read_columns

CLEAN = "load,price\n0.5,-2\n750,-2\n1000.25,1234.5\n2000,1234.5\n"
X, Y = [0.5, 750, 1000.25, 2000], [-2, -2, 1234.5, 1234.5]
BODY = CLEAN.partition("\n")[2]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")

SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas in quotes": 'load,price\n"0,5",-2\n750,-2\n"1000,25","1234,5"\n2000,"1234,5"\n',
    "thousands points": GERMAN.replace("1234", "1.234").replace("000", ".000"),
    "thousands spaces": GERMAN.replace("1234", "1\u202f234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "money": CLEAN.replace("1234.5", "$1234.50").replace("-2", "($2)"),
    "per cent": CLEAN.replace("0.5", "50%"),
    "minus sign": CLEAN.replace("-", "−"),
    "spaces": " " + CLEAN.replace(",", "    ").replace("\n", " \n "),
    "savetxt": "# " + CLEAN.replace(",", " "),
    "padded": CLEAN.replace(",", " , "),
    "padded quotes": CLEAN.replace(",-2", ', "-2"'),
    "bom": CLEAN.encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "no header": BODY,
    "title": "Prices, 2024\n\n" + CLEAN,
    "title and no header": "Prices\n" + BODY,
    "titles with commas": "Prices, east\nDraft, unchecked\nPage 1, of 2\n" + GERMAN,
    "export details": "Exported,2024-01-05\nRows,4\n\n" + CLEAN,
    "comments": "# made by 2, 3\n# 1,2\n" + CLEAN,
    "units of a dash": "load,price\n,-\n" + BODY,
    "sep line": "sep=;\n" + GERMAN,
    "units": "load,price\nkg,EUR/m^2\n" + BODY,
    "empty rows": "\n" + CLEAN.replace("\n750", "\n\n  \n,\n750") + ",\n\n",
    "last separator": CLEAN.replace("\n", ",\n"),
    "first separator": "".join(f",{line}\n" for line in CLEAN.split()),
    "index": "".join(f"{i or ''},{line}\n" for i, line in enumerate(CLEAN.split())),
    "remarks": CLEAN.replace("\n", ",Remarks\n", 1).replace("750,-2", '750,-2,"new,\nsee ""B"""'),
    "write.table": '"load" "price"\n' + "".join(f'"{i}" {X[i]} {Y[i]}\n' for i in range(4)),
    "y before x": "Y,X\n" + "".join(f"{y},{x}\n" for x, y in zip(X, Y, strict=True)),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_users_save_it_gives_the_clean_table(read, content):
    table = read(content)
    assert (table.x.tolist(), table.y.tolist()) == (X, Y)


@pytest.mark.parametrize("separator", ";\t|")
@pytest.mark.parametrize(("cell", "x"), [("{},5", [1.5, 2.5]), ("{},000,000", [10**6, 2 * 10**6])])
def test_commas_within_numbers_do_not_split_rows_of_labels(read, separator, cell, x):
    rows = [["depth", "soil", "note"], [cell.format(1), "clay", "a"], [cell.format(2), "sand", "b"]]
    table = read("".join(separator.join(row) + "\n" for row in rows))
    assert (table.x.tolist(), table.y.tolist()) == (x, ["clay", "sand"])


@pytest.mark.parametrize(
    ("content", "message", "option", "y"),
    [
        ("x;y\n1;1.250\n2;2.500\n", "'1.250' in row 2.*--decimal", {"decimal": ","}, [1250, 2500]),
        ('x,y\n1,"1,250"\n2,7\n', "'1,250' in row 2.*--decimal", {"decimal": "."}, [1250, 7]),
        ("price\n1,5\n2,25\n", "--decimal , or --separator ,", {"decimal": ","}, [1.5, 2.25]),
        ("price\n1,5\n2,25\n", "--decimal , or --separator ,", {"separator": ","}, [5, 25]),
        ("x y\n1 200\n2 300\n", "--separator space", {"separator": "space"}, [200, 300]),
        ("1 200\n2 300\n", "--separator tab", {"separator": "tab"}, [1200, 2300]),
        ("a,b,c\n1,2,3\n4,5,6\n", "--x and --y.*'a', 'b', 'c'", {"x": "A", "y": 3}, [3, 6]),
        ("x,y\n1,1\n2,1\n3,1b\n", "row 4.*'1b'.*--labels", {"labels": True}, ["1", "1", "1b"]),
        ("x,y\n1,on\n2,ON\n", "'on' and 'ON'.*--labels", {"labels": True}, ["on", "ON"]),
        ("x,y\n1,é\n".encode("cp1252"), "--encoding cp1252", {"encoding": "cp1252"}, ["é"]),
        ("month,2024\n1,5\n2,6\n", "'month'.*--header 1", {"header": 1}, [5, 6]),
        ("x,y\n1,5\n\n7,\n8,6\n", r"row 4 of .*x = 7.*--skip-missing", {"skip_missing": True}, [5, 6]),
        ("x,y\n1,#DIV/0!\n2,n/a\n3,inf\n4,6\n", "row 2 of", {"skip_missing": True}, [6]),
        ("0,1\n0.5,5.5\n1.5,6.5\n", "--header 0 or --header 1", {"header": 1}, [5.5, 6.5]),
        (",0\n0,5\n1,6\n", "--header 0 or --header 1", {"header": 1}, [5, 6]),
        pytest.param(
            "Note\n" * 250 + "x,y\n1,2\n", "row 251.*--header", {"header": 251}, [2], id="long title"
        ),
        ('v\n5\n""\n6\n', "row 3 of", {"skip_missing": True}, [5, 6]),
        ("x,y\nNaN,5\n2,6\n", "row 2 of .* has no x", {"skip_missing": True}, [6]),
    ],
)
def test_a_doubtful_file_names_the_option_that_settles_it(read, content, message, option, y):
    with pytest.raises(fp.InputError, match=message):
        read(content)
    assert read(content, **option).y.tolist() == y


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "no rows"),
        ("x,y\n", {}, "no rows"),
        (CLEAN + "Total,2465\n", {}, "row 6.*'Total'"),
        ("x,y\nabout 5,on\n6,on\n7,off\n", {}, "row 2.*'about 5'"),
        ("x\ty\n1\t1\t2\n2\t2\t3\n", {}, "name every column"),
        ("t,v\n1,5\n2,\n3,6\n", {"x": 0, "y": "v"}, "row 3 of .* has no value"),
        (CLEAN + CLEAN, {}, "row 6.*'load'"),
        ("x,y\n1,5,2,5\n2,5,3,5\n", {}, "has 2 cells, but rows below it have 4"),
        ("x,y\n" + "1,2\n" * 300 + "3,4,5\n", {}, "row 302.*more than 2 cells"),
        ('x,y\n1,a\n2,5" nail\n3,b\n', {}, "quotation mark.*row 3"),
        ("x;y\n1;0,5\n2;0.75\n", {}, "decimal mark differs"),
        (gzip.compress(CLEAN.encode(), mtime=0), {}, "no text"),
        (CLEAN, {"y": "cost"}, "no column 'cost'.*'load', 'price'"),
        (CLEAN, {"x": "load", "y": 1}, "different columns"),
        ("a,b,b\n1,2,3\n", {"y": "b"}, "columns 2 and 3"),
        (CLEAN, {"encoding": "klingon"}, "unknown encoding"),
        (CLEAN, {"separator": "::"}, "--separator"),
        (CLEAN, {"header": 99}, "--header"),
        (CLEAN, {"sep": ";"}, "no option 'sep'"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(read, content, options, message):
    with pytest.raises(fp.InputError, match=message):
        read(content, **options)


def test_a_missing_file_is_an_input_error(tmp_path):
    with pytest.raises(fp.InputError, match=r"gone\.csv cannot be read"):
        fp.read_table(tmp_path / "gone.csv")


@pytest.mark.parametrize(
    ("content", "x", "y"),
    [
        ("level\n5\n5\n7\n", [0, 1, 2], [5, 5, 7]),
        ("5\n7.5\n", [0, 1], [5, 7.5]),
        ("state\nvery low\nvery low\n", [0, 1], ["very low"] * 2),
        ("state,t\non,1\nNA,2\n", [1, 2], ["on", "NA"]),
        ("t,ok\n1,TRUE\n2,false\n", [1, 2], [True, False]),
        ("t,firmware\n1,1.2.10\n2,1.2.11\n", [1, 2], ["1.2.10", "1.2.11"]),
        ("t,v\n1,e\u0301\n2, \u00e9\n", [1, 2], ["\u00e9"] * 2),
        ("t,v\n3,4\n", [3], [4]),
    ],
)
def test_columns_of_every_kind(read, content, x, y):
    table = read(content)
    assert (table.x.tolist(), table.y.tolist()) == (x, y)


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(10**30), 10**30), min_size=1)
)
def test_numbers_are_read_without_loss(values):
    text = "x,y\n" + "".join(f"{i},{value!r}\n" for i, value in enumerate(values))
    assert fp.read_table(io.BytesIO(text.encode())).y.tolist() == values


def test_later_batches_may_change_what_the_first_showed(read, monkeypatch):
    monkeypatch.setattr(delimited, "_BATCH", 64)
    y = [2**60 + 1] * 40 + [0.5]
    rows = "".join(f'{i}\t{str(value).replace(".", ",")}\t"two\nlines"\n\n' for i, value in enumerate(y))
    table = read("x\ty\tnote\n" + rows)
    assert table.y.tolist() == y
    assert table.row(40).startswith("row 82 of")


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("usual", ["7", "0.25"])
@pytest.mark.parametrize(
    "odd", ["", "NaN", "1e3", "2.5", "2,5", "1.250", "1 000", " 3 ", '"4"', "5x", "0x1", "+6", str(2**53 + 1)]
)
def test_a_cell_reads_alike_in_a_later_batch(read, monkeypatch, mark, usual, odd):
    cells = [usual.replace(".", mark)] * 40
    content = "x;y\n" + "".join(f"{i};{cell}\n" for i, cell in enumerate([*cells, odd, *cells]))

    def outcome():
        try:
            return read(content, decimal=mark).y.tolist()
        except fp.InputError as error:
            return str(error)

    at_once = outcome()
    monkeypatch.setattr(delimited, "_BATCH", 64)
    assert outcome() == at_once


def test_many_columns_make_a_matrix(read):
    content = ",a,b,kind,out\n0,1,0.5,u,3\n1,2,1.5,v,4\n"
    table = read(content, many=True)
    assert (table.names, table.y.tolist()) == (("a", "b", "kind"), [3, 4])
    assert table.x.tolist() == [[1, 0.5, "u"], [2, 1.5, "v"]]
    table = read(content, many=True, x="b,out", y="a")
    assert (table.x.dtype, table.x.tolist()) == (np.float64, [[0.5, 3], [1.5, 4]])


def test_a_stream_is_read_and_left_open():
    stream = io.BytesIO(CLEAN.encode("utf-16"))
    assert fp.read_table(stream).x.tolist() == X
    assert not stream.closed


def test_a_pool_takes_one_column():
    assert fp.read_pool(io.BytesIO(CLEAN.encode()), abs, x="load").x.tolist() == X
    with pytest.raises(fp.InputError, match="--x"):
        fp.read_pool(io.BytesIO(CLEAN.encode()), abs)


def test_cells_of_a_sheet_may_be_mixed():
    sheet = io.BytesIO(b"id;x;value\n1;0,5;2,5\n2;0,7;\n3;0,9;high\n")
    assert read_columns(sheet, ["value", "id"]) == [[2.5, None, "high"], [1, 2, 3]]


@pytest.mark.parametrize(
    ("module", "limit"), [(columns, "MAX_ROWS"), (columns, "MAX_CELLS"), (files, "MAX_BYTES")]
)
def test_a_file_past_a_limit_is_refused(read, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(fp.InputError, match="limit"):
        read(CLEAN)
