"""The commands that ask about the pieces of a function of one variable."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import funcprobe as fp
from funcprobe.cli.options import (
    CALLS,
    COLUMNS,
    INPUTS,
    PLOTTED_OUTPUT,
    Alpha,
    Atol,
    Calls,
    Class,
    Columns,
    Function,
    Inputs,
    Pieces,
    PlottedOutput,
    Whole,
    require_folder,
)
from funcprobe.cli.report import Status, report
from funcprobe.cli.sources import connect, domain_of
from funcprobe.piecewise.storage import FORMAT
from funcprobe.results import Result

Answer = TypeVar("Answer")


def check(
    function: Function = None,
    /,
    *,
    cls: Class,
    pieces: Pieces,
    eps: float = 0.05,
    alpha: Alpha = 0.05,
    atol: Atol = None,
    method: str = "auto",
    m: Whole | None = None,
    ell: Whole | None = None,
    inputs: Inputs = INPUTS,
    columns: Columns = COLUMNS,
    calls: Calls = CALLS,
    output: PlottedOutput = PLOTTED_OUTPUT,
) -> Status:
    """Test whether a function has at most so many pieces.

    Args:
        eps: The share of inputs that an accept may overlook.
        method: auto, window, active, learn, constant-active, constant-passive or interpolate.
        m: Set a paper tester's number of anchors or pairs by hand. No guarantee is then claimed.
        ell: Set the active tester's number of neighbours by hand, likewise.
    """
    options = {"pieces": pieces, "eps": eps, "alpha": alpha, "atol": atol, "method": method}
    return report(_ask(fp.check, function, cls, inputs, columns, calls, m=m, ell=ell, **options), output)


def recover(
    function: Function = None,
    /,
    *,
    cls: Class,
    eps: float = 0.001,
    alpha: Alpha = 0.05,
    atol: Atol = None,
    save: Path | None = None,
    inputs: Inputs = INPUTS,
    columns: Columns = COLUMNS,
    calls: Calls = CALLS,
    output: PlottedOutput = PLOTTED_OUTPUT,
) -> Status:
    """Find a function's pieces, their breakpoints and their formulas.

    Args:
        eps: The share of inputs on which the fit may be wrong.
        save: Store the fit in this file.
    """
    _require_room(save)
    fit = _ask(fp.recover, function, cls, inputs, columns, calls, eps=eps, alpha=alpha, atol=atol)
    return _report_and_save(fit, output, fit, save)


def count(
    function: Function = None,
    /,
    *,
    cls: Class,
    eps: float = 0.05,
    alpha: Alpha = 0.05,
    atol: Atol = None,
    inputs: Inputs = INPUTS,
    columns: Columns = COLUMNS,
    calls: Calls = CALLS,
    output: PlottedOutput = PLOTTED_OUTPUT,
) -> Status:
    """Count a function's pieces.

    Args:
        eps: The share of inputs that the upper count may overlook.
    """
    return report(
        _ask(fp.count, function, cls, inputs, columns, calls, eps=eps, alpha=alpha, atol=atol), output
    )


def distance(
    function: Function = None,
    /,
    *,
    cls: Class,
    pieces: Pieces,
    eps: float = 0.02,
    alpha: Alpha = 0.05,
    atol: Atol = None,
    save: Path | None = None,
    inputs: Inputs = INPUTS,
    columns: Columns = COLUMNS,
    calls: Calls = CALLS,
    output: PlottedOutput = PLOTTED_OUTPUT,
) -> Status:
    """Measure how far a function is from having so many pieces.

    Args:
        eps: Half the width of the interval asked for.
        save: Store the nearest fit found in this file.
    """
    _require_room(save)
    options = {"pieces": pieces, "eps": eps, "alpha": alpha, "atol": atol}
    result = _ask(fp.distance, function, cls, inputs, columns, calls, **options)
    return _report_and_save(result, output, result.fit, save)


def _require_room(save: Path | None) -> None:
    """Only an earlier fit may be replaced, since any other file may be the user's data or program."""
    if save is None:
        return
    require_folder("--save", save)
    if save.is_file() and save.stat().st_size:
        with save.open("rb") as file:
            if FORMAT.encode() not in file.read(100):
                raise fp.InputError(f"--save would overwrite {save}, which is not a saved fit")


def _report_and_save(
    result: Result, output: PlottedOutput, fit: fp.PiecewiseFunction, save: Path | None
) -> Status:
    """What was paid for is kept by either step, even if the other fails."""
    try:
        return report(result, output)
    finally:
        if save is not None:
            fit.save(save)


def _ask(
    question: Callable[..., Answer],
    function: str | None,
    cls: str,
    inputs: Inputs,
    columns: Columns,
    calls: Calls,
    **options: Any,
) -> Answer:
    domain = domain_of(inputs)
    with connect(function, columns, calls, pool=inputs.pool) as (f, access):
        if domain is None and not isinstance(f, fp.Table | fp.Pool):
            raise fp.InputError("say where x lies, with --domain LO HI, --distribution or --pool")
        return question(f, cls, domain=domain, **options, **access)
