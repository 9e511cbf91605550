"""Functions of many variables whose shares are known, with the hard instances of Bogdanov and Taschin."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from funcprobe.arrays import Floats

__all__ = [
    "KnownShare",
    "hidden_direction",
    "ishigami",
    "majority",
    "monomials",
    "near_linear",
    "noisy_dictator",
    "sparse_mix",
    "tribes",
]


@dataclass(frozen=True)
class KnownShare:
    """A function of `n` inputs. `linearity(known, known.n, **known.options)` estimates `share`."""

    f: Callable[[Any], Floats]
    n: int
    share: float
    variance: float
    options: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, x: Any) -> Floats:
        return self.f(x)


def majority(n: int) -> KnownShare:
    """The sign of the sum. If n is even, the last input is left out."""
    odd = n - 1 + n % 2
    slope = math.exp(math.lgamma(odd) - 2 * math.lgamma((odd + 1) / 2) - (odd - 1) * math.log(2))
    ones = np.ones(odd)
    return KnownShare(lambda x: np.sign(x[:, :odd] @ ones), n, odd * slope**2, 1.0)


def tribes(n: int, width: int = 4, count: int = 5) -> KnownShare:
    """1 if in some one of `count` groups all `width` inputs are 1, and otherwise -1."""
    fails = 1 - 0.5**width
    slope, variance = 2 * 0.5**width * fails ** (count - 1), 4 * fails**count * (1 - fails**count)

    def f(x: Floats) -> Floats:
        return np.asarray(x[:, : width * count].reshape(-1, count, width).min(axis=2).max(axis=1), float)

    return KnownShare(f, n, width * count * slope**2 / variance, variance)


def monomials(n: int, weights: Mapping[tuple[int, ...], float], level: int = 1) -> KnownShare:
    """A sum of products of inputs, each with its weight: the square of its coefficient."""
    variance = sum(weights.values())
    share = sum(weight for inputs, weight in weights.items() if len(inputs) == level) / variance

    def f(x: Floats) -> Floats:
        return np.asarray(sum(math.sqrt(w) * x[:, list(own)].prod(axis=1) for own, w in weights.items()))

    return KnownShare(f, n, share, variance, {"level": level})


def sparse_mix(n: int, level: int = 1) -> KnownShare:
    """Half of the variance is on level 1, 30% on level 2 and 20% on level 3."""
    return monomials(n, {(0,): 0.5, (1, 2): 0.3, (3, 4, 5): 0.2}, level)


def near_linear(n: int, interaction: float = 0.01) -> KnownShare:
    """The sum of all the inputs, and one product that carries `interaction` of the variance."""
    slopes = np.full(n, math.sqrt((1 - interaction) / n))
    return KnownShare(
        lambda x: x @ slopes + math.sqrt(interaction) * x[:, 0] * x[:, 1], n, 1 - interaction, 1
    )


def ishigami(n: int) -> KnownShare:
    """Ishigami and Homma's function of the first, middle and last of n inputs, uniform on (-π, π)."""
    from scipy.stats import uniform

    additive, mixed = 49 / 8 + (1 + math.pi**4 / 50) ** 2 / 2, 0.08 * math.pi**8 / 225

    def f(x: Floats) -> Floats:
        return np.asarray(np.sin(x[:, 0]) * (1 + 0.1 * x[:, -1] ** 4) + 7 * np.sin(x[:, n // 2]) ** 2)

    law = uniform(-math.pi, 2 * math.pi)
    return KnownShare(f, n, additive / (additive + mixed), additive + mixed, {"inputs": law})


def noisy_dictator(n: int, bias: float = 0.7, seed: int = 0) -> KnownShare:
    """Theorem 3.8: each value is a coin, tossed once, whose mean is `bias` times the first input.

    Telling biases 5 eps apart takes about 1 / eps^2 queries. The share is right to about 2^(-n/2).
    """
    chance = _fixed_chance(n, seed)
    return KnownShare(lambda x: np.where(2 * chance(x) - 1 < bias * x[:, 0], 1.0, -1.0), n, bias**2, 1.0)


def hidden_direction(n: int, signal: float = 0.1, seed: int = 0) -> KnownShare:
    """Theorem 5.2: the sign of a random linear function, of variance `signal`, plus fixed noise.

    It looks random in fewer than about sqrt(n) / signal samples. The share is right to about 1 / n.
    """
    from scipy.special import ndtri

    direction, chance = np.random.default_rng([seed, 1]).standard_normal(n), _fixed_chance(n, seed)
    slopes, noise = direction * math.sqrt(signal / n), math.sqrt(1 - signal)
    weight = float(slopes @ slopes)
    share = 2 / math.pi * weight / (weight + noise**2)
    return KnownShare(lambda x: np.sign(x @ slopes + noise * ndtri(chance(x))), n, share, 1.0)


def _fixed_chance(n: int, seed: int) -> Callable[[Floats], Floats]:
    """A hash of a point of the cube that passes for an independent uniform number in (0, 1)."""
    keys = np.random.default_rng(seed).integers(2**64, size=-(-n // 8), dtype=np.uint64)

    def chance(x: Floats) -> Floats:
        word = np.packbits(x > 0, axis=1) @ keys
        for factor in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):  # the finaliser of MurmurHash3
            word = (word ^ word >> np.uint64(33)) * np.uint64(factor)
        return np.asarray(((word >> np.uint64(12)) + 0.5) / 2**52)

    return chance
