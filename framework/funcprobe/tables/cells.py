"""From a column of text to values, a batch of rows at a time.

Every spelling that the first cells allow is followed until a cell rules it out. If two reach the end
and disagree, the column is ambiguous.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
import polars as pl

from funcprobe.arrays import Bools, Values
from funcprobe.errors import InputError
from funcprobe.oracles.axis import coarsest
from funcprobe.oracles.columns import Column, alike, scattered
from funcprobe.oracles.values import missing
from funcprobe.tables.dates import date_spellings, is_date
from funcprobe.tables.numbers import NumberSpelling, is_number
from funcprobe.tables.sheet import Kind

_NO_LABEL = r"nan|#n/a|#div/0!|#value!|#ref!|#num!|#name\?|#null!"
_NO_NUMBER = (
    rf"{_NO_LABEL}|n/?a|<na>|nat|null|none|[-+]?inf(?:inity)?|[-–—?]"  # as labels, these may be meant
)
_IS_NO_NUMBER = re.compile(_NO_NUMBER, re.IGNORECASE)
_SAMPLE = 50


class Spelling(Protocol):
    @property
    def option(self) -> str:
        """The option that chooses it."""

    def read(self, cells: pl.Series) -> tuple[Values, Bools]:
        """The cells' values, and where there is none."""


class Habit(NamedTuple):
    """The type of a column's numbers so far, and their decimal mark if they have one."""

    dtype: type[pl.DataType]
    mark: str | None


def kind_of_cell(cell: str) -> Kind:
    if not cell or _IS_NO_NUMBER.fullmatch(cell):
        return "empty"
    return "number" if is_number(cell) else "date" if is_date(cell) else "text"


def kind_of(cells: Sequence[str]) -> Kind:
    """What most of the cells that hold something hold."""
    kinds = list(map(kind_of_cell, cells))
    order: list[Kind] = ["number", "date", "text"]
    return max(order, key=kinds.count) if set(kinds) - {"empty"} else "empty"


class _Truths:
    option = "--labels"

    def read(self, cells: pl.Series) -> tuple[Values, Bools]:
        lower = cells.str.to_lowercase().fill_null("")
        return (lower == "true").to_numpy(), ~lower.is_in(["true", "false"]).to_numpy()


@dataclass
class _Labels:
    """Text, each distinct label stored once. Unless `exact`, cells like #N/A hold none."""

    exact: bool
    option = "--labels"
    known: dict[str, str] = field(default_factory=dict)

    def read(self, cells: pl.Series) -> tuple[Values, Bools]:
        distinct = cells.drop_nulls().unique(maintain_order=True)
        labels = [self.known.setdefault(label, label) for label in distinct.str.normalize("NFC")]
        unread = distinct.str.contains(f"(?i)^(?:{_NO_LABEL})$").to_numpy() & (not self.exact)
        index = cells.cast(pl.Enum(distinct)).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        return np.array([*labels, ""], dtype=object)[index], np.append(unread, True)[index]

    def lookalikes(self) -> tuple[str, str] | None:
        """Two labels that are probably one, typed in two ways."""
        first: dict[str, str] = {}
        for label in () if self.exact else self.known:
            folded = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
            if first.setdefault(folded, label) != label:
                return first[folded], label
        return None


@dataclass
class _Mixed:
    numbers: NumberSpelling

    @property
    def option(self) -> str:
        return self.numbers.option

    def read(self, cells: pl.Series) -> tuple[Values, Bools]:
        (numbers, no_number), (labels, no_label) = self.numbers.read(cells), _Labels(False).read(cells)
        return np.where(no_number, labels, numbers.astype(object)), no_number & no_label


