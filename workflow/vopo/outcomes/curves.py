"""ROC curves, each with a band that counts subjects and not samples."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from vopo.arrays import Indices, Mask, Matrix, Vector, random_stream
from vopo.outcomes.classes import auc
from vopo.outcomes.scores import CROSS_VALIDATION_VARIANCE

BAND_AT = np.linspace(0, 1, 201)
RESAMPLES = 1000
_BLOCK = 100


@dataclass(frozen=True)
class RocCurve:
    auc: float
    false_positive: Vector
    true_positive: Vector
    low: Vector
    """With `high`, a 95% interval of the true positive rate at each false positive rate in BAND_AT."""
    high: Vector


def roc_curve(positive: Mask, probability: Vector, subjects: Indices, *, seed: int) -> RocCurve:
    steps = np.unique(-probability, return_inverse=True)[1]
    false_positive = _share_called(steps, ~positive)
    true_positive = _share_called(steps, positive)
    found = np.interp(BAND_AT, false_positive, true_positive)
    low, high = np.quantile(_redrawn_curves(steps, positive, subjects, seed), [0.025, 0.975], axis=0)
    return RocCurve(
        auc=auc(positive, probability),
        false_positive=false_positive,
        true_positive=true_positive,
        low=np.minimum(low, found),
        high=np.maximum(high, found),
    )


def _share_called(steps: Indices, side: Mask) -> Vector:
    """The share of a side that is called positive, as the threshold falls through each distinct probability."""
    return np.cumsum([0, *np.bincount(steps, side)]) / side.sum()


def _redrawn_curves(steps: Indices, positive: Mask, subjects: Indices, seed: int) -> list[Vector]:
    """A Bayesian bootstrap of subjects, as much wider for cross-validation as the AUC's interval is."""
    random = random_stream(seed, "roc band")
    shape = 1 / CROSS_VALIDATION_VARIANCE
    weights = random.gamma(shape, size=(RESAMPLES, subjects.max() + 1))
    # Jeffreys' prior puts half a subject of each class beyond either end, so a perfect curve has a band too
    beyond = random.gamma(shape / 2, size=(RESAMPLES, 2, 2))
    negatives = _subjects_by_step(steps, ~positive, subjects)
    positives = _subjects_by_step(steps, positive, subjects)
    curves = []
    for start in range(0, RESAMPLES, _BLOCK):
        block = slice(start, start + _BLOCK)
        false_positive = _rates(weights[block] @ negatives, beyond[block, 0])
        true_positive = _rates(weights[block] @ positives, beyond[block, 1])
        curves += [np.interp(BAND_AT, x, y) for x, y in zip(false_positive, true_positive, strict=True)]
    return curves


def _subjects_by_step(steps: Indices, side: Mask, subjects: Indices) -> sparse.csr_array:
    """A subject weighs 1 on average, however many samples it gives."""
    weights = side * len(np.unique(subjects[side])) / side.sum()
    return sparse.csr_array((weights, (subjects, steps)))


def _rates(weights: Matrix, beyond: Matrix) -> Matrix:
    """From resamples x steps, and the weights before the first step and after the last."""
    called = np.column_stack([np.zeros(len(weights)), beyond[:, 0], weights, beyond[:, 1]]).cumsum(axis=1)
    return called / called[:, -1:]
