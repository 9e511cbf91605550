"""Estimating a share from independent blocks of queries, whose bias is known for every f.

A block gives two numbers: the variance T of its values, and a statistic P of the estimator's choosing.
The mean of each is linear in the weights of the components of f. A `Response` lists the coefficients,
and so turns an interval for E P / E T into one for the share.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from funcprobe.arrays import Floats
from funcprobe.shares.estimator import Estimate
from funcprobe.shares.probe import Probe
from funcprobe.shares.problem import Problem
from funcprobe.shares.ratios import betting_interval, student_interval

_FEWEST_BLOCKS, _PLANNED_BLOCKS = 8, 10
_GROWTH = 0.08  # between two looks


class Response:
    """Rows (E P, E T) for a unit of weight on each kind of component that the share `counts` or `omits`.

    The rows may also be the corners of a region that holds the true ones.
    """

    def __init__(self, counts: ArrayLike, omits: ArrayLike) -> None:
        self.counts, self.omits = np.array(counts, dtype=float), np.array(omits, dtype=float)
        ratios = np.concatenate([rows[:, 0] / rows[:, 1] for rows in (self.counts, self.omits)])
        self.span = min(float(ratios.min()), 0.0), float(ratios.max())

    def __or__(self, other: "Response") -> "Response":
        """The response that allows for either."""
        return Response(np.vstack([self.counts, other.counts]), np.vstack([self.omits, other.omits]))

    def shares(self, *ratios: float) -> tuple[float, float]:
        """The least and the greatest share of a function for which E P / E T is among these."""
        theta = np.clip(ratios, *self.span)[:, None, None]
        counted = self.counts[:, :1] - theta * self.counts[:, 1:]
        omitted = self.omits[:, 0] - theta * self.omits[:, 1]
        shares = omitted / (omitted - counted)  # solves share * counted + (1 - share) * omitted = 0
        return float(shares.min()), float(shares.max())

    def mixture(self, share: float) -> Floats:
        """The least and the greatest (E P, E T), as two rows, for a variance of 1 and this share."""
        counted, omitted = (np.stack([rows.min(0), rows.max(0)]) for rows in (self.counts, self.omits))
        mixture: Floats = share * counted + (1 - share) * omitted
        return mixture

    def bias(self, share: float) -> float:
        """The half-width that no number of blocks would remove."""
        part, whole = self.mixture(share).mean(axis=0)
        low, high = self.shares(part / whole)
        return (high - low) / 2


class Design(NamedTuple):
    """A kind of block."""

    size: int
    """The queries that one call of `run` makes."""

    response: Response

    run: Callable[[], tuple[Floats, ArrayLike]]
    """Makes a fresh block, and returns its values and P; or several, as rows of values and a P for each."""

    gain: float = 0.0
    spill: float = 0.0
    """If the values lie in [-1, 1], then -spill <= P <= gain * T + spill. Only a bound on f needs them."""

    noise: float = 1.7
    """A guess at the estimate's variance, times the queries, over the squared share left unexplained."""

    draws: int | None = None
    """How many values an input takes in a run, if fewer than the queries."""


def in_blocks(problem: Problem, probe: Probe, designs: Sequence[Design], runs: int = 0) -> Iterator[Estimate]:
    """Ever better estimates, from `runs` runs if that is set, and otherwise until the budget ends.

    The first design is a pilot. Where its bias would stand in the way, the cheapest later one starts afresh.
    """
    tally, alpha = _Tally(designs[0]), problem.alpha
    piloting = problem.bounded and len(designs) > 1  # bets need too many blocks to steer the choice
    while True:
        design = tally.design
        more = min(tally.runs, runs - tally.runs) if runs else math.ceil(_GROWTH * tally.runs)
        wanted = more if tally.runs else min(_FEWEST_BLOCKS, runs or _FEWEST_BLOCKS)
        if (count := min(wanted, probe.remaining // design.size)) < 1:
            return
        tally.extend(count)
        rough = tally.estimate(problem, None)
        later = designs[designs.index(design) :]
        better = _cheapest(problem, later, rough, probe.remaining, tally.runs) if rough.variance else design
        if not piloting:
            yield (
                tally.estimate(problem, alpha if len(designs) == 1 else 0.9 * alpha)
                if problem.bounded
                else rough
            )
        if better is not design or (piloting and rough.variance):
            tally, alpha, piloting = _Tally(better), alpha if piloting else 0.1 * alpha, False
        elif piloting:
            yield rough
        elif not runs and rough.variance and _is_stuck(design, rough, problem.eps):
            return


def _is_stuck(design: Design, seen: Estimate, eps: float) -> bool:
    """Whether the interval is nearly all bias, and that is too wide."""
    bias = design.response.bias(seen.share)
    return bias > eps and seen.high - seen.low < 2.5 * bias


class _Tally:
    """The blocks of one design."""

    def __init__(self, design: Design) -> None:
        self.design, self.runs = design, 0
        self._blocks = np.empty((3, 0))

    def extend(self, runs: int) -> None:
        blocks = [self._blocks]
        for _ in range(runs):
            values, parts = self.design.run()
            values = np.atleast_2d(values)
            wholes = (values - values[:, :1]).var(axis=1)  # exactly 0 if the values are equal
            blocks.append(np.stack([np.atleast_1d(parts), wholes, values.mean(axis=1)]))
        self._blocks, self.runs = np.hstack(blocks), self.runs + runs

    def estimate(self, problem: Problem, betting_alpha: float | None) -> Estimate:
        parts, wholes, means = self._blocks
        design, response, mean = self.design, self.design.response, float(means.mean())
        if not wholes.any():
            return Estimate(math.nan, 0, 1, mean, 0)
        if betting_alpha is None:
            ends = student_interval(parts, wholes, problem.quantile)
        else:
            ends = betting_interval(parts, wholes, design.gain, design.spill, response.span, betting_alpha)
        share = float(np.clip(np.mean(response.shares(parts.sum() / wholes.sum())), 0, 1))
        most, least = wholes.mean() / response.mixture(share)[:, 1]
        variance = float(np.clip(wholes.mean() + means.var(ddof=len(means) > 1), least, most))
        draws = design.draws and design.draws * self.runs
        return Estimate(share, *response.shares(*ends), mean, variance, draws=draws)


def _cheapest(problem: Problem, designs: Sequence[Design], seen: Estimate, room: int, runs: int) -> Design:
    """The design expected to finish first. The first has had `runs` runs; the others must fit in `room`."""
    current, eps = designs[0], problem.eps
    if len(designs) == 1 or current.response.bias(max(seen.low, 0)) <= eps / 8:
        return current
    share = seen.share

    def forecast(design: Design) -> tuple[float, float]:
        slack = eps - design.response.bias(share)
        if slack <= 0:
            return math.inf, -slack
        queries = problem.quantile() ** 2 * design.noise * ((1 - share) / slack) ** 2
        if problem.bounded:
            bets = design.gain * math.log(4 / problem.alpha) / (slack * seen.variance)
            queries = 2 * queries + bets * design.size
        return max(queries, _PLANNED_BLOCKS * design.size), 0

    best = min([current, *(d for d in designs[1:] if _FEWEST_BLOCKS * d.size <= room)], key=forecast)
    # Starting afresh loses what was paid, and is never worth it for a small gain.
    left = forecast(current)[0] - runs * current.size
    stuck = current.response.bias(seen.share) > 0.6 * eps
    return best if stuck or forecast(best)[0] < 0.9 * left else current