class CellReader:
    """Collects one column. `place` names it in messages."""

    def __init__(
        self, place: str, role: str, numbers: Sequence[NumberSpelling], date_format: str | None
    ) -> None:
        self._place, self._role, self._numbers, self._date_format = place, role, numbers, date_format
        self._readings: list[tuple[Spelling, list[Values]]] = []
        self._absent: list[Bools] = []
        self._expected = ""
        self._doubt: tuple[int, str] | None = None  # the first row and cell on which readings disagree

    @property
    def habit(self) -> Habit | None:
        """Set once the column has shown itself to be numbers in one spelling."""
        if not self._readings or not isinstance(spelling := self._readings[0][0], NumberSpelling):
            return None
        kind = self._readings[0][1][-1].dtype.kind
        if kind == "i":  # bare digits read alike in every spelling
            return Habit(pl.Int64, None)
        return Habit(pl.Float64, spelling.mark) if kind == "f" and len(self._readings) == 1 else None

    def add(self, cells: pl.Series, rows: Sequence[int] | Values) -> None:
        """Take some cells: text that is stripped and null where empty, or the numbers of its `habit`."""
        if cells.dtype.is_numeric():
            for _, parts in self._readings:
                parts.append(cells.to_numpy())
            self._absent.append(np.zeros(len(cells), dtype=bool))
            return
        if not self._readings and not self._begin(cells):
            self._absent.append(np.ones(len(cells), dtype=bool))
            return
        survivors, furthest = [], 0
        for spelling, parts in self._readings:
            values, unread = spelling.read(cells)
            if (wrong := _first_wrong(cells, unread)) is not None:
                furthest = max(furthest, wrong)
                continue
            parts.append(values[~unread] if unread.any() else values)
            survivors.append((spelling, parts))
            absent = unread
        if not survivors:
            raise self._unreadable(cells[furthest], int(rows[furthest]), first=not (furthest or self._absent))
        self._readings = survivors
        self._absent.append(absent)
        if len(survivors) > 1 and self._doubt is None:
            (_, ours), (_, theirs) = survivors
            if (differing := np.flatnonzero((ours[-1] != theirs[-1]) & (ours[-1] == ours[-1]))).size:
                index = int(np.flatnonzero(~absent)[differing[0]])
                self._doubt = int(rows[index]), cells[index]
            else:
                theirs[-1] = ours[-1]  # one copy is enough

    def finish(self) -> Column:
        absent = np.concatenate(self._absent or [np.zeros(0, dtype=bool)])
        if not self._readings:
            return Column(np.zeros(len(absent)), absent)
        if len(self._readings) > 1 and self._doubt is not None:
            options = " or ".join(spelling.option for spelling, _ in self._readings)
            row, cell = self._doubt
            raise InputError(
                f"{self._place} is ambiguous, as {cell!r} in row {row} reads two ways: pass {options}"
            )
        spelling, parts = self._readings.pop(0)
        self._readings.clear()
        if isinstance(spelling, _Labels) and (pair := spelling.lookalikes()):
            raise InputError(
                f"{self._place} has both {pair[0]!r} and {pair[1]!r}: spell them alike, or pass --labels "
                "if they are different values"
            )
        values = scattered(np.concatenate(alike(parts)), absent)
        if not isinstance(spelling, _Labels):
            absent |= missing(values)
        values = coarsest(values) if values.dtype.kind in "mM" else values
        return Column(values, absent, getattr(spelling, "utc", False))

    def _begin(self, cells: pl.Series) -> bool:
        """Choose the spellings, once some cell shows what the column holds."""
        present = cells.drop_nulls()
        if present.is_empty():
            return False
        sample = present.gather_every(len(present) // _SAMPLE + 1).to_list()
        if (kind := kind_of(sample)) == "empty":  # perhaps numbers are rare, or "None" is a label
            sample = present.filter(~_holds_nothing(present)).head(_SAMPLE).to_list()
            kind = kind_of(sample) if sample else "number"
        self._readings = [(spelling, []) for spelling in self._spellings(kind, sample)]
        return True

    def _spellings(self, kind: Kind, sample: list[str]) -> Sequence[Spelling]:
        self._expected = "a number"
        if self._role == "label":
            return [_Labels(exact=True)]
        if self._role == "mixed":
            return [_Mixed(spelling) for spelling in self._numbers]
        if self._role == "x" and (kind == "date" or self._date_format is not None):
            self._expected = "a date"
            return date_spellings(sample, self._date_format)
        if self._role == "x" and kind == "text":
            self._expected = "a number or a date (--date-format says how dates are written)"
        if self._role == "x" or kind == "number":
            return self._numbers
        if {cell.lower() for cell in sample} <= {"true", "false"}:
            self._expected = "true or false"
            return [_Truths()]
        return [_Labels(exact=False)]

    def _unreadable(self, cell: str, row: int, *, first: bool) -> InputError:
        start = f"row {row} of {self._place} holds {cell[:80]!r}"
        if self._expected == "a date":
            remedy = "if all are written one way, give it with --date-format"
        elif self._expected == "a number" and is_number(cell):
            return InputError(
                f"{start}, whose decimal mark differs from the others': correct it, or pass --decimal"
            )
        else:
            remedy = "correct or remove the row"
            remedy += ", or pass --labels to compare the values as text" if self._role == "value" else ""
        if first:
            remedy += f"; if it is the header, pass --header {row}"
        return InputError(f"{start}, which is not {self._expected}: {remedy}")


def _first_wrong(cells: pl.Series, unread: Bools) -> int | None:
    """The first cell that has no value, although it holds something."""
    if np.count_nonzero(unread) == cells.null_count():
        return None
    index = np.flatnonzero(unread)
    wrong = index[~_holds_nothing(cells.gather(index)).fill_null(True).to_numpy()]
    return int(wrong[0]) if wrong.size else None


def _holds_nothing(cells: pl.Series) -> pl.Series:
    return cells.str.contains(f"(?i)^(?:{_NO_NUMBER})$")
