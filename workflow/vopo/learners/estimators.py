"""The fast forest as a scikit-learn classifier."""

from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from vopo.arrays import Matrix, Vector
from vopo.learners.forest import grow_forest


class RandomForest(ClassifierMixin, BaseEstimator):
    """The model of scikit-learn's `RandomForestClassifier` at its defaults, grown much faster on few samples.

    Each of `n_estimators` trees is grown in full on a bootstrap sample, with the best Gini split among sqrt(p) random
    features. Fitting sets `classes_`, `feature_importances_` (mean decrease in impurity) and `forest_`.
    """

    def __init__(self, n_estimators: int = 500, random_state: int | np.random.RandomState | None = 0) -> None:
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        features, labels = validate_data(self, X, y)
        check_classification_targets(labels)
        self.classes_, targets = np.unique(labels, return_inverse=True)
        state = self.random_state
        seed = state if isinstance(state, int | np.integer) else check_random_state(state).randint(2**31 - 1)
        self.forest_ = grow_forest(features, targets, classes=len(self.classes_), trees=self.n_estimators, seed=seed)
        return self

    def predict_proba(self, X: ArrayLike) -> Matrix:
        check_is_fitted(self)
        return self.forest_.predict(validate_data(self, X, reset=False))

    def predict(self, X: ArrayLike) -> Vector:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    @property
    def feature_importances_(self) -> Vector:
        check_is_fitted(self)
        return self.forest_.importances(self.n_features_in_)
