"""Opening a file of any kind. Its first bytes tell the kind, so standard input is like any other."""

import io
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, Any

import numpy as np
import polars as pl

from funcprobe.errors import InputError
from funcprobe.oracles.columns import Column, column_of, require_size
from funcprobe.oracles.rows import Origin
from funcprobe.tables.cells import CellReader, kind_of
from funcprobe.tables.delimited import delimited_sheet
from funcprobe.tables.grid import stripped
from funcprobe.tables.numbers import number_spellings
from funcprobe.tables.reading import File, Format
from funcprobe.tables.sheet import Heading, Kind, Sheet

MAX_BYTES = 2**33

Load = Callable[[list[int]], Iterable[Any]]  # gives some columns, as polars series or arrays


@contextmanager
def open_sheet(file: File, format: Format) -> Iterator[Sheet]:
    path = os.fspath(file) if isinstance(file, str | os.PathLike) else None
    name = path or str(getattr(file, "name", "the stream")).replace("<stdin>", "standard input")
    if format.get("decimal") not in (None, ".", ","):
        raise InputError(f"--decimal must be . or , and not {format.get('decimal')!r}")
    with ExitStack() as stack:
        try:
            if path is not None and os.path.getsize(path) > MAX_BYTES:
                raise InputError(f"{name} is larger than the limit of {MAX_BYTES >> 30} GiB")
            given: Any = file if path is None else stack.enter_context(open(path, "rb"))
            if not isinstance(given, io.BufferedIOBase | io.RawIOBase):
                raise InputError(f"the file must be a path or a binary stream, not {type(file).__name__}")
            stream: Any = io.BufferedReader(given)
            stack.callback(stream.detach)  # the caller's stream stays open
            yield _sheet(name, path if path and os.path.isfile(path) else None, stream, format, stack)
        except UnicodeError as error:
            raise InputError(
                f"{name} is no Parquet, Excel or .npy file, and no text in the encoding expected ({error}): "
                "save it as UTF-8, or name its encoding, as in --encoding cp1252"
            ) from error
        except (OSError, pl.exceptions.PolarsError) as error:
            cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
            raise InputError(f"{name} cannot be read: {cause}") from error


def _sheet(name: str, path: str | None, stream: Any, format: Format, stack: ExitStack) -> Sheet:
    """`path` is given if the file can be opened again, which a pipe cannot."""
    start = stream.peek(8)[:8]
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from funcprobe.tables.workbooks import workbook_sheet

        return workbook_sheet(name, stream.read(), format)
    if format.get("sheet") is not None:
        raise InputError(f"--sheet is for workbooks, and {name} is none")
    if start.startswith(b"PAR1\x15"):
        return _parquet_sheet(name, stream.raw if path else io.BytesIO(stream.read()), format)
    if start.startswith(b"\x93NUMPY"):
        return _array_sheet(name, path or io.BytesIO(stream.read()), format)
    try:
        # The standard library's one reader of byte-order marks lives in json.
        text = io.TextIOWrapper(stream, format.get("encoding") or json.detect_encoding(start))
    except LookupError as error:
        raise InputError(f"--encoding: {error}") from error
    stack.callback(text.detach)
    return delimited_sheet(name, text, format)


class _Typed(Sheet):
    """A file that records its columns' types. Text in it is read as in any other file."""

    def __init__(self, file: str, headings: Sequence[Heading], rows: int, load: Load, format: Format) -> None:
        super().__init__(file, headings)
        self._rows, self._load, self._format = rows, load, format

    def _read(self, roles: Mapping[int, str]) -> tuple[dict[int, Column], Origin]:
        require_size(self.file, self._rows, len(roles))
        origin = Origin(range(self._rows), self.file)
        loaded = zip(roles.items(), self._load(list(roles)), strict=True)
        return {column: self._column(column, role, cells, origin) for (column, role), cells in loaded}, origin

    def _column(self, column: int, role: str, cells: Any, origin: Origin) -> Column:
        if role != "x" or not _is_text(cells):
            return column_of(self.title(column), cells)
        text = stripped(pl.Series(cells).cast(pl.String).to_frame()).to_series()
        numbers = number_spellings(text.drop_nulls().head(100), None, self._format.get("decimal"))
        reader = CellReader(self.place(column), role, numbers, self._format.get("date_format"))
        reader.add(text, origin.numbers)
        return reader.finish()


def _parquet_sheet(name: str, stream: IO[bytes], format: Format) -> Sheet:
    stream.seek(0)
    frame = pl.scan_parquet(stream)
    head = frame.head(20).collect()
    headings = [Heading(() if c.name == "__index_level_0__" else (c.name,), _kind(c)) for c in head]
    rows = frame.select(pl.len()).collect().item()
    return _Typed(name, headings, rows, lambda wanted: frame.select(pl.nth(wanted)).collect(), format)


def _array_sheet(name: str, source: str | IO[bytes], format: Format) -> Sheet:
    try:
        array = np.load(source, mmap_mode="r" if isinstance(source, str) else None)
    except (ValueError, EOFError) as error:
        raise InputError(f"{name} cannot be read as an array of numbers, dates or text: {error}") from error
    fields = array.dtype.names
    if array.ndim != 1 and (array.ndim != 2 or fields):
        raise InputError(f"{name} must hold a vector or a matrix, but its shape is {array.shape}")
    if not array.size:
        raise InputError(f"{name} has no rows of data")
    columns = [array[field] for field in fields] if fields else array.reshape(len(array), -1).T
    if fields:
        headings = [Heading((field,), _kind(array[field])) for field in fields]
    else:
        headings = [Heading((), _kind(columns[0]))] * len(columns)
    return _Typed(name, headings, len(array), lambda wanted: (np.array(columns[i]) for i in wanted), format)


def _is_text(cells: Any) -> bool:
    if isinstance(cells, pl.Series):
        return cells.dtype in (pl.String, pl.Categorical, pl.Enum)
    return bool(cells.dtype.kind in "US")


def _kind(cells: Any) -> Kind:
    if _is_text(cells):
        return kind_of([str(cell) for cell in cells[:20] if cell is not None])
    dated = cells.dtype.is_temporal() if isinstance(cells, pl.Series) else cells.dtype.kind in "mM"
    return "date" if dated else "number"
