"""Which columns are x and y. Where more than one choice is plausible, the user must make it."""

import unicodedata
from collections.abc import Sequence

from funcprobe.errors import InputError
from funcprobe.tables.reading import Name
from funcprobe.tables.sheet import INDEX, Sheet

_NOTES = {word + ending for word in ("comment", "description", "note", "remark") for ending in ("", "s")}


def choose_table(sheet: Sheet, x: Sequence[Name], y: Name | None, many: bool) -> tuple[list[int], int]:
    """The columns of x and the column of y."""
    inputs = _inputs(sheet, x, many)
    output = None if y is None else column_named(sheet, y)
    if output == INDEX or output in inputs or len(set(inputs)) < len(inputs):
        raise InputError("--x and --y must name different columns of the file")
    free = [column for column in _candidates(sheet) if column not in (*inputs, output)]
    if output is None:
        output = _take(sheet, free, "y")
    if many:
        if output is None and free and (not inputs or len(free) == 1):
            output = free.pop()
        inputs = inputs or free
    else:
        named = inputs[0] if inputs else _take(sheet, free, "x")
        named, output = _by_elimination(sheet, free, named, output)
        inputs = [] if named is None else [named]
    if not inputs or output is None:
        wanted = " and ".join(["--x"] * (not inputs) + ["--y"] * (output is None))
        raise InputError(f"choose with {wanted}: {_contents(sheet)}")
    return inputs, output


def choose_pool(sheet: Sheet, x: Sequence[Name]) -> int:
    free = _candidates(sheet)
    for column in _inputs(sheet, x, many=False) or _matches(sheet, "x") or (free if len(free) == 1 else []):
        if column != INDEX:
            return column
    raise InputError(f"choose the pool's column with --x: {_contents(sheet)}")


def column_named(sheet: Sheet, name: Name) -> int:
    """A column by its name in any letter case, or by its number from 1."""
    matches = _matches(sheet, name) if isinstance(name, str) else []
    if len(matches) > 1:
        numbers = " and ".join(str(column + 1) for column in matches)
        raise InputError(f"columns {numbers} of {sheet.file} are each named {name!r}: choose by number")
    if matches:
        return matches[0]
    if str(name).isdecimal() and int(name) <= len(sheet.headings):
        return int(name) - 1
    raise InputError(f"there is no column {name!r}: {_contents(sheet)}")


def _inputs(sheet: Sheet, x: Sequence[Name], many: bool) -> list[int]:
    """The columns named for x. One text may list several, unless it is itself a name."""
    names: list[Name] = []
    for name in x:
        names += name.split(",") if many and isinstance(name, str) and not _matches(sheet, name) else [name]
    if len(names) > 1 and not many:
        raise InputError("x must be one column for this question")
    return [column_named(sheet, name) for name in names]


def _by_elimination(
    sheet: Sheet, free: list[int], x: int | None, y: int | None
) -> tuple[int | None, int | None]:
    if x is None and y is None and len(free) == 2:
        first, second = (sheet.headings[column].kind for column in free)
        # Text cannot be x, and dates are seldom values.
        swapped = (first == "text" and second != "text") or (first == "number" and second == "date")
        return (free[1], free[0]) if swapped else (free[0], free[1])
    if y is None and len(free) == 1 and (x is not None or sheet.headings[free[0]].kind != "date"):
        return INDEX if x is None else x, free[0]
    if x is None and y is not None and len(free) <= 1:
        return free[0] if free else INDEX, y
    return x, y


def _candidates(sheet: Sheet) -> list[int]:
    """The columns but unnamed empty ones, a data frame's unnamed index, and notes."""
    used = [i for i, heading in enumerate(sheet.headings) if heading.names or heading.kind != "empty"]
    indexed = len(used) > 2 and [bool(sheet.headings[i].names) for i in used[:2]] == [False, True]
    used = used[1:] if indexed else used
    data = [i for i in used if sheet.headings[i].kind == "number" or _folded(sheet.title(i)) not in _NOTES]
    return data if len(data) > 1 else used


def _take(sheet: Sheet, free: list[int], name: str) -> int | None:
    matches = [column for column in _matches(sheet, name) if column in free]
    return free.pop(free.index(matches[0])) if len(matches) == 1 else None


def _matches(sheet: Sheet, name: str) -> list[int]:
    known = [
        (*heading.names, sheet.title(i)) if heading.names else () for i, heading in enumerate(sheet.headings)
    ]
    exact = [i for i, names in enumerate(known) if name in names]
    return exact or [i for i, names in enumerate(known) if _folded(name) in map(_folded, names)]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _contents(sheet: Sheet) -> str:
    count = len(sheet.headings)
    if not any(heading.names for heading in sheet.headings):
        return (
            f"{sheet.file} has {'only column 1' if count == 1 else f'columns 1 to {count:,}'}, and no header"
        )
    titles = ", ".join(repr(sheet.title(column)) for column in range(min(count, 20)))
    return f"the columns of {sheet.file} are {titles}{f' and {count - 20:,} more' if count > 20 else ''}"
