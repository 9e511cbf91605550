import io
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import funcprobe as fp
from funcprobe.cli import main
from funcprobe.cli.app import COMMANDS

TARIFF = """
import os, sys

def price(x):
    return 0 if x < 1 else x

def chatty(x):
    print("from Python")
    os.write(1, b"from compiled code")
    return 0

def broken(x):
    return 1 / 0

def quits(x):
    sys.exit(0)

def interrupted(x):
    raise KeyboardInterrupt

if __name__ == "__main__":
    for line in sys.stdin:
        print(price(float(line)), flush=True)
"""
LEVELS = """
import numpy as np
from funcprobe import Fit, FunctionClass, hookimpl

class Level(FunctionClass):
    name = "level-of-a-file"

    @hookimpl
    def fit(self, x, y, tol):
        i, j = (y - tol).argmax(), (y + tol).argmin()
        low, high = y[i] - tol[i], y[j] + tol[j]
        return Fit.consistent((low + high) / 2) if low <= high else Fit.inconsistent([i, j])

    @hookimpl
    def evaluate(self, members, x):
        return members + np.zeros_like(x)

    @hookimpl
    def graph_dimension(self):
        return 1

@hookimpl
def funcprobe_classes():
    return [Level]
"""
STEPS = "day;level\n30.01.2024;0,5\n31.01.2024;0,5\n01.02.2024;2\n"
LINES = "--class polynomial(1) --domain -1e3 500 --seed 1"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name, text in {"tariff.py": TARIFF, "levels.py": LEVELS, "steps.csv": STEPS}.items():
        Path(name).write_text(text)

    def run(line):
        status = main(shlex.split(line))
        return status, *capsys.readouterr()

    return run


def process(line, **options):
    command = [sys.executable, "-m", "funcprobe", *shlex.split(line)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


@pytest.mark.parametrize(
    ("line", "status", "start"),
    [
        (f"check tariff.py:price {LINES} --pieces 1e6", 0, "Accept"),
        (f"check tariff:price {LINES} --pieces 1", 1, "Reject"),
        (f"check tariff.py:price {LINES} --pieces 2 --budget 5", 3, "Undecided"),
        (f"check -tanh(x) {LINES} --pieces 1", 1, "Reject"),
        ("check -x --class -a*x --domain 1 2 --pieces 1", 0, "Accept"),
        ("check math:floor --class constant --pieces 3 --distribution 'uniform(-1, scale=3)'", 0, "Accept"),
        ("check math:floor --class constant --pieces 3 --distribution 'norm(0, 50)'", 1, "Reject"),
        (f"recover tariff.py:price {LINES}", 0, "Recovered 2"),
        (f"recover tariff.py:price {LINES} --budget 100", 3, "Incomplete"),
        ("recover math:floor --class constant --pool steps.csv --x level", 0, "Recovered 2"),
        ("count steps.csv --class constant --x DAY --y level", 0, "About 2"),
        (f"distance tariff.py:price {LINES} --pieces 2", 0, "Distance"),
        ("--version", 0, "funcprobe 0."),
    ],
)
def test_the_status_follows_the_answer(run, line, status, start):
    got, out, err = run(line)
    assert (got, out[: len(start)], err) == (status, start, "")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("chek", "check"),
        (f"check x {LINES}", "--pieces"),
        (f"check x {LINES} --pieces 2.5", "2.5 is not a whole number"),
        (f"check x {LINES} --pieces 1e999999999", "not a whole number"),
        (f"count x {LINES} --esp 0.1", "--esp"),
        (f"count x {LINES} --eps -1", "eps must lie"),
        (f"count {LINES}", "name one function"),
        (f"count x {LINES} --command cat", "name one function"),
        (f"count x {LINES} --timeout 1", "--timeout"),
        (f"count x {LINES} --y level", "need a table"),
        (f"count x {LINES} --distribution norm", "only one of"),
        ("count x --class constant", "--domain LO HI"),
        ("count x --class constant --distribution nrom(0,1)", "no distribution named 'nrom'"),
        ("count x --class constant --distribution gamma()", "gamma(a, loc, scale)"),
        ("count steps.csv --class constant --pool steps.csv", "not a table"),
        (f"count gone.csv {LINES}", "no file gone.csv"),
        (f"count gone.py:f {LINES}", "no file gone.py"),
        (f"count tariff.py {LINES}", "tariff.py:name"),
        (f"count tariff.py:cost {LINES}", "it defines price"),
        (f"count no_such_module:f {LINES}", "ModuleNotFoundError"),
        (f"count tariff.py:broken {LINES}", "ZeroDivisionError at x ="),
        (f"count tariff.py:quits {LINES}", "SystemExit"),
        (f"count x {LINES} --plugin gone.py", "gone.py did not load"),
        (f"count tariff.py:broken {LINES} --plot a.doc", "must end in .png"),
        (f"count tariff.py:broken {LINES} --plot gone/a.png", "--plot"),
        (f"recover tariff.py:broken {LINES} --save gone/a.json", "--save"),
        ("recover steps.csv --class constant --save steps.csv", "overwrite"),
        (f"recover tariff:price {LINES} --save tariff.py", "overwrite"),
        (f"recover tariff.py:price {LINES} --ledger paid.png --plot ./paid.png", "overwrite"),
        (f"recover tariff.py:price {LINES} --ledger paid --save ./paid", "overwrite"),
    ],
)
def test_bad_input_is_one_message_and_status_2(run, line, cause):
    status, out, err = run(line)
    assert (status, out) == (2, "")
    assert cause in err
    assert "Traceback" not in err


