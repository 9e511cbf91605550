import pytest

import funcprobe as fp
from funcprobe.registry import registry
from funcprobe.testing.cube import majority

PLUGIN = """
import funcprobe as fp

class Outside(fp.Estimator):
    name = "outside"

    @fp.hookimpl
    def serves(self, problem):
        return {serves}

    @fp.hookimpl
    def cost(self):
        return fp.Cost(2, fixed=True)

    @fp.hookimpl
    def estimate(self, problem, probe):
        y = probe.ask(problem.law.draw(probe.rng, 2))
        yield {estimate}

@fp.hookimpl
def funcprobe_estimators():
    return [Outside]
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(registry(), "entries", list(registry().entries))

    def load(serves="problem.on_cube", estimate="fp.Estimate(0.5, 0, 1, y.mean(), 1)"):
        (tmp_path / "outside.py").write_text(PLUGIN.format(serves=serves, estimate=estimate))
        fp.load_plugin(tmp_path / "outside.py")

    return load


def test_auto_takes_a_cheaper_plugin_only_where_it_serves(load):
    load()
    assert fp.linearity(majority(21), 21).method == "outside"
    assert fp.plan_linearity(21, inputs=[0, 1, 2]).method == "regression"


def test_a_broken_plugin_is_named_and_leaves_the_rest_working(load):
    load(serves="1 / 0")
    assert fp.linearity(majority(5), 5).method == "exact"
    assert "ZeroDivisionError" in str(fp.plan_linearity(5))


@pytest.mark.parametrize("estimate", ["0.5", "1 / 0", "fp.Estimate(0.5, 1, 0, 0, 1)"])
def test_a_bad_estimate_names_its_plugin(load, estimate):
    load(estimate=estimate)
    with pytest.raises(fp.PluginError, match="'outside': its hook estimate"):
        fp.linearity(majority(21), 21)
