from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import funcprobe as fp
from funcprobe.piecewise.runs import cut_runs
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.sketch import sketch_of


def greedy_starts(cls, sample, first, stop):
    starts = [first]
    for last in range(first + 1, stop):
        if cls.fit(*sample[starts[-1] : last + 1]).status != "consistent":
            starts.append(last)
    return starts


def wandering(seed, size):
    rng = np.random.default_rng(seed)
    y = np.cumsum(rng.normal(size=size) * rng.choice([0, 0.05, 3], size, p=[0.48, 0.5, 0.02]))
    return Sample(np.cumsum(rng.uniform(0.1, 1, size)), y, rng.uniform(0.05, 0.2, size))


@given(st.integers(0, 2), st.integers(0, 10**6), st.integers(1, 120), st.integers(1, 3))
def test_batched_runs_are_the_greedy_ones(degree, seed, size, windows):
    cls, sample = fp.function_class(f"polynomial({degree})"), wandering(seed, size)
    edges = np.unique(np.linspace(0, size, windows + 1).astype(int))
    runs = cut_runs(cls, sample, edges)
    assert runs.starts.tolist() == [
        i for window in pairwise(edges) for i in greedy_starts(cls, sample, *window)
    ]
    assert runs.proved_breaks == len(runs) - (len(edges) - 1)
    for first, last in runs.proofs:
        assert cls.fit(*sample[first : last + 1]).status == "inconsistent"


@given(st.integers(0, 2), st.integers(0, 10**6))
def test_the_earliest_cuts_are_the_greedy_ones_from_the_right(degree, seed):
    cls, sample = fp.function_class(f"polynomial({degree})"), wandering(seed, 60)
    mirrored = Sample(-sample.x[::-1], sample.y[::-1], sample.tol[::-1])
    expected = [0, *(60 - start for start in greedy_starts(cls, mirrored, 0, 60)[:0:-1])]
    assert sketch_of(cls, sample).earliest.tolist() == expected
