"""The base of both plugin families, and the pluggy manager that each instance gets."""

import difflib
import inspect
from collections.abc import Sequence
from typing import Any, ClassVar

import pluggy

from funcprobe.errors import FuncprobeError, PluginError


class Plugin:
    """A named type whose methods implement one family of hooks. Its options are dataclass fields."""

    name: str
    family: ClassVar[str]
    hook_specs: ClassVar[type]
    required_hooks: ClassVar[Sequence[Sequence[str]]]  # at least one hook of each group


class Hooks:
    """Calls one plugin's hooks, and names the plugin when one fails."""

    def __init__(self, plugin: Plugin) -> None:
        self.name = getattr(plugin, "name", type(plugin).__name__)
        self.implemented = implemented_hooks(type(plugin))
        self._manager = manager_of(plugin, plugin.hook_specs, self.name)

    def __call__(self, hook: str, /, **arguments: Any) -> Any:
        """The plugin's answer, or None if it has none."""
        try:
            return getattr(self._manager.hook, hook)(**arguments)
        except FuncprobeError:
            raise
        except Exception as error:
            raise self.broken(hook, f"raised {type(error).__name__}: {error}") from error

    def broken(self, hook: str, cause: str) -> PluginError:
        return PluginError(f"plugin {self.name!r}: its hook {hook} {cause}")


def manager_of(implementation: object, specs: type, name: str) -> pluggy.PluginManager:
    """A manager that holds this implementation alone, so that no call needs to ask whose it is."""
    manager = pluggy.PluginManager("funcprobe")
    manager.add_hookspecs(specs)
    try:
        manager.register(implementation, name)
        manager.check_pending()
    except pluggy.PluginValidationError as error:
        raise PluginError(f"plugin {name!r}: {error}") from error
    return manager


def implemented_hooks(kind: type[Plugin]) -> frozenset[str]:
    """The hooks of a plugin type, after ruling out the mistakes that pluggy would let pass."""
    specs = {name: spec for name, spec in vars(kind.hook_specs).items() if hasattr(spec, "funcprobe_spec")}
    methods = dict(inspect.getmembers(kind, inspect.isfunction))
    marked = {name for name, method in methods.items() if hasattr(method, "funcprobe_impl")}

    def mistake(cause: str) -> PluginError:
        return PluginError(f"plugin {getattr(kind, 'name', kind.__name__)!r}: {cause}")

    for name in sorted(marked - specs.keys()):
        nearest = difflib.get_close_matches(name, specs, n=1, cutoff=0)[0]
        raise mistake(f"there is no hook {name}; did you mean {nearest}?")
    for name in sorted((methods.keys() & specs.keys()) - marked):
        raise mistake(f"its method {name} lacks @hookimpl, so it would never be called")
    for name in sorted(marked):
        offered = list(inspect.signature(specs[name]).parameters)[1:]
        for argument in list(inspect.signature(methods[name]).parameters.values())[1:]:
            if argument.name not in offered:
                raise mistake(f"its hook {name} has no argument {argument.name}, only {offered}")
            if argument.default is not argument.empty:
                raise mistake(f"the argument {argument.name} of its hook {name} must have no default")
    for group in kind.required_hooks:
        if marked.isdisjoint(group):
            raise mistake(f"it must implement the hook {' or '.join(group)}")
    return frozenset(marked)
