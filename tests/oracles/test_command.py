import pickle
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest

import funcprobe as fp

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="commands need POSIX")

X = np.arange(1, 2001) / 8


@pytest.fixture
def program(script):
    """A command whose loop runs these lines with x as a float."""

    def program(*lines, before="", after="", **options):
        body = "".join(f"    {line}\n" for line in lines)
        head = f"import os, subprocess, sys, time\n{before}\nfor line in sys.stdin:\n    x = float(line)\n"
        return fp.Command(script(head + body + after), **options)

    return program


def test_a_command_gives_the_result_of_the_same_function(program):
    def run(f):
        return fp.check(f, "polynomial(1)", pieces=2, domain=(0, 2), rng=0, vectorized=False).to_dict()

    assert run(program("print(abs(x - 1))")) == run(lambda x: abs(x - 1))


def test_one_process_serves_every_point_and_ends_with_the_run(program, ask, alive):
    values, meter = ask(program("print(os.getpid())"), X)
    (pid,) = set(values)
    assert meter.queries == len(X)
    assert not alive(pid)


def test_every_digit_travels_both_ways(ask):
    x = np.random.default_rng(0).normal(size=50_000) * 10.0 ** np.arange(-250, 250).repeat(100)
    assert ask(fp.Command("cat"), x)[0].tolist() == x.tolist()


def test_a_row_is_one_line_however_long(script, ask):
    rows = np.random.default_rng(0).choice([-1.0, 1.0], (5, 100_000))
    command = fp.Command(script("import sys\nfor line in sys.stdin: print(sum(map(float, line.split())))"))
    assert ask(command, rows)[0].tolist() == rows.sum(axis=1).tolist()


def test_an_input_with_white_space_is_refused(ask):
    with pytest.raises(fp.InputError, match="New York"):
        ask(fp.Command("cat"), [["New York", "a"]])


@pytest.mark.parametrize(
    ("text", "value"),
    [("1" + "0" * 30, 10**30), (" -2/6\r", Fraction(-1, 3)), ("1e-3", 0.001), ("très", "très")],
)
def test_answers_are_read_exactly(text, value, program):
    with program(f"print({text!r})", labels=True) as command:
        assert (command(1.0), type(command(1.0)) is str) == (value, isinstance(value, str))


def test_arguments_meet_no_shell(script, tmp_path):
    argv = script("import sys\nfor line in sys.stdin: print(sys.argv[1])")
    with fp.Command([*argv, "$HOME; *"], labels=True) as command:
        assert command(1.0) == "$HOME; *"


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("sys.exit(7)", "exited with status 7"),
        ("sys.exit(0)", "exited with status 0"),
        ("os.close(1), time.sleep(600)", "closed its output"),
        ("os.kill(os.getpid(), 9)", "signal 9"),
        ("subprocess.Popen(['sleep', '600']), os._exit(1)", "exited with status 1"),
        ("time.sleep(600)", "timed out after 1 s"),
        ("print('oops'), time.sleep(600)", "'oops', which is no number"),
        ("print('1,5'), time.sleep(600)", "'1,5', which is no number"),
        ("print('nan'), time.sleep(600)", "'nan', which is not a value"),
        ("print(), time.sleep(600)", "'', which is not a value"),
        ("sys.stdout.write('1' * 10**6), time.sleep(600)", "a line of over"),
    ],
)
def test_a_failure_shows_the_input_and_stderr(fault, message, program, ask, alive):
    said = "print('solver diverged in', os.getpid(), file=sys.stderr)"
    with pytest.raises(fp.OracleError, match=rf"(?s){message}.* at x = 100\.0.*solver diverged") as caught:
        ask(program(f"if x == 100: {said}; {fault}", "print(x)", timeout=1), X)
    assert not alive(str(caught.value).split()[-1])


@pytest.mark.parametrize(
    "code",
    [
        {"before": "print(0)"},
        {"lines": ["print(x)", "time.sleep(0.02)"]},
        {"lines": ["if x == 2: print(x)"]},
    ],
)
def test_answers_out_of_step_are_an_error(code, program, ask):
    command = program(*code.get("lines", []), "print(x)", before=code.get("before", ""))
    with pytest.raises(fp.OracleError, match=r"extra line|more lines|after it had answered"):
        ask(command, X[:20])


def test_the_timeout_is_for_each_answer(program, ask):
    assert ask(program("time.sleep(0.03)", "print(x)", timeout=1), X[:40])[0].tolist() == X[:40].tolist()


def test_a_program_that_does_not_flush_is_told_so(program, ask, monkeypatch, caplog):
    monkeypatch.setattr("funcprobe.oracles.program._HINT_SECONDS", 0)
    command = program("out.write('1\\n')", before="out = open(1, 'w')", timeout=0.3)
    with pytest.raises(fp.OracleError, match="flush"):
        ask(command, X)
    assert caplog.text.count("flush") == 1


def test_a_flood_on_stderr_does_not_block(program, ask):
    assert len(ask(program("print('x' * 200_000, file=sys.stderr)", "print(x)"), X[:9])[0]) == 9


def test_the_program_may_finish_its_work(program, ask, tmp_path):
    ask(program("print(x)", after=f"print('bye'); open({str(tmp_path / 'log')!r}, 'w').write('done')"), X[:3])
    assert (tmp_path / "log").read_text() == "done"


def test_threads_get_a_program_each(program, ask, alive):
    with ThreadPoolExecutor(3) as threads:
        pids = set(ask(program("time.sleep(0.01)", "print(os.getpid())"), X[:30], executor=threads)[0])
    assert 2 <= len(pids) <= 3
    assert not any(map(alive, pids))


def test_a_running_command_can_be_pickled():
    with fp.Command("cat") as command:
        assert command(1.5) == 1.5
        with pickle.loads(pickle.dumps(command)) as copy:
            assert copy(2.5) == 2.5


@pytest.mark.parametrize("argv", [[], "", "'unclosed", 5, ["cat", 5], ["/no/such/program"]])
def test_a_bad_command_is_refused(argv):
    with pytest.raises(fp.InputError):
        fp.Command(argv)(1.0)


@pytest.mark.parametrize(("ending", "workers"), [("SIGKILL", None), ("SIGINT", None), ("SIGKILL", 1)])
def test_no_descendant_outlives_us(ending, workers, script, start, eventually, alive, tmp_path):
    stubborn = script("""
        import os, signal, subprocess, time
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        child = subprocess.Popen(["sleep", "600"])
        open("draft", "w").write(f"{os.getpid()} {child.pid} {os.getpgid(0)} {os.getppid()}")
        os.rename("draft", "pids")
        time.sleep(600)
    """)
    asking = f"""
        import signal, funcprobe as fp
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with fp.parallel({workers}) as executor:
            fp.check(fp.Command({stubborn}), "constant", pieces=1, domain=(0, 1), executor=executor)
    """
    us = start(script(asking, "ask.py"))
    eventually((tmp_path / "pids").exists)
    pids = (tmp_path / "pids").read_text().split()
    assert all(map(alive, pids))
    us.send_signal(getattr(signal, ending))
    eventually(lambda: not any(map(alive, pids)))
