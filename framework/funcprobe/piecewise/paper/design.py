"""What a tester of fixed size will do, known before its first query."""

import math
from dataclasses import dataclass
from typing import Any, Self

from funcprobe.arguments import whole
from funcprobe.classes.checked import CheckedClass
from funcprobe.errors import InputError
from funcprobe.oracles.meter import TRIAL_QUERIES
from funcprobe.piecewise.paper import bounds
from funcprobe.piecewise.paper.bounds import Scale
from funcprobe.piecewise.tolerance import PILOT_QUERIES
from funcprobe.stats.binomial import clean_run

GUARD_SHARE = 0.001  # of alpha; the guard's cost grows only with its logarithm
LEAST_LOCAL_EPS = 0.001  # where the local testers already need 1e16 queries
LEAST_EPS = 1e-12
MAX_ELL = 10**4
MAX_HELD = 5 * 10**7  # points in memory at once


@dataclass(frozen=True)
class Task:
    """A question, with the sizes m and ℓ if the user chose them."""

    cls: CheckedClass
    pieces: int
    eps: float
    alpha: float
    atol: float | None = None
    m: int | None = None
    ell: int | None = None

    @classmethod
    def of(
        cls, of: CheckedClass, pieces: int, eps: float, alpha: float, atol: float | None, m: Any, ell: Any
    ) -> Self:
        """The task, once the user's own sizes are checked."""
        m, ell = (
            (None if m is None else whole("m", m)),
            (None if ell is None else whole("ell", ell, most=MAX_ELL)),
        )
        return cls(of, pieces, eps, alpha, atol, m, ell)

    @property
    def scale(self) -> Scale:
        return Scale(self.pieces, self.eps)

    @property
    def by_hand(self) -> bool:
        return self.m is not None or self.ell is not None

    @property
    def own_alpha(self) -> float:
        """The error rate that is left for a tester beside its guard."""
        return self.alpha * (1 - GUARD_SHARE)


@dataclass(frozen=True)
class Design:
    """`points` are the tester's own queries, made up of `sizes`. An active one needs `pool` rows."""

    task: Task
    method: str
    points: int
    sizes: dict[str, int]
    pool: int | None = None

    @property
    def queries(self) -> int:
        return self.points + self.reserve

    @property
    def samples(self) -> int:
        """The smallest pool or table that is taken."""
        return self.pool or self.points + pilot_room(self.task.cls, self.task.eps, self.task.atol)

    @property
    def held(self) -> int:
        """The points that must be in memory together. The local testers stream theirs."""
        return self.sizes.get("block", 0) if "m" in self.sizes else self.points

    @property
    def reserve(self) -> int:
        """Room in the budget for the pilot and the guard."""
        return pilot_room(self.task.cls, self.task.eps, self.task.atol) + self._guard_room()

    def _guard_room(self) -> int:
        """Several times its usual cost. That is no bound: it is adaptive, and takes more if there is more."""
        task = self.task
        needed = bool(task.atol) or (self.method == "active" and task.cls.degree != 0)
        if not needed or task.by_hand or self.method == "learn":
            return 0
        evidence = -math.log(task.alpha * GUARD_SHARE) / task.eps
        work = 5 * evidence + 500 if self.method == "interpolate" else 100 * evidence / task.eps
        return math.ceil((task.cls.freedom + 1) * work)


def pilot_room(cls: CheckedClass, eps: float, atol: float | None) -> int:
    """The most queries that it takes to see whether f takes arrays, and to fix the tolerance."""
    if cls.degree == 0 or atol:
        return TRIAL_QUERIES
    return TRIAL_QUERIES + PILOT_QUERIES + 2 * math.ceil(min(1 / eps, 4096))


def active(task: Task) -> Design:
    """Section 3. Few pieces go to the learner, as in the paper."""
    _require_finite_dimension(task.cls, "active")
    if task.cls.zero_measure_crossings() is False:
        raise InputError(
            f"method active needs zero-measure crossings, and two members of {task.cls.name} can agree "
            "on an interval. The methods window and learn still apply"
        )
    m, ell = task.m, task.ell
    if task.pieces < 16 / task.eps:
        if not task.by_hand:
            return learn(task)
        if m is None or ell is None:
            raise InputError("with fewer than 16/eps pieces no sizes are proved, so set both m and ell")
    if m is None or ell is None:
        proved = bounds.window_sizes(_local_scale(task), task.own_alpha, task.cls.freedom)
        m, ell = m or proved[0], ell or proved[1]
    rows = math.ceil(ell / task.scale.delta)
    return Design(task, "active", m * (ell + 1), {"m": m, "ell": ell}, rows)


def constant_active(task: Task) -> Design:
    """Section 4, labelling only the pairs."""
    passive = constant_passive(task)
    if passive.method == "learn":
        return passive
    m, rows = passive.sizes["m"], min(passive.samples, math.ceil(1 / task.scale.delta))
    return Design(task, "constant-active", 2 * m, {"m": m}, rows)


def constant_passive(task: Task) -> Design:
    """Section 4, labelling everything. One piece has a threshold of 0, and goes to the learner."""
    if task.cls.degree != 0:
        raise InputError(
            f"this method is for constants, not {task.cls.name}: use the method window or active"
        )
    if task.ell is not None:
        raise InputError("this method takes one neighbour for each anchor, so set m alone")
    if task.pieces == 1 and not task.by_hand:
        return learn(task)
    m = task.m or bounds.pair_count(_local_scale(task), task.own_alpha)
    n, blocks = bounds.block_size(task.scale), bounds.block_count(task.scale, m)
    sizes = {"m": m, "block": n, "blocks": blocks}
    return Design(task, "constant-passive", n * blocks, sizes)


def learn(task: Task) -> Design:
    """Learn, then validate."""
    cls = task.cls
    _require_own_sizes(task, "learn")
    _require_finite_dimension(cls, "learn")
    # Outside the polynomials, as many points as there are parameters may leave a choice of members.
    determining = cls.freedom + (cls.degree is None)
    points, checks = bounds.learning_sizes(task.pieces, task.eps, task.alpha, determining)
    return Design(task, "learn", points + checks, {"learning": points, "validation": checks})


def interpolate(task: Task) -> Design:
    """Section 5."""
    _require_own_sizes(task, "interpolate")
    if task.cls.degree is None or task.pieces != 1:
        raise InputError("this method is for a single polynomial piece: use the method window or learn")
    nodes, checks = task.cls.degree + 1, clean_run(task.eps, task.own_alpha)
    return Design(task, "interpolate", nodes + checks, {"nodes": nodes, "validation": checks})


def _local_scale(task: Task) -> Scale:
    if task.eps < LEAST_LOCAL_EPS:
        raise InputError(
            f"below eps={LEAST_LOCAL_EPS} this method needs over 1e16 queries: use the method window or learn"
        )
    return task.scale


def _require_finite_dimension(cls: CheckedClass, method: str) -> None:
    if cls.graph_dimension() == math.inf:
        raise InputError(
            f"method {method} needs a finite graph dimension, and {cls.name} has no finite bound on it. "
            "The method window still applies"
        )


def _require_own_sizes(task: Task, method: str) -> None:
    if task.by_hand:
        raise InputError(f"m and ell are sizes of the methods active and constant-*, not of {method}")
    if task.eps < LEAST_EPS:
        raise InputError(f"method {method} is limited to eps of {LEAST_EPS} or more")
