"""Finding the few inputs that matter among many, by halving."""

import numpy as np

from funcprobe import Floats, Ints, Probe, Problem

MOST_FOUND = 8
_PAIRS = 8


def influential(problem: Problem, probe: Probe) -> Ints | None:
    """The inputs that were seen to move f, or None if they are many or none. It is a guess, never a proof."""
    if 4 * _PAIRS * MOST_FOUND * problem.n.bit_length() > probe.remaining or problem.n * _PAIRS > 2**24:
        return None
    base, other = (problem.law.draw(probe.rng, _PAIRS) for _ in range(2))
    y = probe.ask(base)
    negligible = problem.eps / 100 * np.mean((probe.ask(other) - y) ** 2)

    def moves(group: Ints) -> bool:
        mixed: Floats = base.copy()
        mixed[:, group] = other[:, group]
        return bool(np.mean((probe.ask(mixed) - y) ** 2) > negligible)

    groups = [np.arange(problem.n)]
    while 0 < len(groups) <= MOST_FOUND:
        found = [group for group in groups if len(group) == 1]
        if len(found) == len(groups):
            return np.sort(np.concatenate(found))
        halves = (half for group in groups if len(group) > 1 for half in np.array_split(group, 2))
        groups = found + list(filter(moves, halves))
    return None
