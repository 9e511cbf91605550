"""Functions with known pieces, shared by the tests and the benchmarks."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np

TAX_BRACKETS = np.array([0, 11_600, 47_150, 100_525, 191_950, 243_725, 609_350])  # United States, 2024
TAX_RATES = np.array([0.10, 0.12, 0.22, 0.24, 0.32, 0.35, 0.37])


def scrambled(integers, key=0):
    """Numbers in [0, 1) that look independent."""
    bits = np.atleast_1d(integers).astype(np.uint64) + np.uint64(key * 7919 + 1)
    for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        bits = bits * np.uint64(factor)
        bits ^= bits >> np.uint64(31)
    return (bits / 2.0**64).reshape(np.shape(integers))


def random_edges(pieces, seed=0):
    return np.concatenate([[0], np.sort(np.random.default_rng(seed).random(pieces - 1)), [1]])


def polynomials(pieces, degree=0, *, equal=True, span=1.0, alternating=False, seed=0):
    """So many pieces in (0, span), the last of which goes on flat to 1."""
    edges = None if equal else np.append(span * random_edges(pieces, seed)[:-1], 1)

    def f(x):
        if equal:
            scaled = x * (pieces / span)
            piece = np.minimum(scaled, pieces - 1).astype(np.int64)
            u = np.where(piece == pieces - 1, 0, scaled - piece)
        else:
            piece = np.searchsorted(edges, x, side="right") - 1
            u = (x - edges[piece]) / (edges[piece + 1] - edges[piece])
        if alternating:
            return piece % 2 * 1.0
        return sum(scrambled(piece, 100 * seed + power) * u**power for power in range(degree + 1))

    return f


def with_glitches(f, share, scattered=True):
    """f, but noise at this share of the inputs: all over, or at the start of (0, 1)."""

    def glitchy(x):
        bits = np.asarray(x, dtype=float).view(np.uint64)
        return np.where((scrambled(bits, 1) if scattered else x) < share, 5 + scrambled(bits, 2), f(x))

    return glitchy


def tax(income):
    above = np.maximum(np.asarray(income)[..., None] - TAX_BRACKETS, 0)
    return np.round(above @ np.diff(TAX_RATES, prepend=0), 2)


def utc_offset(zone):
    place = ZoneInfo(zone)
    return lambda seconds: datetime.fromtimestamp(seconds, place).utcoffset().total_seconds()


def years(first, last):
    return tuple(datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (first, last))


def relu_network(seed, width=32):
    """A network of two hidden layers on (-3, 3), and the exact places of its kinks."""
    rng = np.random.default_rng(seed)
    w1, b1, b2, w3 = rng.normal(size=(4, width))
    w2 = rng.normal(size=(width, width)) / np.sqrt(width)

    def second(x):
        return np.maximum(np.multiply.outer(x, w1) + b1, 0) @ w2 + b2

    first = np.sort(np.clip(np.append(-b1 / w1, [-3, 3]), -3, 3))
    level = second(first)
    part, unit = np.nonzero(level[:-1] * level[1:] < 0)
    crossings = first[part] + np.diff(first)[part] * level[part, unit] / -np.diff(level, axis=0)[part, unit]
    return lambda x: np.maximum(second(x), 0) @ w3, np.sort(np.append(first[np.abs(first) < 3], crossings))


def table(rows, pieces, kind, seed=0):
    """Uneven x, values, the class and the first row of each piece but the first."""
    from scipy.interpolate import CubicSpline

    rng = np.random.default_rng(seed)
    x = np.cumsum(rng.uniform(0.1, 1.9, rows))
    x = 1 + x / x[-1]
    cuts = ((np.arange(1, pieces) + rng.uniform(-0.3, 0.3, pieces - 1)) * rows / pieces).astype(int)
    piece = np.repeat(np.arange(pieces), np.diff(cuts, prepend=0, append=rows))
    edges, c = np.concatenate([[1], x[cuts], [2]]), rng.normal(size=(4, pieces + 1))
    u = (x - edges[piece]) / np.diff(edges)[piece]
    name, values = {
        "constants": ("constant", lambda: c[0][piece]),
        "cubics": ("polynomial(3)", lambda: sum(c[j][piece] * u**j for j in range(4))),
        "spline": ("polynomial(3)", lambda: CubicSpline(edges, c[0], bc_type="natural")(x)),
        "sines": ("shifted-sine", lambda: np.sin(x + 3 * c[0][piece])),
        "gaussians": ("gaussian", lambda: np.exp(-((x - 2 * c[0][piece]) ** 2) / 2) / np.sqrt(2 * np.pi)),
        "formula": ("a*log(x) + b/x", lambda: c[0][piece] * np.log(x) + c[1][piece] / x),
    }[kind]
    return x, values(), name, cuts
