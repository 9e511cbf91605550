"""What every kind of file offers: named columns, of which a few are then read."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from funcprobe.errors import InputError
from funcprobe.oracles.columns import Column
from funcprobe.oracles.rows import Origin

Kind: TypeAlias = Literal["number", "date", "text", "empty"]
INDEX = -1  # the column that counts the rows


@dataclass(frozen=True)
class Heading:
    """A column's names, one from each row of the header that has one, and what its first cells hold."""

    names: tuple[str, ...]
    kind: Kind


class Sheet(ABC):
    """The columns of one file."""

    def __init__(self, file: str, headings: Sequence[Heading]) -> None:
        self.file, self.headings = file, headings

    def title(self, column: int) -> str:
        return "index" if column == INDEX else " ".join(self.headings[column].names) or str(column + 1)

    def place(self, column: int) -> str:
        """A column as messages name it."""
        return f"{self.file} (column {self.title(column)})"

    def read(self, roles: Mapping[int, str]) -> tuple[list[Column], Origin]:
        """Some columns, each as an "x" (numbers or dates), a "value" (numbers or labels), a "label"
        (text as it is written) or "mixed" (numbers and text, cell by cell)."""
        columns, origin = self._read({column: role for column, role in roles.items() if column != INDEX})
        if not (rows := len(origin.numbers)):
            raise InputError(f"{self.file} has no rows of data")
        if INDEX in roles:
            columns[INDEX] = Column(np.arange(rows), np.zeros(rows, dtype=bool))
        return [columns[column] for column in roles], origin

    @abstractmethod
    def _read(self, roles: Mapping[int, str]) -> tuple[dict[int, Column], Origin]: ...
