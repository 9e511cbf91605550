"""The share on level 2 or 3 of a cube, at a cost free of n."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from funcprobe import Cost, Design, Estimate, Estimator, Floats, Probe, Problem, Response, hookimpl, in_blocks

_WORD = 64  # bits; up to so many inputs need no folding
_LEVELS = 400  # those above share one bound
_ROWS, _WIDTHS = {2: 2048, 3: 8192}, {2: 64, 3: 40}  # of a block, by level


class Levels(Estimator):
    """Folds the inputs onto a few dozen bits, asks f at random, and weighs each pair by its correlation."""

    name = "levels"

    @hookimpl
    def serves(self, problem: Problem) -> bool | str:
        if problem.inputs is None:
            return "it must choose its points"
        if not (problem.on_cube and problem.level in _ROWS):
            return "it measures levels 2 and 3 of fair bits"
        return not problem.bounded or "it has no finite-sample interval: leave bound out"

    @hookimpl
    def cost(self, problem: Problem) -> Cost:
        rows = _ROWS[problem.level]
        return Cost(max(10 * rows, _kernel(problem, rows)[2] * (problem.quantile() / problem.eps) ** 2))

    @hookimpl
    def estimate(self, problem: Problem, probe: Probe) -> Iterator[Estimate]:
        rows = max(8, min(_ROWS[problem.level], probe.remaining // 10))
        kernel, response, _ = _kernel(problem, rows)
        width, rng = len(kernel) - 1, probe.rng

        def run() -> tuple[Floats, float]:
            words = rng.integers(2**width, size=rows, dtype=np.uint64)
            bits = (words[:, None] >> np.arange(width, dtype=np.uint64)).astype(np.uint8) & 1
            both = np.hstack([bits, 1 - bits])
            sources = np.arange(width) if width == problem.n else rng.integers(2 * width, size=problem.n)
            y = probe.ask_rows(rows, lambda some: problem.law.corners(both[some], sources))
            return y, _pair_mean(words, y - y.mean(), kernel)

        return in_blocks(problem, probe, [Design(rows, response, run)])


def _pair_mean(words: NDArray[np.uint64], y: Floats, kernel: Floats) -> float:
    """The mean of kernel(s, t) (y_s - y_u) (y_t - y_v) over distinct s, t, u and v, for centred y."""
    m, powers = len(y), np.column_stack([np.ones(len(y)), y, y * y])
    sums = np.zeros((3, 3))
    for start in range(0, m, 32):  # each pair once, in pieces that stay in the cache
        rows = slice(start, start + 32)
        weights = kernel.take(np.bitwise_count(words[rows, None] ^ words[start:]), mode="clip")
        weights[:, :32] = np.triu(weights[:, :32], 1)
        sums += powers[rows].T @ (weights @ powers[start:])
    (total, _, squares), (_, products, _), _ = sums + sums.T
    return float(products + 2 * squares / (m - 2) - total * (y @ y) / ((m - 1) * (m - 2))) / (m * (m - 3))


def _kernel(problem: Problem, rows: int) -> tuple[Floats, Response, float]:
    """The weight of a pair by its Hamming distance, the response, and the variance times the queries."""
    level, whole = problem.level, 1 - 1 / rows
    if problem.n <= _WORD:  # no folding, and the Krawtchouk polynomial has no bias
        n = problem.n
        kernel = np.array(
            [
                float(
                    sum((-1) ** j * math.comb(d, j) * math.comb(n - d, level - j) for j in range(level + 1))
                )
                for d in range(n + 1)
            ]
        )
        return kernel, Response([[1, whole]], [[0, whole]]), 1 + 2 * math.comb(n, level) / rows
    kernel, leaks, power = folded_kernel(level, problem.eps / 2)
    return kernel, Response([[1, whole]], [[leak, whole] for leak in leaks]), 4 * (1 + 2 * power / rows)


@cache
def folded_kernel(level: int, bias: float) -> tuple[Floats, tuple[float, float], float]:
    """The kernel w of about the least E w^2 with E w rho^j = 1 at `level`, 0 below and within `bias` above.

    Returns it with the range of E w rho^j over the other levels, and E w^2.
    """
    width = _WIDTHS[level]
    rho = 1 - 2 * np.arange(width + 1) / width
    roots = np.sqrt([math.comb(width, d) / 2**width for d in range(width + 1)])
    moments = rho ** np.arange(_LEVELS + 1)[:, None] * roots  # of w * roots, whose squared norm is E w^2
    fixed, above = moments[: level + 1], moments[level + 1 :]
    least = np.linalg.lstsq(fixed, np.eye(level + 1)[level])[0]
    free = np.linalg.qr(fixed.T, mode="complete")[0][:, level + 1 :]
    left, singular, right = np.linalg.svd(above @ free, full_matrices=False)
    for ridge in 0.9 ** np.arange(400):  # ever more weight on the leaks, until they are small enough
        scaled = least - free @ right.T @ (singular / (singular**2 + ridge**2) * (left.T @ above @ least))
        leaks = above @ scaled
        if np.abs(leaks).max() <= bias:
            break
    tail = np.abs(moments[-1]) @ np.abs(scaled)
    return scaled / roots, (min(leaks.min(), -tail), max(leaks.max(), tail)), float(scaled @ scaled)
