"""The k pieces that match the most points of a sample with glitches, and a bound on how few they can miss."""

from dataclasses import dataclass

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


def robust_fit(study: Study, sample: Sample, weights: Ints, pieces: int) -> Assembly | None:
    """The best fit from the candidates that a sorted sample suggests; None if no point fits a member."""
    cls, x = study.cls, sample.x
    candidates = _levels(cls, sample) if cls.degree == 0 else _extended_runs(cls, sample, 4 * pieces + 16)
    if not len(candidates.members):
        return None
    # Off a table, a piece that gains only the points that any member fits is chasing glitches.
    _, chosen, starts = _best_pieces(candidates, weights, pieces, 0 if study.whole_table else cls.freedom)
    members = candidates.members[chosen]
    owner = np.searchsorted(starts[1:], np.arange(len(x)), side="right")
    matched = np.flatnonzero(cls.matches(members[owner], *sample[:, None])[:, 0])
    before = np.append(0, matched)[np.searchsorted(matched, starts)]
    a, b = x[before], x[starts]
    knots = find_knots(cls, np.roll(members, 1, axis=0), members, a, b, sample.tol[starts])
    middle = study.law.between(a, b)
    begins = np.where(knots.found, np.clip(knots.centre, np.nextafter(a, b), b), np.fmin(middle, b))
    return Assembly(members, begins, np.column_stack([a, b]), knots.found)


def fewest_misses(study: Study, sample: Sample, weights: Ints, pieces: int, fit: Assembly | None) -> int:
    """A weight that every function of so many pieces provably misses. It is exact for constants."""
    if study.cls.degree == 0:
        return int(weights.sum()) - _best_pieces(_levels(study.cls, sample), weights, pieces, 0)[0]
    runs = cut_runs(study.cls, sample)
    bound = max(int(weights[runs.starts[runs.impossible]].sum()), (runs.proved_breaks - pieces + 2) // 2)
    if fit is None:
        return bound
    piece = np.searchsorted(fit.begins[1:], sample.x, side="right")
    return max(bound, _packing(study.cls, sample, fit.misses(study, sample), piece, pieces))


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
    explained, members, matches = np.zeros(len(sample), dtype=bool), [], []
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
        chosen.append((last_candidate[stop, column], stop := last_start[stop, column]))
        if not any(map(len, candidates.matching[:stop])):
            break
    candidate, start = np.array(chosen[::-1], dtype=np.int64).T
    return int(best[-1]), candidate, start


def _packing(cls: CheckedClass, sample: Sample, missed: Bools, piece: Ints, pieces: int) -> int:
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
    starts, ends = np.sort(index[:, 0]), np.sort(index[:, -1])
    depth = np.sort(np.arange(1, len(index) + 1) - np.searchsorted(ends, starts))[::-1]
    return len(index) - int(depth[: pieces - 1].sum())
