"""The smooth formulas that a formula with kinks switches between."""

from funcprobe.symbolic.deadline import GaveUp, tick
from funcprobe.symbolic.intervals import Interval, enclose
from funcprobe.symbolic.shape import kinks, rarely_zero
from funcprobe.symbolic.tree import COMPARISONS, Node, node, substitute

MAX_BRANCHES = 128


def branches(tree: Node, domain: Interval) -> tuple[list[Node], list[Node]]:
    """Every branch, reachable or not, and the functions whose signs choose among them."""
    found: dict[Node, None] = {}
    switches: dict[Node, None] = {}
    waiting = [tree]
    while waiting:
        tick()
        if len(found) + len(waiting) > MAX_BRANCHES:
            raise GaveUp
        current = waiting.pop()
        if (kink := next(kinks(current), None)) is None:
            found[current] = None
            continue
        sides, tests = _sides(kink, domain)
        switches |= dict.fromkeys(tests)
        choices = [{kink: side} for side in sides]
        if kink.op == "Piecewise":  # one condition decides wherever it stands
            twins = [part for part in kinks(current) if part.op == kink.op and part.args[0] == kink.args[0]]
            choices = [{twin: twin.args[side] for twin in twins} for side in (1, 2)]
        waiting += [substitute(current, choice) for choice in choices]
    return list(found), list(switches)


def _sides(kink: Node, domain: Interval) -> tuple[list[Node], list[Node]]:
    inner = kink.args[0]
    match kink.op:
        case "Abs":
            return [inner, -inner], [inner]
        case "sign":
            flat = [] if rarely_zero(inner, {"x": domain}) and not inner.parameters else [node(0)]
            return [node(1), node(-1), *flat], [inner]
        case "Max" | "Min":
            return list(kink.args), [inner - kink.args[1]]
        case "Piecewise":
            return list(kink.args[1:]), [t.args[0] - t.args[1] for t in inner.walk() if t.op in COMPARISONS]
    steps = enclose(kink, {"x": domain})
    if not steps.bounded or steps.hi - steps.lo > MAX_BRANCHES:
        raise GaveUp
    levels = [node(level) for level in range(int(steps.lo), int(steps.hi) + 1)]
    return levels, [inner - level for level in levels[1:]]
