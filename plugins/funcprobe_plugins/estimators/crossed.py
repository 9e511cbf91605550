"""Crossed blocks: the additive share under any product law, at a cost free of n."""

import dataclasses
import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from funcprobe import (
    Cost,
    Design,
    Estimate,
    Estimator,
    Floats,
    Ints,
    Probe,
    Problem,
    Response,
    hookimpl,
    in_blocks,
)
from funcprobe_plugins.estimators.primes import primes
from funcprobe_plugins.estimators.screening import influential

_FEW, _STRONG = 8, 20  # inputs: that are studied alone, and that never share a direction
_FACTORS = 8  # with more, a component lies between these and the limit
_MOST_STORED = 8 * 10**7  # values of the inputs in one block
_ROUND = 250  # queries, over which the values of a few inputs are stratified


class Crossed(Estimator):
    """Asks f on a q by q grid, on which each input is constant along the lines of one direction.

    An additive f is then a sum of effects of those lines, so whatever falls on the lines of the other
    directions is interaction. A short search first finds out whether only a few inputs matter.
    """

    name = "crossed"

    @hookimpl
    def serves(self, problem: Problem) -> bool | str:
        if problem.inputs is None:
            return "it must choose its points"
        return problem.additive or "it measures the additive share"

    @hookimpl
    def cost(self, problem: Problem) -> Cost:
        if problem.bounded:
            bets = 2 * math.log(4 / problem.alpha) / problem.eps
            return Cost(bets * (_ROUND if problem.n <= _FEW else 1 / problem.eps**2) + 20 / problem.eps**2)
        return Cost((1 if problem.n <= _FEW else 4) * (problem.quantile() / problem.eps) ** 2)

    @hookimpl
    def estimate(self, problem: Problem, probe: Probe) -> Iterator[Estimate]:
        if problem.n <= _FEW:
            yield from _among_few(problem, probe, np.arange(problem.n))
            return
        # That the other inputs matter little is shown only asymptotically.
        strong = influential(problem, probe, 0 if problem.bounded else _STRONG)
        if 0 < len(strong) <= _FEW:
            yield from _among_few(problem, probe, strong)
        sides = primes(7, max(7, min(5 / problem.eps, _MOST_STORED / problem.n)), 1.15)
        yield from in_blocks(problem, probe, [_design(problem, probe, q, strong) for q in sides])


def interaction(y: Floats, directions: int) -> Floats:
    """The mean square of each q by q block on the directions from `directions` to q.

    In direction d < q, the point (a, b) lies on line b + d * a mod q. Every input's direction is below
    `directions`, and the lines of direction q are the rows.
    """
    q = y.shape[-1]
    power = np.abs(np.fft.fft2(y - y.mean(axis=(-2, -1), keepdims=True))) ** 2 / q**2
    k = np.arange(1, q)
    unused = power[..., np.arange(directions, q)[:, None] * k % q, k].sum(axis=(-2, -1))
    mean_square: Floats = (unused + power[..., k, 0].sum(axis=-1)) / ((q - 1) * (q + 1 - directions))
    return mean_square


def expectations(q: int, directions: int, own: bool, a: Ints, b: Ints) -> Floats:
    """Rows (E P, E T) for stratified values. With `own`, no two inputs share a direction.

    A component has a factors that depend only on an input's stratum, and b that average to 0 in each.
    """
    s, apart = directions, -1 / (q - 1)
    off_lines = apart**a * 0.0**b
    if own:
        alone = a * apart ** np.maximum(a - 1, 0) * 0.0**b + (b == 1) * apart**a
        on_lines = alone + (s - a - b) * off_lines
    else:
        on_lines = s * ((1 + (s - 1) * apart) / s) ** a / s**b
    part = 1 - on_lines + (s - 1) * off_lines
    whole = 1 - (1 + (q - 1) * (on_lines + (q + 1 - s) * off_lines)) / q**2
    return np.column_stack([part, whole])


@cache
def response(q: int, directions: int, own: bool) -> Response:
    a, b = (count.ravel()[1:] for count in np.indices((_FACTORS + 1, _FACTORS + 1)))
    rows = expectations(q, directions, own, a, b)
    return Response(rows[a + b == 1] * [0, 1], np.vstack([rows[a + b > 1], [1, 1 - 1 / q**2]]))


def _cautious(q: int, directions: int) -> Response:
    """Two inputs seldom share a direction, and strong ones never. The answer must be right either way."""
    return response(q, directions, False) | response(q, directions, True)


