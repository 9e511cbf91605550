"""The open interval on which a formula is studied."""

import math
from fractions import Fraction
from numbers import Real
from typing import Any

from funcprobe.errors import InputError
from funcprobe.symbolic.deadline import attempt
from funcprobe.symbolic.intervals import LINE, POSITIVE, End, Interval
from funcprobe.symbolic.shape import unreal_part
from funcprobe.symbolic.tree import Node, X

MAX_END = 1e100


def interval_of(domain: Any, tree: Node | None) -> Interval:
    """From (lo, hi), where None is unbounded, or a distribution. An end counts as the decimal that it shows.

    The default is the real line, unless the formula is real for positive x only.
    """
    if domain is None:
        return POSITIVE if tree and _needs_positive_x(tree) else LINE
    try:
        lo, hi = domain.support() if hasattr(domain, "support") else domain
    except (TypeError, ValueError):
        wanted = "(lo, hi) or a frozen scipy.stats distribution"
        raise InputError(f"domain must be {wanted}, not {domain!r}") from None
    found = Interval.between(_end(lo, -math.inf), _end(hi, math.inf))
    if not found.lo < found.hi:
        raise InputError(f"domain must be (lo, hi) with lo below hi, not {domain!r}")
    return found


def no_member(tree: Node, domain: Interval) -> str | None:
    """Why the formula has no member on the domain, if that is plain."""
    if (part := attempt(unreal_part, tree, domain)) is None:
        return None
    return f"{part} is not real on all of {domain}, so give a domain on which it is"


def _needs_positive_x(tree: Node) -> bool:
    free_power = any(part.op == "**" and part.args[0] == X and part.args[1].names for part in tree.walk())
    return free_power or bool(no_member(tree, LINE) and not no_member(tree, POSITIVE))


def _end(value: object, unbounded: float) -> End:
    if value is None:
        return unbounded
    if isinstance(value, bool) or not isinstance(value, Real) or math.isnan(value):
        raise InputError(f"the ends of a domain must be numbers or None, not {value!r}")
    if math.inf > abs(float(value)) > MAX_END:
        raise InputError(f"the finite ends of a formula's domain are limited to ±{MAX_END:g}, not {value!r}")
    return Fraction(repr(float(value))) if math.isfinite(value) else float(value)
