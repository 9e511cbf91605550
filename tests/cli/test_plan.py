import json

import pytest

import funcprobe as fp
from funcprobe.cli import main


def test_all_methods_are_printed_side_by_side(capsys):
    assert main(["plan", "--class", "constant", "--pieces", "1e6"]) == 0
    assert capsys.readouterr().out == f"{fp.plan('constant', pieces=10**6)}\n"


def test_one_method_with_sizes_set_by_hand(capsys):
    assert (
        main(
            [
                "plan",
                "--class",
                "gaussian",
                "--pieces",
                "9",
                "--method",
                "active",
                "--m",
                "1e4",
                "--ell",
                "9",
                "--json",
            ]
        )
        == 0
    )
    printed = json.loads(capsys.readouterr().out)
    assert printed["queries"] - printed["reserve"] == 100_000


def test_inputs_plan_linearity(capsys):
    assert main(["plan", "--inputs", "1e5", "--eps", "0.1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == fp.plan_linearity(100_000, eps=0.1).to_dict()


@pytest.mark.parametrize(
    "line", ["", "--class constant", "--inputs 5 --pieces 3", "--class constant --pieces 3 --bound 1"]
)
def test_the_two_questions_do_not_mix(line, capsys):
    assert main(["plan", *line.split()]) == 2
    assert "give either" in capsys.readouterr().err


def test_a_plan_takes_the_laws_of_the_inputs(capsys):
    assert main(["plan", "--law", "a,b,c", "--law", "0,1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["queries"] == 6
    assert main(["plan", "--inputs", "3", "--law", "0,1,"]) == 2
    assert "empty value" in capsys.readouterr().err
