"""Anchors and their neighbours, in batches. A row is an anchor, then points within δ of it in quantiles."""

from collections.abc import Iterator

import numpy as np

from funcprobe.arrays import Floats, Ints
from funcprobe.oracles.oracle import TableOracle
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.study import Study

_FIRST_BATCH, _LARGEST_BATCH = 2**12, 2**16  # points; small at first, as noise is rejected at once


def windows(study: Study, delta: float, m: int, ell: int) -> Iterator[Sample]:
    """Section 3: uniform anchors, each with ℓ uniform points of its window, cut at the domain's ends."""
    for rows in _batches(m, ell + 1):
        u = study.rng.random((rows, ell + 1))
        low, high = np.maximum(u[:, :1] - delta, 0), np.minimum(u[:, :1] + delta, 1)
        u[:, 1:] *= high - low
        u[:, 1:] += low
        yield study.ask(study.law.at(u))


def chosen_pairs(study: Study, delta: float, m: int) -> Iterator[Sample]:
    """Section 4, active: an anchor that is uniform on (δ, 1 - δ), and one point of its window."""
    for rows in _batches(m, 2):
        anchors = study.rng.uniform(delta, 1 - delta, rows)
        u = np.column_stack([anchors, anchors + study.rng.uniform(-delta, delta, rows)])
        yield study.ask(study.law.at(u))


def found_pairs(study: Study, delta: float, m: int, block: int, blocks: int) -> Iterator[Sample]:
    """Section 4, passive: up to m such pairs, found among independent points that are all labelled."""
    at = study.tolerance.at
    for rows in _batches(blocks, block):
        u = study.rng.random((rows, block))
        pairs = birthday_pairs(u, delta, study.rng)[:m]
        if isinstance(study.oracle, TableOracle):  # the labels are all there, and only the pairs matter
            yield study.ask(study.law.at(u.take(pairs)))
        else:
            x = study.law.at(u)
            x, y = x.take(pairs), study.oracle(x).take(pairs)
            yield Sample(x, y, at(x, y))
        if not (m := m - len(pairs)):
            return


def birthday_pairs(u: Floats, delta: float, rng: np.random.Generator) -> Ints:
    """At most one pair from each row, as flat indices into `u`, whose two halves this sorts in place.

    The anchor is a point of the first half with no other within 2δ, so that windows are disjoint.
    Measured around a circle, no place is special. Both make the pair exactly uniform.
    """
    size, half = u.shape[1], u.shape[1] // 2
    u[:, :half].sort()
    u[:, half:].sort()
    ring = np.column_stack([u[:, half - 1] - 1, u[:, :half], u[:, 0] + 1])
    apart = np.diff(ring) >= 2 * delta
    alone = apart[:, :-1] & apart[:, 1:]
    shift = 4 * np.arange(len(u))[:, None]  # lays the rows end to end, for a single search
    nearest = np.searchsorted((ring + (shift + delta)).ravel(), u[:, half:] + shift)
    row, column = np.nonzero(np.abs(ring.take(nearest) - u[:, half:]) < delta)
    anchor = (nearest[row, column] % (half + 2) - 1) % half
    hits = rng.permutation(np.flatnonzero(alone[row, anchor]))
    hits = hits[np.unique(row[hits], return_index=True)[1]]
    pairs = row[hits, None] * size + np.column_stack([anchor[hits], half + column[hits]])
    inside: Ints = pairs[np.abs(u.take(pairs[:, 0]) - 0.5) < 0.5 - delta]
    return inside


def _batches(rows: int, width: int) -> Iterator[int]:
    points = _FIRST_BATCH
    while rows:
        batch = min(rows, max(1, points // width))
        yield batch
        rows, points = rows - batch, min(2 * points, _LARGEST_BATCH)
