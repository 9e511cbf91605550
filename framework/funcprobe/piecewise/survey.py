"""Evidence on the number of pieces from random blocks, at a cost that does not grow with that number.

Against k pieces: a block holds (k - 1)/B breaks on average, so more proved breaks refute k.
For k pieces: if f is far from them, then at some price for a piece no fit earns as much as
1 - eps - price·(k - 2), so blocks that earn more at every price show that it is near.
docs/guarantees.md has both proofs.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from funcprobe.arrays import Floats
from funcprobe.piecewise.blocks import Draws, Setting, draw_blocks
from funcprobe.piecewise.ranges import chunks
from funcprobe.piecewise.sketch import Sketch
from funcprobe.piecewise.study import Study
from funcprobe.stats import betting

_FIRST_BATCH = 8
_MOST_SETTINGS = 40
_BATCH_POINTS = 2**18
_PRICE_STEP = 1 / 32  # of eps


def first_setting(study: Study, pieces: float, fineness: float = 1) -> Setting:
    """A setting that suits about this many pieces."""
    # Cutting out a block splits a piece, which costs about 1/(4·per_block) of the margin eps.
    blocks = max(1, round(pieces / max(3, 0.7 / study.eps)))
    per_block = pieces / blocks
    grid = math.ceil(per_block * (study.cls.freedom + 1.25)) + 1
    return Setting(blocks, grid, study.eps / 2.5 / fineness / per_block, 4 * fineness * (per_block + 1))


class Survey:
    """Blocks drawn under a series of settings.

    A bet starts with each setting, on its own part of alpha, and takes all later blocks too. So a
    change of setting loses no evidence, and a poor early setting holds nothing back.
    """

    def __init__(self, study: Study, setting: Setting, alpha: float) -> None:
        self.study, self.setting, self._alpha = study, setting, alpha
        self.stages: list[Draws] = []

    def __len__(self) -> int:
        return sum(map(len, self.stages))

    def extend(self, forecast: float = math.inf) -> Sketch:
        """Draw more blocks: about the forecast need, but at most half as many again."""
        same = bool(self.stages) and self.stages[-1].setting == self.setting
        most = max(_FIRST_BATCH, len(self.stages[-1]) // 2) if same else _FIRST_BATCH
        count = min(
            int(np.clip(forecast, max(4, most // 8), most)), max(1, _BATCH_POINTS // self.setting.grid)
        )
        more, sketch = draw_blocks(self.study, self.setting, count)
        self.stages.append(self.stages.pop().plus(more) if same else more)
        return sketch

    @property
    def stuck(self) -> bool:
        """Whether the class answers "unknown" so often that finer settings cannot help."""
        if len(self.stages) > _MOST_SETTINGS or self.setting.grid > 8 * _BATCH_POINTS:
            return True  # a pool's known rows are free, so the budget alone might never end the run
        if not self.stages or (last := self.stages[-1]).unproved.sum() <= last.proved.sum():
            return False
        return len(self.stages) > 3 or not (last.proved.any() or len(last.mass))

    def breaks_at_least(self) -> float:
        """A lower confidence bound on the number of breaks."""
        return max(betting.mean_at_least(*bet) for bet in self._bets(lambda draws: draws.breaks))

    def refutes(self, pieces: int) -> bool:
        """Whether the blocks show that f has more pieces."""
        return any(betting.refutes(*bet) for bet in self._bets(lambda draws: draws.breaks / (pieces - 1)))

    def suffices(self, pieces: int) -> bool:
        """Whether the blocks show that so many pieces serve for all but eps of the inputs."""
        prices, bars = self._prices(pieces)
        parts = chunks(len(prices), 1 + sum(len(draws.mass) for draws in self.stages) // 32)
        for part in (self._weakest(pieces), *parts):
            bets = self._bets(partial(_ratios, prices=prices[part], bars=bars[part]))
            if not np.any([betting.refutes(*bet) for bet in bets], axis=0).all():
                return False
        return True

    def forecast(self, pieces: int) -> float:
        """How many more blocks a verdict seems to need."""
        (prices, bars), weakest = self._prices(pieces), self._weakest(pieces)
        against = self._bets(lambda draws: draws.breaks / (pieces - 1))
        in_favour = self._bets(lambda draws: _ratios(draws, prices[weakest], bars[weakest])[:, 0])
        return min(betting.draws_needed(*bet) for bet in (*against, *in_favour))

    def improve(self, pieces: int) -> None:
        """Move to a dearer setting, if this one wastes more than the margin that it leaves."""
        draws, setting, eps = self.stages[-1], self.setting, self.study.eps
        price, bar = (values[self._weakest(pieces)] for values in self._prices(pieces))
        earned = draws.earnings(price)
        margin = earned.mean() - bar[0] + 2.5 * earned.std() / math.sqrt(len(draws))
        blurred = 1 - draws.mass.sum() / len(draws) + (draws.missed - draws.hidden).mean()
        wider = replace(setting, blocks=max(1, setting.blocks // 2), grid=2 * setting.grid - 1)
        denser = replace(setting, grid=2 * setting.grid, grain=setting.grain / 2)
        # The grid follows the grain down, so that every kind of waste vanishes in the end.
        finer = denser if setting.grain * setting.grid < 2**-8 else setting
        remedies = [
            (draws.split_cost(price[0]), replace(wider, grain=setting.grain / 2, crowd=2 * setting.crowd)),
            (draws.hidden.mean(), denser),
            (blurred, replace(finer, grain=setting.grain / 4, crowd=4 * setting.crowd)),
        ]
        waste, remedy = max(remedies, key=lambda pair: pair[0])
        if len(draws) >= max(16, 1 / eps) and waste > max(margin, eps / 8):
            self.setting = remedy

    def _bets(self, outcome: Callable[[Draws], Floats]) -> list[tuple[Floats, float]]:
        """For each setting, the outcomes from its start on, and its part of alpha."""
        outcomes = [outcome(draws) for draws in self.stages]
        return [
            (np.concatenate(outcomes[i:]), betting.attempt_level(self._alpha, i))
            for i in range(len(outcomes))
        ]

    def _prices(self, pieces: int) -> tuple[Floats, Floats]:
        """A grid of prices, each with the bar of the next lower price, which covers those between."""
        eps = self.study.eps
        spent = np.linspace(0, 1 - eps, math.ceil((1 - eps) / (eps * _PRICE_STEP)) + 1)
        return spent[1:] / (pieces - 2), 1 - eps - spent[:-1]

    def _weakest(self, pieces: int) -> slice:
        """The price at which the latest blocks clear the bar by the least."""
        prices, bars = self._prices(pieces)
        index = int(((1 + self.stages[-1].mean_earnings(prices)) / (1 + bars)).argmin())
        return slice(index, index + 1)


def _ratios(draws: Draws, prices: Floats, bars: Floats) -> Floats:
    earned = draws.earnings(prices)
    added, mean = draws.levelled(earned)
    return (1 + earned + added) / (1 + bars + mean)
