import ast
import subprocess
import sys
from pathlib import Path

import funcprobe

ROOT = Path(__file__).parents[1]
CORE, PLUGINS = ROOT / "framework/funcprobe", ROOT / "plugins/funcprobe_plugins"
# A subpackage may import those on its own line and on earlier ones.
LAYERS = [
    {"stats"},
    {"oracles", "tables"},
    {"classes", "symbolic"},
    {"piecewise", "shares"},
    {"display", "testing"},
    {"cli"},
]


def imports(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_point_one_way():
    rank = {name: level for level, names in enumerate(LAYERS) for name in names}
    upward = [
        (str(file.relative_to(CORE)), name)
        for package, level in rank.items()
        for file in (CORE / package).rglob("*.py")
        for name in imports(file)
        if name.startswith("funcprobe.") and rank.get(name.split(".")[1], 0) > level
    ]
    assert upward == []


def test_the_core_imports_no_plugin():
    assert [
        name for file in CORE.rglob("*.py") for name in imports(file) if "funcprobe_plugins" in name
    ] == []


def test_built_in_plugins_use_only_public_names():
    used = {name for file in PLUGINS.rglob("*.py") for name in imports(file) if name.startswith("funcprobe.")}
    assert used
    assert used <= {f"funcprobe.{name}" for name in funcprobe.__all__}


def test_importing_loads_no_heavy_library():
    listing = "import sys; from funcprobe import *; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = set(subprocess.check_output([sys.executable, "-c", listing], text=True).split())
    assert not loaded & {
        "scipy",
        "sympy",
        "flint",
        "polars",
        "matplotlib",
        "rich",
        "loky",
        "funcprobe_plugins",
    }
