"""Finding the inputs that matter most among many, by halving. It steers sampling, and proves nothing."""

import numpy as np

from funcprobe import Floats, Ints, Probe, Problem

_PAIRS, _TRACED = 16, 4  # in a round
_MOST_HELD = 2**23  # coordinates of the pairs' first points


def influential(problem: Problem, probe: Probe, most: int) -> Ints:
    """Up to `most` inputs that were seen to move f. If they are fewer, no other was seen to.

    Each round draws pairs of points that agree on the inputs found so far, and traces the largest
    changes of f back to one input each.
    """
    n, pairs = problem.n, min(_PAIRS, _MOST_HELD // problem.n)
    found: list[int] = []
    affordable = pairs >= _TRACED and 8 * most * (n.bit_length() + _PAIRS) <= probe.remaining
    negligible = 0.0
    while affordable and len(found) < most:
        first, second = problem.law.draw(probe.rng, pairs), problem.law.draw(probe.rng, pairs)
        second[:, found] = first[:, found]
        ends = np.stack([probe.ask(first), probe.ask(second)])
        changes = (ends[1] - ends[0]) ** 2
        negligible = negligible or problem.eps / 100 * changes.mean()
        if changes.mean() <= negligible:
            break
        largest = np.argsort(-(changes / changes.max()).round(6), kind="stable")[
            :_TRACED
        ]  # rounding must not break a tie
        largest = largest[changes[largest] > negligible]
        before = len(found)
        found = list(dict.fromkeys(found + _trace(probe, first[largest], second[largest], ends[:, largest])))
        if len(found) == before:  # f is noisy, or the changes are lost in rounding
            break
    return np.array(found[:most], dtype=np.int64)


def _trace(probe: Probe, first: Floats, second: Floats, ends: Floats) -> list[int]:
    """On the path that turns each first point into its second an input at a time, a step that changes f."""
    rows, n = first.shape
    places, each = np.array([[0] * rows, [n] * rows]), np.arange(rows)
    while (places[1] - places[0] > 1).any():
        middle = places.sum(axis=0) // 2
        y = probe.ask(np.where(np.arange(n) < middle[:, None], second, first))
        # The end to replace is the one that leaves the larger change. Rounding must not break a tie.
        upper = (np.abs(y - ends[0]) > (1 + 1e-6) * np.abs(ends[1] - y)) & (middle > places[0])
        places[upper.astype(int), each], ends[upper.astype(int), each] = middle, y
    return [int(place) for place in places[0]]
