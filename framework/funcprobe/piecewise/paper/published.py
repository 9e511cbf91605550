"""The (queries, samples) that the paper's own proofs need, at its error rate of 1/3.

The paper leaves its numerical constants open. These are the ones that its inequalities call for.
"""

import math

from funcprobe.piecewise.paper.bounds import Scale, block_size


def active(scale: Scale, dimension: float) -> tuple[int, int]:
    """Theorem 1."""
    if scale.pieces < 80 / scale.eps:
        return learn(scale, dimension)
    m = math.ceil(3 * 65 * 33**2 * math.log(12) / scale.eps**4)
    deviation, ell = scale.eps**4 / (65 * 68 * 33), math.ceil(dimension)
    while (
        needed := 4 * (dimension * math.log(2 * math.e * ell / dimension) + math.log(96 * m)) / deviation
    ) > ell:
        ell = math.ceil(needed)
    return m * (ell + 1), m + math.ceil(max(2 * ell, 8 * math.log(12 * m)) / scale.delta)


def constant_active(scale: Scale, dimension: float) -> tuple[int, int]:
    """Theorem 2, active."""
    if scale.pieces < 80 / scale.eps:
        return learn(scale, dimension)
    pairs = math.ceil(2 * 65 * 16**2 * math.log(6) / scale.eps**4)
    return 2 * pairs, 4 * block_size(scale) * pairs


def constant_passive(scale: Scale, dimension: float) -> tuple[int, int]:
    """Theorem 2, passive."""
    samples = constant_active(scale, dimension)[1]
    return samples, samples


def learn(scale: Scale, dimension: float) -> tuple[int, int]:
    """The end of Section 3, with the VC bound 8D/e · log2(13/e) for the error e = eps/4."""
    whole = 4 * dimension * scale.pieces * math.log2(2 * math.e * scale.pieces)
    points = math.ceil(32 * whole / scale.eps * math.log2(52 / scale.eps)) + math.ceil(22 / scale.eps)
    return points, points


def interpolate(scale: Scale, dimension: float) -> tuple[int, int]:
    """Section 5."""
    points = int(dimension) + math.ceil(math.log(3) / scale.eps)
    return points, points
