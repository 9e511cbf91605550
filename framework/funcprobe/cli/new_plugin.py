"""`funcprobe new-plugin`: an installable package to start from."""

import re
import shlex
from pathlib import Path
from string import Template

from funcprobe.errors import InputError
from funcprobe.registry import registry

_TEMPLATES = Path(__file__).parent / "templates"


def new_plugin(name: str, /, *, estimator: bool = False, directory: Path = Path()) -> None:
    """Write the package funcprobe-NAME, with a working plugin and tests that run the conformance kit.

    Args:
        name: What users will call the plugin: letters, digits and hyphens.
        estimator: Write a linearity estimator instead of a function class.
        directory: Where the package's folder goes.
    """
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name) or name.lower() in ("x", "auto"):
        raise InputError(f"a plugin's name is words of letters and digits, as in power-law, not {name!r}")
    family, words = "estimator" if estimator else "class", re.split("[-_]", name.lower())
    fields = {
        "name": name,
        "family": family,
        "distribution": "-".join(["funcprobe", *words]),
        "module": "_".join(["funcprobe", *words]),
        "type": "".join(word.capitalize() for word in (*words, family)),
        "usage": f"linearity model.py:f 100 --method {name}"
        if estimator
        else f'check "3/(1 + x**2)" --class {name} --pieces 1 --domain 0 5',
    }
    if fields["module"] == "funcprobe_plugins":
        raise InputError("funcprobe_plugins is the package of the built-in plugins: choose another name")
    if any(entry.kind.name.lower() == name.lower() for entry in registry().of(family)):
        raise InputError(f"an installed {family} is already named {name}: choose another name")
    if (root := directory / fields["distribution"]).exists():
        raise InputError(f"{root} already exists, and nothing was written")
    (root / "tests").mkdir(parents=True)
    for template, path in {
        "pyproject": "pyproject.toml",
        "readme": "README.md",
        family: f"{fields['module']}.py",
        f"{family}_tests": "tests/test_conformance.py",
    }.items():
        text = Template((_TEMPLATES / f"{template}.txt").read_text(encoding="utf-8")).substitute(fields)
        (root / path).write_text(text, encoding="utf-8")
    print(f"Wrote {root}. Edit {fields['module']}.py there, then install and test it:")
    print(f'  cd {shlex.quote(str(root))}\n  pip install -e ".[test]"\n  pytest')
