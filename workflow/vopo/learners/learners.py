"""The choice of classifier. A learner takes training data and a seed, and returns a function that predicts."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

import numpy as np

from vopo.arrays import Matrix, Vector
from vopo.errors import InputError
from vopo.learners.elastic_net import fit_elastic_net
from vopo.learners.forest import grow_forest

Predictor = Callable[[Matrix], Matrix]
"""From samples x features to a column of probabilities per class, or one column of quantities."""
Learner = Callable[[Matrix, Vector, int], Predictor]


def choose_learner(classifier: str, *, classes: int, trees: int) -> Learner:
    if classifier == "forest":
        return forest_learner(classes=classes, trees=trees)
    if classifier == "elastic_net":
        return standardised(elastic_net_learner(classes=classes))
    return standardised(estimator_learner(resolve_name(classifier), classes=classes))


def forest_learner(*, classes: int, trees: int) -> Learner:
    return lambda features, values, seed: grow_forest(features, values, classes=classes, trees=trees, seed=seed).predict


def elastic_net_learner(*, classes: int) -> Learner:
    def fit(features: Matrix, values: Vector, seed: int) -> Predictor:
        coefficients, intercepts = fit_elastic_net(features, values, classes=classes)

        def predict(new: Matrix) -> Matrix:
            scores = new @ coefficients + intercepts
            if not classes:
                return scores
            probabilities = 1 / (1 + np.exp(-np.clip(scores, -30, 30)))
            return probabilities / probabilities.sum(axis=1, keepdims=True)

        return predict

    return fit


def standardised(learner: Learner) -> Learner:
    def fit(features: Matrix, values: Vector, seed: int) -> Predictor:
        mean = features.mean(axis=0, dtype=np.float64)
        deviation = np.where(np.ptp(features, axis=0) > 0, features.std(axis=0, dtype=np.float64), np.inf)
        predict = learner((features - mean) / deviation, values, seed)
        return lambda new: predict((new - mean) / deviation)

    return fit


def estimator_learner(make_estimator: Callable[[], Any], *, classes: int) -> Learner:
    """Any scikit-learn classifier, or regressor for a quantity."""

    def fit(features: Matrix, values: Vector, seed: int) -> Predictor:
        if classes and np.ptp(values) == 0:
            return lambda new: np.eye(classes)[np.full(len(new), values[0])]
        estimator = make_estimator()
        if "random_state" in estimator.get_params():
            estimator.set_params(random_state=seed)
        try:
            estimator.fit(features, values).predict(features[:1])
        except ValueError as error:
            raise InputError(
                f"{type(estimator).__name__} could not be fitted to {len(values)} training samples: {error}\n"
                "Choose another classifier in config/config.yaml."
            ) from None
        if not classes:
            return lambda new: estimator.predict(new).reshape(-1, 1)
        return lambda new: _probabilities(estimator, new) @ np.eye(classes)[estimator.classes_]

    return fit


def _probabilities(estimator: Any, features: Matrix) -> Matrix:
    """Where a classifier has no probabilities, a squashed score ranks the samples as well."""
    from scipy.special import softmax

    if hasattr(estimator, "predict_proba"):
        return estimator.predict_proba(features)
    if not hasattr(estimator, "decision_function"):
        return estimator.predict(features)[:, None] == estimator.classes_
    scores = estimator.decision_function(features)
    return softmax(np.column_stack([0 * scores, scores]) if scores.ndim == 1 else scores, axis=1)
