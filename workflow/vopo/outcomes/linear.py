"""Least squares as projections, and normal scores. The planner uses these, so they need NumPy alone."""

from statistics import NormalDist

import numpy as np

from vopo.arrays import Matrix

TINY = 1e-9


def orthonormal(columns: Matrix) -> Matrix:
    """A basis of what these columns span."""
    vectors, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, lengths > TINY]


def unexplained(values: Matrix, basis: Matrix) -> Matrix:
    """The residuals on an orthonormal basis, with rounding error set to 0."""
    left = values - basis @ (basis.T @ values)
    return np.where(np.abs(left) > TINY, left, 0)


def unitless(values: Matrix) -> Matrix:
    """Over their deviation, so that TINY means rounding error whether they are in moles or in copies."""
    return values / (values.std() or 1)


def slopes(terms: Matrix, values: Matrix, others: Matrix) -> Matrix:
    """Terms x columns, by least squares beside the `others`. They are 0 in any direction that the others span."""
    return np.linalg.pinv(unexplained(terms, orthonormal(others)), 1e-7) @ values


def partial_correlation(first: Matrix, second: Matrix, basis: Matrix) -> float:
    """Between what the basis leaves of each, over all their columns together. It is 0 if nothing is left of one."""
    first = unexplained(first, basis)
    second = unexplained(second, basis)
    lengths = np.linalg.norm(first) * np.linalg.norm(second)
    return float((first * second).sum() / lengths) if lengths else 0.0


def normal_scores(values: Matrix) -> Matrix:
    """Each column's values as the normal quantiles of their ranks. Ties share a rank, and NaN stays."""
    count = len(values)
    order = np.argsort(values, axis=0)
    ordered = np.take_along_axis(values, order, axis=0)
    places = np.arange(count)[:, None]
    rises = ordered[1:] != ordered[:-1]
    edge = np.ones((1, values.shape[1]), bool)
    first = np.maximum.accumulate(np.where(np.vstack([edge, rises]), places, 0))
    last = np.minimum.accumulate(np.where(np.vstack([rises, edge]), places, count)[::-1])[::-1]
    shares = (first + last + 1) / (2 * np.maximum(np.count_nonzero(~np.isnan(values), axis=0), 1))

    # without gaps every share is on this grid; with them it lies between two points of it
    grid = np.arange(1, 2 * count) / (2 * count)
    quantiles = [NormalDist().inv_cdf(share) for share in grid.tolist()]
    scores = np.empty(values.shape)
    np.put_along_axis(scores, order, np.interp(shares, grid, quantiles), axis=0)
    return np.where(np.isnan(values), np.nan, scores)
