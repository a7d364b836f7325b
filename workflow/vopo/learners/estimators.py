"""The fast forest as a scikit-learn classifier."""

from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from vopo.arrays import Matrix, Vector
from vopo.learners.forest import grow_forest
from vopo.seeds import RandomState, seed_from


class RandomForest(ClassifierMixin, BaseEstimator):
    """The model of scikit-learn's `RandomForestClassifier` at its defaults, grown much faster on few samples.

    Each tree is grown in full on a bootstrap sample, with the best Gini split among sqrt(p) random features.

    Parameters
    ----------
    n_estimators
        The number of trees.
    random_state
        An integer fixes the result. With None or a `RandomState`, each fit draws a seed.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted, in the order of the columns of `predict_proba`.
    feature_importances_ : ndarray
        Each feature's mean share of a tree's decrease in impurity.
    forest_ : Forest
        The trees, as plain arrays.

    Examples
    --------
    >>> import vopo
    >>> forest = vopo.RandomForest().fit([[0.1], [0.2], [0.8], [0.9]], ["well", "well", "ill", "ill"])
    >>> forest.predict([[0.0], [1.0]]).tolist()
    ['well', 'ill']

    References
    ----------
    Breiman (2001). Random forests. Machine Learning 45.
    """

    def __init__(self, n_estimators: int = 500, random_state: RandomState = 0) -> None:
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the trees on `X`, samples x finite features, and the labels `y`. Return the forest."""
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        features, labels = validate_data(self, X, y)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        targets = labels[:, None] == self.classes_
        self.forest_ = grow_forest(features, targets, trees=self.n_estimators, seed=seed_from(self.random_state))
        return self

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Return samples x classes for `X`, samples x features: each class's mean share of the leaves reached."""
        check_is_fitted(self)
        return self.forest_.predict(validate_data(self, X, reset=False))

    def predict(self, X: ArrayLike) -> Vector:
        """Return the likeliest label for each row of `X`, samples x features."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    @property
    def feature_importances_(self) -> Vector:
        check_is_fitted(self)
        return self.forest_.importances(self.n_features_in_)
