"""Writing numbers for people to read."""

import math


def short(value: float, slack: float) -> str:
    """The shortest decimal within `slack` of a value."""
    if not math.isfinite(value):
        return repr(float(value))
    if abs(value) <= slack:
        return "0"
    # No shorter spelling can exist below the digit at which the slack starts to matter.
    digits = min(17, max(1, math.ceil(math.log10(abs(value)) - math.log10(slack)) - 1)) if slack > 0 else 15
    while digits < 17 and abs(float(f"{value:.{digits}g}") - value) > slack:
        digits += 1
    return repr(float(f"{value:.{digits}g}")).removesuffix(".0")


def shifted(offset: str) -> str:
    """x minus a number, without a double sign."""
    if offset == "0":
        return "x"
    return f"(x + {offset[1:]})" if offset.startswith("-") else f"(x - {offset})"
