import numpy as np
import pytest

import funcprobe as fp
from funcprobe.testing import check_class, class_checks

SOUND = ["constant", "polynomial(1)", "polynomial(12)", "shifted-sine", "gaussian"]
SOUND += ["a*log(x) + b/x", "a*exp(b*x)", "a*exp(b*x) + c", "(a*x + b)/(x + c)"]


@pytest.mark.parametrize("check", [check for name in SOUND for check in class_checks(name, examples=25)])
def test_built_ins_and_formulas_conform(check):
    check()


class Proportional(fp.FunctionClass):
    """It has no formula, so the kit must find every fault by numbers alone."""

    name = "proportional"

    def shape(self, x):
        return x

    @fp.hookimpl
    def fit(self, x, y, tol):
        low, high = (y - tol) / self.shape(x), (y + tol) / self.shape(x)
        i, j = low.argmax(), high.argmin()
        return fp.Fit.consistent((low[i] + high[j]) / 2) if low[i] <= high[j] else fp.Fit.inconsistent([i, j])

    @fp.hookimpl
    def evaluate(self, members, x):
        return members * self.shape(x)

    @fp.hookimpl
    def graph_dimension(self):
        return 1

    @fp.hookimpl
    def zero_measure_crossings(self):
        return True


class Borrowed(Proportional):
    """Fits and evaluates as another class does, and still claims dimension 1 and no crossings."""

    def __init__(self, other):
        self.other = fp.function_class(other)

    @fp.hookimpl
    def fit(self, x, y, tol):
        return self.other.fit(x, y, tol)

    @fp.hookimpl
    def evaluate(self, members, x):
        return self.other.evaluate(members, x)


class LeastSquares(Proportional):
    @fp.hookimpl
    def fit(self, x, y, tol):
        slope = x @ y / (x @ x)
        return (
            fp.Fit.consistent(slope)
            if (abs(slope * x - y) <= tol).all()
            else fp.Fit.inconsistent(range(len(x)))
        )


class Credulous(Proportional):
    @fp.hookimpl
    def fit(self, x, y):
        return fp.Fit.consistent(y[0] / x[0])


class FalseCertificate(Proportional):
    @fp.hookimpl
    def fit(self, x, y, tol):
        fit = super().fit(x, y, tol)
        return fit if fit.member is not None else fp.Fit.inconsistent([0])


class Silent(Proportional):
    @fp.hookimpl
    def fit(self):
        return fp.Fit.unknown()


class StrictScreen(Proportional):
    @fp.hookimpl
    def screen(self, x, y, tol):
        return abs(np.diff(y / x)) > (tol / x)[1:]


class GreedyErm(Proportional):
    @fp.hookimpl
    def erm(self, x, y, tol):
        members = y[:, :1] / x[:, :1]
        missed = (abs(members * x - y) > tol).sum(axis=1)
        return fp.Erm(members, missed, missed)


class Rounded(Proportional):
    @fp.hookimpl
    def expression(self, member):
        return f"{member[0]:.3f}*x"


class OtherFormula(Proportional):
    @fp.hookimpl
    def formula(self):
        return "a*x**2"


def test_a_short_plugin_without_a_formula_conforms():
    check_class(Proportional)


@pytest.mark.parametrize(
    ("plugin", "law"),
    [
        (Borrowed("polynomial(1)"), "has_its_dimension"),
        (Borrowed("shifted-sine"), "has_its_dimension"),
        (Borrowed("gaussian"), "has_its_dimension"),
        (Borrowed("a*Abs(x - 2) + b*x + c"), "crosses_only_in_points"),
        (Borrowed("Max(0, x - t)"), "crosses_only_in_points"),
        (Borrowed("a*Max(0, x - 2)**3"), "crosses_only_in_points"),
        (LeastSquares, "never_rejects_a_member"),
        (Credulous, "keeps_its_claims"),
        (FalseCertificate, "keeps_its_claims"),
        (Silent, "finds_exact_members"),
        (StrictScreen, "screens_soundly"),
        (GreedyErm, "counts_mismatches_truly"),
        (Rounded, "writes_its_members"),
        (OtherFormula, "agrees_with_its_formula"),
    ],
)
def test_a_wrong_plugin_fails_the_law_that_it_breaks(plugin, law):
    [check] = (check for check in class_checks(plugin) if check.__name__.endswith(law))
    with pytest.raises(AssertionError):
        check()


def test_one_call_lists_the_failures_with_their_input():
    with pytest.raises(AssertionError, match=r"never_rejects_a_member: .*least squares.*\n  x = \["):
        check_class(LeastSquares)
