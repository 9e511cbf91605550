"""Run the benchmarks: `python -m tests.benchmarks`, or name some of them."""

import importlib
import os
import sys

NAMES = ("queries", "segmentation", "costs", "tables", "formulas", "theorems", "linearity", "parallel")

if __name__ == "__main__":
    chosen, sys.argv[1:] = sys.argv[1:] or NAMES, []
    if unknown := set(chosen) - set(NAMES):
        sys.exit(f"no benchmark is named {', '.join(unknown)}; there are {', '.join(NAMES)}")
    os.environ["OMP_NUM_THREADS"] = "1"  # every contender gets one core
    for name in chosen:
        print(f"\n## {name}\n", flush=True)
        importlib.import_module(f"tests.benchmarks.{name}").main()
