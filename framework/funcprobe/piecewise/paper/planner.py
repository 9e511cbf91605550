"""What each tester of `check` costs, before anything is paid."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

from funcprobe.arguments import MAX_PIECES, number, share, whole
from funcprobe.classes.lookup import ClassLike
from funcprobe.classes.lookup import function_class as class_of
from funcprobe.errors import InputError
from funcprobe.oracles.laws import law_of
from funcprobe.piecewise.paper.design import MAX_HELD, Task
from funcprobe.piecewise.paper.methods import METHODS, is_adaptive
from funcprobe.results import Result, counted

_ADAPTIVE = "adaptive: it stops as soon as it can"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Plan(Result):
    """The size of a run. The counts are None for a method that is adaptive or does not apply.

    `queries` is the budget that the run needs, of which `reserve` is for the pilot and the guard.
    `samples` is the smallest pool or table. `paper_queries` and `paper_samples` are what the paper's
    proofs need, at alpha = 1/3.
    """

    method: str
    function_class: str
    pieces: int
    eps: float
    alpha: float
    queries: int | None = None
    samples: int | None = None
    reserve: int | None = None
    paper_queries: int | None = None
    paper_samples: int | None = None
    sizes: dict[str, int] = field(default_factory=dict)
    note: str = ""
    methods: tuple["Plan", ...] = ()  # when no method was named

    def __str__(self) -> str:
        pieces = counted(self.pieces, f"{self.function_class} piece")
        task = f"{pieces} at eps {self.eps:g}, alpha {self.alpha:g}"
        if self.methods:
            return f"To check {task}:\n\n{self._table()}"
        if self.queries is None:
            return f"The method {self.method} has no plan, as it is {self.note}."
        sizes = ", ".join(f"{name} {size:,}" for name, size in self.sizes.items())
        lines = [
            f"To check {task}, the method {self.method} needs {self.queries:,} queries.",
            f"Its sizes are {sizes}, with {self.reserve:,} queries in reserve for the pilot and the guard.",
            f"A pool or table needs {self.samples:,} rows.",
        ]
        if self.paper_queries is not None:
            paper = f"{_rough(self.paper_queries)} queries and {_rough(self.paper_samples)} samples"
            lines.append(f"The paper's own proof needs {paper}, at alpha 1/3.")
        return "\n".join([*lines, f"Note: {self.note}."] if self.note else lines)

    def _table(self) -> str:
        rows = [["method", "queries", "samples", "paper's queries", "paper's samples"]]
        for one in self.methods:
            counts = one.queries, one.samples, one.paper_queries, one.paper_samples
            rows.append([one.method, *map(_rough, counts)])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
        notes = [f"{one.method}: {one.note}." for one in self.methods if one.note]
        legend = "Samples are the rows that a pool or table needs. The paper's figures are for alpha 1/3."
        return "\n".join([*lines, "", legend, *notes])


def plan(
    function_class: ClassLike,
    *,
    pieces: int,
    domain: Any = None,
    eps: float = 0.05,
    alpha: float = 0.05,
    atol: float | None = None,
    method: str | None = None,
    m: int | None = None,
    ell: int | None = None,
) -> Plan:
    """The queries and samples that `check` needs with these options. Nothing is called.

    Without a method, `.methods` holds the plan of each, and they print side by side. `domain` matters
    only to what can be proved of a formula.
    """
    pieces, eps, alpha = whole("pieces", pieces, most=MAX_PIECES), share("eps", eps), share("alpha", alpha)
    atol = None if atol is None else number("atol", atol)
    law = None if domain is None else law_of(domain)
    task = Task.of(
        class_of(function_class, None if law is None else (law.lo, law.hi)), pieces, eps, alpha, atol, m, ell
    )
    window = Plan(
        method="window", function_class=task.cls.name, pieces=pieces, eps=eps, alpha=alpha, note=_ADAPTIVE
    )
    if method is not None:
        return window if is_adaptive(method) else _fixed(window, method, task)
    plans = [window]
    for name in METHODS:
        try:
            plans.append(_fixed(window, name, task))
        except InputError as error:
            plans.append(replace(window, method=name, note=str(error)))
    return replace(window, methods=tuple(plans))


def _fixed(blank: Plan, method: str, task: Task) -> Plan:
    design, dimension = METHODS[method].size(task), task.cls.graph_dimension()
    known = dimension is not None and 0 < dimension < math.inf
    paper = METHODS[method].published(task.scale, dimension or 0) if known else (None, None)
    note = "with so few pieces it learns and validates" if design.method != method else ""
    if "m" in design.sizes and task.pieces < 80 / task.eps:
        note = "below 80/eps pieces the paper learns instead, so its figures are those of learn"
    if design.held > MAX_HELD:
        note = f"a run is refused, as it would hold over {MAX_HELD:,} points in memory"
    return replace(
        blank,
        method=method,
        queries=design.queries,
        samples=design.samples,
        reserve=design.reserve,
        paper_queries=paper[0],
        paper_samples=paper[1],
        sizes=design.sizes,
        note="sizes set by hand carry no guarantee" if task.by_hand else note,
    )


def _rough(count: int | None) -> str:
    if count is None:
        return "-"
    return f"{count:,}" if count < 10**10 else f"{count:.1e}".replace("+", "")
