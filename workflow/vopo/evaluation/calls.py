"""From probabilities to a called class, at a threshold that only training samples choose."""

from typing import Any

import numpy as np

from vopo.arrays import Indices, Matrix, Vector
from vopo.evaluation.validation import Validation
from vopo.outcomes.outcomes import Outcomes


def class_shares(outcomes: Outcomes, weights: Vector | None = None) -> Vector:
    counts = np.bincount(outcomes.values, weights, outcomes.classes)
    return counts / counts.sum()


def lift(probabilities: Matrix, shares: Matrix) -> Matrix:
    """Probability over share of the training samples. Calling the largest gives a rare class its due."""
    return probabilities / np.where(shares > 0, shares, np.inf)


def call_classes(outcomes: Outcomes, validation: Validation) -> Indices:
    shares = np.array([class_shares(outcomes, training) for training in validation.training])
    return np.nanmedian(lift(validation.predictions, shares[:, None]), axis=0).argmax(axis=1)


def accuracy_of_calls(outcomes: Outcomes, calls: Indices, classes: list[str]) -> dict[str, Any]:
    recall = {
        name: float(np.mean(calls[outcomes.values == label] == label))
        for label, name in enumerate(classes)
        if label in outcomes.values
    }
    accuracy = {"balanced_accuracy": float(np.mean(list(recall.values())))}
    if len(classes) == 2:
        return {"sensitivity": recall.get(classes[1]), "specificity": recall.get(classes[0]), **accuracy}
    return {"recall": recall, **accuracy}
