import json

import numpy as np
import pytest

from funcprobe.cli import main
from funcprobe.cli.demo_model import model_example


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.py").write_text(
        "def product(x): return x[:, 0] * x[:, 1] + x[:, 2]\n"
        "def red(x): return (x[:, 0] == 'red') * x[:, 1].astype(float)\n"
    )


def share(capsys, *arguments):
    assert main(["linearity", *arguments, "--seed", "0", "--json"]) == 0
    return json.loads(capsys.readouterr().out)["share"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["model.py:product", "--inputs", "2e3"], 0.5),
        (["model.py:product", "--n", "3", "--law", "-1,1", "--level", "2"], 0.5),
        (["model.py:product", "--inputs", "3", "--law", "0,1"], 6 / 7),
        (["model.py:product", "--inputs", "50", "--law", "norm(1, 1)"], 0.75),
        (["model.py:red", "--law", "red,green,blue", "--law", "uniform(0, 1)"], 7 / 9),
    ],
)
def test_functions(capsys, arguments, expected):
    assert share(capsys, *arguments) == pytest.approx(expected, abs=0.025)


def test_a_table(capsys):
    x = np.random.default_rng(0).integers(2, size=(6000, 4))
    rows = np.column_stack([x, x[:, 0] * x[:, 1]])
    np.savetxt("rows.csv", rows, fmt="%d", delimiter=",", header="a,b,c,d,y", comments="")
    assert share(capsys, "rows.csv", "--y", "y") == pytest.approx(2 / 3, abs=0.02)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["--inputs", "40", "--threshold", "0.4"], 0),
        (["--inputs", "40", "--threshold", "0.9"], 1),
        ([], 2),
        (["--inputs", "40", "--budget", "300"], 3),
        (["--inputs", "40", "--budget", "300", "--threshold", "0.1"], 0),
    ],
)
def test_exit_status(arguments, status):
    assert main(["linearity", "model.py:product", "--seed", "0", *arguments]) == status


def test_the_demo_model_is_measured():
    title, result = model_example()
    assert "network" in title
    assert result.complete
    assert 0.5 < result.share < 0.98
