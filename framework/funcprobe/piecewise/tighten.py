"""Pinning a fit to rounded values.

When `atol` is just the rounding error, a member fits only if it is nearly exact, and random points
close in on it slowly. But a query at which the member is about to leave a value's band tells on
which side the truth lies, so each such query halves the doubt.
"""

import numpy as np

from funcprobe.piecewise.assemble import Assembly
from funcprobe.piecewise.ranges import fit_ranges
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.sketch import Sketch
from funcprobe.piecewise.study import Study

_ROUNDS = 24


def worth_tightening(study: Study, sketch: Sketch, fit: Assembly, validation: int) -> bool:
    """Whether the values use up much of `atol`, and tightening is cheap beside a failed validation."""
    if not study.tolerance.given or study.cls.degree == 0:
        return False
    x, y, tol = sketch.sample
    cost = _ROUNDS * 2 * (study.cls.freedom + 1) * len(sketch.runs)
    return cost < 2 * validation and bool(fit.misses(study, Sample(x, y, tol / 8)).any())


def tighten(study: Study, sample: Sample, fit: Assembly) -> Sample:
    """The sorted sample, with such queries added."""
    cls = study.cls
    # Stay clear of the brackets, where a point may belong to a neighbour.
    lo = np.append(sample.x[0], fit.brackets[1:, 1])
    hi = np.append(fit.brackets[1:, 0], sample.x[-1])
    for _ in range(_ROUNDS):
        starts, stops = np.searchsorted(sample.x, lo), np.searchsorted(sample.x, hi, side="right")
        wide = stops - starts > cls.freedom
        fits = fit_ranges(cls, sample, starts[wide], stops[wide])
        pieces, members = np.flatnonzero(wide)[fits.consistent], fits.members[fits.consistent]
        if not len(pieces):
            break
        a, b = lo[pieces, None], hi[pieces, None]
        nodes = (1 - np.cos(np.linspace(0, np.pi, cls.freedom + 1))) / 2
        sites = a + (b - a) * (0.01 + 0.97 * nodes + 0.01 * study.rng.random((len(pieces), len(nodes))))
        known = study.ask(study.law.near(sites))
        x, step = known.x, (b - a) / 1e6
        with np.errstate(all="ignore"):
            for _ in range(3):  # Newton's steps to the upper edge of each known value's band
                here = cls.evaluate(members, x)
                x = x + (known.y + study.tolerance.atol - here) * step / (
                    cls.evaluate(members, x + step) - here
                )
        edge = study.ask(study.law.near(x[(a < x) & (x < b)]))
        sample = Sample.join(sample, Sample(*(column.ravel() for column in known)), edge).sorted()
    return sample