def test_a_fault_of_our_own_is_not_taken_for_a_reject(run, monkeypatch):
    monkeypatch.setattr(fp, "count", lambda *_, **__: [][0])
    assert run(f"count x {LINES}")[0] == 70


def test_an_interrupt_says_how_to_go_on(run):
    status, _, err = run(f"count tariff.py:interrupted {LINES} --ledger paid")
    assert (status, err) == (130, "funcprobe: interrupted; run the same command to resume\n")


def test_json_is_the_librarys_result(run):
    expected = fp.recover(fp.read_table("steps.csv"), "constant", rng=3).to_dict()
    assert strict(run("recover steps.csv --class constant --seed 3 --json")[1]) == expected
    assert expected["breakpoints"] == ["2024-02-01"]
    assert strict(run("count 5 --class gaussian --domain 0 1 --json")[1])["at_least"] == "inf"


def test_stdout_holds_the_result_alone(run):
    done = process(f"check tariff.py:chatty {LINES} --pieces 1 --json")
    assert (done.returncode, strict(done.stdout)["decision"]) == (0, "accept")
    assert "from Python" in done.stderr
    assert "from compiled code" in done.stderr


def test_a_table_may_come_on_standard_input(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(STEPS.encode("utf-16"))))
    assert run("check - --class constant --pieces 1")[0] == 1


@pytest.mark.parametrize("line", ["recover", "distance --pieces 2"])
def test_a_fit_is_saved_and_drawn(run, line):
    assert run(f"{line} tariff.py:price {LINES} --save fit.json --plot fit.PNG")[0] == 0
    assert run(f"{line} tariff.py:price {LINES} --save fit.json")[0] == 0  # over the earlier fit
    assert fp.load_fit("fit.json")([-5, 300]) == pytest.approx([0, 300])
    assert Path("fit.PNG").read_bytes().startswith(b"\x89PNG")


def test_every_way_to_call_gives_the_same_fit(run):
    program = shlex.quote(shlex.join([sys.executable, "tariff.py"]))
    ways = ["tariff.py:price", f"--command {program} --timeout 30", "tariff.py:price --workers 2"]
    fits = [strict(run(f"recover {way} {LINES} --eps 0.05 --json")[1])["breakpoints"] for way in ways]
    assert fits == [pytest.approx([1])] * 3


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux alone")
def test_workers_start_as_copies_and_still_find_a_module_in_the_folder(tmp_path):
    (tmp_path / "copied.py").write_text("import sys\ndef f(x): return int('cyclopts' in sys.modules)")
    line = "-Pm funcprobe recover copied:f --class constant --domain 0 1 --eps 0.1 --workers 3 --json"
    done = subprocess.run([sys.executable, *line.split()], cwd=tmp_path, capture_output=True, text=True)
    assert (strict(done.stdout)["formulas"], done.stderr) == (["1"], "")


def test_a_ledger_is_not_paid_twice(run):
    line = "recover tariff.py:price --class polynomial(1) --domain 0 2 --ledger paid --json"
    first, second = (strict(run(line)[1]) for _ in range(2))
    assert second["breakpoints"] == first["breakpoints"]
    assert second["queries"] < first["queries"] / 10


def test_labelling_by_hand_is_incomplete_until_the_sheet_is_filled(run):
    status, out, err = run("check --by-hand sheet.csv --class constant --pieces 1 --domain 0 1")
    assert (status, out) == (3, "")
    assert "sheet.csv" in err
    assert Path("sheet.csv").is_file()


def test_a_plugin_file_is_listed_and_usable(run):
    listed = strict(process("plugins --plugin levels.py --json").stdout)
    assert {"constant", "polynomial", "level-of-a-file"} <= {entry["name"] for entry in listed["classes"]}
    assert (
        process(
            "check steps.csv --x 0 --y 2 --class level-of-a-file --pieces 2 --plugin levels.py"
        ).returncode
        == 0
    )
    assert "polynomial(degree), from funcprobe" in run("plugins")[1]


@pytest.mark.parametrize("name", [path.partition(":")[2].replace("_", "-") for path in COMMANDS])
def test_every_command_has_help(run, name):
    status, out, _ = run(f"{name} --help")
    assert status == 0
    assert f"funcprobe {name}" in out


def test_a_plain_run_imports_nothing_heavy(run):
    script = (
        "import sys; from funcprobe.cli import main; "
        f"main('check tariff.py:price {LINES} --pieces 2'.split()); print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not {"polars", "sympy", "matplotlib", "rich", "loky", "scipy.stats"} & set(done.stderr.split())
