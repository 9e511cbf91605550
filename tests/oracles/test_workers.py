import json
import math
import multiprocessing
import os
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import funcprobe as fp
from funcprobe.oracles.meter import RECHECKED
from funcprobe.registry import import_file

X = np.arange(1, 101) / 16


@pytest.fixture(scope="module")
def loky():
    with fp.parallel(workers=2) as executor:
        yield executor


@pytest.fixture(scope="module")
def spawned():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        yield executor


@pytest.fixture(scope="module")
def threads():
    with ThreadPoolExecutor(4) as executor:
        yield executor


@pytest.fixture(params=["loky", "spawned", "threads"])
def executor(request):
    return request.getfixturevalue(request.param)


def run(f, **access):
    return fp.check(f, "polynomial(1)", pieces=5, domain=(0, 5), rng=7, **access).to_dict()


@pytest.mark.parametrize(
    "f", [lambda x: x % 1, lambda x: math.floor(x) if x < 3 else x, lambda x: np.float32(x[:] % 1)]
)
def test_results_and_queries_equal_the_serial_ones(f, executor):
    assert run(f, executor=executor) == run(f)


@pytest.mark.parametrize("f", [lambda x: x[:, 0] * x[:, 1], lambda row: row[0] * row[1]])
def test_rows_give_the_serial_values(f, executor, ask):
    rows = np.random.default_rng(0).normal(size=(50, 4))
    (values, meter), (expected, serial) = ask(f, rows, executor=executor), ask(f, rows)
    assert (values.tolist(), meter.queries) == (expected.tolist(), serial.queries)


@pytest.mark.parametrize("vectorized", [True, False])
def test_every_worker_is_used_at_once(vectorized, threads, ask):
    everyone = threading.Barrier(4, timeout=20)
    ask(lambda x: x + 0 * everyone.wait(), X[:4], executor=threads, vectorized=vectorized)
    assert not everyone.broken


def test_a_function_from_a_file_is_loaded_afresh_in_workers(executor, tmp_path, ask):
    file = tmp_path / "tariff.py"
    for rate in (2, 30):
        file.write_text(
            f"import threading\nlock = threading.Lock()\ndef f(x):\n    with lock: return {rate} * x"
        )
        assert ask(import_file(file).f, X, executor=executor)[0].tolist() == (rate * X).tolist()


@pytest.mark.skipif(sys.platform == "win32", reason="commands need POSIX")
def test_a_command_runs_once_in_each_worker_and_ends_with_it(script, ask, alive, eventually):
    command = fp.Command(script("import os, sys\nfor line in sys.stdin: print(os.getpid())"))
    with fp.parallel(workers=2) as executor:
        pids = set(ask(command, X, executor=executor)[0])
    assert len(pids) <= 2
    eventually(lambda: not any(map(alive, pids)))


@pytest.mark.parametrize("vectorized", [True, False])
def test_a_failure_in_a_worker_names_its_x(vectorized, executor, ask):
    def f(x):
        if np.any(x == 2.5):
            raise OSError(threading.Lock())  # which cannot be pickled
        return x

    with pytest.raises(fp.OracleError, match=r"OSError at x = 2\.5"):
        ask(f, X, executor=executor, vectorized=vectorized)


def test_a_function_that_cannot_travel_is_an_error(loky, ask):
    lock = threading.Lock()
    with pytest.raises(fp.FuncprobeError, match=r"cannot be sent.*lock"):
        ask(lambda x: lock.locked(), X, executor=loky)
    assert ask(abs, X, executor=loky)[0].tolist() == X.tolist()


def test_a_worker_that_dies_is_an_error(ask):
    with pytest.raises(fp.OracleError, match=r"no answer at x = "), fp.parallel(workers=1) as executor:
        ask(lambda x: os._exit(1) if x > 1 else x, X, executor=executor, vectorized=False)


def test_calls_that_had_begun_reach_the_ledger_despite_a_failure(threads, tmp_path, ask):
    answered = []

    def f(x):
        time.sleep(0.01 if x == X[20] else 0.05)
        if x == X[20]:
            raise RuntimeError
        answered.append(x)
        return x

    access = {"ledger": tmp_path / "ledger", "vectorized": False}
    with pytest.raises(fp.OracleError):
        ask(f, X, executor=threads, **access)
    assert len(answered) < len(X) / 2
    assert ask(float, X, **access)[1].queries == len(X) - len(answered) + RECHECKED


def test_an_answer_is_stored_while_an_earlier_call_still_runs(threads, tmp_path, ask):
    release = threading.Event()

    def interrupt(queries):
        if queries == len(X) - 1:
            release.set()
            raise KeyboardInterrupt

    access = {"ledger": tmp_path / "ledger", "vectorized": False}
    with pytest.raises(KeyboardInterrupt):
        ask(lambda x: x * (x != X[0] or release.wait(20)), X, executor=threads, progress=interrupt, **access)
    assert ask(float, X, **access)[1].queries == 1 + RECHECKED


@pytest.mark.parametrize("options", [{"workers": 0}, {"workers": 10**6}, {"workers": 2, "scheduler": "a"}])
def test_bad_options_are_refused(options):
    with pytest.raises(fp.InputError, match="workers"), fp.parallel(**options):
        pass


def test_a_scheduler_that_is_not_there_is_an_error(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("funcprobe.oracles.workers._CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(fp.InputError, match="no Dask scheduler"), fp.parallel(scheduler=address):
            pass


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_dask_cluster_survives_a_killed_worker(tmp_path, script, ask, alive, eventually):
    distributed = pytest.importorskip("distributed")
    (file := tmp_path / "model.py").write_text(f"""
import itertools, os
calls = itertools.count()
def f(x):
    if next(calls) == 20 and os.getpid() != {os.getpid()}:
        try:
            open({str(tmp_path / "killed")!r}, "x")
            os.kill(os.getpid(), 9)
        except FileExistsError:
            pass
    return float(x) % 1
""")
    f = import_file(file).f
    command = fp.Command(script("import os, sys\nfor line in sys.stdin: print(os.getpid())"))
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path),
    )
    with cluster:
        with fp.parallel(scheduler=cluster.scheduler_address) as executor:
            assert run(f, executor=executor, ledger=tmp_path / "ledger") == run(f)
            pids = set(ask(command, X, executor=executor)[0])
            assert all(map(alive, pids))
        assert (tmp_path / "killed").exists()
        (tmp_path / "local.py").write_text("def f(x): return x % 1")
        line = "-m funcprobe check local:f --class polynomial(1) --pieces 5 --domain 0 5 --seed 7 --json"
        argv = [sys.executable, *line.split(), "--scheduler", cluster.scheduler_address]
        assert json.loads(subprocess.check_output(argv, cwd=tmp_path)) == run(lambda x: x % 1)
        assert not any(map(alive, pids))
