"""The testers of Sections 3 and 4: count the mismatches near random anchors, and compare with a threshold."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from funcprobe.classes.checked import CheckedClass
from funcprobe.piecewise.paper.design import Design
from funcprobe.piecewise.paper.guard import guarded
from funcprobe.piecewise.paper.neighbours import chosen_pairs, found_pairs, windows
from funcprobe.piecewise.runs import cut_runs
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.study import Study
from funcprobe.piecewise.verdict import Finding, Witness, witness_of

_EVIDENCE = 2**21  # the most points kept in search of a witness


def active(study: Study, design: Design) -> Finding:
    return _judge(study, design, windows(study, float(design.task.scale.delta), **design.sizes), Fraction(1))


def constant_active(study: Study, design: Design) -> Finding:
    delta = design.task.scale.delta
    return _judge(study, design, chosen_pairs(study, float(delta), **design.sizes), 1 - 2 * delta)


def constant_passive(study: Study, design: Design) -> Finding:
    delta = design.task.scale.delta
    return _judge(study, design, found_pairs(study, float(delta), **design.sizes), 1 - 2 * delta)


@dataclass
class _Tally:
    """Mismatched neighbours: as many as proved, as found, and for constants, with no tolerance at all."""

    anchors: int = 0
    proved: int = 0
    found: int = 0
    unequal: int = 0
    evidence: list[Sample] = field(default_factory=list)
    kept: int = 0

    def add(self, cls: CheckedClass, rows: Sample) -> None:
        self.anchors += len(rows)
        if cls.degree == 0:
            unequal = rows.y[:, 1:] != rows.y[:, :1]
            self.unequal += int(np.count_nonzero(unequal))
            rows = rows[unequal.any(axis=1)]
        if not len(rows):
            return
        best, neighbours = cls.erm(rows.x, rows.y, rows.tol, anchored=True), rows.x.shape[1] - 1
        self.proved += int(np.minimum(best.at_least, neighbours).sum())
        self.found += int(np.minimum(best.mismatches, neighbours).sum())
        if self.kept < _EVIDENCE and best.at_least.any():
            self.evidence.append(Sample(*(column[best.at_least > 0].ravel() for column in rows)))
            self.kept += len(self.evidence[-1])

    def witness(self, study: Study, pieces: int) -> Witness | None:
        if not self.evidence:
            return None
        sample = Sample.join(*self.evidence).sorted()
        return witness_of(study, sample, cut_runs(study.cls, sample), pieces)


def _judge(study: Study, design: Design, batches: Iterator[Sample], mass: Fraction) -> Finding:
    """`mass` is the share of the inputs that anchors are drawn from."""
    scale, by_hand = design.task.scale, design.task.by_hand
    m, ell = design.sizes["m"], design.sizes.get("ell", 1)
    allowed, tally = math.floor(m * ell * scale.threshold / mass), _Tally()
    for rows in batches:
        tally.add(study.cls, rows)
        if tally.proved > allowed and not by_hand:  # the rest could not change the answer
            break
    exceeded = tally.proved > allowed
    if not exceeded and tally.anchors < m:
        return Finding("undecided", f"By chance the sample held {tally.anchors:,} of {m:,} pairs: run again.")
    count = tally.proved if exceeded else tally.found
    statistic, threshold = float(mass * count / (tally.anchors * ell)), float(scale.threshold)
    finding = Finding(
        "reject" if exceeded else "accept",
        f"The noise sensitivity at {tally.anchors:,} anchors is {statistic:.4g}, "
        f"{'above' if count > allowed else 'within'} the threshold of {threshold:.4g}.",
        guaranteed=not by_hand,
        details={"delta": float(scale.delta), "statistic": statistic, "threshold": threshold},
    )
    if (exceeded or not by_hand) and (witness := tally.witness(study, scale.pieces)) is not None:
        reason = f"{finding.reason} The points seen need more pieces."
        return replace(finding, decision="reject", reason=reason, witness=witness)
    # Constants that pass without any tolerance are the one case where Lemma 2 holds as it stands.
    if exceeded or (study.cls.degree == 0 and tally.unequal <= allowed):
        return finding
    if count > allowed:
        reason = f"{finding.reason} Too few of the mismatches are proved, as some fits were unknown."
        finding = replace(finding, decision="undecided", reason=reason)
    return finding if by_hand else guarded(study, scale.pieces, finding)
