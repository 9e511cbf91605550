"""`funcprobe linearity`: the share of a function's variance that is linear or additive."""

from typing import Annotated, Any, Literal

from cyclopts import Parameter

import funcprobe as fp
from funcprobe.cli.options import (
    CALLS,
    COLUMNS,
    PLOTTED_OUTPUT,
    Alpha,
    Calls,
    Columns,
    PlottedOutput,
    Text,
    Whole,
)
from funcprobe.cli.report import Status, report
from funcprobe.cli.sources import connect, distribution_of


def linearity(
    function: Text | None = None,
    /,
    *,
    inputs: Annotated[Whole | None, Parameter(alias="--n")] = None,
    law: tuple[Text, ...] = (),
    of: Literal["additive", "linear"] = "additive",
    level: Whole = 1,
    eps: float = 0.02,
    alpha: Alpha = 0.05,
    bound: float | None = None,
    threshold: float | None = None,
    min_queries: Whole | None = None,
    dtype: str | None = None,
    method: str = "auto",
    columns: Columns = COLUMNS,
    calls: Calls = CALLS,
    output: PlottedOutput = PLOTTED_OUTPUT,
) -> Status:
    """Measure what share of a function's variance is linear or additive.

    Args:
        function: A table file, - for standard input, module:name or file.py:name.
        inputs: The number of inputs. Leave it out for a table.
        law: The law of every input, or repeated, of each: a scipy.stats distribution such as
            "uniform(0, 2)", or equally likely values such as 0,1 or red,green,blue. By default -1,1.
        of: Count all sums of one-input functions, or only the linear ones.
        level: Count the interactions of exactly this many inputs.
        eps: The half-width of the interval.
        bound: The largest absolute value of the function. It makes the interval hold at any sample size.
        threshold: Accept or reject that the share reaches this.
        min_queries: Never stop before so many queries. By default 30 / eps.
        dtype: The NumPy type of the points, such as float32.
        method: auto, or an estimator that `funcprobe plugins` lists.
    """
    inputs, laws = inputs_of(inputs, law)
    with connect(function, columns, calls, many=True) as (f, access):
        if inputs is None and not isinstance(f, fp.Table):
            raise fp.InputError("say how many inputs the function has, with --inputs")
        result = fp.linearity(
            f,
            inputs,
            inputs=laws,
            of=of,
            level=level,
            eps=eps,
            alpha=alpha,
            bound=bound,
            threshold=threshold,
            min_queries=min_queries,
            dtype=dtype,
            method=method,
            **access,
        )
    decided = {"accept": Status.DONE, "reject": Status.REFUTED}
    return report(result, output, decided.get(result.decision or ""))


def inputs_of(count: int | None, texts: tuple[str, ...]) -> tuple[int | None, Any]:
    """The `n` and `inputs` that --inputs and --law stand for."""
    laws = [_law_of(text) for text in texts]
    if len(laws) > 1:
        return len(laws) if count is None else count, laws
    return count, laws[0] if laws else None


def _law_of(text: str) -> Any:
    if "(" in text or "," not in text:
        return distribution_of(text)
    values = [value.strip() for value in text.split(",")]
    if "" in values:
        raise fp.InputError(f"--law {text} has an empty value: list the values as in 0,1 or red,green")
    try:
        return [float(value) for value in values]
    except ValueError:
        return values
