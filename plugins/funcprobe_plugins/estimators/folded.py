"""Folded Hadamard blocks: the linear share on a cube or under Gaussian inputs, at a cost free of n."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial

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

_STRONG = 16  # inputs that never share a column
_LEVELS = 24  # those above share one bound
_MOST_MIXING = 2**27  # entries of the matrix that makes Gaussian inputs, at four bytes each


class Folded(Estimator):
    """Ties the inputs at random to a third of the columns of a Hadamard matrix, and asks f at its rows.

    An affine f then lies in the span of those columns, so whatever falls on the others is not linear.
    """

    name = "folded"

    @hookimpl
    def serves(self, problem: Problem) -> bool | str:
        if problem.inputs is None:
            return "it must choose its points"
        if not (problem.linear and (problem.inputs.cube or problem.inputs.gaussian)):
            return "it measures the linear share of fair bits or of Gaussian inputs"
        if problem.inputs.gaussian and problem.n * 2 / problem.eps > _MOST_MIXING:
            return f"at this eps it mixes at most {int(_MOST_MIXING * problem.eps / 2):,} Gaussian inputs"
        return True

    @hookimpl
    def cost(self, problem: Problem) -> Cost:
        if problem.bounded:
            return Cost(9 * math.log(4 / problem.alpha) / problem.eps**2)
        return Cost(0.9 * (problem.quantile() / problem.eps) ** 2)

    @hookimpl
    def estimate(self, problem: Problem, probe: Probe) -> Iterator[Estimate]:
        most = min(40 / problem.eps, 3 * _MOST_MIXING / problem.n if problem.law.gaussian else math.inf)
        strong = cache(partial(influential, problem, probe, _STRONG))  # sought when first needed

        def design(p: int) -> Design:
            kept = _STRONG if problem.law.cube and p > 6 * _STRONG else 0
            run = partial(_block, problem, probe, p, strong if kept else lambda: np.empty(0, np.int64))
            return Design(p + 1, response(p, kept), run, gain=_gain(p))

        return in_blocks(problem, probe, [design(p) for p in primes(23, most, 1.2, modulus=4)])


def _gain(p: int) -> float:
    return p / (p - (p + 1) // 3)


@cache
def response(p: int, strong: int = 0) -> Response:
    """For blocks in which up to `strong` inputs have distinct columns.

    Two rows agree in (p - 1) / 2 of the p columns, so their correlation is hypergeometric.
    """
    from scipy.special import gammaln

    def log_choose(total: int, chosen: Floats) -> Floats:
        return np.asarray(-gammaln(chosen + 1) - gammaln(total - chosen + 1))  # up to a constant

    size, used = p + 1, (p + 1) // 3
    agree = np.arange(used + 1.0)
    logs = log_choose(p // 2, agree) + log_choose(p - p // 2, used - agree)
    chance = np.exp(logs - logs.max())
    chance /= chance.sum()
    rho = 2 * agree / used - 1
    powers = rho ** np.arange(_LEVELS + 1)[:, None]
    distinct = [np.ones_like(rho), rho]  # the mean product over k distinct columns (Krawtchouk)
    for k in range(1, strong):
        distinct.append((used * rho * distinct[k] - k * distinct[k - 1]) / (used - k))
    correlations = np.vstack([powers[2:], *(powers * product for product in distinct[2:])])
    slopes = np.stack([_gain(p) * (1 + used * rho), np.ones_like(rho)], axis=1) * chance[:, None]
    tail = np.abs(powers[-1]) @ np.abs(slopes)
    corners = tail * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    return Response([[0, 1]], p / size * (1 - np.vstack([correlations @ slopes, corners])))


@cache
def _paley(p: int) -> Floats:
    """Row a < p of the matrix has entry (a - c) mod p of this vector in column c. Row p is all ones."""
    signs = np.full(p, -1.0)
    signs[np.arange(1, p) ** 2 % p] = 1
    return signs


def _block(problem: Problem, probe: Probe, p: int, strong: Callable[[], Ints]) -> tuple[Floats, float]:
    signs = _paley(p)
    columns = probe.rng.permutation(p)
    used, unused = np.split(columns, [(p + 1) // 3])
    width = len(used)
    unfold = _mix(problem, probe, width) if problem.law.gaussian else _copy(problem, probe, width, strong())

    def points(rows: slice) -> Floats:
        row = np.arange(rows.start, rows.stop)[:, None]
        return unfold(np.where(row < p, signs[row % p - used], 1.0))

    y = probe.ask_rows(p + 1, points, 2 * width)
    centred = y - y.mean()
    sums = np.fft.irfft(np.fft.rfft(centred[:p]) * np.fft.rfft(signs).conj(), p) + centred[p]
    return y, _gain(p) * float(sums[unused] @ sums[unused]) / (p + 1) ** 2


def _copy(problem: Problem, probe: Probe, width: int, strong: Ints) -> Callable[[Floats], Floats]:
    """Each input copies one column, or its negative. Strong inputs that shared one would add much noise."""
    sources = probe.rng.integers(2 * width, size=problem.n)
    sources[strong] = np.arange(len(strong)) + width * (sources[strong] >= width)
    return lambda rows: problem.law.corners(np.hstack([rows > 0, rows < 0]).view(np.uint8), sources)


def _mix(problem: Problem, probe: Probe, width: int) -> Callable[[Floats], Floats]:
    """Each input is a Gaussian mixture of the columns."""
    mixing = probe.rng.standard_normal((width, problem.n), dtype=np.float32)
    mean, scale = problem.law.spread("mean"), problem.law.spread("deviation") / math.sqrt(width)

    def unfold(rows: Floats) -> Floats:
        points = (rows.astype(np.float32) @ mixing) * scale
        points += mean
        return points.astype(problem.law.dtype, copy=False)

    return unfold
