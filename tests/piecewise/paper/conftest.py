import numpy as np
import pytest


@pytest.fixture
def watched():
    """Wraps a vectorised function so that `.seen()` gives every point it was asked."""

    def wrap(f):
        calls = []

        def spy(x):
            calls.append(np.ravel(x).copy())
            return f(x)

        spy.seen = lambda: np.concatenate([np.empty(0), *calls])
        return spy

    return wrap
