"""For test suites: assertions, conformance kits for plugins, and functions with known answers.

The kits need the `testing` extra, so a module is imported only when one of its names is used.
"""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any

_MODULES = ("assertions", "functions", "cube", "class_kit", "estimator_kit")  # those without extras first

if TYPE_CHECKING:
    from funcprobe.testing.assertions import *  # noqa: F403
    from funcprobe.testing.class_kit import *  # noqa: F403
    from funcprobe.testing.cube import *  # noqa: F403
    from funcprobe.testing.estimator_kit import *  # noqa: F403
    from funcprobe.testing.functions import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        if name == "__all__":
            return __dir__()
        # Python asks here before it imports a submodule.
        if name.isidentifier() and not name.startswith("_") and find_spec(f"{__name__}.{name}") is None:
            for module in map(_load, _MODULES):
                if name in module.__all__:
                    return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted(name for module in map(_load, _MODULES) for name in module.__all__)


def _load(name: str) -> ModuleType:
    try:
        return import_module(f"{__name__}.{name}")
    except ModuleNotFoundError as error:
        if error.name not in ("hypothesis", "pytest"):
            raise
        raise ImportError(
            f"the conformance kits need {error.name}: pip install 'funcprobe[testing]'"
        ) from error
