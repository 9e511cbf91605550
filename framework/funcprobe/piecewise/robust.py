"""The k pieces that match the most points of a sample with glitches."""

from dataclasses import dataclass, replace

import numpy as np

from funcprobe.arrays import Bools, Floats, Ints, spread_out
from funcprobe.classes.checked import CheckedClass
from funcprobe.piecewise.assemble import Assembly
from funcprobe.piecewise.knots import find_knots
from funcprobe.piecewise.ranges import fit_ranges
from funcprobe.piecewise.runs import cut_runs
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.study import Study


@dataclass(frozen=True, eq=False)
class Candidates:
    """Members worth trying, and for each point the indices of those that match it."""

    members: Floats
    matching: list[Ints]


def robust_fit(study: Study, sample: Sample, weights: Ints, pieces: int, price: int) -> Assembly | None:
    """The best fit from the candidates that a sorted sample suggests; None if no point fits a member.

    A piece is used only if it gains more weight than `price`.
    """
    cls, x = study.cls, sample.x
    candidates = _levels(cls, sample) if cls.degree == 0 else _extended_runs(cls, sample, 4 * pieces + 16)
    if not len(candidates.members):
        return None
    _, chosen, starts = _best_pieces(candidates, weights, pieces, price)
    members = candidates.members[chosen]
    owner = np.searchsorted(starts[1:], np.arange(len(x)), side="right")
    matched = np.flatnonzero(sample.matched_by(cls, members[owner]))
    before = np.append(0, matched)[np.searchsorted(matched, starts)]
    a, b = x[before], x[starts]
    knots = find_knots(cls, np.roll(members, 1, axis=0), members, a, b, sample.tol[starts])
    middle = study.law.between(a, b)
    begins = np.where(knots.found, np.clip(knots.centre, np.nextafter(a, b), b), np.fmin(middle, b))
    return Assembly(members, begins, np.column_stack([a, b]), knots.found)


def most_matched_by_constants(cls: CheckedClass, sample: Sample, weights: Ints, pieces: int) -> int:
    """The most weight that so many constant pieces can match. No better candidates exist, so it is exact."""
    return _best_pieces(_levels(cls, sample), weights, pieces, 0)[0]


def sharpened(study: Study, fit: Assembly, grain: float) -> Assembly:
    """The fit with its jumps narrowed to this mass. A glitch tells nothing, so the next try is elsewhere."""
    law, (a, b) = study.law, fit.brackets.T.copy()
    jumps, patience = np.flatnonzero(~fit.kinks[1:]) + 1, np.full(len(a), 8)
    for _ in range(32):
        lo, hi = law.below(a[jumps]), law.below(b[jumps])
        x = law.at(lo + (hi - lo) * study.rng.uniform(0.35, 0.65, len(jumps)))
        wanted = (hi - lo > grain) & (a[jumps] < x) & (x < b[jumps]) & (patience[jumps] > 0)
        if not (rows := jumps[wanted]).size or len(rows) > study.meter.remaining // 4:
            break
        point = study.ask(x[wanted])
        left, right = (point.matched_by(study.cls, fit.members[i]) for i in (rows - 1, rows))
        a[rows], b[rows] = (
            np.where(left & ~right, point.x, a[rows]),
            np.where(right & ~left, point.x, b[rows]),
        )
        patience[rows] -= left == right
    begins = np.where(fit.kinks, fit.begins, np.fmin(law.between(a, b), b))
    return replace(fit, begins=begins, brackets=np.column_stack([a, b]))


def _levels(cls: CheckedClass, sample: Sample) -> Candidates:
    """For constants, one member for each largest set of points whose bands overlap."""
    low, high = sample.y - sample.tol, sample.y + sample.tol
    order = np.argsort(np.concatenate([low, high]), kind="stable")
    peaks = np.flatnonzero((order[:-1] < len(low)) & (order[1:] >= len(low)))
    floor, ceiling = order[peaks], order[peaks + 1] - len(low)
    pairs = sample[np.column_stack([floor, ceiling])]
    members = cls.fit_batch(np.tile([0.0, 1.0], (len(peaks), 1)), pairs.y, pairs.tol).members
    first, stop = np.searchsorted(low[floor], low), np.searchsorted(low[floor], high, side="right")
    every = np.arange(len(peaks))
    return Candidates(members, [every[i:j] for i, j in zip(first.tolist(), stop.tolist(), strict=True)])


