"""A person as f."""

from os import PathLike
from pathlib import Path

from funcprobe.errors import InputError


class ByHand:
    """Stands for f when its values are typed into a CSV file.

    A question that lacks some writes their points to `sheet` and raises `LabelsNeeded`. Fill in
    the value column and ask again. Answers are kept in `ledger=`, by default the sheet's name
    with ".ledger" added.
    """

    def __init__(self, sheet: str | PathLike[str]) -> None:
        if not isinstance(sheet, str | PathLike) or Path(sheet).suffix.lower() != ".csv":
            raise InputError(f"the sheet for labelling by hand must be a .csv file, not {sheet!r}")
        self.sheet = Path(sheet).expanduser()

    def __repr__(self) -> str:
        return f"ByHand({str(self.sheet)!r})"
