"""Logistic regression along a path of elastic-net penalties, by Newton steps solved with coordinate descent."""

import numpy as np

from vopo.arrays import Indices, Matrix, Vector
from vopo.compiled import kernel

PENALTIES = 20
WEAKEST = 0.01
MOST_NEWTON_STEPS = 100
MOST_SWEEPS = 1000


def penalty_grid(features: Matrix, targets: Vector, weights: Vector, l1_ratio: float) -> Vector:
    """Falling penalties, from just below the one that admits no variable to a hundredth of it."""
    residuals = weights / weights.sum() * (targets - np.average(targets, weights=weights))
    strongest = np.abs(residuals @ features).max() / l1_ratio
    return strongest * np.geomspace(1, WEAKEST, PENALTIES + 1)[1:]


def logistic_path(
    features: Matrix, targets: Vector, weights: Vector, penalties: Vector, *, l1_ratio: float, tolerance: float = 1e-3
) -> tuple[Matrix, Vector]:
    """Coefficients (penalties x variables) and intercepts that minimise, for each penalty,

        weighted mean log loss + penalty * (l1_ratio * |b|₁ + (1 - l1_ratio) / 2 * |b|₂²)

    until no condition of optimality is missed by more than `tolerance` times the penalty.
    """
    columns = np.ascontiguousarray(features.T, dtype=float)
    return _path(columns, targets.astype(float), weights / weights.sum(), penalties, float(l1_ratio), tolerance)


@kernel
def _path(
    columns: Matrix, targets: Vector, weights: Vector, penalties: Vector, l1_ratio: float, tolerance: float
) -> tuple[Matrix, Vector]:
    path = np.zeros((len(penalties), len(columns)))
    intercepts = np.zeros(len(penalties))
    coefficients = np.zeros(len(columns))
    intercept = np.log((weights @ targets) / (1 - weights @ targets))
    for index, penalty in enumerate(penalties):
        l1 = penalty * l1_ratio
        l2 = penalty * (1 - l1_ratio)
        limit = penalty * tolerance
        if index > 1:  # carrying on along the path starts nearer the answer than the last solution does
            onward = 2 * coefficients - path[index - 2]
            coefficients = onward * (onward * coefficients > 0)
            intercept = 2 * intercept - intercepts[index - 2]
        for _ in range(MOST_NEWTON_STEPS):
            probabilities = 1 / (1 + np.exp(-intercept - coefficients @ columns))
            residuals = weights * (targets - probabilities)
            slopes = columns @ residuals - l2 * coefficients
            misses = np.abs(slopes - l1 * np.sign(coefficients)) - l1 * (coefficients == 0)
            if max(misses.max(), abs(residuals.sum())) <= limit:
                break
            active = np.flatnonzero((coefficients != 0) | (misses > 0))
            curvatures = weights * np.maximum(probabilities * (1 - probabilities), 1e-5)
            means, hessian = _curvature(columns, active, curvatures)
            pulls = slopes[active] + l2 * coefficients[active] - means * residuals.sum()
            steps = _descend(hessian, pulls, coefficients[active], l1, l2, limit / 4)
            coefficients[active] += steps
            intercept += residuals.sum() / curvatures.sum() - steps @ means
        path[index] = coefficients
        intercepts[index] = intercept
    return path, intercepts


@kernel
def _curvature(columns: Matrix, active: Indices, curvatures: Vector) -> tuple[Vector, Matrix]:
    """The active columns' weighted means, and the Hessian once those are taken out, and with them the intercept.

    Single precision is enough, since the Hessian only steers: the slopes say when to stop.
    """
    means = (columns @ curvatures)[active] / curvatures.sum()
    roots = np.sqrt(curvatures)
    block = np.empty((len(active), len(roots)), dtype=np.float32)
    for row in range(len(active)):
        column = columns[active[row]]
        mean = means[row]
        for sample in range(len(roots)):
            block[row, sample] = (column[sample] - mean) * roots[sample]
    return means, block @ block.T


@kernel
def _descend(hessian: Matrix, slopes: Vector, start: Vector, l1: float, l2: float, enough: float) -> Vector:
    """The step from `start` to the minimum of the penalised quadratic."""
    current = start.copy()
    for _ in range(MOST_SWEEPS):
        largest = 0.0
        for j in range(len(current)):
            pull = slopes[j] + hessian[j, j] * current[j]
            best = np.sign(pull) * (abs(pull) - l1) / (hessian[j, j] + l2) if abs(pull) > l1 else 0.0
            change = best - current[j]
            current[j] = best
            if change != 0:
                largest = max(largest, abs(change) * (hessian[j, j] + l2))
                for k in range(len(current)):
                    slopes[k] -= change * hessian[j, k]
        if largest <= enough:
            break
    return current - start
