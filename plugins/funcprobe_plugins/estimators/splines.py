"""Cubic splines, which stand for all the functions of a table's continuous column."""

import math

import numpy as np

from funcprobe import Bools, Floats, Ints

FEWEST_FEATURES = 3  # a cubic
_FIRST_FEATURES = 12


class Splines:
    """Bases with knots at quantiles, which together have at most `room` features if cubics leave that."""

    def __init__(self, table: Floats, columns: Ints, room: int) -> None:
        self._table, self._columns, self._room = table, columns, room
        first = np.clip(room // (3 * len(columns)), FEWEST_FEATURES, _FIRST_FEATURES)
        self._sizes = np.full(len(columns), first)
        self._place_knots()

    def __call__(self, points: Floats) -> Floats:
        from scipy.interpolate import BSpline

        bases = (
            BSpline.design_matrix(points[:, column].astype(float), knots, 3).toarray()[:, 1:]
            for column, knots in zip(self._columns, self._knots, strict=True)
        )
        return np.hstack(list(bases))

    def missed(self, residuals: Floats, rank: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """For each column, the variance that neighbours' residuals have in common, and its standard error."""
        rows = len(residuals)
        shuffled = rng.permutation(rows)  # so that ties do not follow the order of the rows
        common, errors = np.zeros((2, len(self._columns)))
        for i, column in enumerate(self._columns):
            ordered = residuals[shuffled[np.argsort(self._table[shuffled, column].astype(float))]]
            products = ordered[1:] * ordered[:-1]
            # The fit pushes neighbours' residuals apart, by as much as the column has terms.
            common[i] = products.mean() + residuals.var() * (len(self._knots[i]) - 4) / rows
            errors[i] = products.std() / math.sqrt(len(products))
        shrinkage = (1 - rank / rows) ** 2
        return common / shrinkage, errors / shrinkage

    def refine(self, chosen: Bools) -> bool:
        """Triple the knots of these columns, if there are any and there is room."""
        sizes = np.where(chosen, 3 * self._sizes, self._sizes)
        if not chosen.any() or sizes.sum() > self._room:
            return False
        self._sizes = sizes
        self._place_knots()
        return True

    def _place_knots(self) -> None:
        self._knots = []
        for column, size in zip(self._columns, self._sizes, strict=True):
            quantiles = np.quantile(self._table[:, column].astype(float), np.linspace(0, 1, size - 1))
            self._knots.append(np.pad(np.unique(quantiles), 3, mode="edge"))
        widths = [len(knots) - 5 for knots in self._knots]
        self.width, self.most = sum(widths), max(widths)
