"""Holding a plugin against its own formula."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from funcprobe.arrays import Floats
from funcprobe.classes.checked import CheckedClass
from funcprobe.symbolic.fitting.formula_class import FormulaClass
from funcprobe.symbolic.intervals import LINE
from funcprobe.symbolic.lower import random_parameters
from funcprobe.symbolic.numeric import evaluate, rounding_error
from funcprobe.symbolic.proofs import Proofs
from funcprobe.symbolic.shape import core_of


def contradictions(cls: CheckedClass, proofs: Proofs) -> Iterator[str]:
    """A sentence for each way in which the plugin disagrees with its formula."""
    if not isinstance(cls.plugin, FormulaClass):
        yield from _declared(cls, proofs)
        yield from _numeric(cls, proofs)


def some_members(cls: CheckedClass, at: Callable[[Floats], Floats], rng: np.random.Generator) -> list[Floats]:
    """Members of any class, got by fitting a few random points. `at` turns quantiles into x."""
    members: list[Floats] = []
    grid = at(np.linspace(0.001, 0.999, 101))
    for trial in range(400):
        size = cls.freedom if trial < 100 and trial % 4 else int(rng.integers(1, cls.freedom + 1))
        x = at((np.arange(size) + rng.uniform(0.1, 0.9, size)) / size)
        level = rng.choice([-1, 1, 1]) * 10 ** (rng.uniform(-1, 0.5) * (1 if trial < 200 else 8))
        y = level * (1 + rng.normal(size=size) * rng.choice([1, 0.2]))
        if (member := cls.fit(x, y, 1e-10 * np.abs(y)).member) is not None:
            values = np.abs(cls.evaluate(member, grid))
            if values.max() <= 1e4 * np.abs(y).max() or (trial > 50 and np.isfinite(values).all()):
                members.append(member)
        if len(members) == 12:
            break
    return members


def _declared(cls: CheckedClass, proofs: Proofs) -> Iterator[str]:
    # A class may owe a bad answer to inputs outside the domain, but never a good one.
    everywhere = proofs.domain == LINE
    crossings, dimension = cls.hooks("zero_measure_crossings"), cls.hooks("graph_dimension")
    if crossings and proofs.crossings is False:
        yield "the plugin declares zero-measure crossings, and they are refuted."
    if crossings is not None and not crossings and proofs.crossings and everywhere:
        yield "the plugin denies zero-measure crossings, and they are proved."
    if dimension is not None and dimension < proofs.low[0]:
        proved = "infinite" if proofs.low[0] == math.inf else f"at least {proofs.low[0]}"
        yield f"the plugin declares graph dimension {dimension}, and it is {proved}."
    if dimension == math.inf > proofs.high[0] and everywhere:
        yield f"the plugin declares an infinite graph dimension, and it is at most {proofs.high[0]}."


def _numeric(cls: CheckedClass, proofs: Proofs) -> Iterator[str]:
    tree, rng = proofs.tree, np.random.default_rng(0)
    lo, hi = map(float, core_of(proofs.domain))
    size = 3 * cls.freedom + 6
    x = lo + (hi - lo) * (np.arange(size) + rng.uniform(0.1, 0.9, size)) / size
    for row in random_parameters(tree, proofs.domain, 16).tolist():
        values = dict(zip(tree.parameters, row, strict=True))
        y = evaluate(tree, {**values, "x": x}) + 0 * x
        tol = 1e-7 * np.abs(y).max() + 4 * rounding_error(tree, {**values, "x": x}) + 0 * x
        if np.isfinite(tol).all() and tol.all():
            noisy = y + 0.9 * tol * np.sign(rng.normal(1, 1, size))
            rejects = {"fit": any(cls.fit(x, v, tol).status == "inconsistent" for v in (y, noisy))}
            rejects["screen"] = "screen" in cls.hooks.implemented and bool(cls.screen(x, noisy, tol).any())
            if hook := next((hook for hook, rejected in rejects.items() if rejected), None):
                shown = ", ".join(f"{name} = {value:.6g}" for name, value in values.items())
                yield f"its hook {hook} rejects points within the tolerance of the formula at {shown}."
                break
    if "evaluate" in cls.hooks.implemented:
        by_formula = CheckedClass(FormulaClass(tree.text, proofs.domain))
        for member in some_members(cls, lambda u: lo + (hi - lo) * u, rng):
            y = cls.evaluate(member, x)
            if np.isfinite(y).all() and by_formula.fit(x, y, 1e-6 * np.abs(y).max()).status == "inconsistent":
                yield f"its member {member.tolist()} evaluates to a function that the formula lacks."
                break
