"""The front door of table files."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from typing import IO, TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, Unpack

import numpy as np

from funcprobe.errors import InputError
from funcprobe.oracles.calls import Function
from funcprobe.oracles.columns import side_by_side
from funcprobe.oracles.rows import Pool, Table

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from funcprobe.tables.sheet import Sheet

File: TypeAlias = str | PathLike[str] | IO[bytes]
Name: TypeAlias = str | int


class Format(TypedDict, total=False):
    """What a file may leave ambiguous. Each is worked out from the file unless it is given."""

    sheet: Name | None
    header: int | None
    separator: str | None
    decimal: Literal[".", ","] | None
    date_format: str | None
    encoding: str | None


def read_table(
    file: File,
    *,
    x: Name | Sequence[Name] | None = None,
    y: Name | None = None,
    many: bool = False,
    labels: bool = False,
    skip_missing: bool = False,
    **format: Unpack[Format],
) -> Table:
    """The table in a CSV, TSV, Parquet, Excel or .npy file, or in a binary stream of one.

    `x` and `y` choose columns by name or by number from 1; column 0 is the rows' index. With `many`,
    x is a matrix for `linearity`, by default of all columns but y. `labels` takes y as text, exactly
    as written.
    """
    from funcprobe.tables.choice import choose_table

    with _opened(file, format) as sheet:
        inputs, output = choose_table(sheet, _listed(x), y, many)
        roles = dict.fromkeys(inputs, "value" if many else "x") | {output: "label" if labels else "value"}
        (*points, values), origin = sheet.read(roles)
    names = [sheet.title(column) for column in inputs]
    matrix = side_by_side(points, names) if many else points[0]
    return Table(matrix, values, skip_missing=skip_missing, origin=origin)


def read_pool(
    file: File,
    label: Function,
    *,
    x: Name | Sequence[Name] | None = None,
    skip_missing: bool = False,
    **format: Unpack[Format],
) -> Pool:
    """The pool whose points are one column of a file, which is read as by `read_table`."""
    from funcprobe.tables.choice import choose_pool

    with _opened(file, format) as sheet:
        (points,), origin = sheet.read({choose_pool(sheet, _listed(x)): "x"})
    return Pool(points, label, skip_missing=skip_missing, origin=origin)


def read_columns(file: File, names: Sequence[str]) -> list[list[Any]]:
    """Named columns cell by cell: each a number, a text or None."""
    from funcprobe.tables.choice import column_named

    with _opened(file, {}) as sheet:
        columns, _ = sheet.read({column_named(sheet, name): "mixed" for name in names})
    return [
        [None if absent else cell for cell, absent in zip(column.values.tolist(), column.absent, strict=True)]
        for column in columns
    ]


def read_text(file: File) -> list[list[str]]:
    """The columns' titles and then each row, every cell as it is written."""
    with _opened(file, {}) as sheet:
        every = range(len(sheet.headings))
        columns, _ = sheet.read(dict.fromkeys(every, "label"))
    cells = (np.where(column.absent, "", column.values.astype(object)) for column in columns)
    return [list(map(sheet.title, every)), *map(list, zip(*cells, strict=True))]


def _opened(file: File, format: Format) -> AbstractContextManager[Sheet]:
    from funcprobe.tables.files import open_sheet

    for name in sorted(format.keys() - Format.__annotations__.keys()):
        raise InputError(f"there is no option {name!r}")
    return open_sheet(file, format)


def _listed(names: Name | Sequence[Name] | None) -> list[Name]:
    return [] if names is None else [names] if isinstance(names, str | int) else list(names)
