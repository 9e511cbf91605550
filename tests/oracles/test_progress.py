import io
import sys
import time

import numpy as np
import pytest

import funcprobe as fp


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_callback_hears_the_queries_so_far():
    heard = []
    verdict = fp.check(np.floor, "constant", pieces=3, domain=(0, 3), rng=0, progress=heard.append)
    assert heard == sorted(heard)
    assert heard[0] < heard[-1] == verdict.queries


def test_a_terminal_shows_progress_even_while_f_is_silent(monkeypatch, capsys, ask, eventually):
    monkeypatch.setattr("funcprobe.oracles.progress._DELAY_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setenv("TERM", "xterm")

    def f(x):
        if x == 2:
            eventually(lambda: "1 query in 0:" in terminal.getvalue())
            print("f's own output")
        return x

    ask(f, [1.0, 2.0], vectorized=False, progress=True)
    assert capsys.readouterr().out == "f's own output\n"


@pytest.mark.parametrize(("stderr", "progress"), [(io.StringIO, True), (Terminal, False), (Terminal, None)])
def test_nothing_is_drawn_in_a_file_or_unasked(stderr, progress, monkeypatch, ask):
    monkeypatch.setattr("funcprobe.oracles.progress._DELAY_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", stream := stderr())
    ask(lambda x: time.sleep(0.3) or x, [1.0], progress=progress)
    assert stream.getvalue() == ""
