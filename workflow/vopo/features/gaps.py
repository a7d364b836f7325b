"""How missing values are filled."""

import numpy as np

from vopo.arrays import Matrix, Vector


def column_medians(features: Matrix) -> Vector:
    """Ignoring NaN, and 0 for a column with nothing else. Many times faster than np.nanmedian at these sizes."""
    ordered = np.sort(features, axis=0)
    present = np.count_nonzero(~np.isnan(features), axis=0)
    columns = np.arange(features.shape[1])
    return np.nan_to_num((ordered[(present - 1) // 2, columns] + ordered[present // 2, columns]) / 2)


def fill_gaps(features: Matrix, filling: Vector) -> Matrix:
    return np.where(np.isnan(features), filling, features)


def draw_into_gaps(features: Matrix, known: Matrix, random: np.random.Generator) -> Matrix:
    """Each gap gets a random quantile of its column among the `known` samples, or 0 if they have no value there.

    Filled with one value, gaps would form a spike that a learner can find, and gaps may follow the outcome.
    """
    rows, columns = np.nonzero(np.isnan(features))
    if not len(rows):
        return features
    ordered = np.sort(known, axis=0)
    last = np.maximum(np.count_nonzero(~np.isnan(known), axis=0) - 1, 0)[columns]
    # between two known values, so that no sample gets a twin; half a step beyond each end, so that none is too rare
    places = np.clip(random.random(len(rows)) * (last + 1) - 0.5, 0, last)
    below = ordered[np.floor(places).astype(np.intp), columns]
    above = ordered[np.ceil(places).astype(np.intp), columns]
    filled = features.copy()
    filled[rows, columns] = np.nan_to_num(below + (places % 1) * (above - below))
    return filled
