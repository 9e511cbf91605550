"""Cutting a batch into calls, and making them here or on an executor."""

from collections.abc import Generator
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

import numpy as np

from funcprobe.arrays import Values
from funcprobe.errors import OracleError
from funcprobe.oracles.calls import Reply, Style, call, show_all

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

BATCH_POINTS = 2**16
_TASK_SECONDS = 0.05
_ASSUMED_WORKERS = 64

Replies = Generator[tuple[slice, Reply], None, None]


class Serial:
    """Makes the calls in this thread. With `eager`, no answer waits for the next point's."""

    def __init__(self, f: Any, *, eager: bool) -> None:
        self._f, self._eager = f, eager
        self._pace = 1  # the points that take about _TASK_SECONDS, when asked one by one

    def replies(self, points: Values, style: Style) -> Replies:
        """Each part of the points with its reply, as they arrive. A failure starts no further call."""
        start = 0
        while start < len(points):
            size = BATCH_POINTS if style in ("copy", "view") else self._pace
            part = slice(start, start := min(start + size, len(points)))
            reply = call(self._f, points[part], style)
            self._keep_pace(reply)
            yield part, reply
            if reply.failure:
                return

    def once(self, points: Values, style: Style) -> Reply:
        """One call for all these points."""
        return call(self._f, points, style)

    def _keep_pace(self, reply: Reply) -> None:
        if not self._eager:
            timely = int(reply.queries * _TASK_SECONDS / max(reply.seconds, 1e-9))
            self._pace = max(1, min(timely, 8 * self._pace, BATCH_POINTS))


class Parallel(Serial):
    """Makes the calls on an executor. The points asked are those of `Serial`, in another order."""

    def __init__(self, f: Any, executor: "Executor", *, eager: bool) -> None:
        from funcprobe.oracles.workers import Parcel, count_workers

        super().__init__(Parcel(f, executor), eager=eager)
        self._executor = executor
        self._workers = count_workers(executor) or _ASSUMED_WORKERS

    def replies(self, points: Values, style: Style) -> Replies:
        running: dict[Future[Reply], slice] = {}
        arrivals: SimpleQueue[Future[Reply]] = SimpleQueue()
        start, window = 0, max(2 * self._workers, _ASSUMED_WORKERS)
        try:
            while start < len(points) or running:
                if start < len(points) and len(running) < window and arrivals.empty():
                    size = self._size(len(points), len(points) - start, style)
                    part = slice(start, start := min(start + size, len(points)))
                    future = self._submit(points[part], style)
                    running[future] = part
                    future.add_done_callback(arrivals.put)
                    continue
                future = arrivals.get()
                part = running.pop(future)
                reply = _reply_of(future, points[part])
                self._keep_pace(reply)
                if reply.failure:  # calls that have begun are paid for, so they are still awaited
                    start = len(points)
                    dropped = {future for future in running if future.cancel()}
                    running = {future: running[future] for future in running.keys() - dropped}
                    arrivals = SimpleQueue()
                    for future in running:
                        future.add_done_callback(arrivals.put)
                yield part, reply
        finally:
            for future in running:
                future.cancel()

    def once(self, points: Values, style: Style) -> Reply:
        return _reply_of(self._submit(points, style), points)

    def _size(self, total: int, left: int, style: Style) -> int:
        if style in ("copy", "view"):  # a call may have a cost of its own, so each worker gets one
            return min(-(-total // self._workers), BATCH_POINTS)
        return min(self._pace, -(-left // (2 * self._workers)))

    def _submit(self, points: Values, style: Style) -> "Future[Reply]":
        from concurrent.futures import Future

        try:
            return self._executor.submit(self._f, points, style)
        except RuntimeError as error:  # it is shut down, or lost a worker
            refused: Future[Reply] = Future()
            refused.set_exception(error)
            return refused


def _reply_of(future: "Future[Reply]", points: Values) -> Reply:
    try:
        return future.result()
    except Exception as error:
        failure = OracleError(
            f"the workers gave no answer {show_all(points)}: {type(error).__name__}: {error}"
        )
        failure.__cause__ = error
        return Reply(np.empty(0), len(points), failure)
