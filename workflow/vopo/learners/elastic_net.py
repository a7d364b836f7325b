"""The elastic net as an analysis's classifier.

Its penalty is a fixed share of the one that admits no feature: half of a small cohort is too few to tune it on.
"""

import numpy as np

from vopo.arrays import Mask, Matrix, Vector
from vopo.learners.base import Learner
from vopo.learners.linear import LinearModel, LogisticModel
from vopo.outcomes.base import Outcomes
from vopo.outcomes.classes import POSITIVE, Classes

L1_RATIO = 0.5
PENALTY_SHARE = 0.1


class ElasticNetLearner(Learner):
    storable = (LinearModel, LogisticModel)

    def describe(self) -> str:
        return "an elastic net"

    def fit(self, features: Matrix, outcomes: Outcomes, seed: int) -> LinearModel:
        if not isinstance(outcomes, Classes):
            return _fit_linear(features, outcomes.targets()[:, 0])
        if outcomes.is_binary:
            return LogisticModel.of_two_classes(*_fit_logistic(features, outcomes.values == POSITIVE))
        fits = [_fit_logistic(features, outcomes.values == label) for label in range(len(outcomes.classes))]
        each_coefficients, intercepts = zip(*fits, strict=True)
        return LogisticModel(np.column_stack(each_coefficients), np.array(intercepts))


def _strongest_penalty(features: Matrix, targets: Vector) -> float:
    return float(np.abs((targets - targets.mean()) @ features).max()) / len(targets) / L1_RATIO


def _fit_logistic(features: Matrix, targets: Mask) -> tuple[Vector, float]:
    from vopo.learners.penalised import logistic_path

    strongest = _strongest_penalty(features, targets)
    if strongest == 0:
        return np.zeros(features.shape[1]), float(np.log((targets.sum() + 0.01) / ((~targets).sum() + 0.01)))
    penalties = strongest * np.geomspace(1, PENALTY_SHARE, 9)[1:]
    path, intercepts = logistic_path(features, targets, np.ones(len(targets)), penalties, l1_ratio=L1_RATIO)
    return path[-1], intercepts[-1]


def _fit_linear(features: Matrix, values: Vector) -> LinearModel:
    from sklearn.linear_model import ElasticNet

    scale = values.std() or 1.0
    penalty = PENALTY_SHARE * _strongest_penalty(features, values / scale) or 1.0
    fitted = ElasticNet(penalty, l1_ratio=L1_RATIO, tol=1e-3, max_iter=10_000).fit(features, values / scale)
    return LinearModel(fitted.coef_[:, None] * scale, np.array([fitted.intercept_ * scale]))
