"""A line on the terminal that shows a long run to be alive."""

import sys
import threading
import time
from typing import Self

from funcprobe.results import counted

_DELAY_SECONDS = 1.0
_REFRESH_SECONDS = 0.1


class ProgressLine:
    """Draws the queries so far on stderr, if that is a terminal, and leaves no trace."""

    def __init__(self) -> None:
        self._queries, self._began = 0, time.monotonic()
        self._done = threading.Event()
        self._painter = threading.Thread(target=self._paint, daemon=True)

    def __call__(self, queries: int) -> None:
        self._queries = queries

    def __enter__(self) -> Self:
        if sys.stderr is not None and sys.stderr.isatty():
            self._painter.start()
        return self

    def __exit__(self, *failure: object) -> None:
        self._done.set()
        if self._painter.is_alive():
            self._painter.join()

    def _paint(self) -> None:
        if self._done.wait(_DELAY_SECONDS):  # a short run pays nothing, not even the imports
            return
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner

        spinner, console = Spinner("line"), Console(stderr=True)
        with Live(
            spinner, console=console, transient=True, auto_refresh=False, redirect_stdout=False
        ) as live:
            console.show_cursor()  # kill -9 would leave it hidden
            while not self._done.wait(_REFRESH_SECONDS):
                minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
                spinner.update(text=f"{counted(self._queries, 'query', 'queries')} in {minutes}:{seconds:02}")
                live.refresh()
