"""From what a user writes to a class."""

import re
from functools import lru_cache
from typing import cast

from funcprobe.classes.base import FunctionClass
from funcprobe.classes.checked import CheckedClass
from funcprobe.errors import InputError
from funcprobe.registry import registry

ClassLike = str | FunctionClass | type[FunctionClass]


def function_class(spec: ClassLike, domain: tuple[float, float] | None = None) -> CheckedClass:
    """The class that a name, a formula in x or a `FunctionClass` stands for.

    What can be proved of a formula depends on `domain`, which defaults to the real line.
    """
    if (cls := plugin_class(spec)) is not None:
        return cls
    if not isinstance(spec, str):
        raise InputError(f"the class must be a name, a formula or a FunctionClass, not {spec!r}")
    if not re.search(r"(?<![A-Za-z_])x(?![A-Za-z0-9_])", spec):
        raise InputError(f"{registry().unknown('class', spec)}. A formula must contain x")
    from funcprobe.symbolic import derived

    return CheckedClass(derived.formula_class(spec, domain), domain)


def plugin_class(spec: ClassLike) -> CheckedClass | None:
    """The class, unless it is a formula."""
    if isinstance(spec, CheckedClass):
        return spec
    if isinstance(spec, type) and issubclass(spec, FunctionClass):
        spec = spec()
    if isinstance(spec, FunctionClass):
        return CheckedClass(spec)
    plugin = registry().create("class", spec) if isinstance(spec, str) else None
    return None if plugin is None else _named(cast(type, type(plugin)), spec)


@lru_cache(maxsize=64)
def _named(kind: type, text: str) -> CheckedClass:
    """Binding hooks costs more than a small question. `kind` is in the key, as a plugin may be reloaded."""
    return CheckedClass(cast(FunctionClass, registry().create("class", text)))
