import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import scale

from designs import outcomes_of
from vopo.learners.ridge import RidgeLearner


def problem(samples):
    """Two numbers and the indicators of three batches, which are collinear."""
    random = np.random.default_rng(0)
    features = scale(np.hstack([random.normal(size=(samples, 2)), np.eye(3)[np.arange(samples) % 3]]))
    return features, features[:, 0] + features[:, 2] + random.normal(0, 0.3, samples)


@pytest.mark.parametrize("samples", [6, 40, 400])
@pytest.mark.parametrize("threshold", [0.5, 0.9])
def test_two_classes_get_scikit_learns_probabilities(samples, threshold):
    features, values = problem(samples)
    labels = values > np.quantile(values, threshold)
    peer = LogisticRegression(tol=1e-9).fit(features, labels)
    ours = RidgeLearner().fit(features, outcomes_of(labels, "ab"), seed=0)
    np.testing.assert_allclose(ours.predict(features), peer.predict_proba(features), atol=1e-4)


def test_a_quantity_gets_scikit_learns_predictions():
    features, values = problem(40)
    ours = RidgeLearner().fit(features, outcomes_of(values + 50), seed=0)
    np.testing.assert_allclose(ours.predict(features)[:, 0], Ridge().fit(features, values + 50).predict(features))


def test_a_half_with_one_class_predicts_that_class():
    features, _ = problem(6)
    assert RidgeLearner().fit(features, outcomes_of([1] * 6, "ab"), seed=0).predict(features).tolist() == [[0, 1]] * 6