def _design(problem: Problem, probe: Probe, q: int, strong: Ints) -> Design:
    unused = max(2, q // (2 if problem.bounded else 6))  # bets need P to stay near T
    directions = min(problem.n, q + 1 - unused)
    own = directions == problem.n

    def run() -> tuple[Floats, Floats]:
        direction = (
            probe.rng.permutation(problem.n) if own else probe.rng.integers(directions, size=problem.n)
        )
        if not own:
            direction[strong[:directions]] = probe.rng.permutation(directions)[: len(strong)]
        y = _ask_grid(problem, probe, q, direction)
        return y, interaction(y.reshape(q, q), directions)

    return Design(
        q * q,
        response(q, directions, own) if own or problem.bounded else _cautious(q, directions),
        run,
        gain=q * q / ((q - 1) * (q + 1 - directions)),
        noise=8,
        draws=q,
    )


def _ask_grid(problem: Problem, probe: Probe, q: int, direction: Ints) -> Floats:
    n, rng = problem.n, probe.rng
    values = np.empty((n, q), problem.law.dtype)
    for some in np.array_split(np.arange(n), 1 + n * q // 2**21):
        values[some] = problem.law.at(_latin(rng, q, len(some)), None if len(some) == n else some).T
    starts = np.arange(n) * q

    def points(rows: slice) -> Floats:
        a, b = np.divmod(np.arange(rows.start, rows.stop)[:, None], q)
        places = ((b + np.arange(q) * a) % q).take(direction, axis=1)
        places += starts
        return np.asarray(values.take(places, mode="clip"))

    return probe.ask_rows(q * q, points, q)


def _latin(rng: np.random.Generator, strata: int, count: int) -> Floats:
    """`count` columns of quantiles, each with one in every stratum, in a random order."""
    order: Ints = rng.permuted(np.tile(np.arange(strata), (count, 1)), axis=1).T
    return (order + rng.random(order.shape)) / strata


def _among_few(problem: Problem, probe: Probe, few: Ints) -> Iterator[Estimate]:
    """Gives each of a few inputs its own direction, and draws the others afresh for every point.

    The others' effects then count as interaction, so the share may be higher by their total effect,
    which is measured. This ends early if that turns out large.
    """
    law, rng, others = problem.law, probe.rng, len(few) < problem.n
    q = next(primes(max(5, len(few) + 2), math.inf, 1))
    blocks = 1 if problem.bounded else max(2, _ROUND // q**2)
    a, b = np.divmod(np.arange(q * q)[:, None], q)
    lines = (b + np.arange(len(few)) * a) % q
    changes: list[float] = []
    checks = 10 * others  # points of a round that are asked again, the two extremes among them

    def ask(chosen: Floats) -> Floats:
        def points(rows: slice) -> Floats:
            drawn = law.draw(rng, rows.stop - rows.start)
            drawn[:, few] = chosen[rows]
            return drawn

        return probe.ask_rows(len(chosen), points)

    def run() -> tuple[Floats, Floats]:
        # Within a block the values are independent, so there is no bias; across blocks they are stratified.
        values = law.at(_latin(rng, blocks, q * len(few)).reshape(-1, len(few)), few)
        chosen = values.reshape(blocks, q, -1)[:, lines, np.arange(len(few))].reshape(-1, len(few))
        y = ask(chosen)
        if others:
            again = np.append(rng.integers(len(y), size=checks - 2), [y.argmin(), y.argmax()])
            changes.extend((ask(chosen[again]) - y[again]) ** 2 / 2)
        grids = y.reshape(blocks, q, q)
        aligned = grids - grids.mean(axis=(1, 2), keepdims=True) + y.mean()  # T is then the blocks' mean T
        return aligned.ravel() if np.ptp(y) else y, interaction(grids, len(few)).mean()

    exact = Response([[0, 1 - 1 / q]], [[1, 1 - 1 / q**2]])
    gain = q * q / ((q - 1) * (q + 1 - len(few)))
    design = Design(blocks * q * q + checks, exact, run, gain=gain, draws=blocks * q)
    # This design has no margin for bias that would also make up for skew and for a lucky early stop.
    strict = problem if problem.bounded else dataclasses.replace(problem, alpha=0.6 * problem.alpha)
    for estimate in in_blocks(strict, probe, [design]):
        hidden = 0.0
        if others and estimate.variance:
            hidden = (np.mean(changes) + 2 * np.std(changes) / math.sqrt(len(changes))) / estimate.variance
        yield estimate._replace(share=estimate.share + hidden / 2, high=estimate.high + hidden)
        if hidden > problem.eps / 2:
            return
