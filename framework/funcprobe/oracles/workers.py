"""Worker processes, local or on a Dask cluster, and the way f travels to them."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from funcprobe.arguments import whole
from funcprobe.arrays import Values
from funcprobe.errors import InputError
from funcprobe.oracles.calls import Reply, Style, call
from funcprobe.oracles.command import Command
from funcprobe.registry import import_file

if TYPE_CHECKING:
    from concurrent.futures import Executor

MAX_WORKERS = 1024
_CONNECT_SECONDS = 10
_IDLE_SECONDS = 30


@contextmanager
def parallel(
    workers: int | None = None, scheduler: str | None = None, *, fork: bool = False
) -> Iterator["Executor | None"]:
    """An `executor=` for any question: local worker processes, or the Dask cluster at an address.

    With neither it gives None, which means that f is called in this process. With `fork`, workers on
    Linux start at once as copies of this process, which is safe only before it has used threads.
    """
    if workers is not None and scheduler is not None:
        raise InputError("give workers or a scheduler, not both")
    if scheduler is not None:
        yield from _on_dask(scheduler)
    elif workers is not None:
        yield from _on_loky(whole("workers", workers, most=MAX_WORKERS), fork and sys.platform == "linux")
    else:
        yield None


def count_workers(executor: "Executor") -> int | None:
    """How many calls can run at once. No executor says so in public."""
    if (client := getattr(executor, "_client", None)) is not None and hasattr(client, "nthreads"):
        return int(sum(client.nthreads().values()))
    return getattr(executor, "_max_workers", None)


class Parcel:
    """The task that calls f. Threads share f; a process gets it by cloudpickle, and unpacks it once."""

    def __init__(self, f: Any, executor: "Executor") -> None:
        self._f: Any = f
        self._run = os.urandom(16)
        self._packed: tuple[bytes, list[str], list[str]] | None = None
        # Executors hide the cause when a task cannot be pickled, so for the known ones it is tried here.
        if hasattr(executor, "_processes") or hasattr(executor, "_client"):
            self._packed = _pack(f)

    def __call__(self, points: Values, style: Style) -> Reply:
        if self._f is not None:
            return call(self._f, points, style)
        assert self._packed is not None
        with _shelf.lend(self._run, *self._packed) as f:
            return call(f, points, style)

    def __getstate__(self) -> dict[str, Any]:
        self._packed = self._packed or _pack(self._f)
        return vars(self) | {"_f": None}


def _pack(f: Any) -> tuple[bytes, list[str], list[str]]:
    """f's pickle, the files it needs that have no importable name, and the folders it may import from."""
    import cloudpickle

    try:
        pickled = cloudpickle.dumps(f)
    except Exception as error:
        hint = "define it at the top of a module or file, or use a ThreadPoolExecutor"
        raise InputError(f"f cannot be sent to other processes ({error}): {hint}") from error
    files = [
        Path(str(module.__file__)).resolve()
        for name, module in list(sys.modules.items())
        if name.startswith("_funcprobe_file_") and name.encode() in pickled
    ]
    searched = {Path(folder).resolve() for folder in sys.path}
    folders = searched & {Path.cwd(), *(file.parent for file in files)}
    return pickled, list(map(str, files)), sorted(map(str, folders))


class _Shelf:
    """The functions that this worker has unpacked, by run. A worker may outlive many runs."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._functions: dict[bytes, Any] = {}
        self._busy, self._last_use = 0, 0.0

    @contextmanager
    def lend(self, run: bytes, pickled: bytes, files: list[str], folders: list[str]) -> Iterator[Any]:
        with self._lock:
            if run not in self._functions:
                f = _unpack(pickled, files, folders)
                if not self._functions:
                    threading.Thread(target=self._clear_when_idle, daemon=True).start()
                self._functions[run] = f
            f = self._functions[run] = self._functions.pop(run)  # the latest in use comes last
            if len(self._functions) > 4:
                del self._functions[next(iter(self._functions))]
            self._busy += 1
        try:
            yield f
        finally:
            with self._lock:
                self._busy, self._last_use = self._busy - 1, time.monotonic()

    def clear(self, idle_seconds: float) -> bool:
        """Let go of the functions, and end their programs, unless one was used lately."""
        with self._lock:
            if self._busy or time.monotonic() - self._last_use < idle_seconds:
                return False
            functions, self._functions = self._functions, {}
        for f in functions.values():
            if isinstance(f, Command):
                f.kill()
        return True

    def _clear_when_idle(self) -> None:
        while self._functions and not self.clear(_IDLE_SECONDS):
            time.sleep(1)


_shelf = _Shelf()


def _clear_shelf() -> None:
    _shelf.clear(0)


def _unpack(pickled: bytes, files: list[str], folders: list[str]) -> Any:
    import pickle

    sys.path[:0] = [folder for folder in folders if folder not in sys.path]
    for file in files:
        import_file(Path(file))  # afresh for each run, as it may have been edited since the last
    return pickle.loads(pickled)


def _on_loky(workers: int, fork: bool) -> Iterator["Executor"]:
    from multiprocessing import get_context

    from loky import ProcessPoolExecutor

    context = get_context("fork") if fork else None
    executor = ProcessPoolExecutor(workers, context=context, initializer=_follow, initargs=(os.getpid(),))
    try:
        executor.submit(int)  # the first task starts them all
        yield executor
    except BaseException:
        executor.shutdown(kill_workers=True)
        raise
    executor.shutdown()


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end this worker when the parent is gone, however it went."""
    import signal

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, lambda *_: None)
    threading.Thread(target=watch, daemon=True).start()


def _on_dask(address: str) -> Iterator["Executor"]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("a scheduler needs Dask: pip install 'funcprobe[dask]'") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            yield client.get_executor(pure=False)
        finally:
            if client.status == "running":
                with suppress(OSError):  # a worker that is gone has nothing left to clear
                    client.run(_clear_shelf, on_error="ignore")
