"""Cutting a batch into calls, and making them here or on an executor."""

import math
from collections.abc import Generator
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

import numpy as np

from funcprobe.arrays import Values
from funcprobe.errors import OracleError
from funcprobe.oracles.calls import Reply, Style, call, show_all
from funcprobe.oracles.workers import Parcel, count_workers

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

BATCH_POINTS = 2**16
_ARRAYS = ("copy", "view")
_TASK_SECONDS = 0.05
_IN_FLIGHT_SECONDS = 0.2
_ASSUMED_WORKERS = 64

Replies = Generator[tuple[slice, Reply], None, None]


class Pace:
    """How many points go into one call or task. With `eager`, little is in flight at any time."""

    def __init__(self, *, eager: bool) -> None:
        self._eager = eager
        self._points = 1
        self._quickest = math.inf

    def size(self, style: Style) -> int:
        if style in _ARRAYS:  # without a ledger, the clock has no say in the arrays that f sees
            return self._points if self._eager else BATCH_POINTS
        return 1 if self._eager else self._points

    def learn(self, reply: Reply) -> None:
        if reply.failure:  # which may come at once, and says nothing of the cost of an answer
            return
        seconds = max(reply.seconds, 1e-9)
        if self._eager:
            # A call may have a fixed cost, which the quickest bounds: it stays a tenth of the time.
            self._quickest = min(self._quickest, seconds)
            allowed = max(_IN_FLIGHT_SECONDS, 10 * self._quickest)
            timely = int(reply.queries * allowed / seconds)
            points = timely if seconds > allowed else max(timely, self._points)
        else:
            points = min(int(reply.queries * _TASK_SECONDS / seconds), 8 * self._points)
        self._points = max(1, min(points, BATCH_POINTS))


class Serial:
    """Makes the calls in this thread."""

    def __init__(self, f: Any, pace: Pace) -> None:
        self._f, self._pace = f, pace

    def replies(self, points: Values, style: Style) -> Replies:
        """Each part of the points with its reply, as they arrive. A failure starts no further call."""
        start = 0
        while start < len(points):
            part = slice(start, start := min(start + self._pace.size(style), len(points)))
            reply = self.once(points[part], style)
            yield part, reply
            if reply.failure:
                return

    def once(self, points: Values, style: Style) -> Reply:
        """One call for all these points."""
        reply = call(self._f, points, style)
        self._pace.learn(reply)
        return reply


class Parallel:
    """Makes the calls on an executor. The points asked are those of `Serial`, in another order."""

    def __init__(self, f: Any, pace: Pace, executor: "Executor") -> None:
        self._task, self._pace, self._executor = Parcel(f, executor), pace, executor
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
                elif (future := arrivals.get()) in running:
                    part = running.pop(future)
                    reply = self._reply_of(future, points[part])
                    if reply.failure:  # calls that have begun are paid for, so they are still awaited
                        start = len(points)
                        running = {future: part for future, part in running.items() if not future.cancel()}
                    yield part, reply
        finally:
            for future in running:
                future.cancel()

    def once(self, points: Values, style: Style) -> Reply:
        return self._reply_of(self._submit(points, style), points)

    def _size(self, total: int, left: int, style: Style) -> int:
        most = self._pace.size(style)
        if style in _ARRAYS:  # a call may have a fixed cost, so each worker gets as few as it can
            return math.ceil(total / (self._workers * math.ceil(total / (self._workers * most))))
        return min(most, math.ceil(left / (2 * self._workers)))

    def _submit(self, points: Values, style: Style) -> "Future[Reply]":
        from concurrent.futures import Future

        try:
            return self._executor.submit(self._task, points, style)
        except RuntimeError as error:  # it is shut down, or lost a worker
            refused: Future[Reply] = Future()
            refused.set_exception(error)
            return refused

    def _reply_of(self, future: "Future[Reply]", points: Values) -> Reply:
        try:
            reply = future.result()
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            failure = OracleError(f"the workers gave no answer {show_all(points)}: {cause}")
            failure.__cause__ = error
            return Reply(np.empty(0), len(points), failure)
        self._pace.learn(reply)
        return reply
