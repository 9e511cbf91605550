"""Proving that distinct members agree only on a set of measure zero."""

from funcprobe.symbolic.branches import branches
from funcprobe.symbolic.deadline import attempt
from funcprobe.symbolic.identities import provably_independent
from funcprobe.symbolic.intervals import Interval
from funcprobe.symbolic.shape import Grade, grade
from funcprobe.symbolic.spans import span_of
from funcprobe.symbolic.stages import Stage, stages
from funcprobe.symbolic.tree import Node

_KINDS = {
    Grade.ANALYTIC: "analytic on the domain",
    Grade.MEROMORPHIC: "quotients of functions that are analytic on the domain",
    Grade.RIGID: "analytic but for isolated singularities, across which an identity carries over",
}


def prove_crossings(tree: Node, domain: Interval) -> str | None:
    """The reason why the property holds, if one is found. The tree is resolved for the domain."""
    if not tree.parameters:
        return "there is just one member"
    found = list(stages(tree, domain))
    for rule in (_by_identity_theorem, _by_rank):
        for stage in found:
            if reason := attempt(rule, stage, domain):
                return reason
    return None


def _by_identity_theorem(stage: Stage, domain: Interval) -> str | None:
    if (kind := _KINDS.get(grade(stage.tree, domain))) is None:
        return None
    return f"{stage.label} are {kind}, so two that agree on a set of positive measure are equal"


def _by_rank(stage: Stage, domain: Interval) -> str | None:
    if (span := span_of(stage.tree)) is None:
        return None
    functions = span.reduced(domain).functions
    for branch in branches(Node("list", functions), domain)[0] if functions else ():
        smooth = all(grade(function, domain) is not Grade.UNKNOWN for function in branch.args)
        if not smooth or len(provably_independent(branch.args, domain)) < len(functions):
            return None
    return f"{stage.label} differ by combinations of functions that are independent on every smooth piece"
