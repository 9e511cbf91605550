"""The list of commands, and the one place where an error becomes a message and an exit status."""

import re
import sys
import traceback
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from dataclasses import is_dataclass
from pathlib import Path

from cyclopts import App, CycloptsError, Parameter

from funcprobe.cli.options import Output
from funcprobe.cli.report import Status, reserved_stdout
from funcprobe.errors import FuncprobeError, InputError
from funcprobe.oracles import LabelsNeeded

# Each is imported only when it runs, so the summaries that --help lists stand here.
COMMANDS = {
    "piecewise:check": "Test whether a function has at most so many pieces.",
    "piecewise:recover": "Find a function's pieces, their breakpoints and their formulas.",
    "piecewise:count": "Count a function's pieces.",
    "piecewise:distance": "Measure how far a function is from having so many pieces.",
    "plan:plan": "Say how many queries a test would take, without making any.",
    "linearity:linearity": "Measure what share of a function's variance is linear or additive.",
    "verify:verify": "Prove or refute the theory's conditions for a class.",
    "plugins:plugins": "List the classes and estimators that can be named.",
    "new_plugin:new_plugin": "Start a plugin package of your own.",
    "demo:demo": "Probe a few real functions.",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, by default the process's own, and return its exit status."""
    try:
        if arguments is not None:
            return _run(arguments)
        with reserved_stdout():
            return _run(sys.argv[1:])
    except BrokenPipeError:
        return Status.READER_LEFT
    except LabelsNeeded as error:
        print(error, file=sys.stderr)
        return Status.UNDECIDED
    except (CycloptsError, FuncprobeError, OSError) as error:
        print(f"funcprobe: {error}", file=sys.stderr)
        return Status.BAD_INPUT
    except KeyboardInterrupt as advice:
        print(f"funcprobe: interrupted{advice}", file=sys.stderr)
        return Status.INTERRUPTED
    except Exception:
        traceback.print_exc()
        return Status.FAULT  # Python's own status, 1, would read as a reject


def _run(arguments: Sequence[str]) -> int:
    # The only short option is -h, so -x**2 is a value. A space in front tells the parser so.
    tokens = [f" {token}" if re.match(r"-(?!-|h$)", token) else token for token in arguments]
    command, bound, _ = _app().parse_args(tokens, print_error=False, exit_on_error=False, verbose=False)
    _require_distinct_files(bound.arguments.values())
    with redirect_stdout(sys.stderr):
        for options in bound.arguments.values():
            if isinstance(options, Output):
                options.prepare()
    return command(*bound.args, **bound.kwargs) or Status.DONE


def _require_distinct_files(arguments: Iterable[object]) -> None:
    """The options that name one file all write to it."""
    options = (vars(given).values() if is_dataclass(given) else [given] for given in arguments)
    files = [value.resolve() for values in options for value in values if isinstance(value, Path)]
    for file in files:
        if files.count(file) > 1:
            raise InputError(f"two options name {file}, and one would overwrite the other")


def _app() -> App:
    app = App(
        name="funcprobe",
        help="Learn the shape of a function that you can only call, from very few calls, with a guarantee.",
        help_epilogue="Exit status: 0 accept, proved or done; 1 reject or refuted; 2 bad input; "
        "3 undecided or incomplete.",
        help_format="plaintext",
        version=_version,
        default_parameter=Parameter(negative=(), show_default=lambda value: value or None),
    )
    for place, (path, summary) in enumerate(COMMANDS.items()):
        app.command(f"funcprobe.cli.{path}", help=summary, sort_key=place)
    return app


def _version() -> str:
    from importlib.metadata import version

    return f"funcprobe {version('funcprobe')}"
