"""A fitted function of pieces: callable, readable and exportable."""

from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from funcprobe.arrays import Bools, Floats, Values
from funcprobe.classes.checked import CheckedClass
from funcprobe.classes.digits import short
from funcprobe.errors import InputError
from funcprobe.oracles.axis import Axis
from funcprobe.oracles.codec import Codec
from funcprobe.piecewise.assemble import Assembly
from funcprobe.piecewise.sample import Sample
from funcprobe.piecewise.study import Study
from funcprobe.piecewise.verdict import spell
from funcprobe.results import HIDDEN, Result, counted, plain

_LISTED = 20


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PiecewiseFunction(Result):
    """Piece i + 1 takes over at `breakpoints[i]`, and the true break lies in `brackets[i]`.

    The outer pieces go on beyond `domain`. A piece for which no member was found is NaN.
    """

    pieces: int
    breakpoints: Values
    brackets: Values
    kinks: Bools = field(metadata=HIDDEN)
    members: Floats = field(metadata=HIDDEN)
    slack: Floats = field(metadata=HIDDEN)  # how far each formula's rounding may move it
    cls: CheckedClass = field(metadata=HIDDEN)
    extent: tuple[float, float] = field(metadata=HIDDEN)  # in positions
    axis: Axis = field(metadata=HIDDEN)
    codec: Codec = field(metadata=HIDDEN)
    points: Sample | None = field(default=None, metadata=HIDDEN)

    def __call__(self, x: ArrayLike) -> Any:
        positions = self.axis.encode(x)
        flat, values = positions.ravel(), np.full(positions.size, np.nan)
        for first in range(0, len(flat) if self.pieces else 0, 2**16):
            part = flat[first : first + 2**16]
            members = self.members[np.searchsorted(self.edges[1:-1], part, side="right")]
            values[first : first + 2**16] = self.cls.evaluate(members, part[:, None])[:, 0]
        values[np.isnan(flat)] = np.nan
        return self.codec.decode(values).reshape(positions.shape)[()]

    @cached_property
    def edges(self) -> Floats:
        """The ends of all pieces, in the x of the formulas."""
        return np.concatenate([self.extent[:1], self.axis.encode(self.breakpoints), self.extent[1:]])

    @property
    def domain(self) -> Values:
        """The stretch of x that was fitted."""
        return self.axis.decode(np.array(self.extent))

    @property
    def kinds(self) -> tuple[str, ...]:
        """For each break, "jump", or "kink" if the pieces meet there, smoothly or not."""
        return tuple("kink" if kink else "jump" for kink in self.kinks.tolist())

    @property
    def seen(self) -> tuple[Values, Values] | None:
        """The x and values that the fit was made from. A loaded fit has none."""
        if self.points is None:
            return None
        return self.axis.decode(self.points.x), self.codec.decode(self.points.y)

    @cached_property
    def formulas(self) -> tuple[str, ...]:
        """Each piece as a formula in x, or its label."""
        return tuple(map(self._formula, range(self.pieces)))

    def to_sympy(self) -> Any:
        """The fit as a `sympy.Piecewise` in `Symbol("x")`."""
        import sympy

        from funcprobe.symbolic.parser import to_sympy

        self._require_numbers("SymPy")
        x = sympy.Symbol("x")
        conditions = [*(x < sympy.Float(edge, 17) for edge in self.edges[1:-1].tolist()), True]
        with sympy.core.parameters.distribute(False):  # multiplying out c*(x - 1e9) would cost digits
            terms = [to_sympy(text, max_length=10**4, exact=False) for text in self.formulas]
        return sympy.Piecewise(*zip(terms, conditions, strict=True), evaluate=self.pieces == 1)

    def to_ppoly(self) -> Any:
        """The fit as a `scipy.interpolate.PPoly`, if the class is one of polynomials."""
        from scipy.interpolate import PPoly

        self._require_numbers("PPoly")
        if (degree := self.cls.degree) is None:
            raise InputError(f"only polynomial pieces make a PPoly, and these are {self.cls.name}")
        edges = self.edges.copy()
        if edges[-1] <= edges[-2]:  # a table's last row is a piece of its own
            edges[-1] = edges[-2] + max(1.0, abs(edges[-2]))
        widths, powers = np.diff(edges)[:, None], np.arange(degree, -1, -1)
        widths = np.maximum(widths, 2**12 * np.spacing(np.abs(edges[1:, None])))
        if np.abs(np.log10(widths)).max() * degree > 290:
            raise InputError("a PPoly's powers of x would overflow on pieces of this width: rescale x")
        x = edges[:-1, None] + widths * (1 - np.cos(np.linspace(0, np.pi, degree + 1))) / 2
        scaled = ((x - edges[:-1, None]) / widths)[:, :, None] ** powers
        coefficients = np.linalg.solve(scaled, self.cls.evaluate(self.members, x)[:, :, None])[:, :, 0]
        coefficients[:, -1] += float(self.codec.offset)
        return PPoly((coefficients / widths**powers).T, edges)

    def to_json(self) -> str:
        """The fit as versioned JSON, which `fit_from_json` reads back."""
        from funcprobe.piecewise import storage

        return storage.to_json(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write `to_json()` to a file, which `load_fit` reads back."""
        from funcprobe.piecewise import storage

        storage.save(self, path)

    def to_dict(self) -> dict[str, Any]:
        shown = {"kinds": self.kinds, "formulas": self.formulas, "x_in_formulas": self.axis.meaning}
        return super().to_dict() | dict(plain(shown))

    def __str__(self) -> str:
        return "\n".join(
            [f"A function of {counted(self.pieces, f'{self.cls.name} piece')}.", *self.listing()]
        )

    def listing(self, most: int = _LISTED) -> list[str]:
        """A line for each of the first pieces: where it begins, how, and its formula."""
        shown = range(min(self.pieces, most))
        begins = [spell(self.domain[0]), *map(self._breakpoint, range(len(shown) - 1))]
        width, kinds = (
            max(map(len, begins)),
            ["", *("kink" if kink else "jump" for kink in self.kinks[:most])],
        )
        lines = [f"  from {begins[i]:<{width}}  {kinds[i]:4}  {self._formula(i)}" for i in shown]
        if self.pieces > most:
            lines.append(f"  and {self.pieces - most:,} more")
        note = self.axis.meaning if self.cls.degree != 0 else "Times are in UTC." * self.axis.utc
        return [*lines, note] if note else lines

    def _breakpoint(self, i: int) -> str:
        """A kink is known far better than its bracket, but not to every digit."""
        if not self.kinks[i] or self.axis.dtype is not None:
            return spell(self.breakpoints[i])
        room = np.abs(self.brackets[i] - self.breakpoints[i]).min() / 256
        return spell(float(short(float(self.breakpoints[i]), room)))

    def _formula(self, piece: int) -> str:
        member, (lo, hi) = self.members[piece], self.edges[piece : piece + 2].tolist()
        if not member.size or np.isnan(member).all():
            return "nan"
        if self.cls.degree == 0 and (self.codec.labels or self.codec.offset):
            value = self.codec.decode(self.cls.evaluate(member, np.array([lo])))[0]
            if not isinstance(value, float):
                return str(value) if str(value).isprintable() else repr(value)
        text = self.cls.expression(member, lo, hi, float(self.slack[piece]))
        return f"{self.codec.offset} + {text}".replace("+ -", "- ") if self.codec.offset else text

    def _require_numbers(self, target: str) -> None:
        if any(
            not isinstance(label, int | float) and not hasattr(label, "numerator")
            for label in self.codec.labels
        ):
            raise InputError(f"pieces that hold labels cannot be exported to {target}")
        if not self.members.size or np.isnan(self.members).all(axis=1).any():
            raise InputError(f"a fit with pieces that have no member cannot be exported to {target}")


def function_fields(study: Study, fit: Assembly | None, points: Sample | None) -> dict[str, Any]:
    """The fields of the `PiecewiseFunction` that an assembly of sorted points stands for."""
    law, axis, extent = study.law, study.oracle.axis, np.array([study.law.lo, study.law.hi])
    reach = law.at(np.array([study.eps / 4, 1 - study.eps / 4]))  # stands in for an infinite end
    if fit is None or points is None:
        fit = Assembly(np.empty((0, 0)), np.empty(0), np.empty((0, 2)), np.empty(0, dtype=bool))
        slack = np.empty(0)
    else:
        # Formulas keep only the digits that the data can tell, so that 0.22 reads as 0.22.
        first = np.append(0, np.searchsorted(points.x, fit.begins[1:])).clip(max=len(points) - 1)
        slack = np.minimum.reduceat(points.tol, first) / 4
        reach = np.sort(np.append(reach, fit.brackets[1:]))[[0, -1]] if np.isinf(extent).any() else reach
    return {
        "pieces": len(fit.members),
        "breakpoints": axis.decode(fit.begins[1:]),
        "brackets": axis.decode(fit.brackets[1:]),
        "kinks": fit.kinks[1:],
        "members": fit.members,
        "slack": slack,
        "cls": study.cls,
        "extent": tuple(np.where(np.isfinite(extent), extent, reach).tolist()),
        "axis": axis,
        "codec": study.oracle.codec,
        "points": points,
    }
