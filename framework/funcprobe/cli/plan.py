"""`funcprobe plan`: what `check` or `linearity` would cost."""

from typing import Annotated, Any, Literal

from cyclopts import Parameter

import funcprobe as fp
from funcprobe.cli.linearity import inputs_of
from funcprobe.cli.options import OUTPUT, Alpha, Output, Text, Whole
from funcprobe.cli.report import Status, report


def plan(
    *,
    cls: Annotated[Text | None, Parameter(name="--class")] = None,
    pieces: Whole | None = None,
    inputs: Whole | None = None,
    method: str | None = None,
    eps: float | None = None,
    alpha: Alpha = 0.05,
    domain: Annotated[tuple[float, float] | None, Parameter(metavar="LO HI")] = None,
    atol: float | None = None,
    m: Whole | None = None,
    ell: Whole | None = None,
    law: tuple[Text, ...] = (),
    of: Literal["additive", "linear"] | None = None,
    level: Whole | None = None,
    bound: float | None = None,
    output: Output = OUTPUT,
) -> Status:
    """Say how many queries a test would take, without making any.

    Give --class and --pieces for check, or --inputs for linearity.

    Args:
        cls: What each piece is, as for check.
        pieces: The most pieces allowed.
        inputs: The number of inputs, to plan linearity.
        method: The one method to plan. By default, all are shown side by side.
        eps: The share that may be wrong (0.05), or for linearity the half-width (0.02).
        domain: For check, where a formula must be defined.
        atol: For check, the tolerance that you will give.
        m: For check, the number of anchors, set by hand.
        ell: For check, the neighbours of each anchor, set by hand.
        law: For linearity, the law of every input, or repeated, of each.
        of: For linearity, which share.
        level: For linearity, the level whose share is asked.
        bound: For linearity, the largest absolute value of the function.
    """
    shared = _given(method=method, eps=eps, alpha=alpha)
    for_check = _given(pieces=pieces, domain=domain, atol=atol, m=m, ell=ell)
    inputs, laws = inputs_of(inputs, law)
    for_linearity = _given(inputs=laws, of=of, level=level, bound=bound)
    if inputs is not None and cls is None and not for_check:
        return report(fp.plan_linearity(inputs, **shared, **for_linearity), output)
    if cls is not None and pieces is not None and inputs is None and not for_linearity:
        return report(fp.plan(cls, **shared, **for_check), output)
    raise fp.InputError(
        "give either --class and --pieces (with --domain, --atol, --m, --ell) to plan check, "
        "or --inputs (with --law, --of, --level, --bound) to plan linearity"
    )


def _given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
