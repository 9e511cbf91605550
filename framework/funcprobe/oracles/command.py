"""Another program as f."""

import os
from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from funcprobe.arguments import number
from funcprobe.arrays import Values
from funcprobe.errors import InputError
from funcprobe.oracles.calls import Reply

if TYPE_CHECKING:
    from funcprobe.oracles.program import Program


class Command:
    """A program that reads a point a line and prints a value a line. No shell is involved.

    It starts at the first query and serves until the question ends. `timeout` is the seconds that
    one answer may take. An answer must be a number, unless `labels` lets other text be a label.
    """

    def __init__(
        self,
        argv: str | PathLike[str] | Sequence[str | PathLike[str]],
        *,
        timeout: float | None = None,
        labels: bool = False,
    ) -> None:
        if timeout is not None and number("timeout", timeout) <= 0:
            raise InputError(f"timeout must be more than 0 seconds, not {timeout!r}")
        self.argv, self.timeout, self.labels = _words(argv), timeout, labels
        self._folder = os.getcwd()
        self._idle: list[Program] = []
        self._started: list[Program] = []

    def __call__(self, point: Any) -> Any:
        """The value at one point. The program keeps running until `close`."""
        reply = self.reply(np.asarray([point]))
        if reply.failure:
            raise reply.failure
        return reply.values[0]

    def reply(self, points: Values) -> Reply:
        """The answers to some points. Threads that ask at once get a program each."""
        from funcprobe.oracles.program import Program

        try:
            program = self._idle.pop()
        except IndexError:
            program = Program(self.argv, self._folder, self.timeout, labels=self.labels)
            self._started.append(program)
        try:
            reply = program.ask(points)
        except BaseException:
            program.kill()
            raise
        if reply.failure is None:
            self._idle.append(program)
        return reply

    def close(self) -> None:
        """Close the program's input, give it a moment to finish, and end it."""
        try:
            while self._idle:
                self._idle.pop().finish()
        finally:
            self.kill()

    def kill(self) -> None:
        """End the program, and whatever it started, at once."""
        self._idle.clear()
        while self._started:
            self._started.pop().kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        if failure is None:
            self.close()
        else:
            self.kill()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_idle": [], "_started": []}

    def __repr__(self) -> str:
        return f"Command({self.argv!r})"


def _words(argv: Any) -> list[str]:
    import shlex

    try:
        given = shlex.split(argv) if isinstance(argv, str) else [argv] if isinstance(argv, PathLike) else argv
        words = [os.fsdecode(word) for word in given]
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot read {argv!r} as a program and its arguments: {error}") from error
    if not words:
        raise InputError("a Command needs a program to run")
    return words
