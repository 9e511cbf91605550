"""Time and memory to read a table of two columns, beside pandas and polars told what the file holds."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

READERS = {
    "funcprobe": ("import polars, funcprobe", "funcprobe.read_table(file)"),
    "pandas": ("import pandas", "pandas.read_csv(file, **{pandas})"),
    "polars": ("import polars", "[c.to_numpy() for c in polars.read_csv(file, **{polars})]"),
}
TIMER = """
import sys, time
{}
file, start = sys.argv[1], time.process_time()
{}
print(time.process_time() - start, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def files(rows):
    """Each kind of file: its columns, and what polars and pandas must be told."""
    rng = np.random.default_rng(0)
    floats = {"x": np.sort(rng.random(rows)), "y": rng.random(rows)}
    times = np.datetime64("2024-01-01", "ms") + 1000 * np.arange(rows)
    states = pl.Series(["open", "closed", "idle"]).gather(np.arange(rows) // 1000 % 3)
    yield "floats", floats, {}, {}
    yield "decimal commas", floats, {"separator": ";", "decimal_comma": True}, {"sep": ";", "decimal": ","}
    yield "times and labels", {"x": times, "y": states}, {}, {"parse_dates": ["x"]}


def measure(setup, statement, file):
    command = [sys.executable, "-c", TIMER.format(setup, statement), file]
    output = subprocess.check_output(command, env=os.environ | {"POLARS_MAX_THREADS": "1"}, text=True)
    seconds, kilobytes = map(float, output.split())
    return f"{seconds:.2f} s, {kilobytes / 1000:,.0f} MB"


def main(sizes=(10**6, 10**7)):
    print(f"| CSV of | Rows | Size | {' | '.join(READERS)} |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "table.csv")
        for rows in sizes:
            for name, columns, polars, pandas in files(rows):
                pl.DataFrame(columns).write_csv(file, **polars)
                told = {"polars": polars | {"try_parse_dates": True}, "pandas": pandas}
                costs = [measure(setup, read.format(**told), file) for setup, read in READERS.values()]
                print(f"| {name} | {rows:,} | {file.stat().st_size / 1e6:,.0f} MB | {' | '.join(costs)} |")


if __name__ == "__main__":
    main()
