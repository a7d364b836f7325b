"""Any scikit-learn classifier or regressor, by its import path. What it fits cannot be stored without pickle."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np

from vopo.arrays import Matrix, Vector
from vopo.errors import InputError
from vopo.learners.base import Learner, Predictor
from vopo.learners.linear import LinearModel
from vopo.outcomes.base import Outcomes
from vopo.outcomes.classes import Classes


@dataclass(frozen=True)
class ImportedLearner(Learner):
    path: str

    def describe(self) -> str:
        return f"the estimator {self.path}"

    def fit(self, features: Matrix, outcomes: Outcomes, seed: int) -> Predictor:
        if not isinstance(outcomes, Classes):
            return _Regressor(self._fitted(features, outcomes.targets()[:, 0], seed))
        if not outcomes.can_be_scored():  # one class, which most classifiers refuse
            return LinearModel(np.zeros((features.shape[1], len(outcomes.classes))), outcomes.targets()[0])
        return _Classifier(self._fitted(features, outcomes.values, seed), len(outcomes.classes))

    def _fitted(self, features: Matrix, targets: Vector, seed: int) -> Any:
        estimator = resolve_name(self.path)()
        if "random_state" in estimator.get_params():
            estimator.set_params(random_state=seed)
        try:
            # some, such as nearest neighbours, find that there are too few samples only when they predict
            estimator.fit(features, targets).predict(features[:1])
        except ValueError as error:
            raise InputError(
                f"{type(estimator).__name__} could not be fitted to {len(targets)} training samples: {error}\n"
                "Choose another classifier in config/config.yaml."
            ) from None
        return estimator


@dataclass(frozen=True)
class _Regressor:
    estimator: Any

    def predict(self, features: Matrix) -> Matrix:
        return self.estimator.predict(features).reshape(-1, 1)


@dataclass(frozen=True)
class _Classifier:
    estimator: Any
    classes: int

    def predict(self, features: Matrix) -> Matrix:
        """A class that no training sample had gets 0."""
        return self._probabilities(features) @ np.eye(self.classes)[self.estimator.classes_]

    def _probabilities(self, features: Matrix) -> Matrix:
        """Where a classifier has none, a squashed score ranks the samples as well."""
        from scipy.special import softmax

        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(features)
        if not hasattr(self.estimator, "decision_function"):
            return self.estimator.predict(features)[:, None] == self.estimator.classes_
        scores = self.estimator.decision_function(features)
        if scores.ndim == 1:
            scores = np.column_stack([np.zeros_like(scores), scores])
        return softmax(scores, axis=1)
