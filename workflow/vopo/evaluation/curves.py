"""ROC curves, each with a band that counts subjects and not samples."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector, random_stream
from vopo.evaluation.scores import CROSS_VALIDATION_VARIANCE, RESAMPLES, auc
from vopo.outcomes.outcomes import Outcomes

BAND_AT = np.linspace(0, 1, 201)


@dataclass(frozen=True)
class RocCurve:
    auc: float
    false_positive: Vector
    true_positive: Vector
    low: Vector
    """With `high`, a 95% interval of the true positive rate at each false positive rate in BAND_AT."""
    high: Vector


def roc_curves(outcomes: Outcomes, probabilities: Matrix, *, seed: int) -> dict[int, RocCurve]:
    """Each class against the rest; of two classes, the positive one alone."""
    labels = [1] if outcomes.classes == 2 else np.unique(outcomes.values).tolist()
    return {
        label: roc_curve(outcomes.values == label, probabilities[:, label], outcomes.subjects, seed=seed)
        for label in labels
    }


def roc_curve(positive: Mask, probability: Vector, subjects: Indices, *, seed: int) -> RocCurve:
    """The band is a Bayesian bootstrap of subjects, as much wider for cross-validation as the AUC's interval is."""
    random, shape = random_stream(seed, "roc band"), 1 / CROSS_VALIDATION_VARIANCE
    steps = np.unique(-probability, return_inverse=True)[1]
    # a subject weighs 1 on average, however many samples it gives
    sides = [side * len(np.unique(subjects[side])) / side.sum() for side in (~positive, positive)]
    redrawn = []
    for weights in random.gamma(shape, size=(RESAMPLES, subjects.max() + 1)):
        # Jeffreys' prior puts half a subject of each class beyond either end, so a perfect curve has a band too
        rates = [_rates(steps, weights[subjects] * side, *random.gamma(shape / 2, size=2)) for side in sides]
        redrawn.append(np.interp(BAND_AT, rates[0], rates[1]))
    low, high = np.quantile(redrawn, [0.025, 0.975], axis=0)
    false_positive, true_positive = (_rates(steps, side, 0, 0)[1:-1] for side in (~positive, positive))
    found = np.interp(BAND_AT, false_positive, true_positive)
    return RocCurve(
        auc(positive, probability), false_positive, true_positive, np.minimum(low, found), np.maximum(high, found)
    )


def _rates(steps: Indices, weights: Vector, above: float, below: float) -> Vector:
    """The share of the weight that is called positive, as the threshold falls through each distinct probability."""
    called = np.cumsum(np.concatenate([[0, above], np.bincount(steps, weights), [below]]))
    return called / called[-1]
