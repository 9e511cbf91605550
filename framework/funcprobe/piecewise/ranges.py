"""Fitting many ranges of one sorted sample at once, whatever their lengths."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from funcprobe.arrays import Bools, Floats, Ints, spread_out
from funcprobe.classes.checked import CheckedClass
from funcprobe.piecewise.sample import Sample

CHUNK = 2**15  # points a hook call: few enough to stay in the processor's cache
_MANY, _SHORT = 4096, 64  # so many ranges repay a call for each short length


@dataclass(eq=False)
class RangeFits:
    """For each range, whether it fits, whether it provably does not, and its member or NaN."""

    consistent: Bools
    inconsistent: Bools
    members: Floats

    def put(self, rows: Ints, consistent: Bools, inconsistent: Bools, members: Floats) -> None:
        self.consistent[rows], self.inconsistent[rows] = consistent, inconsistent
        if members.shape[1] > self.members.shape[1]:  # a member's size shows only once one is found
            self.members = np.full((len(self.members), members.shape[1]), np.nan)
        self.members[rows] = np.where(consistent[:, None], members, np.nan) if members.size else np.nan


def no_fits(count: int) -> RangeFits:
    return RangeFits(np.zeros(count, dtype=bool), np.zeros(count, dtype=bool), np.empty((count, 0)))


def fit_ranges(cls: CheckedClass, sample: Sample, starts: Ints, stops: Ints) -> RangeFits:
    """Fit sample[start:stop] for each range. Checking a member is cheap, so few points are fitted first."""
    fits, lengths, rows = no_fits(len(starts)), stops - starts, np.arange(len(starts))
    sizes = [cls.freedom + 1] * (len(rows) > _MANY) + [thin_size(cls), len(sample)]
    for size in sizes:
        _fit_rows(cls, sample, starts, lengths, np.minimum(lengths, size), rows, fits)
        rows = rows[(lengths[rows] > size) & fits.consistent[rows]]
        if not len(rows):
            break
        rows = rows[~agrees(cls, fits.members[rows], sample, starts[rows], stops[rows])]
    return fits


def fit_thinned(cls: CheckedClass, sample: Sample, starts: Ints, stops: Ints) -> RangeFits:
    """Fit at most `thin_size` points of each range. What fails so fails in full too."""
    fits, lengths = no_fits(len(starts)), stops - starts
    _fit_rows(cls, sample, starts, lengths, np.minimum(lengths, thin_size(cls)), np.arange(len(starts)), fits)
    return fits


def thin_size(cls: CheckedClass) -> int:
    return max(33, 4 * cls.freedom + 1)


def agrees(cls: CheckedClass, members: Floats, sample: Sample, starts: Ints, stops: Ints) -> Bools:
    """Whether each member matches every point of its range."""
    good, lengths = np.ones(len(starts), dtype=bool), stops - starts
    # Tiles of one width, overlapping at a range's end, turn ragged ranges into rows.
    short = lengths <= _SHORT if len(starts) > _MANY else False
    widths = np.where(short, lengths, np.minimum(4 ** (np.log2(np.maximum(lengths / 2, 1)) // 2), 4096))
    for width in np.unique(widths.astype(np.int64)).tolist():
        ranges = np.flatnonzero(widths == width)
        owner, place = spread_out(-(-lengths[ranges] // width))
        owner = ranges[owner]
        first = np.minimum(starts[owner] + place * width, stops[owner] - width)
        tiles = Sample(*(sliding_window_view(column, width) for column in sample))
        for part in chunks(len(owner), width):
            if width > _SHORT:
                points = tiles[first[part]]
            else:  # stored by column, so that NumPy's inner loops are long
                points = Sample(*(column.T for column in sample[first[part] + np.arange(width)[:, None]]))
            matched = cls.matches(np.asfortranarray(members[owner[part]]), *points)
            if not matched.all():
                good[owner[part][~matched.all(axis=1)]] = False
    return good


def chunks(rows: int, width: int) -> Iterator[slice]:
    step = max(1, CHUNK // width)
    return (slice(first, first + step) for first in range(0, rows, step))


def _fit_rows(
    cls: CheckedClass, sample: Sample, starts: Ints, lengths: Ints, taken: Ints, rows: Ints, fits: RangeFits
) -> None:
    """Fit `taken` evenly spread points of each range. Repeating points pads short rows."""
    if not len(rows):
        return
    widths = taken[rows]
    if widths.max() * len(rows) > CHUNK // 8:  # enough work to repay a call for each size
        widths = np.ceil(2 * np.log2(widths)).astype(np.int64)
    else:
        widths = np.full(len(rows), widths.max())
    for width in np.unique(widths).tolist():
        group = rows[widths == width]
        width = int(taken[group].max())
        for part in chunks(len(group), width):
            chosen = group[part]
            index = starts[chosen, None] + np.arange(width) * (lengths[chosen, None] - 1) // max(width - 1, 1)
            found = cls.fit_batch(*sample[index])
            fits.put(chosen, found.consistent, found.inconsistent, found.members)
