"""All that can be proved about one formula on one domain, by the cheapest rules first."""

import math
from dataclasses import dataclass
from functools import cached_property

from funcprobe.symbolic.crossings import prove_crossings
from funcprobe.symbolic.deadline import attempt
from funcprobe.symbolic.intervals import Interval
from funcprobe.symbolic.lower import beyond_rank, by_steps, local_rank
from funcprobe.symbolic.oscillation import by_oscillation
from funcprobe.symbolic.shape import resolved
from funcprobe.symbolic.tree import Node
from funcprobe.symbolic.upper import UNBOUNDED, Bound, upper_bound
from funcprobe.symbolic.witness import Collision, find_collision


@dataclass(frozen=True)
class Proofs:
    """Use it under a `time_limit`. Witnesses and lower bounds rest on the tree as it was written."""

    tree: Node
    domain: Interval

    @cached_property
    def plain(self) -> Node:
        return attempt(resolved, self.tree, self.domain) or self.tree

    @cached_property
    def reason(self) -> str | None:
        """Why crossings have measure zero."""
        return attempt(prove_crossings, self.plain, self.domain)

    @cached_property
    def collision(self) -> Collision | None:
        return None if self.reason else attempt(find_collision, self.tree, self.domain)

    @property
    def crossings(self) -> bool | None:
        return True if self.reason else False if self.collision else None

    @cached_property
    def rank(self) -> Bound:
        rules = (attempt(rule, self.tree, self.domain) for rule in (by_oscillation, local_rank))
        return next(filter(None, rules), (0, UNBOUNDED[1]))

    @cached_property
    def high(self) -> Bound:
        if self.rank[0] == math.inf:
            return self.rank
        return attempt(upper_bound, self.plain, self.domain, self.rank[0]) or UNBOUNDED

    @cached_property
    def low(self) -> Bound:
        best = self.rank
        for rule in (beyond_rank, by_steps) if best[0] < 2 else (beyond_rank,):
            if best[0] < self.high[0] and (bound := attempt(rule, self.tree, self.domain)):
                best = max(best, bound, key=lambda pair: pair[0])
        return best
