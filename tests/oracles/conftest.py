import os
import subprocess
import sys
import textwrap
import time

import numpy as np
import pytest

from funcprobe.oracles.meter import Meter


class Spy:
    """Wraps f, and notes every point that reaches it."""

    def __init__(self, f):
        self.f, self.calls = f, []

    def __call__(self, x):
        self.calls.append(np.array(x, ndmin=1))
        return self.f(x)

    @property
    def points(self):
        return [point for call in self.calls for point in call.tolist()]


@pytest.fixture
def spy():
    return Spy


@pytest.fixture
def ask():
    """One batch through a meter of its own: the values, and the meter."""

    def ask(f, points, **access):
        with Meter(f, 10**7, access) as meter:
            return meter.ask(np.asarray(points)), meter

    return ask


@pytest.fixture
def script(tmp_path):
    """Writes a Python program, and gives the command that runs it."""

    def script(code, name="program.py"):
        (tmp_path / name).write_text(textwrap.dedent(code))
        return [sys.executable, str(tmp_path / name)]

    return script


@pytest.fixture
def eventually():
    def eventually(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)

    return eventually


@pytest.fixture
def alive():
    psutil = pytest.importorskip("psutil")

    def alive(pid):
        try:
            return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return alive


@pytest.fixture
def start(tmp_path):
    """Starts a process that is gone when the test ends."""
    started = []

    def start(argv, **options):
        started.append(subprocess.Popen(argv, cwd=tmp_path, env=os.environ, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()
