"""CSV and its relatives, read as a stream."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import IO

import numpy as np
import polars as pl

from funcprobe.errors import InputError
from funcprobe.oracles.columns import EXACT
from funcprobe.results import counted
from funcprobe.tables.cells import CellReader
from funcprobe.tables.grid import Grid, stripped
from funcprobe.tables.layout import Layout, Row, head_rows, layout_of
from funcprobe.tables.numbers import number_spellings
from funcprobe.tables.reading import Format
from funcprobe.tables.separators import given_separator, separator_of, split_rows

MAX_LINE = 2**24  # characters
_BATCH = 2**22  # characters for each 16 columns, since every column of a batch has a fixed cost
_MAX_BATCH = 2**27


def delimited_sheet(file: str, stream: IO[str], format: Format) -> Grid:
    text = _next_lines(file, stream, _BATCH)
    header = format.get("header")
    lines = [f"{line}\n" for line in text.split("\n", head_rows(header))[: head_rows(header)]]
    separator = given_separator(format.get("separator"))
    separator = separator or separator_of(file, lines[max((header or 0) - 1, 0) :], format.get("decimal"))
    head, ends = split_rows(file, lines, separator)
    if len(head) > 1 and len(head[0]) == len(head[1]) - 1 > 0 and all(line[0] == '"' for line in lines[:2]):
        head[0] = ["", *head[0]]  # R's write.table gives its quoted row names no heading
    layout = layout_of(file, head, header)
    if header is None:
        _require_names_for_all(file, head, layout, separator, format)
    numbers = number_spellings((c for row in layout.sample for c in row), separator, format.get("decimal"))
    data = text[sum(map(len, lines[: ends[layout.start]])) :]
    batches = partial(_batches, file, data, stream, separator, layout)
    return Grid(file, layout, batches, numbers, format.get("date_format"))


def _require_names_for_all(
    file: str, head: list[Row], layout: Layout, separator: str, format: Format
) -> None:
    """Rows longer than the header may have been split at their decimal commas."""
    above = head[layout.start - 1] if layout.start else []
    if not any(above) or len(above) >= len(layout.headings):
        return
    if len(above) > 1:
        raise InputError(
            f"the header in row {layout.start} of {file} has {len(above)} cells, but rows below it have "
            f"{len(layout.headings)}: name every column, and put a cell that holds {separator!r} in quotes"
        )
    split = separator == "," and all(re.fullmatch(r"-?\d+(,\d+)?", ",".join(row)) for row in layout.sample)
    if split and format.get("separator") is None and format.get("decimal") is None:
        raise InputError(
            f"{file} is ambiguous, as it may be one column with decimal commas or two columns under a "
            "title: pass --decimal , or --separator ,"
        )


def _batches(
    file: str,
    text: str,
    stream: IO[str],
    separator: str,
    layout: Layout,
    columns: list[int],
    readers: Mapping[int, CellReader],
) -> Iterator[pl.DataFrame]:
    width, row = len(layout.headings), layout.start + 1
    size = min(_BATCH * (1 + width // 16), _MAX_BATCH)
    names = separator.join(map(str, range(width + 1))) + "\n"  # a spare column shows rows that are too long
    while text := text + _next_lines(file, stream, size - len(text)):
        parse = partial(
            pl.read_csv,
            (names + _regular(text, separator, width)).encode(),
            separator=separator,
            columns=[*columns, width],
            infer_schema=False,
            truncate_ragged_lines=True,
        )
        try:
            batch = _by_habit(parse, readers, text, separator)
            batch = parse() if batch is None else batch
        except pl.exceptions.PolarsError as error:
            quoted = (n for n, line in enumerate(text.split("\n")) if line.count('"') % 2)
            cause = "a quotation mark that is unpaired or inside a cell"
            raise InputError(f"{file} has {cause}, near row {row + next(quoted, 0)}") from error
        spare = batch.drop_in_place(str(width))
        if spare.null_count() < len(spare) and (long := spare.str.strip_chars() != "").any():
            raise InputError(
                f"row {row + long.arg_true()[0]} of {file} has more than {counted(width, 'cell')}: "
                f"put a cell that holds {separator!r} in quotes, or pass --header if the table starts here"
            )
        padded = not text.isascii() or any(mark in text for mark in {" ", "\t", '"'} - {separator})
        yield stripped(batch) if padded else batch
        text, row = "", row + batch.height


def _by_habit(
    parse: Callable[..., pl.DataFrame], readers: Mapping[int, CellReader], text: str, separator: str
) -> pl.DataFrame | None:
    """The batch with its numbers parsed in one pass, which is twice as fast, if they are all plain."""
    habits = {str(column): habit for column, reader in readers.items() if (habit := reader.habit)}
    marks = {habit.mark for habit in habits.values()}
    if not habits or ("," in marks and ("." in marks or "." in text or separator == ",")):
        return None
    try:
        batch = parse(
            schema_overrides={name: h.dtype for name, h in habits.items()}, decimal_comma="," in marks
        )
    except pl.exceptions.PolarsError:
        return None
    # A null, which arrives as NaN, or an integer that may have been rounded needs the text.
    plain = all(np.abs(batch[name].to_numpy()).max() < EXACT for name in habits)
    return batch if plain else None


def _regular(text: str, separator: str, width: int) -> str:
    """Without the padding that aligns columns, which polars would take for cells or for text."""
    if width == 1 and '""' in text:  # how writers tell a lone empty cell from an empty row
        return re.sub('(?m)^""$', "NaN", text)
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
