"""The AUC among subjects who are alike in their batches and covariates."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.outcomes.levels import group_positions
from vopo.outcomes.linear import TINY, orthonormal, unexplained

_PAIRS_AT_ONCE = 2**20
_MOST_REFITS = 20


@dataclass(frozen=True)
class MatchedAuc:
    value: float
    widening: float
    """Its variance over that of the plain AUC."""


def matched_auc(
    positive: Mask, by_split: Matrix, subjects: Indices, nuisance: Matrix, strata: Indices
) -> MatchedAuc | None:
    """From splits x samples, with NaN where a sample trained. None if no two samples can be compared.

    A positive and a negative sample of one stratum are compared in the splits that tested both. Pooled predictions
    would score below chance, since a sample's own absence from training tilts its batch towards the other class.
    """
    weights = overlap_weights(positive, nuisance)
    tested = (~np.isnan(by_split)).astype(np.float64)
    predicted = np.nan_to_num(by_split)
    shares = np.zeros(len(positive))  # each sample's part in all pairs
    wins = 0.0
    squares = 0.0
    for members in group_positions(strata):
        cases = members[positive[members]]
        others = members[~positive[members]]
        total = max(weights[members].sum(), TINY)
        for some in np.array_split(cases, 1 + len(cases) * len(others) // _PAIRS_AT_ONCE):
            leads = predicted[:, some].T @ tested[:, others] - tested[:, some].T @ predicted[:, others]
            met = tested[:, some].T @ tested[:, others] > 0
            pairs = met * np.outer(weights[some], weights[others]) / total
            wins += (pairs * (1 + np.sign(leads.round(9))) / 2).sum()
            squares += (pairs**2).sum()
            shares[some] += pairs.sum(axis=1)
            shares[others] += pairs.sum(axis=0)
    if not shares.any():
        return None
    sizes = np.where(positive, positive.sum(), (~positive).sum())
    all_pairs = shares[positive].sum()
    matched = _null_variance(shares / all_pairs, squares / all_pairs**2, positive, subjects)
    plain = _null_variance(1 / sizes, 1 / (positive.sum() * (~positive).sum()), positive, subjects)
    return MatchedAuc(float(wins / all_pairs), max(matched / plain, 1.0))


def overlap_weights(positive: Mask, nuisance: Matrix) -> Vector:
    """Each sample's chance of being in the other class. So weighted, the classes agree in every column's mean.

    The chance is linear in the nuisance, and is fitted again without the samples that it puts beyond 0 or 1.
    """
    signs = np.where(positive, 1, -1)
    basis = orthonormal(nuisance)
    weights = signs * unexplained(positive.astype(np.float64), basis)
    inside = np.ones(len(positive), bool)
    for _ in range(_MOST_REFITS):
        if np.array_equal(inside, weights > -TINY):
            break
        inside = weights > -TINY
        slopes = np.linalg.lstsq(basis[inside], positive[inside].astype(np.float64), rcond=TINY)[0]
        weights = signs * (positive - basis @ slopes)
    return np.where(weights > TINY, weights, 0)


def _null_variance(shares: Vector, squared_pairs: float, positive: Mask, subjects: Indices) -> float:
    """Twelve times that of a weighted mean over pairs, where a subject's samples of one class count as one."""
    return float((np.bincount(2 * subjects + positive, shares) ** 2).sum() + squared_pairs)
