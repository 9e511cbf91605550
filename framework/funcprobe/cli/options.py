"""The options that several commands share. A dataclass's fields are options of the command that takes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter, Token

from funcprobe.errors import InputError
from funcprobe.registry import load_plugin


def _whole(_: Any, tokens: Sequence[Token]) -> int:
    """Reads 1e6, and unlike the parser's own converter does not round 2.5."""
    try:
        value = Decimal(tokens[0].value.replace("_", ""))
        if value.adjusted() < 100 and value == value.to_integral_value():
            return int(value)
    except (InvalidOperation, OverflowError):
        pass
    raise ValueError(f"{tokens[0].value.strip()} is not a whole number")


def _text(_: Any, tokens: Sequence[Token]) -> str:
    return tokens[0].value.strip()


Whole = Annotated[int, Parameter(converter=_whole)]
Text = Annotated[str, Parameter(converter=_text)]  # may start with a minus, as a formula does
Function = Annotated[
    Text | None,
    Parameter(help="A table file, - for standard input, module:name, file.py:name or a formula in x."),
]
Class = Annotated[
    Text,
    Parameter(
        name="--class",
        help='What each piece is: constant, "polynomial(3)", shifted-sine, gaussian, a plugin or a formula.',
    ),
]
Pieces = Annotated[Whole, Parameter(help="The most pieces allowed.")]
Alpha = Annotated[float, Parameter(help="The chance that the statement is false.")]
Atol = Annotated[
    float | None, Parameter(help="Values this close count as equal. By default, rounding alone.")
]

_INPUTS, _TABLES, _CALLS, _OUTPUT = (
    Group(title, sort_key=place) for place, title in enumerate(["Inputs", "Tables", "Calls", "Output"])
)


@Parameter(name="*", group=_OUTPUT)
@dataclass(frozen=True, kw_only=True)
class Output:
    json: bool = False
    """Print the result as JSON."""

    plugin: tuple[Path, ...] = ()
    """A Python file that adds classes or estimators. Repeat it for more."""

    def prepare(self) -> None:
        """Runs before the command, so that a mistake here costs no query."""
        for file in self.plugin:
            load_plugin(file)


@Parameter(name="*", group=_OUTPUT)
@dataclass(frozen=True, kw_only=True)
class PlottedOutput(Output):
    plot: Path | None = None
    """Draw the result in this .png, .svg or .pdf file."""

    def prepare(self) -> None:
        super().prepare()
        if self.plot is not None:
            from funcprobe.display.plots import require_format

            require_format(self.plot)
            require_folder("--plot", self.plot)


@Parameter(name="*", group=_INPUTS)
@dataclass(frozen=True, kw_only=True)
class Inputs:
    domain: Annotated[tuple[float, float] | None, Parameter(metavar="LO HI")] = None
    """x is uniform between these ends."""

    distribution: str | None = None
    """x follows this scipy.stats distribution, such as "lognorm(0.5, scale=100)"."""

    pool: Text | None = None
    """Only the x in this table file may be asked."""


@Parameter(name="*", group=_TABLES)
@dataclass(frozen=True, kw_only=True)
class Columns:
    x: tuple[str, ...] = ()
    """The column of x, by name or by number from 1. For linearity, repeat it."""

    y: str | None = None
    """The column of values, by name or by number from 1."""

    skip_missing: bool = False
    """Leave out rows with an empty cell or a NaN."""

    sheet: str | None = None
    """The sheet of a workbook."""

    header: Whole | None = None
    """The line that holds the columns' names, or 0 if none does."""

    separator: str | None = None
    """The character between cells."""

    decimal: Literal[".", ","] | None = None
    """The decimal mark."""

    date_format: str | None = None
    """How dates are written, such as %d/%m/%Y."""

    encoding: str | None = None
    """The text's encoding, such as cp1252."""


@Parameter(name="*", group=_CALLS)
@dataclass(frozen=True, kw_only=True)
class Calls:
    seed: Whole | None = None
    """The same seed gives the same queries. Every result prints its own."""

    budget: Whole | None = None
    """The most queries to make."""

    ledger: Path | None = None
    """Keep every answer in this file, and resume from it."""

    command: str | None = None
    """A program that stands for the function: it reads a point a line and prints a value a line."""

    timeout: float | None = None
    """The seconds that the program may take over one answer."""

    by_hand: Path | None = None
    """You stand for the function: fill in this CSV sheet, and run the command again."""

    labels: bool = False
    """The values of the table or program are labels, even where they look like numbers."""

    workers: Whole | None = None
    """Call the function in this many processes."""

    scheduler: str | None = None
    """Call the function on the Dask cluster at this address."""

    vectorized: Annotated[bool | None, Parameter(negative="--no-vectorized")] = None
    """Whether the function takes arrays. By default, one small call finds out."""

    progress: Annotated[bool, Parameter(negative="--no-progress", show_default=False)] = True
    """Show the progress of a long run on a terminal."""


# The defaults for signatures, where a call would look like a mutable default.
OUTPUT, PLOTTED_OUTPUT, INPUTS, COLUMNS, CALLS = Output(), PlottedOutput(), Inputs(), Columns(), Calls()


def require_folder(option: str, file: Path) -> None:
    """Refuse a file that could not be written, before anything is paid for."""
    if file.is_dir() or not file.parent.is_dir():
        raise InputError(f"{option} must name a file in a folder that exists, not {file}")
