"""The open interval on which a formula is studied."""

import math
from fractions import Fraction
from numbers import Real
from typing import Any

from funcprobe.errors import InputError
from funcprobe.symbolic.deadline import attempt
from funcprobe.symbolic.intervals import LINE, POSITIVE, End, Interval
from funcprobe.symbolic.shape import unreal_part
from funcprobe.symbolic.tree import Node


def interval_of(domain: Any) -> Interval:
    """From (lo, hi), where None is unbounded, or from a distribution. Ends count as the decimals they show."""
    if domain is None:
        return LINE
    try:
        lo, hi = domain.support() if hasattr(domain, "support") else domain
    except (TypeError, ValueError):
        raise InputError(
            f"domain must be (lo, hi) or a frozen scipy.stats distribution, not {domain!r}"
        ) from None
    found = Interval.between(_end(lo, -math.inf), _end(hi, math.inf))
    if not found.lo < found.hi:
        raise InputError(f"domain must be (lo, hi) with lo below hi, not {domain!r}")
    return found


def natural_domain(tree: Node) -> Interval:
    """The real line, unless the formula makes sense for positive x only."""
    return POSITIVE if attempt(unreal_part, tree, LINE) and not attempt(unreal_part, tree, POSITIVE) else LINE


def no_member(tree: Node, domain: Interval) -> str | None:
    """Why the formula has no member on the domain, if that is plain."""
    if (part := attempt(unreal_part, tree, domain)) is None:
        return None
    return f"{part} is not real on all of {domain}, so give a domain on which it is"


def _end(value: object, unbounded: float) -> End:
    if value is None:
        return unbounded
    if isinstance(value, bool) or not isinstance(value, Real) or math.isnan(value):
        raise InputError(f"the ends of a domain must be numbers or None, not {value!r}")
    return Fraction(repr(float(value))) if math.isfinite(value) else float(value)
