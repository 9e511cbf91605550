"""What all results have in common."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

HIDDEN = {"hidden": True}  # field metadata: evidence kept for plots, left out of `to_dict`


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result:
    """An answer that prints as a few sentences."""

    def to_dict(self) -> dict[str, Any]:
        """The answer as strict JSON data: NaN becomes None, and infinity the text "inf"."""
        shown = (field.name for field in dataclasses.fields(self) if not field.metadata.get("hidden"))
        return {name: plain(getattr(self, name)) for name in shown}

    def plot(self, ax: Any = None) -> Any:
        """Draw the answer on Matplotlib axes, new ones by default, and return them."""
        from funcprobe.display.plots import plot

        return plot(self, ax)

    def _repr_html_(self) -> str:
        from funcprobe.display.notebook import html

        return html(self)

    def __bool__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} is neither true nor false: test one of its fields")

    def __repr__(self) -> str:
        return str(self)

    def __str__(self) -> str:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class QueriedResult(Result):
    """An answer that was paid for in queries. Passing `seed` as `rng` replays it."""

    queries: int
    method: str
    guarantee: str
    eps: float
    alpha: float
    seed: int


def plain(value: Any) -> Any:
    """Turn a value into strict JSON data."""
    match value:
        case float() if not math.isfinite(value):
            return None if math.isnan(value) else str(value)
        case np.datetime64() | np.timedelta64():
            return str(value)
        case np.generic():
            return plain(value.item())
        case None | bool() | int() | float() | str():
            return value
        case Mapping():
            return {str(key): plain(item) for key, item in value.items()}
        case list() | tuple() | np.ndarray():
            return [plain(item) for item in value]
        case _:
            return value.to_dict() if hasattr(value, "to_dict") else str(value)


def counted(number: float, noun: str, plural: str | None = None) -> str:
    """A count with its noun: "1 piece", "1,200 pieces"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
