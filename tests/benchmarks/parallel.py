"""What workers gain on a slow f, and what each way of reaching f costs on an instant one."""

import tempfile
import time
from pathlib import Path

import numpy as np

import funcprobe as fp
from funcprobe.oracles.meter import Meter

SLEEP = 0.02


def sleeps(x):
    time.sleep(SLEEP)
    return float(x) % 1


def sleeps_for_each_point(x):
    time.sleep(SLEEP * np.size(x))
    return x % 1


def sleeps_for_each_row(x):
    time.sleep(SLEEP * len(x))
    return x[:, 0] + x[:, 1] * x[:, 2]


def check(f, **access):
    return fp.check(f, "polynomial(1)", pieces=30, domain=(0, 30), rng=0, **access)


def recover(f, **access):
    return fp.recover(f, "polynomial(1)", domain=(0, 10), eps=0.01, rng=0, **access)


def linearity(f, **access):
    return fp.linearity(f, 10, eps=0.1, rng=0, **access)


def timed(question, f, **access):
    began = time.perf_counter()
    return question(f, **access).to_dict(), time.perf_counter() - began


def speed_ups():
    print(f"| Question | f, at {SLEEP * 1000:.0f} ms a point | Queries | Serial | 8 workers | Speed-up |")
    print("|---|---|---|---|---|---|")
    cases = [(q, f) for q in (check, recover) for f in (sleeps, sleeps_for_each_point)]
    with fp.parallel(workers=8) as executor:
        with Meter(sleeps, 10**4, {"executor": executor}) as meter:
            while meter.queries < 1000:  # until every worker has made its imports
                meter.ask(np.arange(100.0))
        for question, f in [*cases, (linearity, sleeps_for_each_row)]:
            alone, serial = timed(question, f)
            together, parallel = timed(question, f, executor=executor)
            assert together == alone
            kind = "a point at a time" if f is sleeps else "vectorised"
            cells = f"{alone['queries']:,} | {serial:.1f} s | {parallel:.2f} s | {serial / parallel:.1f}"
            print(f"| `{question.__name__}` | {kind} | {cells} |", flush=True)
    began = time.perf_counter()
    with fp.parallel(workers=8) as executor:
        timed(check, np.floor, executor=executor)
    print(f"\nStarting and stopping 8 workers takes a further {time.perf_counter() - began:.1f} s.\n")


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
                costs.append(f"{(time.perf_counter() - began) / points * 1e6:.2g}")
        print(f"| {name} | {' | '.join(costs)} |")


def main():
    speed_ups()
    overheads()


if __name__ == "__main__":
    main()
