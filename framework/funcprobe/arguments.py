"""Checks of the options that every question shares."""

import math
from numbers import Integral, Real
from typing import TypeAlias

import numpy as np

from funcprobe.errors import InputError

Seed: TypeAlias = int | np.random.Generator | np.random.SeedSequence | None

MAX_PIECES = 10**12
ADAPTIVE_BUDGET = 10**7
FIXED_BUDGET = 10**9


def number(name: str, value: object) -> float:
    """Any finite real number."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}")
    return float(value)


def share(name: str, value: object) -> float:
    """A number strictly between 0 and 1."""
    if not 0 < (checked := number(name, value)) < 1:
        raise InputError(f"{name} must lie strictly between 0 and 1, not {value!r}")
    return checked


def whole(name: str, value: object, least: int = 1, most: float = math.inf) -> int:
    """A whole number, which may be written as 1e6."""
    exact = isinstance(value, Integral) and not isinstance(value, bool)
    checked = int(value) if exact else number(name, value)  # type: ignore[call-overload]
    if checked % 1 or checked < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    if checked > most:
        raise InputError(f"{name} is limited to {most:,}, and {value!r} is more")
    return int(checked)


def seed_of(rng: Seed) -> int | None:
    """The integer that replays a run, or None when the caller left the choice to us."""
    if isinstance(rng, np.random.Generator | np.random.SeedSequence):
        return int(np.random.default_rng(rng).integers(2**53))
    return None if rng is None else whole("rng", rng, least=0)
