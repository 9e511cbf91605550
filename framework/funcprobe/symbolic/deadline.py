"""Time limits on proofs, in any thread.

Our own algebra takes small steps and looks at the clock between them. SymPy cannot be interrupted,
so it works in a child process, which starts only if it is needed and ends with the time limit.
"""

import math
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

from funcprobe.arguments import number
from funcprobe.errors import InputError

_T = TypeVar("_T")
_PATIENCE = 0.4  # the share of the time left that SymPy gets for one question
_START = "import sys; sys.path[:] = sys.argv[1:]; from funcprobe.symbolic.worker import serve; serve()"


class GaveUp(Exception):
    """A proof ran out of time or grew too large. It shows nothing."""


@dataclass
class _Limit:
    end: float
    child: "subprocess.Popen[bytes] | None" = None

    def dismiss(self) -> None:
        if self.child is not None:
            with suppress(OSError), self.child as child:
                child.kill()
            self.child = None


_limit: ContextVar[_Limit] = ContextVar("limit")


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    if number("timeout", seconds) <= 0:
        raise InputError(f"timeout must be a positive number of seconds, not {seconds!r}")
    outer = _limit.get(None)
    limit = _Limit(min(time.monotonic() + min(seconds, 1e6), outer.end if outer else math.inf))
    token = _limit.set(limit)
    try:
        yield
    finally:
        _limit.reset(token)
        limit.dismiss()


def tick() -> None:
    if (limit := _limit.get(None)) is not None and time.monotonic() > limit.end:
        raise GaveUp


def sympy_finds_zero(*arguments: Any) -> bool:
    """The answer of the worker's `vanishes_near`, or False if it fails or takes too long."""
    tick()
    limit, pipe = _limit.get(), subprocess.PIPE
    if limit.child is None:
        command = [sys.executable, "-c", _START, *sys.path]
        limit.child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
    child, seconds = limit.child, _PATIENCE * (limit.end - time.monotonic())
    assert child.stdin is not None
    assert child.stdout is not None
    alarm = threading.Timer(seconds, child.kill)
    alarm.start()
    try:
        pickle.dump((arguments, seconds), child.stdin)
        child.stdin.flush()
        return pickle.load(child.stdout) is True
    except (EOFError, OSError, pickle.UnpicklingError):
        limit.dismiss()
        return False
    finally:
        alarm.cancel()
        alarm.join()


def attempt(rule: Callable[..., _T | None], *arguments: Any) -> _T | None:
    """A rule's answer, or None if it gives up."""
    try:
        return rule(*arguments)
    except (GaveUp, ArithmeticError, RecursionError):
        return None
