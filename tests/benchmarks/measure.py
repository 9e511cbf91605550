"""Timing, peak memory and Markdown tables."""

import subprocess
import sys
import time
import tracemalloc


def timed(work, repeats=5):
    """The result and the least processor time of a few runs. A slow job runs at most twice."""
    seconds = []
    while len(seconds) < repeats and not (len(seconds) > 1 and sum(seconds) > 3):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return result, min(seconds)


def peak_megabytes(work):
    """What the job allocates at its peak, beyond its inputs."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def process(*arguments, repeats=3):
    """The least wall time of a Python process, and its exit status."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        status = subprocess.run([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL).returncode
        seconds.append(time.perf_counter() - start)
    return min(seconds), status


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.0f} ms"


def table(header, rows):
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print(
            "| " + " | ".join(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row) + " |",
            flush=True,
        )
    print()
