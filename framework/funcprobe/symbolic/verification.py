"""Does a class meet the theory's conditions?"""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from funcprobe.classes.checked import CheckedClass
from funcprobe.classes.lookup import ClassLike, function_class
from funcprobe.registry import registry
from funcprobe.results import Result

if TYPE_CHECKING:
    from funcprobe.symbolic.proofs import Proofs

TIME_LIMIT = 10.0
_OPEN = "neither a proof nor a counterexample was found in the time allowed"
_ALTERNATIVE = 'check with method="window", recover, count and distance still apply'


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Crossing(Result):
    """Two members that are equal on `interval` and differ at `x`, with their exact parameters."""

    first: str
    second: str
    first_parameters: dict[str, str]
    second_parameters: dict[str, str]
    interval: tuple[float, float]
    x: float

    def __str__(self) -> str:
        one, other = (
            f"{formula} ({', '.join(f'{name} = {value}' for name, value in parameters.items())})"
            for formula, parameters in (
                (self.first, self.first_parameters),
                (self.second, self.second_parameters),
            )
        )
        lo, hi = self.interval
        where = f"are equal on ({lo:.15g}, {hi:.15g}) and differ at x = {self.x:.15g}"
        return f"the members {one} and {other} {where}"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Verification(Result):
    """What was proved about a class. `contradictions` lists where a plugin says or does otherwise."""

    function_class: str
    formula: str | None
    domain: tuple[float, float]
    zero_measure_crossings: bool | None = None
    crossings_reason: str
    witness: Crossing | None = None
    dimension_low: float = 0
    dimension_high: float = math.inf
    low_reason: str = ""
    high_reason: str = ""
    contradictions: tuple[str, ...] = ()

    @property
    def passed(self) -> bool | None:
        """Whether the class meets both conditions and keeps its word. None if that is open."""
        if self.contradictions or self.zero_measure_crossings is False or self.dimension_low == math.inf:
            return False
        return True if self.zero_measure_crossings and self.dimension_high < math.inf else None

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"passed": self.passed}

    def __str__(self) -> str:
        named = "" if self.formula in (None, self.function_class) else f", {self.formula},"
        state = {True: "proved", False: "refuted", None: "unknown"}[self.zero_measure_crossings]
        flat = self.formula == self.function_class and "x" not in _words(self.function_class)
        lines = [
            f"{self.function_class}{named} on ({self.domain[0]:.15g}, {self.domain[1]:.15g})",
            *(["The formula has no x, so every name is a parameter and every member is constant."] * flat),
            f"Zero-measure crossings: {state}; {self.crossings_reason}.",
            *self._dimension(),
            *(f"Failure: {contradiction}" for contradiction in self.contradictions),
        ]
        if self.zero_measure_crossings is False or self.dimension_low == math.inf:
            refusing = "testers refuse" if self.dimension_low == math.inf else "active tester refuses"
            lines.append(f"The paper's {refusing} this class; {_ALTERNATIVE}.")
        return "\n".join(lines)

    def _dimension(self) -> list[str]:
        low, high = self.dimension_low, self.dimension_high
        if low == math.inf:
            return [f"Graph dimension: infinite; {self.low_reason}."]
        open_ended = f"at least {low}, with no upper bound known" if low else "unknown"
        value = low if low == high else open_ended if high == math.inf else f"{low} to {high}"
        return [
            f"Graph dimension: {value}.",
            *([f"  At least {low}: {self.low_reason}."] if low or high else []),
            *([f"  At most {high}: {self.high_reason}."] if high < math.inf else []),
        ]


def verify(function_class: ClassLike, *, domain: Any = None, timeout: float = TIME_LIMIT) -> Verification:
    """Prove or refute zero-measure crossings, and bound the graph dimension, on an open domain.

    A plugin is also held against its formula. What is open after `timeout` seconds stays unknown.
    """
    from funcprobe.symbolic.audit import contradictions
    from funcprobe.symbolic.deadline import time_limit
    from funcprobe.symbolic.derived import domain_of
    from funcprobe.symbolic.domains import interval_of, no_member
    from funcprobe.symbolic.parser import parse
    from funcprobe.symbolic.proofs import Proofs

    plugin, name, formula = subject_of(function_class)
    tree = None if formula is None else parse(formula)
    with time_limit(timeout):
        interval = domain_of(plugin) if plugin and domain is None else interval_of(domain, tree)
        about: dict[str, Any] = {"function_class": name, "formula": formula}
        about["domain"] = float(interval.lo), float(interval.hi)
        if tree is None:
            return Verification(**about, crossings_reason="the plugin has no formula hook, which proofs need")
        if cause := no_member(tree, interval):
            return Verification(**about, crossings_reason=cause)
        proofs = Proofs(tree, interval)
        findings = _findings(proofs)
    faults = () if plugin is None else tuple(contradictions(plugin, proofs))
    return Verification(**about, **findings, contradictions=faults)


def subject_of(spec: ClassLike) -> tuple[CheckedClass | None, str, str | None]:
    """The plugin, if it is one, the name and the formula. Short names alone, such as "a", are a formula."""
    if isinstance(spec, str) and registry().create("class", spec) is None:
        words = _words(spec)
        if "x" in words or all(re.fullmatch(r".\d*", word) for word in words):
            return None, " ".join(spec.split()), " ".join(spec.split())
    cls = function_class(spec)
    return cls, cls.name, cls.formula()


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d²³][^\W²³]*", text)


def _findings(proofs: Proofs) -> dict[str, Any]:
    from funcprobe.symbolic.tree import bind

    # The quick proofs go first, so that a long search cannot use up their time.
    reason, (high, high_reason), witness = proofs.reason, proofs.high, None
    if (found := proofs.collision) is not None:
        witness = Crossing(
            first=bind(proofs.tree, found.first).text,
            second=bind(proofs.tree, found.second).text,
            first_parameters={name: value.text for name, value in found.first.items()},
            second_parameters={name: value.text for name, value in found.second.items()},
            interval=(float(found.interval.lo), float(found.interval.hi)),
            x=float(found.apart),
        )
    return {
        "zero_measure_crossings": proofs.crossings,
        "crossings_reason": reason or (_OPEN if witness is None else str(witness)),
        "witness": witness,
        "dimension_low": proofs.low[0],
        "dimension_high": high,
        "low_reason": proofs.low[1],
        "high_reason": high_reason,
    }
