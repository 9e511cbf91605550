"""Finding the header and the first row of data among titles, notes and empty rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from funcprobe.arguments import whole
from funcprobe.errors import InputError
from funcprobe.tables.cells import kind_of, kind_of_cell
from funcprobe.tables.sheet import Heading

HEAD_ROWS = 200
_BODY_ROWS = 30
_CELLS = 3000  # that are looked at one by one, however wide the table
_LONE_DIGIT = re.compile(r"(?<![^\W\d])(?<![_^])\d")  # as in "about 5", but not in "x1" or "m^2"

Row = Sequence[str]


@dataclass(frozen=True)
class Layout:
    """`start` rows stand above the data, of which `sample` is the first rows."""

    headings: list[Heading]
    start: int
    sample: Sequence[Row]


def head_rows(header: int | None) -> int:
    """How many rows `layout_of` needs."""
    return HEAD_ROWS + (0 if header is None else whole("--header", header, least=0, most=10**6))


def body_of(head: Sequence[Row]) -> list[Row]:
    """The rows of a file's head that are likeliest to be data: the later ones."""
    rows = [row for row in head if any(row) and not _is_comment(row)]
    return rows[len(rows) // 2 :][-max(3, min(_BODY_ROWS, _CELLS // max(map(len, rows), default=1))) :]


def layout_of(file: str, head: Sequence[Row], header: int | None) -> Layout:
    """From a file's first rows. `header` is the header's row from 1, 0 for none, or None to find it."""
    if not any(map(any, head)):
        raise InputError(f"{file} has no rows of data")
    if header is not None and header > len(head):
        raise InputError(f"--header must be 0 or one of the first {len(head)} rows of {file}, not {header}")
    width = max(map(len, head))
    head = [[*row, *[""] * (width - len(row))] for row in head]
    if header is None:
        _require_plain_first_row(file, head)
        names, start = _find_header(head)
    else:
        names, start = list(head[header - 1 : header] if header else []), header
    names = [[row[0].removeprefix("#").strip(), *row[1:]] for row in names]
    sample = body_of(head[start:])
    # A column may be empty in the sample alone, so the other rows are asked too.
    kinds = [kind_of([row[i] for row in sample]) for i in range(width)]
    kinds = [
        kind_of([row[i] for row in head[start:]]) if kind == "empty" else kind for i, kind in enumerate(kinds)
    ]
    headings = [Heading(tuple(row[i] for row in names if row[i]), kinds[i]) for i in range(width)]
    while headings and headings[-1] == Heading((), "empty") and len(headings) > 1:
        headings.pop()
    first = [row for row in head[start:] if any(row)][: max(3, _CELLS // width)]
    return Layout(headings, start, first)


def _require_plain_first_row(file: str, head: Sequence[Row]) -> None:
    """pandas names columns 0, 1, 2, ..., which looks like data."""
    first = list(head[0][1:] if head[0][0] == "" else head[0])
    if not first or first != [str(number) for number in range(len(first))]:
        return
    below = [cell for row in head[1:_BODY_ROWS] for cell in row if cell]
    if head[0][0] == "" or len(first) > 2 or (below and all("." in cell for cell in below)):
        raise InputError(
            f"{file} is ambiguous, as its first row may be data or may number the columns: "
            "pass --header 0 or --header 1"
        )


def _find_header(head: Sequence[Row]) -> tuple[list[Row], int]:
    """The rows of names, and the index of the first row of data.

    Data shows itself by numbers and dates, and the header is the last row above it with words in
    their columns. All rows below the header count, so a faulty one is reported and not passed over.
    """
    body = body_of(head)
    filled = [i for i, row in enumerate(head) if any(row)]
    typed = [i for i in range(len(head[0])) if kind_of([row[i] for row in body]) in ("number", "date")]
    if not typed:
        return _header_of_words(head, filled)
    used = [i for i in range(len(head[0])) if 2 * sum(bool(row[i]) for row in body) > len(body)] or typed

    def values(row: Row) -> int:
        return 0 if _is_comment(row) else sum(kind_of_cell(row[i]) in ("number", "date") for i in typed)

    def words(row: Row) -> bool:
        return not values(row) and any(kind_of_cell(row[i]) == "text" for i in typed)

    def spans(row: Row) -> bool:
        return all(row[i] for i in used[1:] or used)  # a data frame's index has no name

    data = (i for i in filled if values(head[i]) == len(typed) and spans(head[i]))
    first = next(data, None)
    first = next(i for i in filled if values(head[i])) if first is None else first
    named = [i for i in filled if i < first and words(head[i])]
    full = [i for i in named if spans(head[i])]
    # A row of labels whose numbers are mistyped has words too, but digits give it away.
    while (
        len(full) > 1
        and full[-2] == full[-1] - 1
        and all(_LONE_DIGIT.search(head[full[-1]][i]) for i in typed)
    ):
        full.pop()
    if not full:
        if named and named[-1] == first - 1 and sum(map(bool, head[first - 1])) > 1:
            return [head[first - 1]], first
        return [], next(i for i in filled if i >= first or values(head[i]) or spans(head[i]))
    top = bottom = full[-1]
    while top - 1 in full and bottom - top < 2 and not _is_comment(head[top - 1]):
        top -= 1
    while bottom + 1 in named and not any(_LONE_DIGIT.search(head[bottom + 1][i]) for i in typed):
        bottom += 1  # units for some of the columns
    if len(used) > 1 and {cell for row in head[bottom + 1 : bottom + 2] for cell in row} - {""} == {"-"}:
        return list(head[top : bottom + 1]), bottom + 2  # the units of pure numbers
    return list(head[top : bottom + 1]), bottom + 1


def _header_of_words(head: Sequence[Row], filled: list[int]) -> tuple[list[Row], int]:
    """Among labels alone, the first full row is the header unless one of its words comes again."""
    first = max(filled, key=lambda i: sum(map(bool, head[i])))
    again = any(cell and cell == row[i] for row in head[first + 1 :] for i, cell in enumerate(head[first]))
    return ([], first) if again else ([head[first]], first + 1)


def _is_comment(row: Row) -> bool:
    return row[0].startswith("# ")
