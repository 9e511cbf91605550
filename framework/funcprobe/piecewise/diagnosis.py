"""Telling early that f is not a modest number of pieces, and what would help.

Nothing here supports a guarantee: it only decides when to stop paying.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from funcprobe.arrays import EPS, Bools, Floats
from funcprobe.classes.checked import CheckedClass
from funcprobe.piecewise.ranges import fit_ranges
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.sketch import Sketch
from funcprobe.piecewise.study import Study

_SITES = 7
_SHRINK = 4


@dataclass(frozen=True)
class Grain:
    """What f is like close up, where a sketch is rough, and about how many pieces that makes."""

    kind: Literal["noise", "smooth", "steps", "pieces"]
    pieces: float


def close_up(study: Study, sketch: Sketch) -> Grain:
    """Shrink a window at each of a few rough places until it fits a member."""
    cls, law = study.cls, study.law
    u, gaps = law.below(sketch.sample.x), sketch.rough_gaps()
    masses = u[gaps] - u[gaps - 1]
    if not masses.sum():
        return Grain("pieces", len(sketch.runs))
    chosen = study.rng.choice(gaps, _SITES, p=masses / masses.sum())
    width = (u[chosen] - u[chosen - 1]) * cls.freedom
    start = u[chosen - 1] + study.rng.random(_SITES) * width / cls.freedom
    fitted, flat, faint = np.zeros((3, _SITES), dtype=bool)
    rows = np.arange(_SITES)
    while len(rows):
        points, roomy = _windows(study, start[rows], width[rows])
        if not (rows := rows[roomy]).size:
            break
        fits = cls.fit_batch(*points).consistent
        fitted[rows], flat[rows] = fits, np.ptp(points.y, axis=1) == 0
        # A smooth curve misses by a known factor at the last width that fails; a break, by far more.
        loose = points.tol * 2.0 * _SHRINK**cls.freedom
        faint[rows[~fits]] = cls.fit_batch(points.x, points.y, loose).consistent[~fits]
        rows = rows[~fits]
        width[rows] /= _SHRINK
    typical = float(np.median(width[fitted])) if fitted.any() else EPS
    pieces = max(len(sketch.runs), float(masses.sum()) / (_SHRINK * typical))
    # Scattered glitches let a window fit by luck at any width, and spoil even the tiniest as often.
    sites = np.quantile(u[gaps], study.rng.random(min(64, len(sketch.sample) // 50)), method="linear")
    tiny = _windows(study, sites, np.full(len(sites), typical / 10**5))[0]
    glitches = len(tiny) > 0 and (~cls.fit_batch(*tiny).consistent).sum() > 1
    if glitches or fitted.sum() <= _SITES // 2:
        return Grain("noise", max(pieces, float(masses.sum()) / max(float(np.median(width)), EPS)))
    if (faint & fitted).sum() > _SITES // 2 and not study.tolerance.given:
        return Grain("smooth", pieces)
    return Grain("steps" if (flat & fitted).sum() > _SITES // 2 else "pieces", pieces)


def _windows(study: Study, start: Floats, width: Floats) -> tuple[Sample, Bools]:
    """A few points more than always fit, in each window of quantiles that has room for them."""
    law, size = study.law, study.cls.freedom + 2
    spots = (np.arange(size) + study.rng.uniform(0.2, 0.8, (len(start), size))) / size
    x = law.at(np.minimum(start[:, None] + width[:, None] * spots, 1))
    roomy = np.isfinite(law.between(x[:, 0], x[:, -1])) & (np.diff(x) > 0).all(axis=1)
    return study.ask(x[roomy]), roomy


def mostly_faint(cls: CheckedClass, sketch: Sketch, within: float = 0.0) -> bool:
    """Whether most breaks are only where a smooth curve outgrew the tolerance, or vanish `within` this."""
    breaks = sketch.breaks
    if not len(breaks):
        return False
    breaks = breaks[:: 1 + len(breaks) // 32]
    first, last = sketch.runs.starts[breaks - 1], sketch.runs.stops[breaks] - 1
    size = 8 * cls.freedom
    x, y, tol = sketch.sample[first[:, None] + np.arange(size) * (last - first)[:, None] // (size - 1)]
    return bool(cls.fit_batch(x, y, within + tol * 2.0 ** (cls.freedom + 1)).consistent.mean() > 0.5)


def last_decimal(sample: Sample) -> float | None:
    """The value of the last digit that the values use, if they stop well short of the tolerance.

    They may have a fixed number of decimals or of significant digits; then it is that of the largest.
    """
    few = sample[:: 1 + len(sample) // 256]
    leading = 10.0 ** np.floor(np.log10(np.maximum(np.abs(few.y), 1e-290)))
    units = (scale / 10.0**digits for scale, digits in product((np.ones(1), leading), range(13)))
    used = [
        float(f"{unit.max():.0e}")
        for unit in units
        if (np.abs(few.y - np.rint(few.y / unit) * unit) <= few.tol).all()
        and np.median(unit) > 64 * few.tol.max()
    ]
    return max(used, default=None)


def suggested_atol(cls: CheckedClass, sample: Sample) -> float | None:
    """A round tolerance under which most short stretches fit, if that is small beside f's range."""
    size = min(len(sample), 4 * cls.freedom + 12, max(cls.freedom + 2, len(sample) // 12))
    starts = np.unique(np.linspace(0, len(sample) - size, 64).astype(np.int64))
    points = sample[(starts[:, None] + np.arange(size)).ravel()]
    starts = np.arange(len(starts)) * size
    ceiling = float(np.ptp(sample.y))
    if not 0 < ceiling < 1e300:
        return None
    ladder: Floats = np.outer(10.0 ** (np.arange(-17, 1) + math.ceil(math.log10(ceiling))), [1, 2, 5]).ravel()

    def fits(atol: float) -> bool:
        trial = Sample(points.x, points.y, np.full(len(points), atol / 1.5))
        return bool(fit_ranges(cls, trial, starts, starts + size).consistent.mean() >= 0.75)

    atol = ladder[min(bisect_left(ladder, True, key=fits), len(ladder) - 1)]
    return float(f"{atol:.0e}") if atol < ceiling / 4 else None
