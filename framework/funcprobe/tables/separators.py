"""Which character stands between cells.

`csv.Sniffer` and CleverCSV go by the pattern of the rows, which titles and commas within numbers defeat.
What tells separators apart is whether the cells come out as values.
"""

import csv
import re

from funcprobe.errors import InputError
from funcprobe.tables.cells import kind_of_cell
from funcprobe.tables.layout import Row, body_of

_SEPARATORS = "\t;|,"  # the comma is last, as it also stands within numbers and text
_UNSPLIT = "\x1f"
_GROUPED = re.compile(r"[-+]?\d{1,3}( \d{3})+([.,]\d+)?")


def given_separator(separator: str | None) -> str | None:
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(separator or "", separator)
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\n'):
        raise InputError(f"--separator must be one ASCII character, tab or space, not {separator!r}")
    return separator


def separator_of(file: str, lines: list[str], decimal: str | None) -> str:
    """The separator that turns the most text into numbers and dates."""
    bodies = {}
    for separator in f"{_SEPARATORS} {_UNSPLIT}":
        try:
            body = body_of(split_rows("", lines, separator)[0])
        except InputError:
            continue
        if separator == _UNSPLIT or 2 * sum(len(row) > 1 for row in body) > len(body):
            bodies[separator] = body

    def clarity(separator: str) -> float:
        cells = [cell for row in bodies.get(separator, []) for cell in row[:100] if cell]
        read = sum(len(cell) for cell in cells if kind_of_cell(cell) != "text")
        return read / sum(map(len, cells)) if cells else 0

    if decimal == "," and clarity(_UNSPLIT) == 1:
        return _UNSPLIT
    if usual := [separator for separator in _SEPARATORS if separator in bodies]:
        return max(usual, key=clarity)
    if " " in bodies and clarity(" ") > clarity(_UNSPLIT):
        return " "
    if " " in bodies and clarity(" ") == 1 and all(_GROUPED.fullmatch(row[0]) for row in bodies[_UNSPLIT]):
        raise InputError(
            f"{file} is ambiguous, as its spaces may stand between columns or between thousands: "
            "pass --separator space, or --separator tab for one column"
        )
    # One column, or so few rows that none splits.
    return next((s for s in _SEPARATORS[:-1] if s in "".join(lines)), ",")


def split_rows(file: str, lines: list[str], separator: str) -> tuple[list[Row], list[int]]:
    """The rows, and how many lines the first 0, 1, 2, ... of them take."""
    if separator == " ":
        lines = [re.sub("^# ", "#", " ".join(line.split())) for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    ends = [0]
    try:
        for row in reader:
            rows.append([cell.strip() for cell in row] or [""])
            ends.append(reader.line_num)
    except csv.Error as error:
        raise InputError(f"row {len(rows) + 1} of {file} cannot be split into cells: {error}") from error
    return rows, ends
