import json

import pytest

from funcprobe.cli import main


@pytest.mark.parametrize(
    ("arguments", "status", "shown"),
    [
        (["a*exp(b*x) + c"], 0, "Graph dimension: 3."),
        (["-a*x^2"], 0, "proved"),
        (["a"], 0, "Graph dimension: 1."),
        (["polynomial(2)"], 0, "Graph dimension: 3."),
        (["a*Abs(x) + b*x", "--domain", "0", "inf"], 0, "proved"),
        (["a*Abs(x) + b*x", "--domain", "-inf", "1"], 1, "refuted"),
        (["sin(w*x)"], 1, "infinite"),
        (["a*log(x**2 + b**2)"], 3, "no upper bound known"),
        (["shifted-sine", "--contains", "-cos(x)"], 0, "is a member"),
        (["constant", "--contains", "x"], 1, "is not a member"),
        (["2x"], 2, "2*x"),
        (["9**9**9**9"], 2, "limited"),
        (["a*x", "--domain", "1", "0"], 2, "domain"),
    ],
)
def test_status_and_message(arguments, status, shown, capsys):
    assert main(["verify", *arguments]) == status
    printed = capsys.readouterr()
    assert shown in (printed.err if status == 2 else printed.out)


def test_json(capsys):
    main(["verify", "sin(w*x)", "--json"])
    data = json.loads(capsys.readouterr().out)
    assert (data["zero_measure_crossings"], data["dimension_low"]) == (True, "inf")
