"""Fitted linear models."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from vopo.arrays import Matrix, Vector

_SUREST_LOG_ODDS = 30


@dataclass(frozen=True)
class LinearModel:
    coefficients: Matrix
    """Features x outputs."""
    intercepts: Vector

    def predict(self, features: Matrix) -> Matrix:
        return features @ self.coefficients + self.intercepts


@dataclass(frozen=True)
class LogisticModel(LinearModel):
    """Linear in the log odds of each class against the rest."""

    @classmethod
    def of_two_classes(cls, coefficients: Vector, intercept: float) -> Self:
        """From the log odds of the second."""
        return cls(np.column_stack([-coefficients, coefficients]), np.array([-intercept, intercept]))

    def predict(self, features: Matrix) -> Matrix:
        log_odds = np.clip(super().predict(features), -_SUREST_LOG_ODDS, _SUREST_LOG_ODDS)
        probabilities = 1 / (1 + np.exp(-log_odds))
        return probabilities / probabilities.sum(axis=1, keepdims=True)
