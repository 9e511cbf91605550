"""Numbers as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from funcprobe.arrays import Bools, Values
from funcprobe.oracles.columns import EXACT

_CURRENCY = r"\s?[$€£¥]\s?"


@dataclass(frozen=True)
class NumberSpelling:
    """A decimal mark, and the characters that may stand between thousands."""

    mark: str
    groups: str

    @property
    def option(self) -> str:
        return f"--decimal {self.mark}"

    @cached_property
    def pattern(self) -> str:
        mark, grouped = re.escape(self.mark), rf"[1-9][0-9]{{0,2}}(?:[{self.groups}][0-9]{{3}})+"
        digits = rf"(?:(?:{grouped}|[0-9]+)(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?"
        return rf"^(?:[-+]?{digits}%?|\({digits}\)|{digits}-)$"

    def fits(self, cell: str) -> bool:
        tidy = re.sub(_CURRENCY, "", unicodedata.normalize("NFKC", cell), count=1)
        return re.match(self.pattern, tidy.replace("−", "-").replace(" %", "%")) is not None

    def read(self, cells: pl.Series) -> tuple[Values, Bools]:
        """The cells' values, and where there is none. Only cells that are not plain are tidied."""
        if "." not in (cells[0] or "") and not (whole := cells.cast(pl.Int64, strict=False)).has_nulls():
            return whole.to_numpy(), np.zeros(len(cells), dtype=bool)
        text = cells
        if self.mark == ",":
            text = cells.str.replace_all(".", "!", literal=True).str.replace_all(",", ".", literal=True)
        floats = text.cast(pl.Float64, strict=False)
        if floats.null_count() > cells.null_count():
            odd = (floats.is_null() & cells.is_not_null()).arg_true()
            text = text.clone().scatter(odd, self._tidied(cells.gather(odd)))
            floats = text.cast(pl.Float64, strict=False)
        return _exact(text, floats), floats.is_null().to_numpy()

    def _tidied(self, cells: pl.Series) -> pl.Series:
        cell = (
            pl.first()
            .str.normalize("NFKC")
            .str.replace(_CURRENCY, "")
            .str.replace_many(["−", " %"], ["-", "%"])
        )
        plain = cell.str.replace_all(f"[{self.groups}]", "").str.replace_many([self.mark, "%"], [".", "e-2"])
        signed = plain.str.replace(r"^\(?([^()]*)[-)]$", "-${1}")
        return cells.to_frame().select(pl.when(cell.str.contains(self.pattern)).then(signed)).to_series()


POINT, COMMA = NumberSpelling(".", ", '’"), NumberSpelling(",", ". '’")
_EITHER = re.compile(r"[-+]?[0-9]+\.[0-9]+|[-+]?[0-9]+")


def is_number(cell: str) -> bool:
    return _EITHER.fullmatch(cell) is not None or POINT.fits(cell) or COMMA.fits(cell)


def number_spellings(
    cells: Iterable[str], separator: str | None, decimal: str | None
) -> list[NumberSpelling]:
    """The spellings that a file's first cells leave open. Only 1.234 and 1,234 can be read both ways."""
    marked = [cell for cell in cells if "." in cell or "," in cell]
    if decimal is None:
        shown = {"." if POINT.fits(cell) else "," for cell in marked if POINT.fits(cell) != COMMA.fits(cell)}
        decimal = shown.pop() if len(shown) == 1 else None
    if decimal is not None:
        return [POINT if decimal == "." else COMMA]
    if separator == ";":  # chosen because the comma is the decimal mark, if commas appear at all
        return [NumberSpelling(".", " '’"), COMMA]
    if any("," in cell and is_number(cell) for cell in marked):
        return [POINT, COMMA]
    return [POINT] if separator == "," else [POINT, NumberSpelling(",", " '’")]


def _exact(text: pl.Series, floats: pl.Series) -> Values:
    """Whole numbers stay integers wherever a float would round them."""
    values = floats.fill_null(0).to_numpy()
    finite = np.isfinite(values)
    if not (values[:100][finite[:100]] % 1).any():
        whole = text.cast(pl.Int64, strict=False)
        if whole.null_count() == floats.null_count():
            return whole.fill_null(0).to_numpy()
    huge = np.flatnonzero(finite & (np.abs(values) >= EXACT))
    digits = huge[text.gather(huge).str.contains(r"^[-+]?[0-9]+$").to_numpy()] if huge.size else huge
    if not digits.size:
        return values
    exact = values.astype(object)
    exact[digits] = [int(cell) for cell in text.gather(digits)]
    return exact
