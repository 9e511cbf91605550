"""Pictures of results. They need matplotlib, which the `plot` extra brings."""

from __future__ import annotations

import textwrap
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from funcprobe.display.curves import draw_fit, draw_verdict
from funcprobe.display.intervals import draw_count, draw_share
from funcprobe.errors import InputError
from funcprobe.piecewise.count import Count
from funcprobe.piecewise.distance import Distance
from funcprobe.piecewise.function import PiecewiseFunction
from funcprobe.piecewise.verdict import Verdict
from funcprobe.results import Result
from funcprobe.shares.answer import Linearity

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DRAWN = (PiecewiseFunction, Verdict, Count, Distance, Linearity)


def plot(result: Result, ax: Axes | None = None) -> Axes:
    """Draw a fit with its breaks and queries, a witness, or an interval as it narrowed.

    Without `ax` it makes a pyplot figure, in which a distance also shows its fit.
    """
    _require_matplotlib()
    if not isinstance(result, _DRAWN):
        raise InputError(f"a {type(result).__name__} has no picture: print it instead")
    if ax is None:
        from matplotlib import pyplot

        return _fill(pyplot.figure(**_figure_options(result)), result)
    _draw(ax, result)
    return _titled(ax, result)


def save_plot(result: Result, file: Path) -> None:
    """Draw into a file. Without pyplot, no screen is looked for."""
    from matplotlib.figure import Figure

    figure = Figure(**_figure_options(result))
    _fill(figure, result)
    figure.savefig(file, dpi=150)


def require_format(file: Path) -> None:
    """Refuse a file that `save_plot` could not write."""
    _require_matplotlib()
    from matplotlib.backend_bases import FigureCanvasBase

    if file.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise InputError(
            f"the name of a picture must end in .png, .svg, .pdf or the like, and {file} does not"
        )


def _require_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise InputError("pictures need matplotlib: pip install 'funcprobe[plot]'")


def _figure_options(result: Result) -> dict[str, Any]:
    return {"figsize": (8, 6.5 if isinstance(result, Distance) else 4.5), "layout": "constrained"}


def _fill(figure: Figure, result: Result) -> Axes:
    ax: Axes
    if isinstance(result, Distance):
        top, ax = figure.subplots(2, height_ratios=[3, 2])
        draw_fit(top, result.fit, outliers=result.outliers)
        _finish(top)
    else:
        top = ax = figure.subplots()
    _draw(ax, result)
    _titled(top, result)
    return ax


def _draw(ax: Axes, result: Result) -> None:
    match result:
        case PiecewiseFunction():
            draw_fit(ax, result)
        case Verdict():
            draw_verdict(ax, result)
        case Count():
            draw_count(ax, result)
        case Distance():
            draw_share(ax, result.history, "inputs that must change")
            ax.update_datalim([(1, 0)], updatex=False)  # zero distance is the point of reference
        case Linearity():
            draw_share(ax, result.trace, f"{result.of} share of the variance", result.share, result.threshold)
    _finish(ax)


def _finish(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _titled(ax: Axes, result: Result) -> Axes:
    headline = textwrap.fill(str(result).partition("\n")[0], 80)
    ax.set_title(headline, loc="left", fontsize="medium", parse_math=False)
    return ax
