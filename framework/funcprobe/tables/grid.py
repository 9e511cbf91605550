"""Sheets whose cells are text: delimited files, and workbooks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np
import polars as pl

from funcprobe.arrays import Values
from funcprobe.oracles.columns import Column, require_size
from funcprobe.oracles.rows import Origin
from funcprobe.tables.cells import CellReader
from funcprobe.tables.layout import Layout
from funcprobe.tables.numbers import NumberSpelling
from funcprobe.tables.sheet import Sheet

Batches: TypeAlias = Callable[[list[int], Mapping[int, CellReader]], Iterator[pl.DataFrame]]
"""Gives some columns, in their order, from the first row of data to the last, as their readers take them."""


class Grid(Sheet):
    """Only one batch of text is held at a time."""

    def __init__(
        self,
        file: str,
        layout: Layout,
        batches: Batches,
        numbers: Sequence[NumberSpelling],
        date_format: str | None,
    ) -> None:
        super().__init__(file, layout.headings)
        self._start, self._batches = layout.start, batches
        self._numbers, self._date_format = numbers, date_format

    def _read(self, roles: Mapping[int, str]) -> tuple[dict[int, Column], Origin]:
        readers = {
            column: CellReader(self.place(column), role, self._numbers, self._date_format)
            for column, role in sorted(roles.items())
        }
        row, numbers = self._start + 1, []
        # The first columns are read too, to tell a row that lacks our cells from an empty one.
        columns = sorted({*readers, *range(min(len(self.headings), 3))})
        for cells in self._batches(columns, readers):
            require_size(self.file, row - self._start - 1 + cells.height, len(readers))
            rows = np.arange(row, row + cells.height, dtype=np.int32)
            row += cells.height
            if cells.to_series().has_nulls():
                filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
                cells, rows = cells.filter(filled), rows[filled.to_numpy()]
            if cells.height:
                numbers.append(rows)
                for column, text in zip(columns, cells, strict=True):
                    if column in readers:
                        readers[column].add(text, rows)
        origin = Origin(_joined(numbers), self.file)
        return {column: reader.finish() for column, reader in readers.items()}, origin


def stripped(cells: pl.DataFrame) -> pl.DataFrame:
    """Without the spaces around cells, and with null for those that hold nothing else."""
    text = pl.col(pl.String)
    return cells.with_columns(text.str.strip_chars()).with_columns(pl.when(text != "").then(text))


def _joined(numbers: list[Values]) -> Sequence[int] | Values:
    if not numbers:
        return range(0)
    span = range(numbers[0][0], numbers[-1][-1] + 1)
    return span if len(span) == sum(map(len, numbers)) else np.concatenate(numbers)
