"""Seeing that a class lies in a fixed function plus a space of finite dimension."""

from dataclasses import dataclass

from funcprobe.symbolic.identities import coordinates, provably_independent
from funcprobe.symbolic.intervals import Interval
from funcprobe.symbolic.terms import collected
from funcprobe.symbolic.tree import ONE, ZERO, Node, call, mul


@dataclass(frozen=True)
class Span:
    """fixed + Σ weights[j]·functions[j], where the weights have no x and the rest has no parameter."""

    fixed: Node
    functions: tuple[Node, ...]
    weights: tuple[Node, ...]

    def reduced(self, domain: Interval) -> "Span":
        """The same members without the functions that provably depend on the others."""
        kept = provably_independent(self.functions, domain)
        basis = [self.functions[j] for j in kept]
        weights = {j: self.weights[j] for j in kept}
        for j, function in enumerate(self.functions):
            if j in kept:
                continue
            if (shares := coordinates(function, basis, domain)) is None:
                weights[j] = self.weights[j]
            for i, share in zip(kept, shares or (), strict=False):
                weights[i] += share * self.weights[j]
        return Span(self.fixed, tuple(self.functions[j] for j in weights), tuple(weights.values()))

    @property
    def linear(self) -> bool:
        """Whether the weights are the parameters themselves."""
        return all(weight.op == "name" for weight in self.weights)


def span_of(tree: Node) -> Span | None:
    """The span that multiplying out reveals, if x and the parameters then come apart."""
    groups = collected(_held(tree), lambda factor: bool(factor.parameters))
    if any(weight.varies for weight in groups):
        return None
    fixed = _released(groups.pop(ONE, ZERO))
    pairs = sorted(
        ((_released(function), _released(weight)) for weight, function in groups.items()),
        key=lambda pair: (pair[0].varies, len(pair[0].text), pair[0].text),
    )
    return Span(fixed, tuple(function for function, _ in pairs), tuple(weight for _, weight in pairs))


def _held(tree: Node) -> Node:
    """Shield what has no parameter: multiplied out, (x - 10**9)**2 would lose all its digits."""
    if not tree.args or (tree.op == "Piecewise" and tree.args[0].parameters):
        return tree
    if not tree.parameters:
        return Node("held", (tree,))
    if tree.op == "Piecewise" and tree.varies:
        condition, inside, outside = tree.args
        first, second = (Node("Piecewise", (condition, *pair)) for pair in ((ONE, ZERO), (ZERO, ONE)))
        return _held(first) * _held(inside) + _held(second) * _held(outside)
    return Node(tree.op, tuple(map(_held, tree.args)))


def _released(tree: Node) -> Node:
    if tree.op == "held":
        return tree.args[0]
    args = list(map(_released, tree.args))
    for place, gate in enumerate(args if tree.op == "*" else ()):
        if gate.op == "Piecewise":  # the other factors need not be real where the gate is shut
            rest = mul(*args[:place], *args[place + 1 :])
            return call("Piecewise", gate.args[0], gate.args[1] * rest, gate.args[2] * rest)
    return call(tree.op, *args) if args else tree