def _extended_runs(cls: CheckedClass, sample: Sample, most: int) -> Candidates:
    """Fit the longest run that no candidate explains, and refit on all that it matches; repeat."""
    runs = cut_runs(cls, sample)
    explained, matches = np.zeros(len(sample), dtype=bool), []
    members: list[Floats] = []
    for run in np.argsort(runs.starts - runs.stops, kind="stable").tolist():
        inside = slice(runs.starts[run], runs.stops[run])
        accidental = runs.stops[run] - runs.starts[run] <= cls.freedom
        if len(members) == most or (accidental and len(members) >= most // 4):
            break
        if runs.fitted[run] and explained[inside].mean() <= 0.5:
            member, matched = _extended(cls, sample, runs.members[run])
            explained |= matched
            members.append(member)
            matches.append(np.flatnonzero(matched))
    point = np.concatenate([np.empty(0, dtype=np.int64), *matches])
    candidate = spread_out(np.array([len(found) for found in matches], dtype=np.int64))[0]
    ends = np.bincount(point, minlength=len(sample)).cumsum()[:-1]
    return Candidates(np.array(members), np.split(candidate[np.argsort(point, kind="stable")], ends))


def _extended(cls: CheckedClass, sample: Sample, member: Floats) -> tuple[Floats, Bools]:
    """A member from a short run drifts beyond it, so take in near misses for as long as that gains."""
    gap = np.abs(cls.evaluate(member, sample.x) - sample.y)
    for reach in (16, 4, 2, 1.25):
        while (near := gap <= reach * sample.tol).sum() > (gap <= sample.tol).sum():
            fit = fit_ranges(cls, sample[near], np.array([0]), np.array([near.sum()]))
            if not fit.consistent[0]:
                break
            member = fit.members[0]
            gap = np.abs(cls.evaluate(member, sample.x) - sample.y)
    return member, gap <= sample.tol


def _best_pieces(candidates: Candidates, weights: Ints, pieces: int, price: int) -> tuple[int, Ints, Ints]:
    """By dynamic programming: the most weight matched, and each piece's candidate and first point.

    Column j of each table is about functions of at most j + 1 pieces.
    """
    ending, began = np.zeros((2, len(candidates.members), pieces), dtype=np.int32)
    last_candidate, last_start = np.zeros((2, len(weights) + 1, pieces), dtype=np.int32)
    best, columns = np.zeros(pieces + 1, dtype=np.int32), np.arange(pieces)
    for i, (matching, weight) in enumerate(zip(candidates.matching, weights.tolist(), strict=True)):
        last_candidate[i + 1], last_start[i + 1] = last_candidate[i], last_start[i]
        if len(matching):
            going_on = ending[matching]
            began[matching] = np.where((best[:-1] > going_on) | (going_on == 0), i, began[matching])
            score = ending[matching] = np.maximum(going_on, best[:-1]) + weight
            winner = score.argmax(axis=0)
            gains = columns[score[winner, columns] > best[1:]]
            leader = matching[winner[gains]]
            best[gains + 1], last_candidate[i + 1, gains] = ending[leader, gains], leader
            last_start[i + 1, gains] = began[leader, gains]
    chosen, stop = [], len(weights)
    for column in range(int((best[1:] - price * columns).argmax()), -1, -1):
        chosen.append((last_candidate[stop, column], stop := int(last_start[stop, column])))
        if not any(map(len, candidates.matching[:stop])):
            break
    candidate, start = np.array(chosen[::-1], dtype=np.int64).T
    return int(best[-1]), candidate, start
