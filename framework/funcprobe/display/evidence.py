"""A witness's points as text."""

from funcprobe.arrays import Values
from funcprobe.piecewise.verdict import Witness

SHOWN_SETS = 5
_SHOWN_POINTS = 8


def witness_rows(witness: Witness) -> list[tuple[str, str]]:
    """The x and the values of the first sets, with every digit: neighbours may differ only in the last."""
    return [(_listed(x), _listed(y)) for x, y in witness.sets[:SHOWN_SETS]]


def _listed(values: Values) -> str:
    half = _SHOWN_POINTS // 2
    shown = values if len(values) <= _SHOWN_POINTS else [*values[:half], "...", *values[-half:]]
    return ", ".join(map(str, shown))
