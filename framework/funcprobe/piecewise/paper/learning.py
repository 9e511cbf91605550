"""The testers that fit f and then check the fit on fresh points: the end of Section 3, and Section 5."""

from fractions import Fraction
from numbers import Integral, Rational

import numpy as np

from funcprobe.arrays import Floats, Values
from funcprobe.oracles.laws import Rows
from funcprobe.piecewise.paper.design import Design
from funcprobe.piecewise.paper.guard import guarded
from funcprobe.piecewise.runs import Runs, cut_runs
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.study import Study
from funcprobe.piecewise.verdict import Finding, Witness, witness_of
from funcprobe.results import counted

_TOO_MANY = "The points seen need more pieces."


def learn(study: Study, design: Design) -> Finding:
    """Cut a sample greedily, and accept if the fit misses at most eps/2 of some fresh points."""
    pieces, sample = design.task.pieces, study.draw(design.sizes["learning"]).sorted()
    runs = cut_runs(study.cls, sample)
    if (witness := witness_of(study, sample, runs, pieces)) is not None:
        return Finding("reject", _TOO_MANY, witness)
    if len(runs) > pieces:
        reason = f"The fit has {len(runs):,} pieces, but some fits were unknown, so fewer may serve."
        return Finding("undecided", f"{reason} Give the class a fit that proves failure, or raise atol.")
    fresh = study.draw(design.sizes["validation"])
    missed = _missed(study, sample, runs, fresh)
    reason = f"A fit of {counted(len(runs), 'piece')} missed {len(missed):,} of {len(fresh):,} fresh points."
    details = {"fitted_pieces": len(runs), "missed": len(missed)}
    if len(missed) and (witness := _witness(study, pieces, sample, missed)) is not None:
        return Finding("reject", f"{reason} {_TOO_MANY}", witness, details=details)
    if len(missed) <= study.eps * len(fresh) / 2:
        return Finding("accept", reason, details=details)
    # The fit of k pieces is proved to be good only where values are compared exactly.
    if study.cls.degree == 0 and (
        design.task.atol == 0 or (design.task.atol is None and study.oracle.codec.exact)
    ):
        return Finding("reject", reason, details=details)
    advice = "Under a tolerance that proves nothing: raise atol, or use the method window."
    return Finding("undecided", f"{reason} {advice}", details=details)


def interpolate(study: Study, design: Design) -> Finding:
    """Pass a polynomial through p + 1 random points, and accept if it meets every further one."""
    x = _nodes(study, design.sizes["nodes"])
    nodes, x = len(x), np.append(x, study.law.at(study.rng.random(design.sizes["validation"])))
    y, given = study.oracle.as_given(x)
    passed = Finding("accept", f"One polynomial met all {len(x) - nodes:,} further points.")
    if not design.task.atol and _exact(study, x, given):
        witness = _exact_witness(study, x, given, nodes)
        return passed if witness is None else Finding("reject", _TOO_MANY, witness)
    seen = Sample(x, y, study.tolerance.at(x, y))
    # Random nodes can magnify rounding without limit. The pilot's points are paid for, and steady the fit.
    sample = Sample.join(seen[:nodes], *study.pilot).sorted()
    runs = cut_runs(study.cls, sample)
    if len(runs) == 1 and not len(_missed(study, sample, runs, seen[nodes:])):
        return passed
    if (witness := _witness(study, 1, sample, seen)) is not None:
        return Finding("reject", _TOO_MANY, witness)
    return guarded(study, 1, Finding("undecided", "The polynomial missed a point, perhaps by rounding."))


def _nodes(study: Study, count: int) -> Floats:
    """Distinct random points, or all that there are."""
    if not isinstance(study.law, Rows):
        return study.law.at(study.rng.random(count))
    distinct = np.unique(study.law.x)
    return study.rng.choice(distinct, min(count, len(distinct)), replace=False)


def _missed(study: Study, sample: Sample, runs: Runs, fresh: Sample) -> Sample:
    """The fresh points that the fit gets wrong. A piece reaches from its first point to the next one's."""
    members = runs.members[sample.x[runs.starts[1:]].searchsorted(fresh.x, side="right")]
    return fresh[~fresh.matched_by(study.cls, members)]


def _witness(study: Study, pieces: int, *samples: Sample) -> Witness | None:
    sample = Sample.join(*samples).sorted()
    return witness_of(study, sample, cut_runs(study.cls, sample), pieces)


def _exact(study: Study, x: Floats, values: Values) -> bool:
    """Whether nothing was rounded. Whole values at given x such as 0.1 mean that x was."""
    kinds = set(map(type, values.tolist()))
    if not all(issubclass(kind, Rational) for kind in kinds):
        return False
    whole = all(issubclass(kind, Integral) for kind in kinds)
    return not (whole and isinstance(study.law, Rows) and (x % 1).any())


def _exact_witness(study: Study, x: Floats, values: Values, nodes: int) -> Witness | None:
    """The first p + 2 points that lie on no polynomial, by Newton's differences in rational arithmetic."""
    first = np.sort(np.unique(x, return_index=True)[1])
    differences: list[tuple[Fraction, Fraction]] = []
    for i, value in zip(first.tolist(), values[first].tolist(), strict=True):
        point, rest = Fraction(x[i]), Fraction(int(value.numerator), int(value.denominator))
        for node, coefficient in differences:
            rest = (rest - coefficient) / (point - node)
        if len(differences) < nodes:
            differences.append((point, rest))
        elif rest:
            proof = np.append(first[:nodes], i)
            proof = proof[x[proof].argsort()]
            return Witness(((study.oracle.axis.decode(x[proof]), values[proof]),))
    return None
