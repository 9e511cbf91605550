"""The base of every function class."""

from funcprobe.hookspecs import ClassHooks
from funcprobe.plugin import Plugin


class FunctionClass(Plugin):
    """A class H of functions of one variable. Subclass it and implement `ClassHooks`.

    The attributes are capabilities. Testers choose by them, never by name.
    """

    family = "class"
    hook_specs = ClassHooks
    required_hooks = (("fit", "fit_batch"), ("evaluate", "formula"))

    free_points: int | None = None
    """Through how many generic points some member passes. The graph dimension stands in for it."""

    degree: int | None = None
    """Set when the members are all polynomials up to this degree. At 0, values may be labels."""

    shift_invariant: bool = False
    """Whether h(x + s) is a member whenever h is, so that x may be dates or huge integers."""
