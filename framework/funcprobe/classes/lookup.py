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
    if isinstance(spec, CheckedClass):
        return spec
    if isinstance(spec, type) and issubclass(spec, FunctionClass):
        spec = spec()
    if isinstance(spec, FunctionClass):
        return CheckedClass(spec)
    if not isinstance(spec, str):
        raise InputError(f"the class must be a name, a formula or a FunctionClass, not {spec!r}")
    if (plugin := registry().create("class", spec)) is not None:
        return _named(cast(type, type(plugin)), spec)
    if not re.search(r"(?<![A-Za-z_])x(?!\w)", spec):
        raise InputError(f"{registry().unknown('class', spec)}. A formula must contain x")
    from funcprobe.symbolic import derived

    return CheckedClass(derived.formula_class(spec, domain), domain)


@lru_cache(maxsize=64)
def _named(kind: type, text: str) -> CheckedClass:
    """Binding hooks costs more than a small question. `kind` is in the key, as a plugin may be reloaded."""
    return CheckedClass(cast(FunctionClass, registry().create("class", text)))
