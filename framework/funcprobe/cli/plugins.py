"""The command that lists plugins."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass

from funcprobe.cli.options import OUTPUT, Output
from funcprobe.cli.report import Status, report
from funcprobe.registry import Entry, registry
from funcprobe.results import Result


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Listed(Result):
    """One plugin, with the way to name it."""

    name: str
    usage: str
    summary: str
    source: str
    version: str
    hooks: list[str]

    def __str__(self) -> str:
        origin = f"{self.source} {self.version}".strip()
        lines = [self.summary, f"Hooks: {', '.join(self.hooks)}."]
        return "\n    ".join([f"  {self.usage}, from {origin}", *filter(None, lines)])


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Listing(Result):
    """The plugins that loaded, and what went wrong with the others."""

    classes: list[Listed]
    estimators: list[Listed]
    problems: list[str]

    def __str__(self) -> str:
        problems = [f"  {problem}" for problem in self.problems]
        sections: dict[str, Sequence[object]] = {
            "Classes": self.classes,
            "Estimators": self.estimators,
            "Problems": problems,
        }
        return "\n\n".join("\n".join([title, *map(str, items)]) for title, items in sections.items() if items)


def plugins(*, output: Output = OUTPUT) -> Status:
    """List the classes and estimators that can be named."""
    found = registry()
    classes, estimators = ([_listed(entry) for entry in found.of(kind)] for kind in ("class", "estimator"))
    return report(Listing(classes=classes, estimators=estimators, problems=found.problems), output)


def _listed(entry: Entry) -> Listed:
    kind = entry.kind
    options = ", ".join(
        name if option.default is option.empty else f"{name}={option.default!r}"
        for name, option in inspect.signature(kind).parameters.items()
    )
    summary = (kind.__doc__ or "").strip().partition("\n")[0]
    return Listed(
        name=kind.name,
        usage=f"{kind.name}({options})" if options else kind.name,
        summary="" if summary.startswith(f"{kind.__name__}(") else summary,  # a dataclass's stand-in
        source=entry.source,
        version=entry.version,
        hooks=sorted(entry.hooks),
    )
