"""Fits as versioned JSON. docs/questions.md describes the format."""

import json
import secrets
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from funcprobe.arrays import Values
from funcprobe.classes.lookup import ClassLike, function_class
from funcprobe.errors import FuncprobeError, InputError
from funcprobe.oracles.axis import Axis
from funcprobe.oracles.codec import Codec
from funcprobe.piecewise.function import PiecewiseFunction
from funcprobe.results import plain

FORMAT, VERSION = "funcprobe-fit", 1


def to_json(fit: PiecewiseFunction) -> str:
    from funcprobe.oracles.packing import pack

    try:
        labels = pack(np.fromiter(fit.codec.labels, object, len(fit.codec.labels)))[1]
    except TypeError as error:
        raise InputError(f"the fit's labels cannot be stored as JSON: {error}") from error
    data = {
        "format": FORMAT,
        "version": VERSION,
        "class": fit.cls.name,
        "class_domain": plain(fit.cls.domain),
        "extent": fit.extent,
        "breakpoints": _listed(fit.breakpoints),
        "brackets": _listed(fit.brackets),
        "kinds": fit.kinds,
        "formulas": fit.formulas,
        "members": plain(fit.members),
        "slack": fit.slack.tolist(),
        "axis": {"dtype": fit.axis.dtype, "origin": fit.axis.origin, "utc": fit.axis.utc},
        "offset": fit.codec.offset,
        "labels": [json.loads(line) for line in labels.splitlines()],
    }
    return json.dumps(data) + "\n"


def save(fit: PiecewiseFunction, path: str | PathLike[str]) -> None:
    text, file = to_json(fit), Path(path)
    draft = file.with_name(f".{file.name}.{secrets.token_hex(4)}")  # a failed write spares the old file
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(file)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise InputError(f"cannot write the fit to {file}: {error.strerror}") from error


def load_fit(path: str | PathLike[str], function_class: ClassLike | None = None) -> PiecewiseFunction:
    """The fit in a file that `save` wrote. Pass its class if no plugin offers that by name."""
    try:
        return fit_from_json(Path(path).read_bytes(), function_class)
    except OSError as error:
        raise InputError(f"cannot read a fit from {path}: {error.strerror}") from error


def fit_from_json(text: str | bytes, function_class: ClassLike | None = None) -> PiecewiseFunction:
    """The fit that `to_json` wrote."""
    try:
        data = json.loads(text)
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError("this is not a saved fit: write one with save, to_json or --save")
        if data["version"] != VERSION:
            raise InputError(f"the fit has format version {data['version']}: upgrade funcprobe to read it")
        return _read(data, function_class)
    except FuncprobeError:
        raise
    except (ValueError, TypeError, LookupError, ArithmeticError) as error:
        raise InputError(f"the saved fit is damaged: {type(error).__name__}: {error}") from error


def _read(data: dict[str, Any], spec: ClassLike | None) -> PiecewiseFunction:
    from funcprobe.oracles.packing import unpack

    axis, codec = Axis(**data["axis"]), Codec(labels=True, offsets=False, tolerant=False)
    codec.offset = int(data["offset"])
    codec.labels = list(unpack("json", "\n".join(map(json.dumps, data["labels"])).encode()))
    lo, hi = map(float, data["class_domain"] or ("-inf", "inf"))
    pieces, dtype = len(data["members"]), axis.dtype or float
    breaks = max(pieces - 1, 0)
    fit = PiecewiseFunction(
        pieces=pieces,
        breakpoints=np.array(data["breakpoints"], dtype=dtype).reshape(breaks),
        brackets=np.array(data["brackets"], dtype=dtype).reshape(breaks, 2),
        kinks=np.array([kind == "kink" for kind in data["kinds"]], dtype=bool).reshape(breaks),
        members=np.array(data["members"], dtype=float, ndmin=2)[:pieces],
        slack=np.array(data["slack"], dtype=float).reshape(pieces),
        cls=function_class(spec or data["class"], (lo, hi) if data["class_domain"] else None),
        extent=(float(data["extent"][0]), float(data["extent"][1])),
        axis=axis,
        codec=codec,
    )
    if not (np.diff(fit.edges) >= 0).all():
        raise ValueError("its breakpoints do not ascend")
    return fit


def _listed(x: Values) -> Any:
    return (
        {"M": x.astype(str), "m": x.view(np.int64)}[x.dtype.kind].tolist()
        if x.dtype.kind in "mM"
        else x.tolist()
    )
