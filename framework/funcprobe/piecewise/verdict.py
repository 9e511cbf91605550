"""What `check` answers."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from funcprobe.arrays import Values
from funcprobe.errors import BudgetError
from funcprobe.piecewise.runs import Runs
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.study import Study
from funcprobe.results import HIDDEN, QueriedResult, counted, plain

Decision: TypeAlias = Literal["accept", "reject", "undecided"]


@dataclass(frozen=True, eq=False, repr=False)
class Witness:
    """Sets of points that each fit no member, as (x, y) arrays. It proves a rejection without chance.

    The sets' spans overlap at most in an end point, so each needs a break of its own. A set of a
    single point rules out every number of pieces.
    """

    sets: tuple[tuple[Values, Values], ...]
    utc: bool = False  # x holds times that were moved from their zone

    def __len__(self) -> int:
        return len(self.sets)

    @property
    def single_point(self) -> bool:
        return len(self.sets[0][0]) == 1

    def to_dict(self) -> dict[str, Any]:
        return {"single_point": self.single_point, "sets": [plain({"x": x, "y": y}) for x, y in self.sets]}

    def __repr__(self) -> str:
        if self.single_point:
            x, y = self.sets[0]
            return f"The witness is a single point: no member takes the value {y[0]} at x = {x[0]}."
        spans = [f"[{spell(x[0])}, {spell(x[-1])}]" for x, _ in self.sets[:3]]
        more = f" and {len(self) - 3:,} more" if len(self) > 3 else ""
        more += " (UTC)" * self.utc
        return f"The witness: no one member fits the points seen in any of {', '.join(spans)}{more}."


@dataclass(frozen=True)
class Finding:
    """What a tester found. `reason` says in a sentence what was shown, or what to change."""

    decision: Decision
    reason: str
    witness: Witness | None = None
    certain: bool = False  # shown without chance
    guaranteed: bool = True  # false when the user chose the sample sizes
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Verdict(QueriedResult):
    """Whether f has at most `pieces` pieces."""

    decision: Decision
    reason: str
    witness: Witness | None
    function_class: str
    pieces: int
    atol: float
    details: dict[str, Any]
    seen: tuple[Values, Values] | None = field(metadata=HIDDEN)  # some of the points queried, for plots

    def __str__(self) -> str:
        lines = [f"{self.decision.capitalize()}: {self.guarantee}", self.reason]
        if self.witness is not None:
            lines.append(str(self.witness))
        return "\n".join([*lines, cost_line(self, self.atol)])


def witness_of(study: Study, sample: Sample, runs: Runs, pieces: float) -> Witness | None:
    """The proof that `pieces` pieces are too few, if these runs hold one."""
    if runs.impossible.any():
        sets = [sample[runs.starts[runs.impossible][:1]]]
    elif runs.proved_breaks >= pieces:
        sets = [sample[first : last + 1] for first, last in runs.proofs[: int(pieces)].tolist()]
    else:
        return None
    axis, codec = study.oracle.axis, study.oracle.codec
    return Witness(tuple((axis.decode(points.x), codec.decode(points.y)) for points in sets), axis.utc)


def chance(alpha: float) -> str:
    return f"with probability at least {100 * (1 - alpha):.10g}%"


def all_but(study: Study) -> str:
    return f"on all but {100 * study.eps:.10g}% of the inputs, {chance(study.alpha)}"


def out_of_budget(error: BudgetError, options: str = "budget or eps") -> str:
    return f"{str(error).capitalize()}: raise {options}."


def spell(x: Any) -> str:
    return f"{x:.12g}" if isinstance(x, float) else str(x)


def cost_line(result: QueriedResult, atol: float) -> str:
    queries = counted(result.queries, "query", "queries")
    return f"{queries} (method {result.method}, atol {atol:.3g}, seed {result.seed})."
