import numpy as np
import pytest

import funcprobe as fp
from funcprobe.registry import registry
from funcprobe.testing.estimator_kit import check_estimator, estimator_checks
from funcprobe_plugins.estimators.regression import Regression

NAMES = [entry.kind.name for entry in registry().of("estimator") if entry.source == "funcprobe"]
CHECKS = [
    c for name in NAMES for c in estimator_checks(name, eps=0.25 if name == "chebyshev" else 0.1, runs=12)
]


@pytest.mark.parametrize("check", CHECKS)
def test_the_built_in_estimators_conform(check):
    check()


class Doubled(Regression):
    """The paper's fast formula, as printed."""

    @fp.hookimpl
    def estimate(self, problem, probe):
        for e in super().estimate(problem, probe):
            yield e._replace(share=2 * e.share, low=2 * e.low, high=2 * e.high)


class Understated(Regression):
    @fp.hookimpl
    def cost(self):
        return fp.Cost(100, fixed=True)

    @fp.hookimpl
    def estimate(self, problem, probe):
        yield next(super().estimate(problem, probe))


class Unseeded(Regression):
    @fp.hookimpl
    def estimate(self, problem, probe):
        probe.rng = np.random.default_rng()
        return super().estimate(problem, probe)


@pytest.mark.parametrize(
    ("wrong", "law"), [(Doubled, "covers"), (Understated, "keeps_its_cost"), (Unseeded, "replays")]
)
def test_wrong_estimators_fail(wrong, law):
    with pytest.raises(AssertionError, match=f"{law}: on "):
        check_estimator(wrong, eps=0.1, runs=10)
