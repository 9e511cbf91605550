"""What workers gain on a slow f, and what each way of reaching f costs on an instant one."""

import math
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import funcprobe as fp
from funcprobe.oracles.meter import Meter

WORKERS = 8


def sleeps(seconds, x):
    time.sleep(seconds)
    return float(x) % 1


def sleeps_for_each_point(seconds, x):
    time.sleep(seconds * np.size(x))
    return x % 1


def sleeps_for_each_row(seconds, x):
    time.sleep(seconds * len(x))
    return x[:, 0] + x[:, 1] * x[:, 2]


CHECK_SMALL = partial(fp.check, function_class="polynomial(1)", pieces=30, domain=(0, 30), rng=0)
CHECK_LARGE = partial(fp.check, function_class="polynomial(1)", pieces=200, domain=(0, 200), rng=0)
RECOVER = partial(fp.recover, function_class="polynomial(1)", domain=(0, 10), rng=0)
LINEARITY = partial(fp.linearity, n=10, eps=0.05, rng=0)
CASES = [
    ("`check`, 30 lines", CHECK_SMALL, sleeps, 0.1),
    ("`check`, 30 lines", CHECK_SMALL, sleeps_for_each_point, 0.1),
    ("`check`, 30 lines", CHECK_SMALL, sleeps, 0.02),
    ("`check`, 200 lines", CHECK_LARGE, sleeps_for_each_point, 0.02),
    ("`recover`, 10 lines", RECOVER, sleeps, 0.02),
    ("`linearity`, 10 inputs", LINEARITY, sleeps_for_each_row, 0.02),
]


def timed(question, f, **access):
    began = time.perf_counter()
    return question(f, **access).to_dict(), time.perf_counter() - began


def ceiling(question):
    """The speed-up that the sizes of the question's batches allow."""
    sizes = []

    def instant(x):
        sizes.append(len(x))
        return x % 1 if x.ndim == 1 else x[:, 0] + x[:, 1] * x[:, 2]

    question(instant, vectorized=True)
    return sum(sizes) / sum(math.ceil(size / WORKERS) for size in sizes)


def speed_ups():
    print(f"| Question | f | Sleep a point | Queries | Serial | {WORKERS} workers | Speed-up | Ceiling |")
    print("|---" * 8 + "|")
    with fp.parallel(workers=WORKERS) as executor:
        with Meter(partial(sleeps, 0.05), 10**4, {"executor": executor}) as meter:
            meter.ask(np.arange(1000.0))  # until every worker has made its imports
        for name, question, f, seconds in CASES:
            alone, serial = timed(question, partial(f, seconds))
            together, parallel = timed(question, partial(f, seconds), executor=executor)
            assert together == alone
            kind = "a point at a time" if f is sleeps else "vectorised"
            cells = f"{alone['queries']:,} | {serial:.1f} s | {parallel:.2f} s | {serial / parallel:.1f}"
            print(f"| {name} | {kind} | {seconds} s | {cells} | {ceiling(question):.1f} |", flush=True)


def start_up():
    print(f"| {WORKERS} workers | Started, used and stopped in |\n|---|---|")
    for name, fork in [("`--workers` on Linux, or `fork=True`", True), ("`fp.parallel`", False)]:
        began = time.perf_counter()
        with fp.parallel(workers=WORKERS, fork=fork) as executor:
            CHECK_SMALL(np.floor, executor=executor)
        print(f"| {name} | {time.perf_counter() - began:.2f} s |", flush=True)


def overheads():
    print("| Instant f | µs a query | With a ledger | Resumed from it |\n|---|---|---|---|")
    for name, f, points in [
        ("vectorised", np.negative, 10**6),
        ("a point at a time", float, 50_000),
        ('`Command("cat")`', fp.Command("cat"), 50_000),
    ]:
        x, costs = np.random.default_rng(0).random(points), []
        with tempfile.TemporaryDirectory() as folder:
            for ledger in (None, Path(folder, "ledger"), Path(folder, "ledger")):
                began = time.perf_counter()
                with Meter(f, 10**7, {"ledger": ledger}) as meter:
                    meter.ask(x)
                costs.append(f"{(time.perf_counter() - began) / points * 1e6:.2f}")
        print(f"| {name} | {' | '.join(costs)} |")


def main():
    CHECK_SMALL(np.floor)  # makes the imports, which are not the workers' cost
    for table in (start_up, overheads, speed_ups):
        table()
        print()


if __name__ == "__main__":
    main()
