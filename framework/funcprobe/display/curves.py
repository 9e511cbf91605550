"""Drawing f over x: a fit, the points seen, a witness."""

from __future__ import annotations

import textwrap
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from funcprobe.arrays import Floats, Values
from funcprobe.piecewise.function import PiecewiseFunction
from funcprobe.piecewise.verdict import Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POINTS = 20_000  # more would only fill the same pixels
_CURVE_POINTS = 2_000
_BREAKS = 200
_TICKS = 30


class _Scale:
    """One coordinate as matplotlib can place it: labels get a tick each, huge integers an offset."""

    def __init__(self, ax: Axes, which: str, name: str, values: Values) -> None:
        self._axis, self._kind = getattr(ax, f"{which}axis"), values.dtype.kind
        self._offset, self._places = 0, dict[Any, int]()
        items = values.ravel().tolist() if self._kind in "OUiu" else []
        if self._kind == "m":
            name += f" ({np.datetime_data(values.dtype)[0]})"
        elif self._kind == "M":
            self._mark_dates()
        elif not all(isinstance(item, int | float) for item in items):
            self._mark_labels(items)
        elif items and all(isinstance(item, int) for item in items) and abs(min(items)) > 2**48:
            self._offset = min(items)
            name += f" {'−' if self._offset > 0 else '+'} {abs(self._offset)}"
        self._axis.set_label_text(name)

    def __call__(self, values: Values) -> Values:
        if self._places:
            return np.array([self._places.get(item, np.nan) for item in values.flat]).reshape(values.shape)
        if self._offset:
            return np.array([int(item) - self._offset for item in values.flat], float).reshape(values.shape)
        return values if self._kind == "M" else values.astype(float)

    def _mark_labels(self, items: list[Any]) -> None:
        self._places = {item: place for place, item in enumerate(dict.fromkeys(i for i in items if i == i))}
        marked = list(self._places.items())[:: len(self._places) // _TICKS + 1]
        texts = [text if len(text := str(item)) <= 24 else f"{text[:23]}…" for item, _ in marked]
        self._axis.set_ticks([place for _, place in marked], texts, parse_math=False)

    def _mark_dates(self) -> None:
        from matplotlib import dates

        locator = dates.AutoDateLocator()  # type: ignore[no-untyped-call]
        self._axis.set_major_locator(locator)
        self._axis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]


def draw_fit(ax: Axes, fit: PiecewiseFunction, outliers: Values | None = None) -> None:
    if not fit.pieces:
        _say(ax, "No fit was found.")
        return
    curve_x, curve_y = _curves(fit)
    points = None if fit.points is None else fit.points[_thinned(len(fit.points))]
    seen_y = np.empty(0) if points is None else points.y
    # One decoding for both, so that they come out in one type.
    values = fit.codec.decode(np.concatenate([seen_y, curve_y[np.isfinite(curve_y)]]))
    x, y = _Scale(ax, "x", "x (UTC)" if fit.axis.utc else "x", fit.domain), _Scale(ax, "y", "f(x)", values)
    placed = y(values)
    curve_y[np.isfinite(curve_y)] = placed[len(seen_y) :]
    if points is not None and fit.points is not None:
        seen_x, seen_y = fit.axis.decode(points.x), placed[: len(seen_y)]
        _dots(ax, x(seen_x), seen_y, len(fit.points))
        if outliers is not None and (missed := np.isin(seen_x, outliers)).any():
            ax.plot(
                x(seen_x[missed]), seen_y[missed], "x", color="C3", markersize=4, label="missed", zorder=4
            )
    ax.plot(x(fit.axis.decode(curve_x)), curve_y, color="C0", linewidth=1.5, label="fit", zorder=3)
    for kinked, label, style in ((False, "jump", "--"), (True, "kink", ":")):
        if len(breaks := fit.breakpoints[fit.kinks == kinked]) and fit.pieces <= _BREAKS:
            _rules(ax, x(breaks), color="C1", linestyle=style, linewidth=0.9, label=label)


def draw_verdict(ax: Axes, verdict: Verdict) -> None:
    sets = () if verdict.witness is None else verdict.witness.sets
    groups = [*sets, *([verdict.seen] if verdict.seen is not None and len(verdict.seen[0]) else [])]
    if not groups:
        _say(ax, verdict.reason)
        return
    all_x, all_y = (np.concatenate(coordinate) for coordinate in zip(*groups, strict=True))
    x, y = _Scale(ax, "x", "x", all_x)(all_x), _Scale(ax, "y", "f(x)", all_y)(all_y)
    ends = np.cumsum([0, *(len(points) for points, _ in sets)])
    if len(x) > ends[-1]:
        shown = ends[-1] + _thinned(len(x) - ends[-1])
        _dots(ax, x[shown], y[shown], len(x) - ends[-1])
    if sets:
        shown, few = _thinned(ends[-1]), len(sets) <= _BREAKS
        ax.plot(x[shown], y[shown], ".", color="C3", markersize=7 if few else 2, label="witness", zorder=3)
        for first, stop in pairwise(ends) if few else ():
            # The edge keeps a set visible however narrow it is.
            band: dict[str, Any] = {"color": "C3", "alpha": 0.15, "linewidth": 1.5}
            ax.axvspan(x[first], x[stop - 1], label=None if first else "no member fits", **band)


def _curves(fit: PiecewiseFunction) -> tuple[Floats, Floats]:
    """Positions along each piece and its values there, with NaN between pieces so that a jump is a gap."""
    pieces = _thinned(fit.pieces)
    steps = np.linspace(0, 1, max(2 if fit.cls.degree in (0, 1) else 8, _CURVE_POINTS // len(pieces)))
    lo, hi = fit.edges[pieces, None], fit.edges[pieces + 1, None]
    x = lo + (hi - lo) * np.append(steps, 1)
    x = x if fit.axis.dtype is None else np.ceil(x)
    y = np.full(x.shape, np.nan)
    if fit.members.size:
        y[:, :-1] = fit.cls.evaluate(fit.members[pieces], x[:, :-1])
    return x.ravel(), y.ravel()


def _thinned(count: int) -> Values:
    """The indices to draw. A random choice, since every nth could keep step with the data."""
    if count <= _POINTS:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, _POINTS, replace=False))


def _dots(ax: Axes, x: Values, y: Values, total: int) -> None:
    label = "points seen" if len(x) == total else f"{len(x):,} of {total:,}\npoints seen"
    size = 8 if len(x) < 300 else 6 if len(x) < 3000 else 3
    ax.plot(x, y, ".", color="0.65", markersize=size, label=label, rasterized=len(x) > 3000)


def _rules(ax: Axes, x: Values, **style: Any) -> None:
    ax.vlines(x, 0, 1, transform=ax.get_xaxis_transform(), zorder=1, **style)


def _say(ax: Axes, text: str) -> None:
    ax.set_axis_off()
    ax.text(0, 0.5, textwrap.fill(text, 80), transform=ax.transAxes, parse_math=False)
