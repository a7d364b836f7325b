"""The elastic net as an analysis's classifier.

Its penalty is a fixed share of the one that admits no feature: half of a small cohort is too few to tune it on.
"""

import numpy as np

from vopo.arrays import Matrix, Vector
from vopo.learners.penalised import logistic_path

L1_RATIO = 0.5
PENALTY_SHARE = 0.1


def fit_elastic_net(features: Matrix, values: Vector, *, classes: int) -> tuple[Matrix, Vector]:
    """Coefficients (features x outputs) and intercepts: log odds of each class against the rest, or the quantity."""
    if not classes:
        fits = [_fit_linear(features, values)]
    elif classes == 2:
        coefficients, intercept = _fit_logistic(features, values == 1)
        fits = [(-coefficients, -intercept), (coefficients, intercept)]
    else:
        fits = [_fit_logistic(features, values == label) for label in range(classes)]
    return np.column_stack([fit[0] for fit in fits]), np.array([fit[1] for fit in fits])


def _strongest_penalty(features: Matrix, targets: Vector) -> float:
    return float(np.abs((targets - targets.mean()) @ features).max()) / len(targets) / L1_RATIO


def _fit_logistic(features: Matrix, targets: Vector) -> tuple[Vector, float]:
    strongest = _strongest_penalty(features, targets)
    if strongest == 0:
        return np.zeros(features.shape[1]), float(np.log((targets.sum() + 0.01) / ((~targets).sum() + 0.01)))
    penalties = strongest * np.geomspace(1, PENALTY_SHARE, 9)[1:]
    path, intercepts = logistic_path(features, targets, np.ones(len(targets)), penalties, l1_ratio=L1_RATIO)
    return path[-1], intercepts[-1]


def _fit_linear(features: Matrix, values: Vector) -> tuple[Vector, float]:
    from sklearn.linear_model import ElasticNet

    scale = values.std() or 1.0
    penalty = PENALTY_SHARE * _strongest_penalty(features, values / scale) or 1.0
    fitted = ElasticNet(penalty, l1_ratio=L1_RATIO, tol=1e-3, max_iter=10_000).fit(features, values / scale)
    return fitted.coef_ * scale, fitted.intercept_ * scale
