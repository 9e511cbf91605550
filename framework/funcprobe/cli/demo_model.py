"""The demo's model of many inputs: a small network, trained on the spot."""

import numpy as np

import funcprobe as fp
from funcprobe.arrays import Floats

_INPUTS, _HIDDEN, _SAMPLES = 2000, 16, 1000


def model_example() -> tuple[str, fp.Linearity]:
    """A title, and the linear share of a network that learned to tell two kinds of bit strings apart."""
    rng = np.random.default_rng(0)
    # Each kind has four prototypes, and a sample is one of them with 30% of its bits flipped.
    prototypes, kinds = rng.choice([-1.0, 1.0], (8, _INPUTS)), rng.integers(8, size=_SAMPLES)
    x = prototypes[kinds] * np.where(rng.random((_SAMPLES, _INPUTS)) < 0.3, -1, 1)
    inner = rng.standard_normal((_INPUTS, _HIDDEN)) / np.sqrt(_INPUTS)
    outer = rng.standard_normal(_HIDDEN) / np.sqrt(_HIDDEN)

    def network(points: Floats) -> Floats:
        return np.asarray(1 / (1 + np.exp(-np.maximum(points @ inner, 0) @ outer)))

    for _ in range(30):  # gradient descent on the logistic loss
        hidden = np.maximum(x @ inner, 0)
        errors = (1 / (1 + np.exp(-hidden @ outer)) - kinds % 2) / _SAMPLES
        inner -= 0.5 * x.T @ (np.outer(errors, outer) * (hidden > 0))
        outer -= 0.5 * errors @ hidden
    title = f"A ReLU network of {_INPUTS:,} inputs, just trained: could a linear model explain it?"
    return title, fp.linearity(network, _INPUTS, rng=0)
