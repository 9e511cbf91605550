"""CSV and its relatives, read as a stream."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import IO

import polars as pl

from funcprobe.errors import InputError
from funcprobe.tables.cells import kind_of_cell
from funcprobe.tables.grid import Grid, stripped
from funcprobe.tables.layout import HEAD_ROWS, Layout, Row, body_of, layout_of
from funcprobe.tables.numbers import number_spellings
from funcprobe.tables.reading import Format

MAX_LINE = 2**24  # characters
_BATCH = 2**22  # characters for each 16 columns, since every column of a batch has a fixed cost
_MAX_BATCH = 2**27
_SEPARATORS = "\t;|,"  # the comma is last, as it also stands within numbers and text
_UNSPLIT = "\x1f"


def delimited_sheet(file: str, stream: IO[str], format: Format) -> Grid:
    text = _next_lines(file, stream, _BATCH)
    if text[:1000].count("\0") > 2:
        raise InputError(
            f"{file} is no text, Parquet, Excel or .npy file; if it is text, give its --encoding"
        )
    lines = [f"{line}\n" for line in text.split("\n", HEAD_ROWS)[:HEAD_ROWS]]
    separator = _given(format.get("separator")) or _separator_of(lines, format.get("decimal"))
    head, ends = _split(file, lines, separator)
    layout = layout_of(file, head, format.get("header"))
    if format.get("header") is None:
        _require_names_for_all(file, head, layout, separator, format)
    numbers = number_spellings((c for row in layout.sample for c in row), separator, format.get("decimal"))
    data = text[sum(map(len, lines[: ends[layout.start]])) :]
    batches = partial(_batches, file, data, stream, separator, layout)
    return Grid(file, layout, batches, numbers, format.get("date_format"))


def _given(separator: str | None) -> str | None:
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(separator or "", separator)
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\n'):
        raise InputError(f"--separator must be one ASCII character, tab or space, not {separator!r}")
    return separator


def _separator_of(lines: list[str], decimal: str | None) -> str:
    """The separator that turns the most cells into numbers and dates."""
    bodies = {}
    for separator in f"{_SEPARATORS} {_UNSPLIT}":
        try:
            body = body_of(_split("", lines, separator)[0])
        except InputError:
            continue
        if separator == _UNSPLIT or 2 * sum(len(row) > 1 for row in body) > len(body):
            bodies[separator] = body

    def clarity(separator: str) -> float:
        kinds = [kind_of_cell(cell) for row in bodies.get(separator, []) for cell in row[:100] if cell]
        return 1 - kinds.count("text") / len(kinds) if kinds else 0

    if decimal == "," and clarity(_UNSPLIT) == 1:
        return _UNSPLIT
    if usual := [separator for separator in _SEPARATORS if separator in bodies]:
        return max(usual, key=clarity)
    if " " in bodies and clarity(" ") > clarity(_UNSPLIT):
        return " "
    # One column, or so few rows that none splits.
    return next((s for s in _SEPARATORS[:-1] if s in "".join(lines)), ",")


def _split(file: str, lines: list[str], separator: str) -> tuple[list[Row], list[int]]:
    """The rows, and how many lines the first 0, 1, 2, ... of them take."""
    if separator == " ":
        lines = [re.sub("^# ", "#", " ".join(line.split())) for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    ends = [0]
    try:
        for row in islice(reader, HEAD_ROWS):
            rows.append([cell.strip() for cell in row] or [""])
            ends.append(reader.line_num)
    except csv.Error as error:
        raise InputError(f"row {len(rows) + 1} of {file} cannot be split into cells: {error}") from error
    return rows, ends


def _require_names_for_all(
    file: str, head: list[Row], layout: Layout, separator: str, format: Format
) -> None:
    """Numbers split at their decimal commas make rows longer than the header."""
    above = head[layout.start - 1] if layout.start else []
    if separator != "," or not any(above) or len(above) >= len(layout.headings):
        return
    if len(above) > 1:
        raise InputError(
            f"the header in row {layout.start} of {file} has {len(above)} cells, but rows below it have "
            f"{len(layout.headings)}: name every column, and put numbers that hold a comma in quotes"
        )
    split = all(re.fullmatch(r"-?\d+(,\d+)?", ",".join(row)) for row in layout.sample)
    if split and format.get("separator") is None and format.get("decimal") is None:
        raise InputError(
            f"{file} is ambiguous, as it may be one column with decimal commas or two columns under a "
            "title: pass --decimal , or --separator ,"
        )


def _batches(
    file: str, text: str, stream: IO[str], separator: str, layout: Layout, columns: list[int]
) -> Iterator[pl.DataFrame]:
    width, row = len(layout.headings), layout.start + 1
    size = min(_BATCH * (1 + width // 16), _MAX_BATCH)
    names = separator.join(map(str, range(width + 1))) + "\n"  # a spare column shows rows that are too long
    while text := text + _next_lines(file, stream, size - len(text)):
        try:
            batch = pl.read_csv(
                io.BytesIO((names + _regular(text, separator)).encode()),
                separator=separator,
                columns=[*columns, width],
                infer_schema=False,
                truncate_ragged_lines=True,
            )
        except pl.exceptions.PolarsError as error:
            quoted = (n for n, line in enumerate(text.split("\n")) if line.count('"') % 2)
            where = f"near row {row + next(quoted, 0)}"
            raise InputError(
                f"{file} has a quotation mark that is unpaired or inside a cell, {where}"
            ) from error
        spare = batch[str(width)]
        if spare.null_count() < len(spare) and (long := spare.str.strip_chars() != "").any():
            raise InputError(
                f"row {row + long.arg_true()[0]} of {file} has more than {width} cells: "
                f"put a cell that holds {separator!r} in quotes"
            )
        padded = not text.isascii() or any(mark in text for mark in {" ", "\t", '"'} - {separator})
        yield stripped(batch.drop(spare.name)) if padded else batch.drop(spare.name)
        text, row = "", row + batch.height


def _regular(text: str, separator: str) -> str:
    """Without the padding that aligns columns, which polars would take for cells or for text."""
    if separator == " " and (text.startswith(" ") or any(pad in text for pad in ("  ", "\n ", "\t"))):
        return "\n".join(" ".join(line.split()) for line in text.split("\n"))
    if '"' in text and f'{separator} "' in text:
        return re.sub(f'("[^"]*")|(?<={re.escape(separator)}) +(?=")', r"\1", text)
    return text


def _next_lines(file: str, stream: IO[str], size: int) -> str:
    """About this many characters, up to the end of a row, which may lie past a line break in quotes."""
    parts = [stream.read(max(size, 0))]
    quotes, extra = parts[0].count('"') if '"' in parts[0] else 0, 0
    while size > 0 and (quotes % 2 or not parts[-1].endswith("\n")) and (line := stream.readline(MAX_LINE)):
        parts.append(line)
        quotes, extra = quotes + line.count('"'), extra + len(line)
        if extra >= MAX_LINE:
            raise InputError(
                f"{file} has an unpaired quotation mark, or a row of over {MAX_LINE:,} characters"
            )
    return "".join(parts)
