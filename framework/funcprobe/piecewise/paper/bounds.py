"""The sample sizes that docs/paper-proofs.md proves, for the paper's own statistics and threshold."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from funcprobe.arrays import Floats
from funcprobe.stats.binomial import at_least, at_most

_BERRY_ESSEEN = 0.4748
_TAU = np.geomspace(1e-4, 0.49, 400)  # any grid gives a valid bound
_SHORTAGE = 1e-9  # the chance that a passive sample holds too few pairs


@dataclass(frozen=True)
class Scale:
    """The window and the levels of noise sensitivity for k pieces. Rationals keep a tie a tie."""

    pieces: int
    eps: float

    @property
    def delta(self) -> Fraction:
        return Fraction(str(self.eps)) ** 2 / (32 * self.pieces)

    @property
    def member(self) -> Fraction:
        """The most that k pieces can have (Lemma 1)."""
        return (self.pieces - 1) * self.delta / 2

    @property
    def threshold(self) -> Fraction:
        return self.member * (1 + Fraction(str(self.eps)) / 8)

    @property
    def pair_threshold(self) -> Fraction:
        """The threshold on the share of unequal pairs, which avoid the domain's ends."""
        return self.threshold / (1 - 2 * self.delta)

    def far(self, psi: Floats = _TAU, tent: Floats | float = 1.0) -> Floats:
        """The least mean of a statistic on eps-far functions. The defaults are those of pairs."""
        level = float(self.member) * np.maximum(tent - 4 * _TAU**2, 0)
        b = 1 + 2 * float(self.delta) - self.eps
        root = 2 * level / (np.sqrt(b * b + 4 * level / psi) + b)
        least: Floats = np.where(root >= level, root, 0).max(axis=-1)
        return least


@lru_cache(maxsize=256)
def window_sizes(scale: Scale, alpha: float, freedom: int) -> tuple[int, int]:
    """The anchors m and neighbours ℓ of Section 3 that need the fewest queries."""
    least = max(1, freedom - 1)
    ell = 2 * np.unique(np.rint(np.geomspace(least, least + 16 / scale.eps, 96)))
    # The sizes at the paper's smallest k serve for every larger k, so the cost is one number.
    smallest = Scale(min(scale.pieces, math.ceil(80 / scale.eps)), scale.eps)
    m = np.maximum(_anchors(smallest, alpha, ell), _anchors(scale, alpha, ell))
    best = int((m * (ell + 1)).argmin())
    return int(m[best]), int(ell[best])


@lru_cache(maxsize=256)
def pair_count(scale: Scale, alpha: float) -> int:
    """A number of pairs m' at which both exact binomial tails of Section 4 are at most alpha."""
    inside = float(1 - 2 * scale.delta)
    member, far = float(scale.member) / inside, float(scale.far()) / inside

    def pairs(allowed: int) -> int:
        # The tails are a sawtooth in m', so search over the allowed mismatches instead.
        return math.ceil(allowed / scale.pair_threshold)

    def serves(allowed: int) -> bool:
        trials = float(pairs(allowed))
        return bool(at_least(allowed + 1, trials, member) <= alpha and at_most(allowed, trials, far) <= alpha)

    low, high = 0, 1
    while not serves(high):
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if serves(middle) else (middle, high)
    return pairs(high)


def block_size(scale: Scale) -> int:
    """The paper's n: so many points usually hold a pair within δ."""
    return 1 + math.ceil(2 * math.sqrt(math.ceil(1 / scale.delta)))


def block_count(scale: Scale, pairs: int) -> int:
    """Blocks that all but surely yield this many pairs, by Chernoff's bound."""
    delta, n = float(scale.delta), block_size(scale)
    half = n // 2
    success = (1 - 2 * delta) * (1 - 4 * delta * (half - 1)) * -math.expm1(-2 * delta * half * (n - half))
    log = -math.log(_SHORTAGE)
    return math.ceil((pairs + log + math.sqrt(log * (log + 2 * pairs))) / success)


@lru_cache(maxsize=256)
def learning_sizes(pieces: int, eps: float, alpha: float, determining: int) -> tuple[int, int]:
    """Points to learn from and points to validate on, if `determining` points fix a member."""
    from scipy.special import gammainccinv

    allowed = np.unique(np.rint(np.geomspace(1, 1e5, 40)))[:, None]
    checks, error = np.ceil(2 * allowed / eps * (1 + 1e-12)), eps / 2 * np.linspace(0.04, 0.99, 20)
    left = alpha - at_least(allowed + 1, checks, error)  # of alpha, for the fit to err on more than `error`
    usable = (left > 0) & (at_most(np.floor(eps * checks / 2), checks, eps) <= alpha)
    checks, error, left = (np.broadcast_to(grid, usable.shape)[usable] for grid in (checks, error, left))
    points = np.full(len(left), 1e60)
    for _ in range(4):  # it falls towards the least solution, so every step is one
        points = np.ceil(
            gammainccinv(pieces * determining + 1, left / np.sqrt(2 * np.pi * (points + 1))) / error
        )
    best = (points + checks).argmin()
    return int(points[best]), int(checks[best])


def empirical_minimum(ell: Floats, q: Floats) -> Floats:
    """ψ(q) = E min(B, ℓ - B)/ℓ, for B binomial with an even number ℓ of trials."""
    return q - 2 * q * at_least(ell / 2, ell - 1, q) + at_least(ell / 2 + 1, ell, q)


def _anchors(scale: Scale, alpha: float, ell: Floats) -> Floats:
    """For each ℓ, an m at which neither members nor far functions cross the threshold too often."""
    clipped = scale.pieces * scale.delta / 2  # windows cut at the domain's ends cost one more break
    gap, variance = float(scale.threshold - clipped), float(clipped) * (16 + 11 / ell) / 27
    low, high = np.zeros(len(ell)), np.ceil(-math.log(alpha) / (variance * _bennett(gap / variance)))
    for _ in range(24):
        middle = np.ceil((low + high) / 2)
        serves = _normal_tail(middle * gap, middle * variance) <= alpha
        low, high = np.where(serves, low, middle), np.where(serves, middle, high)
    threshold = float(scale.threshold)
    far = np.maximum(scale.far(empirical_minimum(ell[:, None], _TAU), (ell / (ell + 1))[:, None]), threshold)
    with np.errstate(divide="ignore"):
        return np.maximum(high, np.ceil(-math.log(alpha) / np.abs(far * _bennett(threshold / far - 1))))


def _bennett(u: Floats) -> Floats:
    return (1 + u) * np.log1p(u) - u


def _normal_tail(excess: Floats, variance: Floats) -> Floats:
    """How often a sum of terms in [0, 1], with at most this variance, exceeds its mean by `excess`."""
    from scipy.special import ndtr

    # The true deviation lies in one of these cells. Cantelli serves the small ones, Berry-Esseen the rest.
    edges = np.sqrt(variance)[:, None] * np.linspace(1e-12, 1, 129)
    z = excess[:, None] / edges[:, 1:]
    tail: Floats = np.minimum(1 / (1 + z * z), ndtr(-z) + _BERRY_ESSEEN / edges[:, :-1]).max(axis=1)
    return tail
