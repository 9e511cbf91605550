"""Drawing bounds against the queries that they took."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from funcprobe.arrays import Floats
from funcprobe.piecewise.count import Count

if TYPE_CHECKING:
    from matplotlib.axes import Axes

History = Sequence[tuple[int, float, float]]


def draw_share(
    ax: Axes, history: History, name: str, estimate: float = math.nan, threshold: float | None = None
) -> None:
    from matplotlib.ticker import PercentFormatter

    queries, low, high = _columns(ax, history)
    ax.fill_between(queries, low, high, color="C0", alpha=0.15, linewidth=0)
    ax.errorbar(queries, low, [0 * low, high - low], fmt="none", color="C0", capsize=3, label="interval")
    if not math.isnan(estimate):
        ax.axhline(estimate, color="0.2", linewidth=1, label="final estimate")
    if threshold is not None:
        ax.axhline(threshold, color="C3", linestyle="--", linewidth=1, label="threshold")
    ax.use_sticky_edges = False
    ax.set_ylabel(name)
    ax.yaxis.set_major_formatter(PercentFormatter(1))


def draw_count(ax: Axes, count: Count) -> None:
    from matplotlib.ticker import MaxNLocator, StrMethodFormatter

    queries, at_least, estimate = _columns(ax, count.history)
    ax.plot(queries, at_least, ".-", color="C0", label="at least")
    ax.plot(queries, estimate, ".:", color="0.2", label="estimate")
    if count.enough is not None:
        ax.plot(queries[-1:], [count.enough], "v", color="C1", label="enough")
    ax.set_ylim(bottom=0)
    ax.set_ylabel("pieces")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def _columns(ax: Axes, history: History) -> Floats:
    """The history's three columns, after fitting the axis of queries to them."""
    from matplotlib.ticker import MaxNLocator, StrMethodFormatter

    columns = np.array(history, dtype=float).reshape(-1, 3).T
    queries = columns[0]
    if len(queries) and 0 < 30 * queries[0] < queries[-1]:
        ax.set_xscale("log")
    else:
        ax.set_xlim(0, 1.05 * queries.max(initial=1))
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.set_xlabel("queries")
    return columns
