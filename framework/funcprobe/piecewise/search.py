"""The longest run that fits from each of many starts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from funcprobe.arrays import Bools, Ints
from funcprobe.classes.checked import CheckedClass
from funcprobe.piecewise.ranges import RangeFits, fit_ranges, fit_thinned, thin_size
from funcprobe.piecewise.sample import Sample

_CHEAP_CALL = 2048  # points; a call on fewer costs about the same

Fitter = Callable[[CheckedClass, Sample, Ints, Ints], RangeFits]


@dataclass(frozen=True)
class RunSearch:
    """If `mirrored`, indices count from the sample's right end."""

    cls: CheckedClass
    sample: Sample
    mirrored: bool

    def longest(self, starts: Ints, limits: Ints) -> tuple[Ints, RangeFits, Bools]:
        """Each run's stop, at most its limit; its fit; and whether one more point provably spoils it.

        A run holds at least one point, even if no member fits that.
        """
        fits = self._fit(fit_ranges, starts, limits)
        stops, proved = limits.copy(), fits.inconsistent.copy()
        rows = np.flatnonzero(~fits.consistent & (limits - starts > 1))
        if not len(rows):
            return stops, fits, proved
        # Thinned runs cost the same at any length, and they fail only a little later than full ones.
        self._shorten(fit_thinned, starts, stops, fits, proved, rows, reach=len(self.sample))
        rows = rows[(stops - starts)[rows] > thin_size(self.cls)]
        full = self._fit(fit_ranges, starts[rows], stops[rows])
        fits.put(rows, full.consistent, full.inconsistent, full.members)
        rows = rows[~full.consistent]
        proved[rows] = fits.inconsistent[rows]
        self._shorten(fit_ranges, starts, stops, fits, proved, rows, reach=4)
        return stops, fits, proved

    def around_misfits(self) -> tuple[Ints, Ints, Bools]:
        """The pairs of neighbours that hold a point for which no member is found, and which are proved."""
        every = np.arange(len(self.sample))
        alone = self._fit(fit_ranges, every, every + 1)
        misfits = every[~alone.consistent]
        first = np.concatenate([misfits - 1, misfits])
        return first, first + 1, np.tile(alone.inconsistent[misfits], 2)

    def _shorten(
        self,
        fitter: Fitter,
        starts: Ints,
        stops: Ints,
        fits: RangeFits,
        proved: Bools,
        rows: Ints,
        reach: int,
    ) -> None:
        """Move the stops of these failed rows back to where they fit, looking within `reach` first."""
        good, bad = starts[rows], stops[rows]
        while (unsure := np.flatnonzero(bad - good > 1)).size:
            row, floor = rows[unsure], np.maximum(good, bad - reach)[unsure, None]
            gap, lengths = bad[unsure, None] - floor, bad[unsure] - starts[row]
            points = np.minimum(lengths, thin_size(self.cls)) if fitter is fit_thinned else lengths
            tries = int(np.clip(_CHEAP_CALL // points.sum(), 1, gap.max() - 1))
            ends = (floor + np.maximum(gap * np.arange(1, tries + 1) // (tries + 1), 1)).ravel()
            found = self._fit(fitter, np.repeat(starts[row], tries), ends)
            passed = np.logical_and.accumulate(found.consistent.reshape(-1, tries), axis=1).sum(axis=1)
            failure, up, down = np.arange(len(row)) * tries + passed, passed > 0, passed < tries
            good[unsure[up]], bad[unsure[down]] = ends[failure[up] - 1], ends[failure[down]]
            fits.put(row[up], up[up], ~up[up], found.members[failure[up] - 1])
            proved[row[down]] = found.inconsistent[failure[down]]
            reach = min(8 * reach, len(self.sample))
        hopeless = rows[good == starts[rows]]  # not even the first point fits
        fits.inconsistent[hopeless] = proved[hopeless]
        stops[rows] = np.maximum(good, starts[rows] + 1)

    def _fit(self, fitter: Fitter, starts: Ints, stops: Ints) -> RangeFits:
        if self.mirrored:
            starts, stops = len(self.sample) - stops, len(self.sample) - starts
        return fitter(self.cls, self.sample, starts, stops)
