"""How many points of a sample every function of k pieces must miss."""

import numpy as np

from funcprobe.arrays import Bools, Ints
from funcprobe.classes.checked import CheckedClass
from funcprobe.piecewise.assemble import Assembly
from funcprobe.piecewise.robust import most_matched_by_constants
from funcprobe.piecewise.runs import cut_runs
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.study import Study


def fewest_misses(study: Study, sample: Sample, weights: Ints, pieces: int, fit: Assembly | None) -> int:
    """A weight that every function of so many pieces provably misses. It is exact for constants."""
    if study.cls.degree == 0:
        return int(weights.sum()) - most_matched_by_constants(study.cls, sample, weights, pieces)
    runs = cut_runs(study.cls, sample)
    bound = max(int(weights[runs.starts[runs.impossible]].sum()), (runs.proved_breaks - pieces + 2) // 2)
    if fit is None:
        return bound
    piece = np.searchsorted(fit.begins[1:], sample.x, side="right")
    return max(bound, _packing(study.cls, sample, weights, fit.misses(study, sample), piece, pieces))


def _packing(
    cls: CheckedClass, sample: Sample, weights: Ints, missed: Bools, piece: Ints, pieces: int
) -> int:
    """Give each missed point matched neighbours of its own, so that together they fit no member.

    Any function misses a point of each such set, unless one of its breaks falls within the set.
    """
    size, sets = cls.freedom, []
    for number in np.unique(piece[missed]).tolist():
        good = np.flatnonzero(~missed & (piece == number))
        bad = np.flatnonzero(missed & (piece == number))
        bad = bad[np.unique(np.linspace(0, len(bad) - 1, min(len(bad), len(good) // size)).astype(int))]
        used = np.arange(len(bad)) * size
        first = np.maximum.accumulate(np.searchsorted(good, bad) - size // 2 - used)
        first = np.clip(first, 0, len(good) - len(bad) * size) + used
        sets.append(np.sort(np.column_stack([bad, good[first[:, None] + np.arange(size)]]), axis=1))
    if not sets or not len(index := np.concatenate(sets)):
        return 0
    index = index[cls.fit_batch(*sample[index]).inconsistent]
    # The deepest overlaps are at sets' first points, and each break can spoil one of those.
    cost = weights[index].min(axis=1)
    by_start, by_end = np.argsort(index[:, 0]), np.argsort(index[:, -1])
    ended = np.append(0, cost[by_end].cumsum())[np.searchsorted(index[by_end, -1], index[by_start, 0])]
    depth = np.sort(cost[by_start].cumsum() - ended)[::-1]
    return int(cost.sum() - depth[: pieces - 1].sum())
