"""scikit-learn's `Ridge` and `LogisticRegression` at their defaults, without the overhead that dominates small fits."""

import numpy as np

from vopo.arrays import Matrix, Vector
from vopo.learners.base import Learner, Predictor
from vopo.learners.imported import ImportedLearner
from vopo.learners.linear import LinearModel, LogisticModel
from vopo.learners.penalised import logistic_path
from vopo.outcomes.base import Outcomes
from vopo.outcomes.classes import POSITIVE, Classes


class RidgeLearner(Learner):
    """For a few features, which the chain has centred."""

    def fit(self, features: Matrix, outcomes: Outcomes, seed: int) -> Predictor:
        if not isinstance(outcomes, Classes):
            return _fit_linear(features, outcomes.targets())
        if outcomes.is_binary and outcomes.can_be_scored():
            return _fit_logistic(features, outcomes.values == POSITIVE)
        return ImportedLearner("sklearn.linear_model.LogisticRegression").fit(features, outcomes, seed)


def _fit_linear(features: Matrix, targets: Matrix) -> LinearModel:
    means = targets.mean(axis=0)
    penalised = features.T @ features + np.eye(features.shape[1])
    return LinearModel(np.linalg.solve(penalised, features.T @ (targets - means)), means)


def _fit_logistic(features: Matrix, targets: Vector) -> LogisticModel:
    penalty = np.array([1 / len(targets)])
    path, intercepts = logistic_path(features, targets, np.ones(len(targets)), penalty, l1_ratio=0, tolerance=1e-5)
    return LogisticModel.of_two_classes(path[0], intercepts[0])
