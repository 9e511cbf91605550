"""Peeling off outer maps under which two members agree exactly where they agreed before.

Whatever is proved about agreement at a stage therefore holds for the class. The inverse of each
map takes a value of the class to the next stage, which is how the stages also serve fitting.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from funcprobe.symbolic.intervals import LINE, MONOTONE, NON_NEGATIVE, POSITIVE, Interval, enclose
from funcprobe.symbolic.shape import Grade, bounds, grade, rarely_zero
from funcprobe.symbolic.tree import HALF, ONE, PI, Node, add, call, mul, symbol

Y, SIGN = symbol("_y"), symbol("_sign")
INVERSES = {"exp": "log", "sinh": "asinh", "tanh": "atanh", "tan": "atan", "sin": "asin", "cos": "acos"}
INVERSES |= {inverse: name for name, inverse in INVERSES.items()}
_QUARTER = enclose(PI / 2, {}).hi
_VALUES = {name: values for name, (_, values) in MONOTONE.items()}
_VALUES |= {"atan": Interval(-_QUARTER, _QUARTER), "asin": Interval(-_QUARTER, _QUARTER)}
_VALUES |= {"acos": Interval(Fraction(0), 2 * _QUARTER)}


@dataclass(frozen=True)
class Step:
    """`inverse` takes Y, which lies in `values`, to the next stage. It is monotone but for a pole at 0."""

    inverse: Node | None
    values: Interval = LINE
    pole: bool = False
    factor: Node = ONE  # all members meet where it is zero, and no later stage shows that


@dataclass(frozen=True)
class Stage:
    """Unless `counts`, members may also agree in isolated points that the stage does not show."""

    tree: Node
    steps: tuple[Step, ...] = ()
    counts: bool = True

    @property
    def label(self) -> str:
        """What a sentence calls the functions of this stage."""
        shown = self.tree.text.replace(f"{SIGN}*", "±").replace(f"*{SIGN}", "")
        return (
            f"two members agree just where two instances of {shown} do, and those"
            if self.steps
            else "members"
        )


def stages(tree: Node, domain: Interval) -> Iterator[Stage]:
    """The class itself, and what is left of it after each peeling."""
    waiting = [Stage(tree)]
    while waiting:
        stage = waiting.pop(0)
        yield stage
        signed = SIGN.name in stage.tree.names
        for inner, steps, counts in _peeled(stage.tree, domain):
            if not (signed and any(SIGN.name in (step.inverse or Y).names for step in steps)):
                waiting.append(Stage(inner, stage.steps + steps, stage.counts and counts))


def _peeled(tree: Node, domain: Interval) -> Iterator[tuple[Node, tuple[Step, ...], bool]]:
    if not (tree.args and tree.parameters and tree.varies):
        return
    fixed = [arg for arg in tree.args if not arg.parameters]
    free = [arg for arg in tree.args if arg.parameters]
    inner, box = tree.args[0], {"x": domain}
    if tree.op == "+" and fixed:
        yield add(*free), (Step(Y - add(*fixed)),), True
    elif tree.op == "*" and fixed and rarely_zero(mul(*fixed), box):
        yield mul(*free), (Step(Y / mul(*fixed), factor=mul(*fixed)),), True
    elif tree.op in MONOTONE:
        inverse = call(INVERSES[tree.op], Y) if tree.op in INVERSES else None
        yield inner, (Step(inverse, _VALUES[tree.op]),), True
    elif tree.op in ("Abs", "cosh"):
        yield inner**2, (Step(Y**2, NON_NEGATIVE) if tree.op == "Abs" else Step(None),), True
    elif tree.op == "tan" and not (shift := add(*(t for t in inner.parts("+") if t.parameters))).varies:
        yield shift, (Step(None),), True  # members that agree once agree everywhere
    elif tree.op == "**" and not tree.args[1].names:
        whole, root = tree.args[1].integer, ONE / tree.args[1]
        if whole == -1:
            yield inner, (Step(ONE / Y, pole=True),), True
        elif whole is not None and whole % 2:
            yield inner, (Step(_odd_root(Y, whole), pole=whole < 0),), True
        elif enclose(tree.args[1], {}).fractional or (whole and bounds(inner, box).lo >= 0):
            yield inner, (Step(Y**root, NON_NEGATIVE),), True
        elif whole is not None and whole != 2:
            yield inner**2, (Step(Y ** (root * 2), NON_NEGATIVE),), True
    elif tree.op in ("*", "**"):
        yield from _products(tree, domain)


def _products(tree: Node, domain: Interval) -> Iterator[tuple[Node, tuple[Step, ...], bool]]:
    """A constant times factors that are never negative has one sign, so take its logarithm or square.

    A constant times an odd power has a root.
    """
    scale = mul(*(factor for factor in tree.parts("*") if not factor.varies))
    factors = [factor for factor in tree.parts("*") if factor.varies]
    # Under an exponent that can be constant, a parameter as the base can be negative.
    hidden = any(f.op == "**" and f.args[0].parameters and f.args[1].parameters for f in factors)
    signed = scale != ONE or hidden
    unsigned = (Step(Y * SIGN),) if signed else ()
    logs = [_logarithm(factor, domain) for factor in factors]
    if all(logs):
        total = add(call("log", SIGN * scale if signed else ONE), *(log[0] for log in logs if log))
        yield total, (*unsigned, Step(call("log", Y), POSITIVE)), all(log[1] for log in logs if log)
    if all(f.op == "Abs" or (f.op == "**" and f.args[1].value % 1 == HALF.value) for f in factors):
        yield (scale * mul(*factors)) ** 2, (*unsigned, Step(Y**2, NON_NEGATIVE)), True
    if (
        len(factors) == 1
        and factors[0].op == "**"
        and (whole := factors[0].args[1].integer or 0) % 2
        and whole > 1
    ):
        yield _odd_root(scale, whole) * factors[0].args[0], (Step(_odd_root(Y, whole)),), True


def _odd_root(tree: Node, whole: int) -> Node:
    return call("sign", tree) * call("Abs", tree) ** Fraction(1, whole)


def _logarithm(factor: Node, domain: Interval) -> tuple[Node, bool] | None:
    """The logarithm of a factor that is never negative, and whether it has no isolated zeros."""
    base, exponent = factor.args if factor.op == "**" else (factor, ONE)
    if base.op == "exp":
        return base.args[0] * exponent, True
    if not base.varies:
        smooth = grade(exponent, domain) is Grade.ANALYTIC
        return (exponent * call("log", base), True) if smooth else None
    if (values := bounds(base, {"x": domain})).positive:
        return exponent * call("log", base), True
    if grade(base.args[0] if base.op == "Abs" else base, domain) is Grade.UNKNOWN:
        return None  # it may vanish on a stretch, where all members would agree
    if values.lo >= 0 or enclose(exponent, {}).fractional:
        return exponent * call("log", base), False
    return (exponent * call("log", call("Abs", base)), False) if (exponent.integer or 1) % 2 == 0 else None
