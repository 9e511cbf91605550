"""One running copy of a `Command`'s program."""

import logging
import math
import os
import selectors
import shlex
import signal
import subprocess
import sys
import time
import weakref
from contextlib import suppress
from typing import Any

import numpy as np

from funcprobe.arrays import Values
from funcprobe.errors import InputError, OracleError
from funcprobe.oracles.calls import Reply, show
from funcprobe.oracles.text import read_value, written
from funcprobe.oracles.values import as_values

MAX_LINE = 2**16
_STDERR_KEPT = 2000
_GRACE_SECONDS = 1.0
_HINT_SECONDS = 10.0
_NUMBERS_AT_ONCE = 2**16  # rows are turned into text only as the program reads them
_FLUSH_HINT = "it must answer each line as soon as it comes, and flush its output"

# The guard leads the program's process group and waits for the end of a pipe that only we hold.
# The kernel closes that pipe however we end, even by kill -9, and the guard then ends the group.
_GUARD = "import os; os.read(0, 1); os.killpg(0, 9)"


class _Broken(Exception):
    """The program broke the protocol."""


class Program:
    """A process and its pipes. After a failure it is dead."""

    def __init__(self, argv: list[str], folder: str, timeout: float | None, *, labels: bool) -> None:
        if os.name != "posix":
            raise InputError("a Command needs Linux, macOS or another POSIX system")
        self._name, self._timeout, self._labels = shlex.join(argv), timeout or math.inf, labels
        self._output = self._stderr = b""
        self._answered, self._hint_at = False, time.monotonic() + _HINT_SECONDS
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        guard = subprocess.Popen(
            [sys.executable, "-ISc", _GUARD], stdin=pipe, stdout=nowhere, stderr=nowhere, process_group=0
        )
        processes = [guard]
        self.kill = weakref.finalize(self, _kill, processes, os.getpid())
        try:
            process: Any = subprocess.Popen(
                argv,
                bufsize=0,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                cwd=folder if os.path.isdir(folder) else None,  # a remote worker may not have it
                env=os.environ | {"PYTHONUNBUFFERED": "1"},
                process_group=guard.pid,
            )
        except (OSError, ValueError) as error:
            self.kill()
            raise InputError(f"cannot run {self._name}: {error}") from error
        processes.append(process)
        self._process = process
        os.set_blocking(self._process.stdin.fileno(), False)
        self._pipes = selectors.PollSelector()
        for stream in (self._process.stdout, self._process.stderr):
            self._pipes.register(stream, selectors.EVENT_READ)

    def ask(self, points: Values) -> Reply:
        """Send the points without waiting for each answer, and read the answers in their order."""
        values: list[Any] = []
        step = max(1, _NUMBERS_AT_ONCE // np.size(points[0]))
        for start in range(0, len(points), step):
            part = points[start : start + step]
            try:
                self._exchange(_lines(part), values, start + len(part))
            except _Broken as error:
                failure = self._failure(f"{error} at {show(points[min(len(values), len(points) - 1)])}")
                return Reply(as_values(values), start + len(part), failure)
        return Reply(as_values(values), len(points))

    def finish(self) -> None:
        """Let the program end by itself. An answer too many means that the others were out of step."""
        self._process.stdin.close()
        self._drain(_GRACE_SECONDS)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS / 10)
        if not isinstance(read_value(extra := self._excerpt()), str):
            raise self._failure(f"printed the answer {extra!r} after it had answered every point")
        self.kill()

    def _exchange(self, request: bytes, values: list[Any], wanted: int) -> None:
        self._read(0)
        if self._output.strip():
            raise _Broken(f"printed the extra line {self._excerpt()!r} before it was asked")
        first, unsent = len(values), memoryview(request)
        deadline = time.monotonic() + self._timeout
        while len(values) < wanted:
            unsent = self._write(unsent) if unsent else unsent
            active = self._read(min(0.1, deadline - time.monotonic()))
            *lines, self._output = self._output.split(b"\n")
            if len(values) + len(lines) > wanted:
                del values[first:]  # there is no telling which answer belongs to which point
                raise _Broken(f"printed more lines than it read, the last being {lines[-1][:200]!r},")
            for line in lines:
                values.append(self._value(line))
            if lines:
                deadline, self._answered = time.monotonic() + self._timeout, True
            else:
                self._require_life(deadline, active)

    def _require_life(self, deadline: float, active: bool) -> None:
        if len(self._output) > MAX_LINE:
            raise _Broken(f"printed a line of over {MAX_LINE:,} bytes")
        if self._process.stdout not in self._pipes.get_map():
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_GRACE_SECONDS)
            if self._process.returncode is None:
                raise _Broken("closed its output instead of answering")
        if not active and (status := self._process.poll()) is not None and not self._read(0):
            ending = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
            raise _Broken(f"{ending} instead of answering")
        if time.monotonic() > deadline:
            unproven = "" if self._answered else f" ({_FLUSH_HINT})"
            raise _Broken(f"timed out after {self._timeout:g} s{unproven}")
        if not self._answered and time.monotonic() > self._hint_at:
            self._hint_at = math.inf
            logging.getLogger("funcprobe").warning("%s has not answered yet: %s", self._name, _FLUSH_HINT)

    def _value(self, line: bytes) -> Any:
        text = line.decode(errors="backslashreplace").strip()
        value = read_value(text)
        if isinstance(value, str) and value and not self._labels:
            raise _Broken(
                f"printed {text[:200]!r}, which is no number (--labels or labels=True allows text),"
            )
        if value == "" or (isinstance(value, float) and not math.isfinite(value)):
            raise _Broken(f"printed {text[:200]!r}, which is not a value,")
        return value

    def _write(self, unsent: memoryview) -> memoryview:
        """Write what the pipe will take. While some is left, room in the pipe ends a wait."""
        stdin = self._process.stdin
        try:
            unsent = unsent[stdin.write(unsent) or 0 :]
        except BrokenPipeError:
            unsent = unsent[:0]  # the exit status will say why
        if stdin in self._pipes.get_map():
            self._pipes.unregister(stdin)
        if unsent:
            self._pipes.register(stdin, selectors.EVENT_WRITE)
        return unsent

    def _read(self, seconds: float) -> bool:
        """Take in what the program has printed, and say whether any of it was on stdout."""
        before = len(self._output)
        for key, event in self._pipes.select(max(seconds, 0)):
            if key.fileobj is self._process.stdin or not event & selectors.EVENT_READ:
                continue
            if not (data := os.read(key.fd, MAX_LINE)):
                self._pipes.unregister(key.fileobj)
            elif key.fileobj is self._process.stdout:
                self._output += data
            else:
                self._stderr = (self._stderr + data)[-_STDERR_KEPT:]
        return len(self._output) > before

    def _drain(self, seconds: float) -> None:
        """Read until the program closes its pipes, or the time is up."""
        deadline = time.monotonic() + seconds
        while self._pipes.get_map() and time.monotonic() < deadline and len(self._output) <= MAX_LINE:
            self._read(deadline - time.monotonic())

    def _excerpt(self) -> str:
        return self._output.strip().partition(b"\n")[0][:200].decode(errors="replace")

    def _failure(self, what: str) -> OracleError:
        if not self._process.stdin.closed:
            self._write(memoryview(b""))
        self._drain(_GRACE_SECONDS / 10)
        self.kill()
        said = self._stderr.decode(errors="replace").strip()
        return OracleError(f"{self._name} {what}" + (f". Its stderr ends:\n{said}" if said else ""))


def _lines(points: Values) -> bytes:
    lines = written(points)
    if points.dtype.kind in "OSUT":
        for point, line in zip(points, lines, strict=True):
            if "\n" in line or (points.ndim > 1 and len(line.split()) != len(point)):
                raise InputError(f"{show(point)} cannot be sent: an input is empty or holds white space")
    return ("\n".join(lines) + "\n").encode()


def _kill(processes: list["subprocess.Popen[bytes]"], owner: int) -> None:
    if os.getpid() != owner:  # a fork of ours is ending
        return
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(processes[0].pid, signal.SIGKILL)
    for process in processes:
        process.kill()  # in case it left the group
        process.wait()
        for stream in filter(None, (process.stdin, process.stdout, process.stderr)):
            stream.close()
