import importlib.metadata
import re
import sys
import types

import numpy as np
import pytest

import funcprobe as fp
from funcprobe.registry import registry

PROPORTIONAL = """
from funcprobe import Fit, FunctionClass, hookimpl

class Proportional(FunctionClass):
    name = "proportional"

    @hookimpl
    def fit(self, x, y, tol):
        low, high = (y - tol) / x, (y + tol) / x
        i, j = low.argmax(), high.argmin()
        return Fit.consistent((low[i] + high[j]) / 2) if low[i] <= high[j] else Fit.inconsistent([i, j])

    @hookimpl
    def evaluate(self, members, x):
        return members * x

    @hookimpl
    def graph_dimension(self):
        return 1

@hookimpl
def funcprobe_classes():
    return [Proportional]
"""


@pytest.fixture(autouse=True)
def _fresh_registry():
    registry.cache_clear()
    yield
    registry.cache_clear()


@pytest.fixture
def load(tmp_path):
    def load(source, name="mine"):
        (file := tmp_path / f"{name}.py").write_text(source)
        fp.load_plugin(file)

    return load


def slopes(x):
    return x * np.floor(x)


def test_a_small_plugin_serves_every_question(load):
    load(PROPORTIONAL)
    options = {"domain": (1, 6), "rng": 0}
    np.testing.assert_allclose(fp.recover(slopes, "proportional", **options).breakpoints, [2, 3, 4, 5])
    assert fp.count(slopes, "proportional", **options).at_least == 5
    assert fp.check(slopes, "proportional", pieces=3, **options).decision == "reject"
    assert fp.distance(slopes, "proportional", pieces=5, **options).high < 0.04


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("def graph_dimension", "def graph_dimensoin", "did you mean graph_dimension"),
        ("@hookimpl\n    def graph", "def graph", "lacks @hookimpl"),
        ("x, y, tol):", "x, y, tol=0):", "no default"),
        ("x, y, tol):", "x, y, slack):", "no argument slack"),
        ("@hookimpl\n    def evaluate", "def other", "evaluate or formula"),
        ('name = "proportional"', "pass", "needs a name"),
        ("[Proportional]", "[Proportional()]", "must list class types"),
        ("@hookimpl\ndef funcprobe", "def funcprobe", "offers nothing"),
        ("class Proportional", "raise SystemExit('no licence')\nclass Proportional", "no licence"),
    ],
)
def test_a_mistake_is_named_and_leaves_the_rest_working(load, old, new, cause):
    with pytest.raises(fp.PluginError, match=f"mine.py.*{re.escape(cause)}"):
        load(PROPORTIONAL.replace(old, new))
    assert fp.function_class("constant").graph_dimension() == 1


@pytest.mark.parametrize(
    ("body", "cause"), [("1 / 0", "ZeroDivisionError"), ("return True", "must return a Fit")]
)
def test_a_failing_hook_names_its_plugin(load, body, cause):
    load(PROPORTIONAL.replace("        low, high =", f"        {body}\n        low, high ="))
    with pytest.raises(fp.PluginError, match=f"'proportional'.*fit.*{cause}"):
        fp.check(slopes, "proportional", pieces=3, domain=(1, 6))


@pytest.mark.parametrize("pieces", [3, 10**5])
@pytest.mark.parametrize("answer", ["Fit.unknown()", "Fit.consistent(99)"])
def test_a_fit_that_fails_or_lies_decides_nothing(load, answer, pieces):
    load(PROPORTIONAL.replace("        low, high =", f"        return {answer}\n        low, high ="))
    result = fp.check(slopes, "proportional", pieces=pieces, domain=(1, 6), eps=0.4, rng=0)
    assert result.decision == "undecided"
    assert not fp.recover(slopes, "proportional", domain=(1, 6), rng=0).complete


def test_clashing_names_need_their_source(load):
    load(PROPORTIONAL.replace('"proportional"', '"constant"'))
    with pytest.raises(fp.PluginError, match="funcprobe:constant or mine:constant"):
        fp.function_class("constant")
    assert fp.recover(slopes, "mine:constant", domain=(1, 3), rng=0).pieces == 2
    assert fp.recover(np.floor, "funcprobe:constant", domain=(1, 3), rng=0).pieces == 2
    assert len(registry().problems) == 1


def test_a_broken_entry_point_is_listed_and_the_others_load(monkeypatch):
    module = types.ModuleType("good_plugin")
    exec(PROPORTIONAL, vars(module))
    monkeypatch.setitem(sys.modules, "good_plugin", module)
    points = [
        importlib.metadata.EntryPoint(name, f"{name}_plugin", "funcprobe") for name in ("absent", "good")
    ]
    monkeypatch.setattr(importlib.metadata, "entry_points", lambda group: points)
    assert fp.function_class("proportional").name == "proportional"
    with pytest.raises(fp.InputError, match=r"'absent'.*ModuleNotFoundError"):
        fp.function_class("missing")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gausian", "nearest are gaussian"),
        ("polynomial", r"polynomial\(degree\)"),
        ("polynomial(-1)", "from 0 to 50"),
        ("polynomial(2.5)", "whole number"),
        ("polynomial(print(1))", "cannot read"),
        ("gaussian(0)", "positive"),
    ],
)
def test_a_bad_name_says_what_to_write(text, message):
    with pytest.raises(fp.InputError, match=message):
        fp.function_class(text)
