"""Lower bounds on the graph dimension. Each rests on true members, and is checked in exact intervals."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

import numpy as np

from funcprobe.arrays import Floats
from funcprobe.results import counted
from funcprobe.symbolic.deadline import tick
from funcprobe.symbolic.identities import pivots, probes
from funcprobe.symbolic.intervals import Interval, enclose
from funcprobe.symbolic.numeric import evaluate, to_float
from funcprobe.symbolic.shape import TINY, Grade, at, core_of, grade, is_member, spots
from funcprobe.symbolic.tree import JUMPS, Node, add, bind, derivative, symbol
from funcprobe.symbolic.upper import UNBOUNDED, Bound

Point = Mapping[str, Fraction]


def random_parameters(tree: Node, domain: Interval, count: int) -> Floats:
    """Rows of parameters: modest ones first, then also on the scales of the domain."""
    rng, shape = np.random.default_rng(0), (count, len(tree.parameters))
    lo, hi = map(to_float, core_of(domain))
    modest = rng.uniform(0.3, 1.7, shape) * rng.choice([1, -1], shape)
    modest[0] = np.abs(modest[0])
    reach = 2 * max(abs(lo), abs(hi))
    kinds = [modest, rng.uniform(lo, hi, shape), modest * reach, modest / reach, modest * 8, modest / 8]
    kinds += [-kinds[1], 2 * modest / (hi - lo)]
    plain = rng.random(shape) < np.linspace(1, 0, count)[:, None] ** 8 / 2 + 0.4
    plain[:2] = True
    return np.choose(np.where(plain, 0, rng.integers(1, len(kinds), shape)), kinds)


def interior_members(tree: Node, domain: Interval) -> Iterator[Point]:
    """Parameters that give a member, as all parameters near them do."""
    rows = random_parameters(tree, domain, 400)
    x = np.array([to_float(x) for x in probes([], domain, 8)])
    y = evaluate(tree, {"x": x, **dict(zip(tree.parameters, rows.T[:, :, None], strict=True))})
    y = np.broadcast_to(y, (len(rows), len(x)))
    with np.errstate(all="ignore"):  # floats show most about a member that is neither flat nor steep
        size = np.abs(y[:, :8])
        lively = (np.ptp(y[:, :8], axis=1) > size.max(axis=1) / 100) & (
            size.max(axis=1) < 1e6 * size.min(axis=1)
        )
    for row in rows[np.argsort(2 * np.isnan(y).sum(axis=1) - lively, kind="stable")[:24]]:
        point = {name: Fraction(f"{value:.12g}") for name, value in zip(tree.parameters, row, strict=True)}
        if is_member(tree, domain, at(point, TINY)):
            yield point


def local_rank(tree: Node, domain: Interval) -> Bound:
    """If the values at m points can be moved freely, those m points of the graph are shattered."""
    slopes = _slopes(tree)
    best, cause = 0, "no member was found whose neighbours are members too; a narrower domain may help"
    for point in itertools.islice(interior_members(tree, domain), 12):
        cause = UNBOUNDED[1]
        best = max(best, len(_free_names(tree, slopes, point, domain)))
        if best == len(slopes) or grade(tree, domain) is not Grade.UNKNOWN:
            break
    if not best:
        return 0, cause
    return best, f"near one member, the values at {counted(best, 'point')} can be moved freely"


def _slopes(tree: Node) -> list[Node]:
    return [derivative(tree, name) for name in tree.parameters]


def _free_names(tree: Node, slopes: Sequence[Node], point: Point, domain: Interval) -> list[str]:
    found: list[tuple[int, int]] = []
    for places in (spots(domain, len(slopes)), probes([bind(tree, point)], domain, len(slopes) + 2)):
        boxes = (at({**point, "x": x}) for x in places)
        rows = [[enclose(slope, box) for slope in slopes] for box in boxes if enclose(tree, box).sharp]
        if len(found := pivots(rows)) == len(slopes):
            break
    return [tree.parameters[column] for _, column in found]


def by_steps(tree: Node, domain: Interval) -> Bound | None:
    """Members with steps take rational values exactly, so try all pairs of points on some of them."""
    stepped = any(part.op in JUMPS for part in tree.walk())
    places = spots(domain, 12 if stepped else 2)
    places += spots(Interval.between(places[0], places[1]), 4) if stepped else []
    points = itertools.islice(interior_members(tree, domain), 24 if stepped else 4)
    values = [[enclose(tree, at({**point, "x": x})) for x in places] for point in points]
    # Floats that are far apart show a miss. Only exact values, or a member with itself, show a hit.
    near = np.array([[to_float(v.lo) if v.sharp else np.nan for v in row] for row in values])
    labels: dict[Interval, int] = {}
    exact = np.array(
        [[labels.setdefault(v, len(labels)) if v.lo == v.hi else -1 for v in row] for row in values]
    )
    best: Bound | None = None
    for base in range(len(values)):
        with np.errstate(all="ignore"):
            miss = np.abs(near - near[base]) > 1e-9 * (1 + np.abs(near))
        hit = (exact == exact[base]) & (exact >= 0)
        hit[base] = ~np.isnan(near[base])
        if ((hit.T @ hit) & (hit.T @ miss) & (miss.T @ hit) & (miss.T @ miss)).any():
            return 2, "four members cut out every subset of two points"
        best = (1, "two members differ at some point") if miss.any() else best
    return best


def beyond_rank(tree: Node, domain: Interval) -> Bound | None:
    """Take m + 1 points of a member. If every m of them lie on another, movable one, all are shattered."""
    if any(part.op in JUMPS for part in tree.walk()):
        return None
    slopes = _slopes(tree)
    for salt, point in enumerate(itertools.islice(interior_members(tree, domain), 8)):
        if not 0 < len(names := _free_names(tree, slopes, point, domain)) <= 4:
            return None
        places = spots(domain, len(names) + 1, salt)
        if all(enclose(tree, at({**point, "x": x})).sharp for x in places) and all(
            _other_member(tree, domain, point, names, [*places[:i], *places[i + 1 :]], places[i])
            for i in range(len(places))
        ):
            size = len(places)
            return (
                size,
                f"each proper subset of {size} points of one member lies on a member that misses the rest",
            )
    return None


def _other_member(
    tree: Node, domain: Interval, point: Point, names: list[str], hit: list[Fraction], missed: Fraction
) -> bool:
    """Newton's method proposes members through the points, and Krawczyk's test confirms one."""
    slopes = [derivative(tree, name) for name in names]
    x = np.array([*map(to_float, hit), to_float(missed)])
    base = {name: to_float(value) for name, value in point.items()} | {"x": x}
    starts = random_parameters(tree, domain, 200)[:, [tree.parameters.index(name) for name in names]]

    def linearised(rows: Floats) -> tuple[Floats, Floats]:
        inputs = base | dict(zip(names, rows.T[:, :, None], strict=True))
        columns = [np.broadcast_to(evaluate(s, inputs), (len(rows), len(x)))[:, :-1] for s in slopes]
        jacobian = np.clip(np.nan_to_num(np.stack(columns, axis=2)), -1e100, 1e100)
        return evaluate(tree, inputs) - evaluate(tree, base) + 0 * x, np.linalg.pinv(jacobian)

    with np.errstate(all="ignore"):
        for _ in range(30):
            tick()
            gap, inverse = linearised(starts)
            step = (inverse @ gap[:, :-1, None])[:, :, 0]
            starts = starts - step / np.maximum(1, np.abs(step / (1 + np.abs(starts))).max(axis=1))[:, None]
        size = np.abs(evaluate(tree, base) + 0 * x)
        solved = (np.abs(gap[:, :-1]) <= 1e-12 * size[:-1]).all(axis=1) & (
            np.abs(gap[:, -1]) > 1e-6 * size[-1]
        )
    for row in sorted(np.flatnonzero(solved), key=lambda row: np.abs(starts[row]).max())[:3]:
        centre = {**point, **dict(zip(names, map(Fraction, starts[row]), strict=True))}
        radius = Fraction(1 + np.abs(starts[row]).max()) / 10**10
        box = at(centre) | at({name: centre[name] for name in names}, radius)
        errors = [bind(tree, {"x": x}) - bind(tree, {**point, "x": x}) for x in (*hit, missed)]
        if is_member(tree, domain, box) and enclose(errors[-1], box).nonzero:
            # The map θ - C·errors(θ) takes the box into itself, so a regular solution lies in it.
            moves = [
                symbol(name) - add(*map(Node.__mul__, errors, map(Fraction, line)))
                for name, line in zip(names, inverse[row], strict=True)
            ]
            if all(
                _reach(move, name, centre, box, names, radius) < radius
                for move, name in zip(moves, names, strict=True)
            ):
                return True
    return False


def _reach(
    move: Node, name: str, centre: Point, box: Mapping[str, Interval], names: list[str], radius: Fraction
) -> float | Fraction:
    stretch = sum(enclose(derivative(move, other), box).size for other in names)
    return enclose(move - centre[name], at(centre)).size + radius * stretch
