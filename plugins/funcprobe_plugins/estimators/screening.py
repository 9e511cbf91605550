"""Finding the inputs that matter most among many, by halving. It steers sampling, and proves nothing."""

import numpy as np

from funcprobe import Floats, Ints, Probe, Problem

_PAIRS = 8


def influential(problem: Problem, probe: Probe, most: int, *, only: bool) -> Ints:
    """Up to `most` inputs that were seen to move f most. With `only`, none if more than those moved it."""
    none = np.empty(0, np.int64)
    if 4 * _PAIRS * most * problem.n.bit_length() > probe.remaining or problem.n * _PAIRS > 2**24:
        return none
    base, other = (problem.law.draw(probe.rng, _PAIRS) for _ in range(2))
    y = probe.ask(base)
    negligible = problem.eps / 100 * np.mean((probe.ask(other) - y) ** 2)

    def effect(group: Ints) -> float:
        mixed: Floats = base.copy()
        mixed[:, group] = other[:, group]
        return float(np.mean((probe.ask(mixed) - y) ** 2))

    groups = [(np.inf, np.arange(problem.n))]
    while any(len(group) > 1 for _, group in groups):
        halves = (half for _, group in groups if len(group) > 1 for half in np.array_split(group, 2))
        groups = [pair for pair in groups if len(pair[1]) == 1] + [(effect(half), half) for half in halves]
        groups = sorted((pair for pair in groups if pair[0] > negligible), key=lambda pair: -pair[0])
        if only and len(groups) > most:
            return none
        del groups[most:]
    return np.sort(np.concatenate([none, *(group for _, group in groups)]))
