"""Algorithm 1 of Bogdanov and Taschin, "Estimating Euclidean distance to linearity"."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from funcprobe import Cost, Design, Estimate, Estimator, Floats, Probe, Problem, Response, hookimpl, in_blocks

RHO = 1 / 12  # the paper's eps ** (1 / (l - 1)) / 6, as eps = 2 ** (1 - l)
_BLOCK = 32  # pairs


def nodes_and_weights(count: int) -> tuple[Floats, Floats]:
    """The paper's equations (5) and (6), which solve its equation (4)."""
    angles = np.pi * (2 * np.arange(count) + 1) / (2 * count)
    odd = np.arange(1, count, 2)
    return np.cos(angles), 2 / count * np.cos(np.outer(angles, odd)) @ (odd * (-1.0) ** (odd // 2))


@dataclass(frozen=True)
class Chebyshev(Estimator):
    """Averages f(x) f(y) over pairs whose correlations are Chebyshev nodes, with signs that leave level 1.

    `pairs` replaces the paper's number of pairs, 96 l^3 / eps^2, where eps is rounded down to 2^(1 - l).
    """

    name = "chebyshev"
    pairs: int | None = None

    def __post_init__(self) -> None:
        if self.pairs is not None and not self.pairs >= 1:
            raise ValueError("pairs must be positive")

    @hookimpl
    def serves(self, problem: Problem) -> bool | str:
        if problem.inputs is None:
            return "it must choose its points"
        return (problem.on_cube and problem.linear) or "it measures the linear share of fair bits"

    @hookimpl
    def cost(self, problem: Problem) -> Cost:
        _, runs, pairs = self._sizes(problem)
        return Cost(2 * runs * pairs, fixed=True)

    @hookimpl
    def estimate(self, problem: Problem, probe: Probe) -> Iterator[Estimate]:
        count, runs, pairs = self._sizes(problem)
        nodes, weights = nodes_and_weights(count)
        norm = np.abs(weights).sum()
        means: list[float] = []
        centre = 0.0

        def run() -> tuple[Floats, Floats]:
            nonlocal centre
            chosen = probe.rng.choice(count, pairs, p=np.abs(weights) / norm)
            first, second = _ask_pairs(problem, probe, RHO * nodes[chosen])
            products = norm / RHO * np.sign(weights[chosen]) * (first - centre) * (second - centre)
            if not problem.bounded:  # any constant cancels, and the mean so far leaves the least noise
                means.append(first.mean())
                centre += (means[-1] - centre) / len(means)
            return first.reshape(-1, _BLOCK), products.reshape(-1, _BLOCK).mean(axis=1)

        whole, bias = 1 - 1 / _BLOCK, norm * RHO ** (count - 1)
        response = Response([[1, whole]], [[-bias, whole], [bias, whole]])
        return in_blocks(problem, probe, [Design(2 * pairs, response, run, spill=norm / RHO)], runs)

    def _sizes(self, problem: Problem) -> tuple[int, int, int]:
        """The number of nodes, of runs, and of pairs in a run."""
        count = math.ceil(-math.log2(problem.eps)) + 1
        blocks = math.ceil((self.pairs or 96 * count**3 * 4 ** (count - 1)) / _BLOCK)
        together = max(size for size in range(1, 257) if blocks % size == 0 and size <= 1 + blocks // 32)
        return count, blocks // together, together * _BLOCK


def _ask_pairs(problem: Problem, probe: Probe, correlations: Floats) -> Floats:
    """Two rows of values, at points whose bits have these correlations."""
    values = []
    for rows in probe.batches(len(correlations), 2 * problem.n):
        shape = rows.stop - rows.start, problem.n
        words = probe.rng.bit_generator.random_raw(-(-math.prod(shape) // 2)).view(np.uint32)
        words = words[: math.prod(shape)].reshape(shape)
        bits = words.astype(np.uint8) & 1  # the lowest bit is x, and the others decide whether it flips
        flips = words < 2 * np.rint(2**30 * (1 - correlations[rows, None])).astype(np.uint32)
        values.append(probe.ask(problem.law.corners(np.vstack([bits, bits ^ flips]))).reshape(2, -1))
    return np.hstack(values)
