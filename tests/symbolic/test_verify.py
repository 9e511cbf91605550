import json
import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import funcprobe as fp
from funcprobe.symbolic.parser import function_of

FAMILIES = [
    line for line in (Path(__file__).parent / "families.txt").read_text().splitlines() if line[0] != "#"
]
NEEDS_SYMPY = "a*acos(cos(x)) + b*x"


@pytest.mark.parametrize("line", FAMILIES)
def test_known_families(line):
    formula, ends, crossings, dimension = line.removesuffix(" !").split("; ")
    lo, hi = map(float, ends.split())
    found = fp.verify(formula, domain=(lo, hi), timeout=60)
    assert found.zero_measure_crossings in (None, crossings == "yes")
    assert found.dimension_low <= found.dimension_high
    assert dimension == "?" or found.dimension_low <= float(dimension) <= found.dimension_high
    if line.endswith("!"):
        assert found.zero_measure_crossings is not None
        assert found.dimension_low == found.dimension_high
    if crossings == "no":
        witness = found.witness
        first, second, inside = (
            function_of(witness.first),
            function_of(witness.second),
            np.linspace(*witness.interval),
        )
        assert lo <= inside[0] < inside[-1] <= hi
        assert lo < witness.x < hi
        assert first(inside[1:-1]) == pytest.approx(second(inside[1:-1]))
        assert first(witness.x) != pytest.approx(second(witness.x))


@pytest.mark.parametrize(
    ("name", "dimension"),
    [("constant", 1), ("polynomial(7)", 8), ("shifted-sine", 2), ("gaussian", 2), ("a", 1)],
)
def test_built_ins_keep_their_word(name, dimension):
    found = fp.verify(name)
    assert (found.passed, found.dimension_low, found.dimension_high) == (True, dimension, dimension)


def test_a_bounded_frequency_is_not_called_infinite():
    assert fp.verify("sin(sin(w)*x)", domain=(0, 1)).dimension_low < math.inf


def test_a_formula_without_members_proves_nothing():
    assert fp.verify("a*log(x)").domain == (0, math.inf)
    found = fp.verify("a*log(x)", domain=(-1, 1))
    assert (found.passed, found.dimension_low) == (None, 0)
    assert "log(x) is not real" in str(found)
    assert fp.verify("a*log(x - t)", domain=(None, None)).dimension_low == 0


def test_the_result_is_strict_json():
    data = json.loads(json.dumps(fp.verify("Max(a, x)").to_dict(), allow_nan=False))
    assert (data["passed"], data["domain"]) == (False, ["-inf", "inf"])
    assert data["witness"]["first_parameters"].keys() == {"a"}


@pytest.mark.parametrize(
    "options",
    [{"domain": (1, 1)}, {"domain": (0, math.nan)}, {"domain": 3}, {"domain": "ab"}, {"timeout": 0}],
)
def test_bad_options(options):
    with pytest.raises(fp.InputError):
        fp.verify("a*x", **options)


def test_a_misspelt_name_lists_the_nearest():
    with pytest.raises(fp.InputError, match="gaussian"):
        fp.verify("gausian")


class Slopes(fp.FunctionClass):
    name = "slopes"

    def __init__(self, formula="a*x", dimension=1, slack=1.0):
        self.text, self.dimension, self.slack = formula, dimension, slack

    @fp.hookimpl
    def fit(self, x, y, tol):
        low, high = (y - self.slack * tol) / x, (y + self.slack * tol) / x
        i, j = low.argmax(), high.argmin()
        return fp.Fit.consistent((low[i] + high[j]) / 2) if low[i] <= high[j] else fp.Fit.inconsistent([i, j])

    @fp.hookimpl
    def evaluate(self, members, x):
        return members * x

    @fp.hookimpl
    def formula(self):
        return self.text

    @fp.hookimpl
    def graph_dimension(self):
        return self.dimension

    @fp.hookimpl
    def zero_measure_crossings(self):
        return True


@pytest.mark.parametrize(
    ("plugin", "complaint"),
    [
        (Slopes(dimension=0), "declares graph dimension 0, and it is at least 1"),
        (Slopes("Max(a, x)"), "declares zero-measure crossings"),
        (Slopes(slack=0.5), "fit rejects"),
        (Slopes("a*x + b", dimension=2), "fit rejects"),
        (Slopes("a*x**2"), "a function that the formula lacks"),
    ],
)
def test_a_plugin_is_held_against_its_formula(plugin, complaint):
    assert fp.verify(Slopes(), domain=(1, 2)).passed
    found = fp.verify(plugin, domain=(1, 2))
    assert found.passed is False
    assert complaint in str(found)


@pytest.mark.parametrize("formula", ["sin(w*x)", "Max(0, x - t)"])
def test_the_papers_tester_refuses_a_class_that_breaks_its_conditions(formula):
    with pytest.raises(fp.InputError, match="window"):
        fp.check(np.sin, formula, pieces=200, domain=(0, 1), eps=0.4, method="active")


def test_a_proof_that_runs_out_of_time_is_unknown_in_any_thread_and_leaves_no_child(monkeypatch):
    children, start = [], subprocess.Popen

    def stuck(command, **options):
        children.append(start([sys.executable, "-c", "import time; time.sleep(600)"], **options))
        return children[-1]

    monkeypatch.setattr(subprocess, "Popen", stuck)
    with ThreadPoolExecutor(1) as pool:
        found = pool.submit(fp.verify, NEEDS_SYMPY, domain=(-1, 1), timeout=1).result()
    assert found.zero_measure_crossings is None
    assert children
    assert all(child.returncode is not None for child in children)


@pytest.mark.parametrize("formula", ["(a + b*x + c*sin(x) + exp(d*x))**150", "a*exp(x + 10**10*log(9))"])
def test_huge_algebra_ends(formula):
    assert fp.verify(formula, timeout=1).zero_measure_crossings is not False


def test_an_unguarded_script_runs_once_and_needs_no_sympy_of_its_own(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"import sys, funcprobe as fp\nfound = fp.verify({NEEDS_SYMPY!r}, domain=(-1, 1), timeout=60)\n"
        "print(found.zero_measure_crossings, 'sympy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, script], capture_output=True, text=True).stdout == "False False\n"


def test_a_formula_without_x_says_so():
    assert "has no x" in str(fp.verify("a*t + b"))
    assert "has no x" not in str(fp.verify("a*x²"))
