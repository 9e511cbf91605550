"""Primes, which the block designs are built on."""

import math
from collections.abc import Iterator


def primes(least: int, most: float, growth: float, modulus: int = 2) -> Iterator[int]:
    """Primes of the form k * modulus - 1, from `least` to `most`, each at least `growth` times the last."""
    candidate = least
    while candidate <= most:
        if (candidate + 1) % modulus == 0 and all(candidate % d for d in range(2, math.isqrt(candidate) + 1)):
            yield candidate
            candidate = int(candidate * growth)
        candidate += 1
