"""Printing a result, and the exit status that goes with it."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from enum import IntEnum

from funcprobe.cli.options import Output, PlottedOutput
from funcprobe.results import Result


class Status(IntEnum):
    DONE = 0  # also accept and proved
    REFUTED = 1  # also reject
    BAD_INPUT = 2
    UNDECIDED = 3  # also incomplete
    FAULT = 70  # an error of our own
    INTERRUPTED = 130
    READER_LEFT = 141


def report(result: Result, output: Output, status: Status | None = None) -> Status:
    """Print and draw a result. The status follows its `decision` or `complete` unless one is given."""
    print(json.dumps(result.to_dict(), allow_nan=False) if output.json else result)
    if isinstance(output, PlottedOutput) and output.plot is not None:
        from funcprobe.display.plots import save_plot

        save_plot(result, output.plot)
    return _status_of(result) if status is None else status


@contextmanager
def reserved_stdout() -> Iterator[None]:
    """Keep the process's stdout for results.

    What compiled code and children print goes to stderr, for good, as they may flush it at exit.
    """
    with open(
        os.dup(1), "w", buffering=1, encoding=sys.stdout.encoding, errors="backslashreplace"
    ) as results:
        os.dup2(2, 1)
        with redirect_stdout(results):
            yield


def _status_of(result: Result) -> Status:
    decision = getattr(result, "decision", None)
    if decision == "reject":
        return Status.REFUTED
    if decision == "undecided" or not getattr(result, "complete", True):
        return Status.UNDECIDED
    return Status.DONE
