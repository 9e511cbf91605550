"""Exact facts about functions of x alone: whether one is zero, and which of several are independent."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import flint

from funcprobe.symbolic.deadline import sympy_finds_zero, tick
from funcprobe.symbolic.intervals import Interval, ball, enclose, precision
from funcprobe.symbolic.shape import Grade, at, far_and_near, grade, is_member, pieces, resolved, spots
from funcprobe.symbolic.terms import collected, expanded, is_plainly_zero
from funcprobe.symbolic.tree import ONE, PI, ZERO, Node, add, bind, derivative, node

_NICE = [Fraction(text) for text in ("0", "1", "-1", "2", "1/2", "-2", "-1/2", "3", "4", "10")]


def probes(trees: Sequence[Node], domain: Interval, count: int) -> list[Fraction]:
    """Points that show functions from all sides: some on every piece and on every scale."""
    parts = pieces(Node("+", tuple(trees)), domain)
    return [*(x for part in parts for x in spots(part, count, salt=1)), *far_and_near(domain)]


def nonzero_at(tree: Node, domain: Interval) -> Fraction | None:
    """A point around which the function is provably not zero."""
    for x in probes([tree], domain, 2):
        if (value := enclose(tree, at({"x": x}))).nonzero and value.bounded:
            return x
    return None


def vanishes(tree: Node, domain: Interval) -> bool:
    """Whether the function is provably zero on the domain, isolated points apart."""
    tree = resolved(tree, domain)
    if is_plainly_zero(tree):
        return True
    if nonzero_at(tree, domain) is not None:
        return False
    if (rank := grade(tree, domain)) is Grade.UNKNOWN and len(parts := pieces(tree, domain)) > 1:
        return all(vanishes(tree, part) for part in parts)
    # A rigid function that is zero around one point is zero everywhere.
    x = None if rank is Grade.UNKNOWN else spots(domain, 3)[2]
    anchors = [] if x is None else [a for a in (*_NICE[:5], x) if _is_analytic_between(tree, x, a)]
    if any(is_plainly_zero(bind(tree, {"x": a})) for a in anchors) and is_plainly_zero(derivative(tree)):
        return True
    return sympy_finds_zero(tree, x, anchors)


def _is_analytic_between(tree: Node, a: Fraction, b: Fraction) -> bool:
    margin = Fraction(1, 2**64)
    stretch = Interval.between(min(a, b) - margin, max(a, b) + margin)
    return grade(tree, stretch) is Grade.ANALYTIC and is_member(tree, stretch, {})


def pivots(matrix: Sequence[Sequence[Interval]]) -> list[tuple[int, int]]:
    """The rows and columns of a minor that provably is not zero. Earlier columns are preferred."""
    rows, found = {i: [ball(entry) for entry in row] for i, row in enumerate(matrix)}, []
    rows = {i: row for i, row in rows.items() if all(entry.is_finite() for entry in row)}
    with precision():
        for column in range(len(matrix[0]) if matrix else 0):
            tick()
            usable = [i for i, row in rows.items() if not row[column].contains(0)]
            if usable:
                best = max(usable, key=lambda i: min(rows[i][column].rel_accuracy_bits() // 64, 4))
                pivot = rows.pop(best)
                found.append((best, column))
                for i, row in rows.items():
                    ratio = row[column] / pivot[column]
                    rows[i] = [a - ratio * b for a, b in zip(row, pivot, strict=True)]
    return found


def table(trees: Sequence[Node], points: Sequence[Fraction]) -> list[list[Interval]]:
    return [[enclose(tree, at({"x": x})) for tree in trees] for x in points]


def provably_independent(trees: Sequence[Node], domain: Interval) -> list[int]:
    """Which functions are independent of those before them, as far as a determinant shows."""
    found = pivots(table(trees, spots(domain, len(trees))))
    if len(found) < len(trees):
        found = pivots(table(trees, probes(trees, domain, len(trees))))
    return [column for _, column in found]


def coordinates(target: Node, basis: Sequence[Node], domain: Interval) -> list[Node] | None:
    """Exact constants that provably combine independent functions to the target."""
    for guess in (_read_off, _rounded, interpolated):
        found = guess(resolved(target, domain), basis, domain)
        if found is not None and vanishes(target - combination(found, basis), domain):
            return found
    return None


def combination(weights: Sequence[Node], basis: Sequence[Node]) -> Node:
    return add(*(weight * function for weight, function in zip(weights, basis, strict=True)))


def interpolated(target: Node, basis: Sequence[Node], domain: Interval) -> list[Node] | None:
    """The only constants that could do, solved exactly at points where the values tend to be simple."""
    waves = any(part.op in ("sin", "cos") for function in basis for part in function.walk())
    places = [ZERO, *([PI / 2, PI] if waves else []), *map(node, (*_NICE, *spots(domain, len(basis))))]
    usable, values = [], []
    for place in places:
        x = enclose(place, {})
        row = [enclose(tree, {"x": x}) for tree in (*basis, target)]
        if domain.lo < x.lo and x.hi < domain.hi and all(value.sharp for value in row):
            usable.append(place)
            values.append(row[:-1])
    rows = [[expanded(bind(tree, {"x": usable[i]})) for tree in (*basis, target)] for i, _ in pivots(values)]
    if len(rows) != len(basis):
        return None
    for j in range(len(rows)):  # the same elimination as that of the balls, so no pivot is zero
        pivot = [expanded(entry / rows[j][j]) for entry in rows[j]]
        rows = [[expanded(a - row[j] * b) for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[j] = pivot
    return [row[-1] for row in rows]


def recognised(value: Any) -> Node | None:
    """A guess at the rational, or rational multiple of pi, in a very small ball."""
    with precision():
        for unit in (ONE, PI) if value.is_finite() else ():
            ratio = value / ball(enclose(unit, {}))
            mantissa, exponent = ratio.mid().man_exp()
            if abs(exponent) < 10_000:
                guess = (int(mantissa) * Fraction(2) ** int(exponent)).limit_denominator(10**35)
                if abs(ratio - flint.fmpq(*guess.as_integer_ratio())) < 1e-90:
                    return unit * guess
    return None


def _read_off(target: Node, basis: Sequence[Node], domain: Interval) -> list[Node] | None:
    terms, *singles = (collected(tree, lambda factor: factor.varies) for tree in (target, *basis))
    if any(len(single) != 1 for single in singles):
        return None
    found = [terms.pop(key, ZERO) / scale for single in singles for key, scale in single.items()]
    return None if terms else found


def _rounded(target: Node, basis: Sequence[Node], domain: Interval) -> list[Node] | None:
    rows = table([*basis, target], probes([*basis, target], domain, len(basis)))
    chosen = [[ball(entry) for entry in rows[i]] for i, _ in pivots(rows)]
    if not basis or len(chosen) != len(basis):
        return None if basis else []
    with precision():
        system = flint.arb_mat([row[:-1] for row in chosen])
        solution = system.solve(flint.arb_mat([row[-1:] for row in chosen]), nonstop=True)
    found = [guess for entry in solution.entries() if (guess := recognised(entry)) is not None]
    return found if len(found) == len(basis) else None
