"""Is this function a member of that class?"""

from dataclasses import dataclass
from typing import Any

from funcprobe.classes.lookup import ClassLike
from funcprobe.results import Result
from funcprobe.symbolic.verification import TIME_LIMIT, subject_of


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Membership(Result):
    """`member` is None if undecided. `parameters` holds a member's exact values, as formulas."""

    expression: str
    function_class: str
    member: bool | None
    parameters: dict[str, str] | None
    reason: str

    def __str__(self) -> str:
        verb = {True: "is", False: "is not", None: "may or may not be"}[self.member]
        values = ", ".join(f"{name} = {value}" for name, value in (self.parameters or {}).items())
        detail = f", with {values}" if values else f": {self.reason}"
        return f"{self.expression} {verb} a member of {self.function_class}{detail}."


def membership(
    function_class: ClassLike, expression: Any, *, domain: Any = None, timeout: float = TIME_LIMIT
) -> Membership:
    """Decide exactly whether a formula or SymPy expression in x is a member, and with which parameters."""
    from funcprobe.symbolic.deadline import time_limit
    from funcprobe.symbolic.derived import domain_of
    from funcprobe.symbolic.domains import interval_of
    from funcprobe.symbolic.members import decide
    from funcprobe.symbolic.parser import parse, require_only_x, to_sympy

    if not isinstance(expression, str):
        from funcprobe.symbolic.bridge import text_of

        expression = text_of(expression)
    function = parse(expression)
    require_only_x(function, expression)
    plugin, name, formula = subject_of(function_class)
    member, values, reason = None, None, "the plugin has neither a formula nor an answer of its own"
    with time_limit(timeout):
        tree = None if formula is None else parse(formula)
        interval = domain_of(plugin) if plugin and domain is None else interval_of(domain, tree)
        if tree is not None:
            member, values, reason = decide(tree, function, interval)
    if plugin is not None and "contains" in plugin.hooks.implemented:
        ends = float(interval.lo), float(interval.hi)
        if (own := plugin.hooks("contains", expr=to_sympy(expression), domain=ends)) is not None:
            if member is not None and member != bool(own):
                raise plugin.hooks.broken("contains", f"says {own} of {expression}, against its formula")
            member, reason = bool(own), "the plugin says so"
    parameters = None if values is None else {key: values[key].text for key in sorted(values)}
    return Membership(
        expression=expression, function_class=name, member=member, parameters=parameters, reason=reason
    )
