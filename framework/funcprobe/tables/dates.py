"""Dates and times as people and spreadsheets write them."""

import re
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from funcprobe.arrays import Bools, Values
from funcprobe.errors import InputError

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?P<hour>\d\d?):\d\d(?P<seconds>:\d\d(?:\.\d+)?)?(?P<half> ?(?i:[ap]m))?"
    r"(?P<zone> ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?"
)
# A pattern and its format, in which {first} and {second} are the day and the month in either order.
_DAYS = {
    r"\d{4}(?P<a>[-/.])\d\d?(?P=a)\d\d?": "%Y{a}%m{a}%d",
    r"\d{4}(?P<a>[-/])\d\d": "%Y{a}%m",
    r"\d\d?\.\d\d?\.\d{4}": "%d.%m.%Y",
    r"\d\d\.\d\d\.\d\d": "%d.%m.%y",  # in full, since 1.2.10 is more likely a version
    rf"\d\d?(?P<a>[-/])\d\d?(?P=a){_YEAR}": "{first}{a}{second}{a}{year}",
    rf"\d\d?(?P<a>[-/ ]?|\. ){_MONTH}(?P<b>[-/ ]?|[.,] ){_YEAR}": "%d{a}%B{b}{year}",
    rf"{_MONTH}(?P<a>[-/ ]|\. )\d\d?(?P<b>[-/ ]|, ){_YEAR}": "%B{a}%d{b}{year}",
    rf"{_MONTH}(?P<a>[- ])\d{{4}}": "%B{a}%Y",
}
_STAMP = re.compile(rf"(?P<day>.*?)(?:(?P<gap>^|T|,? +){_TIME})?")
_MAX_FORMATS = 12  # in one column, where midnight or whole seconds are often written shorter


@dataclass
class DateSpelling:
    """Dates with the day or the month first, or in a given format. It learns the formats as it reads."""

    day_first: bool = True
    given: str | None = None
    formats: list[str] = field(default_factory=list)

    @property
    def option(self) -> str:
        return f"--date-format '{self.formats[0]}'"

    @property
    def utc(self) -> bool:
        return any(map(_has_zone, self.formats))

    def fits(self, cell: str) -> bool:
        return self.given is not None or _format_of(cell, self.day_first) is not None

    def read(self, cells: pl.Series) -> tuple[Values, Bools]:
        """The cells' values, and where there is none."""
        fine = cells.head(1000).str.contains(r":\d\d\.\d{7}").any()
        times = np.full(len(cells), np.datetime64("NaT", "ns" if fine else "us"))
        left = cells.is_not_null().arg_true().to_numpy()
        for _ in range(_MAX_FORMATS):
            if (
                not left.size
                or (format := self.given or _format_of(cells[int(left[0])], self.day_first)) is None
            ):
                break
            if self.formats and _sort(format) != _sort(self.formats[0]):
                break
            self.formats.append(format)
            times[left] = _parsed(cells if left.size == len(cells) else cells.gather(left), format, fine)
            if np.isnat(times[left[0]]):
                break
            left = left[np.isnat(times[left])]
        clock = self.formats and _is_clock(self.formats[0])
        return (times - np.datetime64("1970-01-01") if clock else times), np.isnat(times)


def is_date(cell: str) -> bool:
    return _format_of(cell, day_first=True) is not None


def date_spellings(sample: list[str], given: str | None) -> list[DateSpelling]:
    if given is None and any(_format_of(cell, True) != _format_of(cell, False) for cell in sample):
        return [DateSpelling(day_first=True), DateSpelling(day_first=False)]
    return [DateSpelling(given=given)]


def _format_of(cell: str, day_first: bool) -> str | None:
    if len(cell) > 50 or not (stamp := _STAMP.fullmatch(cell)):
        return None
    time = ""
    if stamp["hour"]:
        half, zone = stamp["half"] or "", stamp["zone"] or ""
        time = f"{stamp['gap']}{'%I' if half else '%H'}:%M{':%S%.f' if stamp['seconds'] else ''}"
        time += re.sub(r"\w+", "%p", half) + re.sub(r"Z|[-+].*", "%#z", zone)
    if not stamp["day"]:
        return time or None
    first, second = ("%d", "%m") if day_first else ("%m", "%d")
    for pattern, format in _DAYS.items():
        if day := re.fullmatch(pattern, stamp["day"]):
            parts = day.groupdict()
            parts["year"] = "%y" if len(parts.get("year", "")) == 2 else "%Y"
            return format.format(first=first, second=second, **parts) + time
    return None


def _parsed(cells: pl.Series, format: str, fine: bool) -> Values:
    if _is_clock(format):
        cells, format = "1970-01-01 " + cells, f"%Y-%m-%d {format}"
    try:
        times = cells.str.to_datetime(format, time_unit="us", strict=False, cache=False).to_numpy()
    except pl.exceptions.PolarsError as error:
        raise InputError(f"cannot read dates as {format!r}: {error}") from error
    # %Y would take 24 for the year 24, and nanoseconds reach only so far.
    lo, hi = np.array(["1678", "2262"] if fine else ["0100", "10000"], dtype="M8[us]")
    valid = (lo <= times) & (times < hi)
    if fine:
        times = cells.str.to_datetime(format, time_unit="ns", strict=False, cache=False).to_numpy()
    return np.where(valid, times, np.array("NaT", dtype=times.dtype))


def _has_zone(format: str) -> bool:
    return format.endswith(("z", "UTC", "GMT"))


def _is_clock(format: str) -> bool:
    return re.search(r"%[YyFDGsc+]", format) is None and re.search(r"%[HITR]", format) is not None


def _sort(format: str) -> tuple[bool, bool]:
    """Formats of different sorts do not belong on one axis."""
    return _has_zone(format), _is_clock(format)
