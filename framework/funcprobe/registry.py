"""Finding plugins: installed ones by their entry points, others by their files."""

import ast
import difflib
import importlib.util
import re
import sys
from dataclasses import dataclass, field
from functools import cache
from os import PathLike
from pathlib import Path
from types import ModuleType

from funcprobe.errors import FuncprobeError, InputError, PluginError
from funcprobe.hookspecs import DiscoveryHooks
from funcprobe.plugin import Plugin, implemented_hooks, manager_of

DISCOVERY = {"class": "funcprobe_classes", "estimator": "funcprobe_estimators"}
_NAME = r"[A-Za-z][\w.-]*"
_CALL = re.compile(rf"(?:(?P<source>[\w.-]+):)?(?P<name>{_NAME})\s*(?P<arguments>\(.*\))?", re.DOTALL)


@dataclass(frozen=True)
class Entry:
    """A plugin type, and the distribution or file that it came from."""

    kind: type[Plugin]
    source: str
    version: str
    hooks: frozenset[str]

    @property
    def full_name(self) -> str:
        return f"{self.source}:{self.kind.name}"


@dataclass
class Registry:
    """The plugins that loaded, and what went wrong with the others."""

    entries: list[Entry] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def of(self, family: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind.family == family]

    @property
    def problems(self) -> list[str]:
        """Each plugin that failed to load, and each name that two plugins claim."""
        claims = (self._named(entry.kind.family, entry.kind.name) for entry in self.entries)
        return self.failures + sorted({_clash(rivals) for rivals in claims if len(rivals) > 1})

    def add(self, module: ModuleType, source: str, version: str) -> None:
        """Take every plugin of a module, or none."""
        hooks = manager_of(module, DiscoveryHooks, source).hook
        found = [
            _entry(kind, family, source, version)
            for family, hook in DISCOVERY.items()
            for offered in getattr(hooks, hook)()
            for kind in offered
        ]
        if not found:
            wanted = " or ".join(DISCOVERY.values())
            raise PluginError(f"it offers nothing: define {wanted} and mark it with @hookimpl")
        fresh = {(entry.kind.family, entry.full_name) for entry in found}
        self.entries = [e for e in self.entries if (e.kind.family, e.full_name) not in fresh] + found

    def create(self, family: str, text: str) -> Plugin | None:
        """The plugin that text like "polynomial(3)" names, or None if no plugin has that name."""
        if not (call := _CALL.fullmatch(text.strip())):
            return None
        rivals = [e for e in self._named(family, call["name"]) if call["source"] in (None, e.source)]
        if len(rivals) > 1:
            raise PluginError(_clash(rivals))
        return _instance(rivals[0].kind, call["arguments"] or "()", text) if rivals else None

    def unknown(self, family: str, text: str) -> InputError:
        """The error for a name that no plugin has."""
        names = sorted({entry.kind.name for entry in self.of(family)})
        nearest = difflib.get_close_matches(text.partition("(")[0].lower(), names, n=5, cutoff=0)
        failures = "".join(f". {failure}" for failure in self.failures)
        return InputError(f"no {family} is named {text!r}; the nearest are {', '.join(nearest)}{failures}")

    def _named(self, family: str, name: str) -> list[Entry]:
        return [entry for entry in self.of(family) if entry.kind.name.lower() == name.lower()]


@cache
def registry() -> Registry:
    """The installed plugins, loaded on first use. One that is broken leaves the rest working."""
    from importlib.metadata import entry_points

    found = Registry()
    for point in entry_points(group="funcprobe"):
        source, version = (point.dist.name, point.dist.version) if point.dist else (point.name, "")
        try:
            found.add(point.load(), source, version)
        except (Exception, SystemExit) as error:
            found.failures.append(f"Plugin {point.name!r} of {source} did not load: {_cause(error)}")
    return found


def load_plugin(path: str | PathLike[str]) -> None:
    """Add the classes and estimators of a Python file to those that can be named."""
    file = Path(path)
    try:
        registry().add(import_file(file), file.stem, "")
    except (Exception, SystemExit) as error:
        raise PluginError(f"the plugin file {file} did not load: {_cause(error)}") from error


def import_file(file: Path) -> ModuleType:
    """Run a Python file as a module, under a name that shadows no other."""
    spec = importlib.util.spec_from_file_location(f"_funcprobe_file_{file.stem}", file)
    if spec is None or spec.loader is None:
        raise InputError(f"{file} is not a Python file")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _entry(kind: object, family: str, source: str, version: str) -> Entry:
    if not (isinstance(kind, type) and issubclass(kind, Plugin) and kind.family == family):
        raise PluginError(f"{DISCOVERY[family]} must list {family} types, and {kind!r} is none")
    if not re.fullmatch(_NAME, str(getattr(kind, "name", ""))):
        raise PluginError(f"{kind.__name__} needs a name of letters, digits and hyphens")
    return Entry(kind, source, version, implemented_hooks(kind))


def _instance(kind: type[Plugin], arguments: str, text: str) -> Plugin:
    try:
        call = ast.parse(f"_{arguments}", mode="eval").body
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
            raise ValueError("its options belong in one pair of brackets")
        named = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
        return kind(*map(ast.literal_eval, call.args), **named)
    except (SyntaxError, TypeError, ValueError, RecursionError) as error:
        from inspect import signature

        usage = f"{kind.name}({', '.join(signature(kind).parameters)})"
        raise InputError(f"cannot read {text!r} as {usage}: {error}") from error


def _clash(rivals: list[Entry]) -> str:
    choices = " or ".join(entry.full_name for entry in rivals)
    return f"The name {rivals[0].kind.name!r} is ambiguous: write {choices}"


def _cause(error: BaseException) -> str:
    return str(error) if isinstance(error, FuncprobeError) else f"{type(error).__name__}: {error}"
