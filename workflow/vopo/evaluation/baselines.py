"""What can be predicted without the cells: from the batch, the covariates or the number of cells."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from vopo.arrays import Matrix, Vector
from vopo.evaluation.scores import CHANCE, Estimate, estimate, estimate_difference, score
from vopo.evaluation.validation import Validation, cross_validate
from vopo.learners.learners import estimator_learner, standardised
from vopo.outcomes.outcomes import Outcomes, number_levels
from vopo.project.design import Design


def compare_with_baselines(design: Design, cells: Vector, validation: Validation, *, seed: int) -> dict[str, Any]:
    """Score a linear model of each on the splits of `validation`, and say what the cells add to the covariates."""
    outcomes = Outcomes.of(design)
    linear = standardised(
        estimator_learner(LogisticRegression if outcomes.classes else Ridge, classes=outcomes.classes)
    )
    validations = {
        name: cross_validate(features, outcomes, validation.training, linear, seed=seed)
        for name, features in baseline_features(design, cells).items()
    }
    if design.covariates:
        # an average of the two models, since a few covariates would drown among thousands of features in one
        both = (validations["covariates"].predictions + validation.predictions) / 2
        validations["cells_and_covariates"] = Validation(both)
    pooled = {name: each.pooled() for name, each in validations.items()}
    found = {name: _no_worse_than_chance(outcomes, predictions) for name, predictions in pooled.items()}
    compared = {name: each.named(outcomes.metric) for name, each in found.items()}
    if design.covariates:
        unfloored = estimate_difference(outcomes, pooled["cells_and_covariates"], pooled["covariates"], seed=seed)
        gain, margin = found["cells_and_covariates"].value - found["covariates"].value, unfloored.high - unfloored.value
        compared["cells_and_covariates"] |= Estimate(gain, gain - margin, gain + margin).named("gain")
    return compared


def _no_worse_than_chance(outcomes: Outcomes, predictions: Matrix) -> Estimate:
    """A feature that says nothing can score near 0, since what one half has too much of, the other lacks.

    Its model is then scored as a constant, or the cells would be credited with a gain over it.
    """
    useful = score(outcomes, predictions) >= CHANCE[outcomes.metric]
    return estimate(outcomes, predictions if useful else np.zeros_like(predictions))


def baseline_features(design: Design, cells: Vector) -> dict[str, Matrix]:
    features = {}
    if design.batches:
        features["batch"] = _encode(design.batches)
    if design.covariates:
        features["covariates"] = np.hstack([_encode(column) for column in design.covariates.values()])
    if len(cells) and np.ptp(cells):
        features["cell_count"] = np.log1p(cells, dtype=np.float64)[:, None]
    return features


def _encode(column: Sequence[float | str | None]) -> Matrix:
    """Numbers as they are, and texts as a column of 0 and 1 per level."""
    if not any(isinstance(value, str) for value in column):
        return np.array(column, dtype=np.float64)[:, None]
    levels = number_levels(column)
    return (levels[:, None] == np.arange(levels.max() + 1)).astype(np.float64)
