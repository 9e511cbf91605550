"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from typing import Literal

import fastexcel
import polars as pl

from funcprobe.errors import InputError
from funcprobe.tables.grid import Grid
from funcprobe.tables.layout import HEAD_ROWS, layout_of
from funcprobe.tables.numbers import number_spellings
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
    head = [[(cell or "").strip() for cell in row] for row in cells.head(HEAD_ROWS).rows()]
    layout = layout_of(file, head, format.get("header"))

    def batches(columns: list[int]) -> Iterator[pl.DataFrame]:
        yield cells[layout.start :, columns]

    spellings = number_spellings((c for row in layout.sample for c in row), None, format.get("decimal"))
    return Grid(file, layout, batches, spellings, format.get("date_format"))


def _chosen(file: str, book: fastexcel.ExcelReader, wanted: Name | None) -> tuple[str, pl.DataFrame]:
    names = book.sheet_names
    if wanted is not None:
        by_number = [name for number, name in enumerate(names, 1) if str(number) == str(wanted)]
        if not (named := [name for name in names if name.casefold() == str(wanted).casefold()] or by_number):
            raise InputError(f"{file} has no sheet {wanted!r}, only {', '.join(map(repr, names))}")
        return named[0], _load(book, named[0], "string").to_polars()
    loaded = (_load(book, name, "string") for name in names)
    filled = [sheet for sheet in loaded if sheet.height and sheet.visible == "visible"]
    if not filled:
        raise InputError(f"{file} has no rows of data")
    if len(filled) > 1:
        raise InputError(f"choose with --sheet: {file} has {', '.join(repr(sheet.name) for sheet in filled)}")
    return filled[0].name, filled[0].to_polars()


def _load(book: fastexcel.ExcelReader, name: str, dtype: Literal["string", "float"]) -> fastexcel.ExcelSheet:
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)


def _all_digits(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """The reader rounds a number when it writes it as text, so such cells are written again."""
    rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    return numbers.cast(pl.String).zip_with(rounded, text.str.strip_prefix(_CLOCK_DAY))
