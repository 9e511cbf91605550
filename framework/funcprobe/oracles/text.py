"""Points as programs and people read them, and values as they write them."""

from contextlib import suppress
from fractions import Fraction

from funcprobe.arrays import Values
from funcprobe.oracles.values import as_items


def written(points: Values) -> list[str]:
    """Each point with every digit. The inputs of a row are separated by spaces."""
    if points.ndim == 1:
        return list(map(str, as_items(points)))
    return [" ".join(map(str, as_items(row))) for row in points]


def read_value(text: str) -> int | float | Fraction | str:
    """The number that text spells, exactly if it is whole or a fraction like 1/3; or else the text."""
    text = text.strip()
    if "_" in text:  # which Python alone reads as part of a number
        return text
    try:
        number = float(text)
    except ValueError:
        with suppress(ValueError, ZeroDivisionError):
            return Fraction(text)
        return text
    return int(text) if text.lstrip("+-").isdigit() and len(text) <= 4000 else number
