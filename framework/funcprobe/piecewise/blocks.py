"""Learning f on random blocks of its domain, and what each block says about the whole."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from funcprobe.arrays import Floats, Ints
from funcprobe.piecewise.assemble import assemble
from funcprobe.piecewise.refine import refinements
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.sketch import Sketch
from funcprobe.piecewise.study import Study

_CHECKS = 4  # fresh points a block


@dataclass(frozen=True)
class Setting:
    """How blocks are learned. It changes the cost of an answer, never its truth."""

    blocks: int  # equal parts of the domain, in mass
    grid: int  # points that a block starts with
    grain: float  # the least mass worth halving, as a share of a block
    crowd: float  # the most pieces worth resolving in a block


@dataclass(frozen=True, eq=False)
class Draws:
    """Blocks learned under one setting. Masses are shares of a block.

    For each block: its index in the domain, the breaks proved in it, those left unproved, the share
    of fresh points that its sure pieces missed, and the part of that share which lay in no narrow bracket.
    For each sure piece: its block and its mass. For each batch: its number of blocks.
    """

    setting: Setting
    batches: Ints
    index: Ints
    proved: Floats
    unproved: Floats
    missed: Floats
    hidden: Floats
    block: Ints
    mass: Floats

    def __len__(self) -> int:
        return len(self.proved)

    def plus(self, more: Self) -> Self:
        arrays = [name for name in vars(self) if name != "setting"]
        joined = {name: np.concatenate([getattr(self, name), getattr(more, name)]) for name in arrays}
        joined["block"][len(self.block) :] += len(self)
        return type(self)(self.setting, **joined)

    @property
    def breaks(self) -> Floats:
        """Each block's estimate of the number of breaks in the whole domain, which errs low."""
        return self.proved * self.setting.blocks

    def earnings(self, prices: Floats) -> Floats:
        """For each block and price, the mass that its pieces get right, less the price of each."""
        earned = np.zeros((len(self), len(prices)))
        np.add.at(earned, self.block, np.maximum(self.mass[:, None] - prices * self.setting.blocks, 0))
        return earned - self.missed[:, None]

    def levelled(self, values: Floats) -> tuple[Floats, Floats]:
        """For each block and column, an amount to add that evens out regions, and its exact mean.

        Where pieces crowd into one part of the domain, most of the variance is where a block fell,
        and earlier batches predict that.
        """
        added, mean = np.zeros_like(values), np.zeros_like(values)
        blocks, stops = self.setting.blocks, self.batches.cumsum().tolist()
        for start, stop in pairwise(stops):
            regions = min(blocks, 64, 2 ** int(math.log2(max(1, start / 4))))
            region = self.index[:stop] * regions // blocks
            seen = np.arange(regions)[:, None] == region[:start]
            expected = (
                seen @ (values[:start] - values[:start].mean(axis=0)) / (seen.sum(axis=1) + 0.5)[:, None]
            )
            shortfall = expected.max(axis=0) - expected
            sizes = np.diff(-(-np.arange(regions + 1) * blocks // regions))
            added[start:stop], mean[start:stop] = shortfall[region[start:]], sizes @ shortfall / blocks
        return added, mean

    def mean_earnings(self, prices: Floats) -> Floats:
        mass, prices = np.sort(self.mass)[::-1], prices * self.setting.blocks
        heavier = np.searchsorted(-mass, -prices)
        earned: Floats = np.append(0, mass.cumsum())[heavier] - heavier * prices
        return (earned - float(self.missed.sum())) / len(self)

    def split_cost(self, price: float) -> float:
        """What a block loses, on average, by paying for the pieces at both of its ends."""
        a = self.mass[np.diff(self.block, prepend=-1) > 0]
        b = self.mass[np.diff(self.block, append=len(self)) > 0]
        price *= self.setting.blocks
        split = np.minimum(a, price) + np.minimum(b, price) - np.minimum(a + b, price)
        return float(split.sum() / len(self)) if self.setting.blocks > 1 else 0.0


def draw_blocks(study: Study, setting: Setting, count: int) -> tuple[Draws, Sketch]:
    """Learn `count` blocks, drawn with replacement, and test each on fresh points."""
    rng, law, each = study.rng, study.law, np.arange(count)
    index = rng.integers(setting.blocks, size=count)[:, None]
    # With both ends of a block in its grid, no break escapes between blocks.
    grid = np.linspace(0, 1, setting.grid) + np.zeros((count, 1))
    grid[:, 1:-1] += rng.uniform(-0.15, 0.15, (count, setting.grid - 2)) / setting.grid
    first = study.ask(law.at((index + grid) / setting.blocks).ravel())
    grain = setting.grain / setting.blocks
    *_, sketch = refinements(study, first, np.repeat(each, setting.grid), lambda _: grain, setting.crowd)
    fit, block, breaks = assemble(study, sketch), sketch.window, sketch.breaks

    begins = np.zeros(len(block))
    begins[breaks] = np.clip(law.below(fit.begins[breaks]) * setting.blocks - index[block[breaks], 0], 0, 1)
    ends = np.ones(len(block))
    ends[breaks - 1] = begins[breaks]

    # A piece with too few points is sure all the same if no others lie around them, as in a small pool.
    gaps, x = sketch.rough_gaps(), sketch.sample.x
    gaps = gaps[np.isfinite(law.between(x[gaps - 1], x[gaps]))]
    kept = sketch.runs.fitted.copy()
    kept[np.searchsorted(sketch.runs.starts, np.append(gaps - 1, gaps), side="right") - 1] = False
    kept |= sketch.solid

    spots = (np.arange(_CHECKS) + rng.random((count, _CHECKS))) / _CHECKS
    piece = np.searchsorted(2 * block + begins, 2 * each[:, None] + spots, side="right") - 1
    claimed = kept[piece]
    fresh: Sample = study.ask(law.at((index + spots)[claimed] / setting.blocks))
    piece, owner = piece[claimed], np.nonzero(claimed)[0]
    missed = ~fresh.matched_by(study.cls, fit.members[piece])
    # A miss is either in a bracket that a finer grain would narrow, or hidden from the grid.
    blurred = np.zeros(len(piece), dtype=bool)
    for lo, hi in (fit.brackets[piece].T, fit.brackets.take(piece + 1, axis=0, mode="clip").T):
        blurred |= (lo < fresh.x) & (fresh.x < hi) & (law.below(hi) - law.below(lo) <= 2 * grain)

    proved = np.diff(np.searchsorted(sketch.runs.proofs[:, 0], sketch.edges)).astype(float)
    draws = Draws(
        setting=setting,
        batches=np.array([count]),
        index=index[:, 0],
        proved=proved,
        unproved=np.bincount(block[breaks], minlength=count) - proved,
        missed=np.bincount(owner, missed, count) / _CHECKS,
        hidden=np.bincount(owner, missed & ~blurred, count) / _CHECKS,
        block=block[kept],
        mass=(ends - begins)[kept],
    )
    return draws, sketch
