"""The paper's testers by name: how each is sized, run, and costed by the paper itself."""

from collections.abc import Callable
from dataclasses import dataclass

from funcprobe.errors import InputError
from funcprobe.piecewise.paper import design, learning, local, published
from funcprobe.piecewise.paper.bounds import Scale
from funcprobe.piecewise.study import Study
from funcprobe.piecewise.verdict import Finding


@dataclass(frozen=True)
class Method:
    """`size` raises an `InputError` where the method does not apply, and may hand over to another."""

    size: Callable[[design.Task], design.Design]
    run: Callable[[Study, design.Design], Finding]
    published: Callable[[Scale, float], tuple[int, int]]


METHODS = {
    "active": Method(design.active, local.active, published.active),
    "constant-active": Method(design.constant_active, local.constant_active, published.constant_active),
    "constant-passive": Method(design.constant_passive, local.constant_passive, published.constant_passive),
    "learn": Method(design.learn, learning.learn, published.learn),
    "interpolate": Method(design.interpolate, learning.interpolate, published.interpolate),
}


def is_adaptive(method: str) -> bool:
    """Whether this is the default tester. A name that no tester has is an error."""
    if method not in (names := ("auto", "window", *METHODS)):
        raise InputError(f"method must be one of {', '.join(names)}, not {method!r}")
    return method not in METHODS
