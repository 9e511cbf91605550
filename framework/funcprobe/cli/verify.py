"""`funcprobe verify`: what can be proved about a class."""

from typing import Annotated

from cyclopts import Parameter

import funcprobe as fp
from funcprobe.cli.options import OUTPUT, Output, Text
from funcprobe.cli.report import Status, report
from funcprobe.symbolic.verification import TIME_LIMIT

_STATUS = {True: Status.DONE, False: Status.REFUTED, None: Status.UNDECIDED}


def verify(
    cls: Annotated[Text, Parameter(name=["CLASS", "--class"])],
    *,
    domain: Annotated[tuple[float, float] | None, Parameter(metavar="LO HI")] = None,
    contains: Text | None = None,
    timeout: float = TIME_LIMIT,
    output: Output = OUTPUT,
) -> Status:
    """Prove or refute zero-measure crossings, and bound the graph dimension.

    Args:
        cls: A formula in x and parameters, a built-in class or a plugin.
        domain: The open interval of x; inf and -inf are allowed. By default, the real line.
        contains: Decide instead whether this formula in x is a member.
        timeout: Seconds after which what is open stays unknown.
    """
    if contains is not None:
        found = fp.membership(cls, contains, domain=domain, timeout=timeout)
        return report(found, output, _STATUS[found.member])
    result = fp.verify(cls, domain=domain, timeout=timeout)
    return report(result, output, _STATUS[result.passed])
