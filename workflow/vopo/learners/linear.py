"""Fitted linear models."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from vopo.arrays import Matrix, Vector
from vopo.learners.base import StorablePredictor

_SUREST_LOG_ODDS = 30


@dataclass(frozen=True)
class LinearModel(StorablePredictor):
    coefficients: Matrix
    """Features x outputs."""
    intercepts: Vector

    kind = "linear"

    def predict(self, features: Matrix) -> Matrix:
        return features @ self.coefficients + self.intercepts

    def is_sound(self, n_features: int) -> bool:
        return (
            all(array.dtype.kind == "f" and np.isfinite(array).all() for array in (self.coefficients, self.intercepts))
            and self.intercepts.ndim == 1
            and self.coefficients.shape == (n_features, self.outputs)
        )

    @property
    def outputs(self) -> int:
        return len(self.intercepts)


@dataclass(frozen=True)
class LogisticModel(LinearModel):
    """Linear in the log odds of each class against the rest."""

    kind = "logistic"

    @classmethod
    def of_two_classes(cls, coefficients: Vector, intercept: float) -> Self:
        """From the log odds of the second."""
        return cls(np.column_stack([-coefficients, coefficients]), np.array([-intercept, intercept]))

    def predict(self, features: Matrix) -> Matrix:
        return self.probabilities(super().predict(features))

    @staticmethod
    def probabilities(log_odds: Matrix) -> Matrix:
        probabilities = 1 / (1 + np.exp(-np.clip(log_odds, -_SUREST_LOG_ODDS, _SUREST_LOG_ODDS)))
        return probabilities / probabilities.sum(axis=1, keepdims=True)
