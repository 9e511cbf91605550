"""`funcprobe plan`."""

import funcprobe as fp
from funcprobe.cli.options import OUTPUT, Alpha, Atol, Class, Output, Pieces, Whole
from funcprobe.cli.report import Status, report


def plan(
    *,
    cls: Class,
    pieces: Pieces,
    eps: float = 0.05,
    alpha: Alpha = 0.05,
    atol: Atol = None,
    method: str | None = None,
    m: Whole | None = None,
    ell: Whole | None = None,
    output: Output = OUTPUT,
) -> Status:
    """Show the queries and samples that a method needs, before anything is paid."""
    found = fp.plan(cls, pieces=pieces, eps=eps, alpha=alpha, atol=atol, method=method, m=m, ell=ell)
    return report(found, output)
