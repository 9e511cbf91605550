"""Multiplying a tree out into a sum of terms, which shows its structure and its plainer identities."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from typing import TypeAlias

from funcprobe.symbolic.deadline import GaveUp, tick
from funcprobe.symbolic.tree import HALF, MAX_BITS, ONE, PI, ZERO, Node, X, add, bind, bits, call, mul, node

MAX_TERMS = 2000

Monomial: TypeAlias = frozenset[tuple[Node, Fraction]]  # each factor with its exponent
Terms: TypeAlias = dict[Monomial, Fraction]
_UNITY: Terms = {frozenset(): Fraction(1)}


def is_plainly_zero(tree: Node) -> bool:
    if not terms_of(tree):
        return True
    # Stretching x turns half angles into whole ones, which the rules for sums can then relate.
    waves = (part for part in tree.walk() if part.op in ("sin", "cos", "tan"))
    rates = (terms_of(wave.args[0]).get(frozenset([(X, ONE.value)]), ONE.value) for wave in waves)
    stretch = math.lcm(*(rate.denominator for rate in rates))
    return not terms_of(as_quotient(bind(tree, {"x": X * stretch}))[0])


def expanded(tree: Node) -> Node:
    """A normal form, so that more functions that are equal are equal as trees."""
    return _tree(terms_of(tree))


def collected(tree: Node, wanted: Callable[[Node], bool]) -> dict[Node, Node]:
    """The tree as a sum of key * value, where the keys hold all the wanted factors, and no others."""
    groups: dict[Monomial, Terms] = defaultdict(dict)
    for monomial, coefficient in terms_of(tree).items():
        key = frozenset(pair for pair in monomial if wanted(pair[0]))
        groups[key][monomial - key] = coefficient
    pairs = ((_product(key), _tree(terms)) for key, terms in groups.items())
    return dict(sorted(pairs, key=lambda pair: (pair[0].varies, len(pair[0].text), pair[0].text)))


def as_quotient(tree: Node) -> tuple[Node, Node]:
    """A numerator and a denominator."""
    tick()
    match tree.op:
        case "+":
            by_denominator: dict[Node, list[Node]] = defaultdict(list)
            for above, below in map(as_quotient, tree.args):
                by_denominator[below].append(above)
            if len(by_denominator) > 8:
                raise GaveUp
            parts = (
                mul(add(*tops), *(b for b in by_denominator if b != own))
                for own, tops in by_denominator.items()
            )
            return add(*parts), mul(*by_denominator)
        case "*":
            tops, bottoms = zip(*map(as_quotient, tree.args), strict=True)
            return mul(*tops), mul(*bottoms)
        case "**" if (whole := tree.args[1].integer) is not None:
            above, below = as_quotient(tree.args[0])[:: 1 if whole > 0 else -1]
            return above ** abs(whole), below ** abs(whole)
        case "tanh":
            growth = call("exp", tree.args[0] * 2)
            return growth - 1, growth + 1
        case "tan":
            return call("sin", *tree.args), call("cos", *tree.args)
    return tree, ONE


def with_exponentials(tree: Node) -> Node:
    """Each b**u(x) as exp(u(x)*log(b))."""
    if not tree.args or not tree.varies:
        return tree
    args = [with_exponentials(arg) for arg in tree.args]
    if tree.op == "**" and not args[0].varies:
        return call("exp", args[1] * call("log", args[0]))
    return call(tree.op, *args)


@lru_cache(maxsize=4096)
def terms_of(tree: Node) -> Terms:
    """The terms. Exponentials and sines of sums are split, and no cosine is left squared."""
    tick()
    args = tree.args
    match tree.op:
        case "number":
            return {frozenset(): tree.value} if tree.value else {}
        case "+":
            return _sum(map(terms_of, args))
        case "*":
            return reduce(_times, map(terms_of, args))
        case "**":
            return _power(expanded(args[0]), expanded(args[1]))
        case "exp":
            return reduce(_times, map(_exponential, terms_of(args[0]).items()), _UNITY)
        case "sinh" | "cosh":
            up, down = call("exp", args[0]), call("exp", -args[0])
            return terms_of((up + down if tree.op == "cosh" else up - down) / 2)
        case "sin" | "cos":
            return _circular(args[0])[tree.op == "sin"]
        case "<" | "<=" | "&" | "|" | "Piecewise" | "name" | "pi" | "held":
            return _factor(tree)
    normal = call(tree.op, *map(expanded, args))
    if normal.op == "log" and (split := _split_log(normal.args[0])) is not None:
        return terms_of(split)
    return _factor(normal) if normal.op == tree.op else terms_of(normal)


def _factor(base: Node, exponent: Fraction = Fraction(1)) -> Terms:
    return {frozenset([(base, exponent)]): Fraction(1)}


def _product(monomial: Monomial) -> Node:
    return mul(*(base**exponent for base, exponent in sorted(monomial, key=lambda pair: pair[0].text)))


def _tree(terms: Terms) -> Node:
    products = sorted(((_product(m), c) for m, c in terms.items()), key=lambda pair: pair[0].text)
    return add(*(product * coefficient for product, coefficient in products))


def _sum(parts: Iterable[Terms]) -> Terms:
    total: Terms = defaultdict(Fraction)
    for part in parts:
        tick()
        for monomial, coefficient in part.items():
            total[monomial] += coefficient
        if len(total) > MAX_TERMS:
            raise GaveUp
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def _times(left: Terms, right: Terms) -> Terms:
    return _sum(_term(a, b, p * q) for a, p in left.items() for b, q in right.items())


def _term(a: Monomial, b: Monomial, coefficient: Fraction) -> Terms:
    if bits(coefficient) > 8 * MAX_BITS:
        raise GaveUp
    exponents = dict(a)
    for base, exponent in b:
        exponents[base] = exponents.get(base, 0) + exponent
    for base, exponent in exponents.items():
        step = 2 if base.op in ("cos", "Abs") else 1
        if base.op in ("cos", "Abs", "number", "+") and exponent >= step:
            exponents[base] -= step
            taken = ONE - call("sin", *base.args) ** 2 if base.op == "cos" else base**step
            return _times(_term(frozenset(exponents.items()), frozenset(), coefficient), terms_of(taken))
    return {frozenset(pair for pair in exponents.items() if pair[1]): coefficient}


def _power(base: Node, exponent: Node) -> Terms:
    whole, terms = exponent.integer, terms_of(base)
    if whole is not None and len(terms) == 1:
        [(monomial, coefficient)] = terms.items()
        if abs(whole) * (bits(coefficient) - 1) > 8 * MAX_BITS or abs(whole) > MAX_TERMS // 10:
            return _factor(base**exponent)
        return _term(frozenset((b, e * whole) for b, e in monomial), frozenset(), coefficient**whole)
    if base.op == "*" and (first := next(filter(_is_positive, base.args), None)):
        return _times(terms_of(first**exponent), terms_of(_without(base, first) ** exponent))
    if base.op == "**" and _is_positive(base):
        return terms_of(base.args[0] ** (base.args[1] * exponent))
    if exponent.op == "number":
        if exponent.value > MAX_TERMS // 10:
            raise GaveUp
        if whole is not None and whole >= 0:
            return reduce(_times, [terms] * whole, _UNITY)
        if base.op == "number" and exponent.value.denominator == 2 and base.value >= 0:
            return _times(terms_of(base ** math.floor(exponent.value)), _square_root(base.value))
        if base.op in ("name", "+", "pi", "number"):
            return _term(frozenset([(base, exponent.value)]), frozenset(), Fraction(1))
    elif base.op == "number" and base.value > 0:
        return terms_of(call("exp", exponent * call("log", base)))
    normal = base**exponent
    return _factor(normal) if normal.op == "**" else terms_of(normal)


def _is_positive(tree: Node) -> bool:
    return tree.op in ("pi", "exp") or tree.value > 0 or (tree.op == "**" and _is_positive(tree.args[0]))


def _without(product: Node, factor: Node) -> Node:
    place = product.args.index(factor)
    return mul(*product.args[:place], *product.args[place + 1 :])


def _split_log(inner: Node) -> Node | None:
    if inner.op == "*" and (first := next(filter(_is_positive, inner.args), None)):
        return call("log", first) + call("log", _without(inner, first))
    if inner.op == "**" and _is_positive(inner):
        return inner.args[1] * call("log", inner.args[0])
    if inner.value > 0 and inner.value.denominator > 1:
        return call("log", node(inner.value.numerator)) - call("log", node(inner.value.denominator))
    return None


def _square_root(value: Fraction) -> Terms:
    """In roots of small primes, so that sqrt(2)*sqrt(3) meets sqrt(6)."""
    left, found = value.numerator * value.denominator, terms_of(node(Fraction(1, value.denominator)))
    for prime in (2, 3, 5, 7, 11, 13):
        while left and left % prime == 0:
            left, found = left // prime, _times(found, _factor(node(prime), HALF.value))
    root = math.isqrt(left)
    return _times(found, terms_of(node(root)) if root**2 == left else _factor(node(left), HALF.value))


def _exponential(term: tuple[Monomial, Fraction]) -> Terms:
    inner = _product(term[0])
    if inner.op == "asinh" and term[1].denominator == 1:
        u = inner.args[0] * (1 if term[1] > 0 else -1)
        return terms_of((u + (u**2 + 1) ** HALF) ** abs(term[1]))
    if inner.op == "log":
        return terms_of(inner.args[0] ** term[1])
    return _factor(Node("exp", (inner,)), term[1])


def _circular(angle: Node) -> tuple[Terms, Terms]:
    """The cosine and the sine, by the rules for sums."""
    cos, sin = _UNITY, terms_of(ZERO)
    for monomial, multiple in terms_of(angle).items():
        unit, count = _product(monomial), 1
        if unit == PI and (12 * multiple).denominator == 1:
            six, two = node(6) ** HALF, node(2) ** HALF
            c, s, count = terms_of((six + two) / 4), terms_of((six - two) / 4), int(12 * abs(multiple)) % 24
        else:
            unit, count = (
                (unit, int(abs(multiple))) if multiple in range(-8, 9) else (unit * abs(multiple), 1)
            )
            c, s = _factor(Node("cos", (unit,))), _factor(Node("sin", (unit,)))
        minus = terms_of(node(-1))
        s = s if multiple > 0 else _times(s, minus)
        for _ in range(count):
            cos, sin = (
                _sum([_times(cos, c), _times(minus, _times(sin, s))]),
                _sum([_times(sin, c), _times(cos, s)]),
            )
    return cos, sin
