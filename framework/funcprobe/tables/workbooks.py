"""Excel and OpenDocument workbooks."""

import re
from collections.abc import Iterator
from typing import Literal

import fastexcel
import polars as pl

from funcprobe.errors import InputError
from funcprobe.tables.cells import kind_of_cell
from funcprobe.tables.grid import Grid, stripped
from funcprobe.tables.layout import HEAD_ROWS, head_rows, layout_of
from funcprobe.tables.numbers import is_number, number_spellings
from funcprobe.tables.reading import Format, Name

_CLOCK_DAY = "1899-12-31 "  # the day on which a time without a date is said to fall


def workbook_sheet(file: str, content: bytes, format: Format) -> Grid:
    try:
        book = fastexcel.read_excel(content)
        name, text = _chosen(file, book, format.get("sheet"))
        numbers = _load(book, name, "float").to_polars()
    except fastexcel.FastExcelError as error:
        raise InputError(f"{file} cannot be read as a workbook: {str(error).splitlines()[0]}") from error
    cells = pl.DataFrame([_all_digits(*pair) for pair in zip(text, numbers, strict=True)])
    head = [
        [(cell or "").strip() for cell in row] for row in cells.head(head_rows(format.get("header"))).rows()
    ]
    layout = layout_of(file, head, format.get("header"))

    def batches(columns: list[int], _: object) -> Iterator[pl.DataFrame]:
        yield stripped(cells[layout.start :, columns])

    # No stored number is written 1.200, so that is text, in which a point may stand between thousands.
    sample = [cell for row in layout.sample for cell in row]
    typed_in = any(re.search(r"\.\d\d0$", cell) and is_number(cell) for cell in sample)
    spellings = number_spellings(sample, ";" if typed_in else None, format.get("decimal"))
    return Grid(file, layout, batches, spellings, format.get("date_format"))


def _chosen(file: str, book: fastexcel.ExcelReader, wanted: Name | None) -> tuple[str, pl.DataFrame]:
    names = book.sheet_names
    if wanted is not None:
        by_number = [name for number, name in enumerate(names, 1) if str(number) == str(wanted)]
        if not (named := [name for name in names if name.casefold() == str(wanted).casefold()] or by_number):
            raise InputError(f"{file} has no sheet {wanted!r}, only {', '.join(map(repr, names))}")
        return named[0], _load(book, named[0], "string").to_polars()
    loaded = (_load(book, name, "string") for name in names)
    filled = {
        sheet.name: sheet.to_polars() for sheet in loaded if sheet.height and sheet.visible == "visible"
    }
    filled = {name: text for name, text in filled.items() if not _is_prose(text)} or filled
    if not filled:
        raise InputError(f"{file} has no rows of data")
    if len(filled) > 1:
        raise InputError(f"choose with --sheet: {file} has {', '.join(map(repr, filled))}")
    return filled.popitem()


def _is_prose(text: pl.DataFrame) -> bool:
    """Whether a sheet is notes, which have no number or date."""
    cells = (cell for row in text.head(HEAD_ROWS).rows() for cell in row if cell)
    return all(kind_of_cell(cell.strip()) in ("text", "empty") for cell in cells)


def _load(book: fastexcel.ExcelReader, name: str, dtype: Literal["string", "float"]) -> fastexcel.ExcelSheet:
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)


def _all_digits(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """The reader rounds a number when it writes it as text, so such cells are written again."""
    rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    return numbers.cast(pl.String).zip_with(rounded, text.str.strip_prefix(_CLOCK_DAY))
