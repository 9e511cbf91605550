"""The reasons for which `recover` gives up, or distrusts a fit, each with its remedy."""

from dataclasses import dataclass, replace

import numpy as np

from funcprobe.piecewise.diagnosis import close_up, last_decimal, mostly_faint, suggested_atol
from funcprobe.piecewise.sketch import Sketch
from funcprobe.piecewise.study import Study
from funcprobe.piecewise.verdict import spell


@dataclass(frozen=True)
class Snag:
    """Why a recovery is incomplete, and the tolerance that might complete it."""

    reason: str
    atol: float | None = None
    faint: bool = False  # the breaks only just exceed the tolerance


def hopeless(study: Study, sketch: Sketch) -> Snag | None:
    """Why going on would be a waste, if it would."""
    cls, name = study.cls, study.cls.name
    if len(sketch.rough_gaps()) < len(sketch.sample) / 16:
        return _smooth(study, sketch)
    grain = close_up(study, sketch)
    about = f"{float(f'{grain.pieces:.1g}'):,.0f}"
    if grain.kind == "noise":
        return _with_advice(
            study,
            sketch,
            f"f is noisy, or not piecewise {name}: tiny windows fit no member. For glitches, ask distance.",
        )
    if grain.kind == "smooth":
        return _with_advice(
            study, sketch, f"f looks smooth but not piecewise {name}: it takes some {about} pieces."
        )
    whole_steps = grain.pieces < 10**4 and (last_decimal(sketch.sample) or 0) >= 1
    if grain.kind == "steps" and cls.degree != 0 and not whole_steps:
        rounded = _with_advice(
            study, sketch, f"The values look rounded: they climb in some {about} flat steps."
        )
        if rounded.atol is not None and rounded.atol < np.ptp(sketch.sample.y) / 50:
            return rounded
    if grain.pieces * (cls.freedom + (32 if grain.kind == "steps" else 8)) > study.meter.remaining:
        too_many = f"f seems to have some {about} pieces, more than the budget can locate; count is cheaper."
        return _with_advice(study, sketch, too_many)
    return None


def flaw(study: Study, sketch: Sketch) -> Snag | None:
    """Why a fit that agrees with every value should not be taken for f's pieces, if so."""
    runs = sketch.runs
    if not runs.fitted.all():
        point = sketch.sample[runs.starts[runs.impossible if runs.impossible.any() else ~runs.fitted][:1]]
        x, y = study.oracle.axis.decode(point.x)[0], study.oracle.codec.decode(point.y)[0]
        verb = "takes" if runs.impossible.any() else "was found that takes"
        return Snag(f"No member of {study.cls.name} {verb} the value {spell(y)} at x = {spell(x)}.")
    exact = study.cls.degree == 0 and (study.oracle.codec.exact or bool(study.oracle.codec.labels))
    unsure = (runs.stops - runs.starts <= study.cls.freedom) & ~sketch.solid
    if not exact and unsure.sum() > max(len(runs) / 2, 1 if study.cls.degree else 8) and len(runs) > 3:
        reason = "The values look rounded or noisy: most pieces hold no more points than any member can fit."
        return _with_advice(study, sketch, reason)
    return _smooth(study, sketch) or _rounded(study, sketch)


def _rounded(study: Study, sketch: Sketch) -> Snag | None:
    """On evenly spaced x, rounded values run straight for a while, and so pass for pieces."""
    runs, y = sketch.runs, sketch.sample.y
    if study.tolerance.given or study.cls.degree == 0 or len(runs) < 10:
        return None
    unit = last_decimal(sketch.sample)
    whole_steps = (unit or 0) >= 1 and (y[runs.starts] == y[runs.stops - 1]).mean() > 0.9
    if unit is None or whole_steps or not mostly_faint(study.cls, sketch, within=unit / 2):
        return None
    return Snag(f"The values look rounded: most breaks are within their last digit. Try atol={unit:g}.", unit)


def _smooth(study: Study, sketch: Sketch) -> Snag | None:
    few_steps = study.cls.degree == 0 and len(sketch.runs) < 8  # a curve would make very many
    if study.tolerance.given or few_steps or not mostly_faint(study.cls, sketch):
        return None
    reason = f"f looks smooth or rounded, not piecewise {study.cls.name}: its breaks only just exceed atol."
    return replace(_with_advice(study, sketch, reason), faint=True)


def _with_advice(study: Study, sketch: Sketch, reason: str) -> Snag:
    atol = None if study.oracle.codec.labels else suggested_atol(study.cls, sketch.sample)
    if atol is None:
        return Snag(f"{reason} Try another class, or an atol as large as the noise.")
    atol = max(atol, float(f"{4 * study.tolerance.atol:.0e}"))
    return Snag(f"{reason} Try atol={atol:g}, or another class.", atol)
