"""Checks that a table's columns are what the estimators from pairs of rows assume."""

import math

import numpy as np

from funcprobe import InputError, Ints, Probe, Problem
from funcprobe_plugins.estimators.sample import Sample

_ALARM = 4.0  # standard errors
_MOST_COMPARED = 1000  # rows
_LEADING = 32  # features, of those that follow y best, which are compared in pairs
_REMEDY = "Only least squares serves such columns, and it needs more rows than features (5,000 at most)"


def require_fair_bits(problem: Problem) -> None:
    features, table = problem.features, np.asarray(problem.table)
    if features.coded or features.levels.max() > 2:
        raise InputError("a table's finite-sample interval is for columns of fair bits: leave bound out")
    tilt = np.abs(features(table[:1])[0])
    tilt = np.abs(1 - tilt**2) / (1 + tilt**2) * math.sqrt(len(table))  # the mean as ±1, in standard errors
    spread = np.mean(tilt**2) - 1 > _ALARM * math.sqrt(2 / len(tilt)) + _ALARM**2 / len(tilt)
    if spread or tilt.max() > math.sqrt(_ALARM**2 + 2 * math.log(len(tilt))):
        raise InputError(
            f"column {features.plain[tilt.argmax()]} is unbalanced, and a table's finite-sample interval "
            "is for columns of fair bits: leave bound out"
        )


def require_independent(problem: Problem, probe: Probe, sample: Sample) -> None:
    """Refuses columns that rest on a few rows, that are correlated at large, or are so along y."""
    features, m, width = problem.features, len(sample.y), problem.features.width
    fold = probe.rng.permutation(m) % 4
    # The columns sum to 0, so weights that did not would bring the rows left out back in.
    weights = np.zeros((4, m))
    for own, used in zip(weights, fold != np.arange(4)[:, None], strict=True):
        y = sample.y[used] - sample.y[used][0]
        own[used] = y - y.mean()
    kurtosis, sums = np.zeros(width), np.zeros((4, width))
    for rows, points in sample.chunks():
        z = features(points)
        sums += weights[:, rows] @ z
        z *= z
        kurtosis += np.einsum("ij,ij->j", z, z) / m
    if width and kurtosis.mean() - 3 > m * problem.eps:
        rarest = f", as column {features.plain[kurtosis.argmax()]} does" if not features.coded else ""
        raise InputError(f"the columns are too unbalanced: they vary in only a few rows{rarest}. {_REMEDY}")
    if width < 2:
        return
    if (excess := _excess_correlation(problem, probe, float(kurtosis.mean()))) > 0:
        raise InputError(f"the columns are correlated, by {math.sqrt(excess):.2g} on average. {_REMEDY}")
    # Along a direction found without a row, independent columns give that row a variance of 1.
    lengths = np.linalg.norm(sums, axis=1)
    if lengths.all():
        squares = np.concatenate(
            [
                np.choose(fold[rows], (sums / lengths[:, None]) @ features(x).T) ** 2
                for rows, x in sample.chunks()
            ]
        )
        if abs(squares.mean() - 1) > _ALARM * math.sqrt(max(squares.var(), 2) / m) + 3 / m:
            raise InputError(
                f"the columns are correlated: the sum that best follows y has {squares.mean():.3g} times "
                f"the variance that independent columns would give it. {_REMEDY}"
            )
    _require_no_twins(problem, sample, np.argsort(-np.abs(sums.sum(axis=0)))[:_LEADING])


def _require_no_twins(problem: Problem, sample: Sample, leading: Ints) -> None:
    """Two correlated columns that follow y are counted twice, yet hardly move an average over all."""
    features, m = problem.features, len(sample.y)
    z = np.vstack([features(points)[:, leading] for _, points in sample.chunks()])
    products = np.triu(z.T @ z, 1)
    scores = np.abs(products) / np.sqrt(np.maximum((z * z).T @ (z * z), m))
    pair = np.unravel_index(scores.argmax(), scores.shape)
    if scores[pair] ** 2 > _ALARM**2 + 2 * math.log(len(leading) * features.width):
        coded = [np.repeat(group.columns, len(group.values) - 1) for group in features.coded]
        first, second = sorted(np.concatenate([features.plain, *coded])[leading[list(pair)]])
        raise InputError(
            f"the columns are correlated: {first} and {second}, by {products[pair] / m:.2g}. {_REMEDY}"
        )


def _excess_correlation(problem: Problem, probe: Probe, kurtosis: float) -> float:
    """The mean squared correlation of two columns, if it is clearly more than chance gives; else 0."""
    table, width = np.asarray(problem.table), problem.features.width
    m = min(len(table), _MOST_COMPARED, max(16, 2**26 // width))
    chosen = np.sort(probe.rng.permutation(len(table))[:m])
    z = np.empty((m, width), np.float32)
    for rows in probe.batches(m, width):
        z[rows] = problem.features(table[chosen[rows]])
    z -= z.mean(axis=0, dtype=float).astype(np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->j", z, z, dtype=float))
    varied = lengths > 1e-3
    z *= (varied / np.maximum(lengths, 1e-3)).astype(np.float32)
    pairs = int(varied.sum()) * (int(varied.sum()) - 1)
    gram = (z.T @ z if width < m else z @ z.T).astype(float)  # both have the same sum of squares
    excess = float((gram**2).sum() - varied.sum()) - pairs / (m - 1)
    error = math.sqrt(2 * pairs * (2 + kurtosis**2 / m)) / m
    return excess / pairs if pairs and excess > _ALARM * error + _ALARM**2 / m else 0.0
