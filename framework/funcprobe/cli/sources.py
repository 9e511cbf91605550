"""From the words on the command line to the function, its domain and the way to call it."""

import ast
import dataclasses
import importlib
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import reduce
from pathlib import Path
from typing import Any

import funcprobe as fp
from funcprobe.cli.options import COLUMNS, Calls, Columns, Inputs
from funcprobe.errors import InputError
from funcprobe.oracles.meter import Access
from funcprobe.registry import import_file

_REFERENCE = re.compile(r"(?P<home>.+\.py|[^\W\d][\w.]*):(?P<name>[^\W\d][\w.]*)")
_FILE_NAME = re.compile(r".*\.[A-Za-z]\w*")


@contextmanager
def connect(
    function: str | None, columns: Columns, calls: Calls, *, pool: str | None = None, many: bool = False
) -> Iterator[tuple[Any, Access]]:
    """The function, and the keyword options with which to call it. `many` is for many variables.

    Meanwhile, whatever is printed goes to stderr, so report the result after the block.
    """
    with redirect_stdout(sys.stderr):
        try:
            # The workers come first, as loading f may start threads, after which a fork is unsafe.
            with fp.parallel(calls.workers, calls.scheduler, fork=True) as executor:
                f = _function_of(function, columns, calls, many)
                if pool is not None:
                    f = _pool_of(pool, f, columns)
                elif columns != COLUMNS and not isinstance(f, fp.Table):
                    raise InputError("--x, --y and the other options for tables need a table file or --pool")
                access = Access(
                    rng=calls.seed,
                    budget=calls.budget,
                    vectorized=calls.vectorized,
                    ledger=calls.ledger,
                    executor=executor,
                    progress=calls.progress,
                )
                yield f, access
        except KeyboardInterrupt:
            raise KeyboardInterrupt("; run the same command to resume" if calls.ledger else "") from None


def domain_of(inputs: Inputs) -> Any:
    """The `domain` argument that the options stand for."""
    if sum(given is not None for given in (inputs.domain, inputs.distribution, inputs.pool)) > 1:
        raise InputError("give only one of --domain, --distribution and --pool")
    return inputs.domain if inputs.distribution is None else distribution_of(inputs.distribution)


def distribution_of(text: str) -> Any:
    """The frozen distribution that text like "norm(0, scale=2)" names."""
    from scipy import stats

    name, bracket, rest = text.strip().partition("(")
    family = getattr(stats, name.strip().rpartition(".")[2], None)
    if not isinstance(family, stats.rv_continuous | stats.rv_discrete):
        raise InputError(f"scipy.stats has no distribution named {name!r}")
    try:
        call = ast.parse(f"_({rest if bracket else ')'}", mode="eval").body
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
            raise ValueError("its parameters belong in one pair of brackets")
        named = {str(keyword.arg): float(ast.literal_eval(keyword.value)) for keyword in call.keywords}
        return family(*(float(ast.literal_eval(argument)) for argument in call.args), **named)
    except (SyntaxError, TypeError, ValueError) as error:
        usage = ", ".join(filter(None, [family.shapes, "loc", "scale" * hasattr(family, "pdf")]))
        raise InputError(f"cannot read {text!r} as {name}({usage}), with a number for each") from error


def _function_of(text: str | None, columns: Columns, calls: Calls, many: bool) -> Any:
    if sum(given is not None for given in (text, calls.command, calls.by_hand)) != 1:
        ways = "a table file, module:name, file.py:name, a formula in x, --command or --by-hand"
        raise InputError(f"name one function: {ways}")
    if calls.command is not None:
        return fp.Command(calls.command, timeout=calls.timeout, labels=calls.labels)
    if calls.timeout is not None:
        raise InputError("--timeout applies only to --command")
    if text is None:
        return fp.ByHand(calls.by_hand or "")
    if text.endswith(".py"):
        raise InputError(f"name the function too, as in {text}:name")
    if text == "-" or (os.path.exists(text) and not os.path.isdir(text)):
        return fp.read_table(_file(text), many=many, labels=calls.labels, **_reading(columns))
    if reference := _REFERENCE.fullmatch(text):
        return _imported(reference["home"], reference["name"])
    if _FILE_NAME.fullmatch(text) or (text != "x" and os.path.isdir(text)):
        raise InputError(f"there is no file {text}")
    from funcprobe.symbolic.parser import function_of

    return function_of(text)


def _pool_of(file: str, label: Any, columns: Columns) -> Any:
    if isinstance(label, fp.Table | fp.Pool):
        raise InputError("--pool needs a function to label its points, not a table")
    if columns.y is not None:
        raise InputError("leave --y out with --pool: the function gives the values")
    options = _reading(columns)
    del options["y"]
    return fp.read_pool(_file(file), label, **options)


def _file(text: str) -> Any:
    return sys.stdin.buffer if text == "-" else text


def _reading(columns: Columns) -> dict[str, Any]:
    return dataclasses.asdict(columns) | {"x": columns.x or None}


def _imported(home: str, name: str) -> Any:
    """An object from a file or a module. Either finds its neighbours, as it would when run by Python."""
    file = Path(home) if home.endswith(".py") else None
    if file is not None and not file.is_file():
        raise InputError(f"there is no file {file}")
    sys.path.insert(0, str(Path.cwd() if file is None else file.resolve().parent))
    try:
        module = importlib.import_module(home) if file is None else import_file(file)
    except (Exception, SystemExit) as error:  # the status of an exit would pass for our answer
        raise InputError(f"importing {home} raised {type(error).__name__}: {error}") from error
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError as error:
        own = [
            key for key, item in vars(module).items() if getattr(item, "__module__", "") == module.__name__
        ]
        raise InputError(
            f"{home} has no {name}; it defines {', '.join(own[:10]) or 'no function'}"
        ) from error
