"""The built-in estimators. Each imports SciPy only when it runs, as this package loads at every discovery."""

from funcprobe import Estimator, hookimpl
from funcprobe_plugins.estimators.chebyshev import Chebyshev
from funcprobe_plugins.estimators.crossed import Crossed
from funcprobe_plugins.estimators.exact import Exact
from funcprobe_plugins.estimators.folded import Folded
from funcprobe_plugins.estimators.learn import Learn
from funcprobe_plugins.estimators.levels import Levels
from funcprobe_plugins.estimators.pairs import Pairs
from funcprobe_plugins.estimators.regression import Regression


@hookimpl
def funcprobe_estimators() -> list[type[Estimator]]:
    return [Exact, Folded, Regression, Crossed, Levels, Pairs, Learn, Chebyshev]
