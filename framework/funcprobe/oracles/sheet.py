"""Labelling by hand: the next points go out in a CSV file, and their values come back in it.

A spreadsheet rounds x, rewrites dates and reorders rows, so a row is known by its id alone.
"""

import csv
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from funcprobe.arrays import Values
from funcprobe.errors import InputError
from funcprobe.oracles.errors import LabelsNeeded
from funcprobe.oracles.ledger import Ledger
from funcprobe.oracles.packing import digests
from funcprobe.oracles.text import read_value, written
from funcprobe.oracles.values import as_values, missing
from funcprobe.results import counted

MAX_SHEET_ROWS = 10**6
MAX_SHEET_INPUTS = 1000
_HEADER = ("id", "x", "value", "recorded")
_KEY = np.dtype("S8")
_ID = re.compile(r"p[0-9a-f]{16}")  # the letter keeps a spreadsheet from reading it as a number


class Sheet:
    """The values typed so far. `paid` hears how many of them are new."""

    def __init__(self, path: Path, ledger: Ledger, paid: Callable[[int], None]) -> None:
        self._path = path
        stored = ledger.read(np.empty(0, _KEY))
        self._known = dict(zip(_ids(stored.keys), stored.values.tolist(), strict=True))
        self._listed, typed = _read(path) if path.exists() else (set(), {})
        if new := {name: value for name, value in typed.items() if self._known.get(name) != value}:
            _require_one_spelling(path, (self._known | new).values())
            keys = np.frombuffer(bytes.fromhex("".join(name[1:] for name in new)), dtype=_KEY)
            ledger.store(keys, np.array(list(new.values()), dtype=object))
            self._known |= new
            paid(len(new))
        self._asked: dict[str, str] = {}

    def ask(self, points: Values) -> Values:
        if len(self._asked) + len(points) > MAX_SHEET_ROWS or np.size(points[0]) > MAX_SHEET_INPUTS:
            limits = f"{MAX_SHEET_ROWS:,} points of {MAX_SHEET_INPUTS:,} inputs"
            raise InputError(f"this question needs too much for labelling by hand: the limit is {limits}")
        names = _ids(digests(points).astype(_KEY))
        order = np.argsort(points) if points.ndim == 1 else np.arange(len(points))
        self._asked |= zip([names[i] for i in order], written(points[order]), strict=True)
        if not (wanted := set(names) - self._known.keys()):
            return as_values([self._known[name] for name in names])
        if not wanted <= self._listed:
            self._write()
        raise LabelsNeeded(
            f"{self._path} lists {counted(len(wanted), 'point')} without a value: "
            "fill in the value column, save the file as CSV, and ask the same question again"
        )

    def _write(self) -> None:
        """Open rows come first. The others are there to be corrected, or hold the user's own cells."""
        titles, own = _own_cells(self._path) if self._path.exists() else ([], [])
        noted = {name for name, *_ in own}
        blank = [(name, x, [""] * len(titles)) for name, x in self._asked.items() if name not in noted]
        rows = [
            [name, *map(_inert, (self._asked.get(name, x), "", self._known.get(name, ""), *cells))]
            for name, x, cells in blank + own
        ]
        rows.sort(key=lambda row: (row[0] not in self._asked, row[3] != ""))
        draft = self._path.with_name(f".{self._path.name}.part")
        try:
            with draft.open("w", newline="", encoding="utf-8-sig") as file:
                csv.writer(file).writerows([[*_HEADER, *map(_inert, titles)], *rows])
            draft.replace(self._path)
        except OSError as error:
            raise InputError(f"cannot write the sheet {self._path}: {error}") from error


def _read(path: Path) -> tuple[set[str], dict[str, Any]]:
    """The ids that a sheet lists, and the values typed beside them."""
    from funcprobe.tables.reading import read_columns

    listed: set[str] = set()
    typed: dict[str, Any] = {}
    for given, cell in zip(*read_columns(path, ["id", "value"]), strict=True):
        name, value = str(given or "").strip().lower(), read_value(cell) if isinstance(cell, str) else cell
        blank = value == "" or missing(as_values([value]))[0]
        if (name or not blank) and not _ID.fullmatch(name):
            raise InputError(f"{path} has a row with the id {name!r}, which is none of ours")
        listed.add(name)
        if blank:
            continue
        if typed.setdefault(name, value) != value:
            raise InputError(f"{path} has two values for the id {name}: {typed[name]} and {value}")
    return listed, typed


def _own_cells(path: Path) -> tuple[list[str], list[tuple[str, str, list[str]]]]:
    """The titles of the columns that the user added, and the id, x and cells of each row that uses them."""
    from funcprobe.tables.reading import read_text

    titles, *rows = read_text(path)
    folded = [title.casefold() for title in titles]
    added = [i for i, title in enumerate(folded) if title not in _HEADER]
    own = []
    for row in rows:
        if any(cells := [row[i] for i in added]):
            ours = dict(zip(folded, row, strict=True))
            own.append((ours.get("id", "").lower(), ours.get("x", ""), cells))
    return [titles[i] for i in added], own


def _require_one_spelling(path: Path, values: Iterable[Any]) -> None:
    first: dict[str, str] = {}
    for label in values:
        if isinstance(label, str) and (other := first.setdefault(label.casefold(), label)) != label:
            raise InputError(f"{path} has both {other!r} and {label!r}: spell them alike, or rename one")


def _ids(keys: Values) -> list[str]:
    return [f"p{key.ljust(_KEY.itemsize, bytes(1)).hex()}" for key in keys.tolist()]


def _inert(value: Any) -> str:
    """A cell that no spreadsheet takes for a formula."""
    text = str(value)
    formula = text.lstrip().startswith(tuple("=+-@")) and isinstance(read_value(text), str)
    return f"'{text}" if formula else text
