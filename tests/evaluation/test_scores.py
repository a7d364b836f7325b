import numpy as np
import pytest
from scipy.stats import pearsonr
from sklearn.metrics import roc_auc_score

from designs import outcomes_of
from vopo.evaluation.difference import estimate_difference


def two_columns(probability):
    return np.column_stack([1 - probability, probability])


def test_scores_equal_scikit_learns_and_scipys():
    random = np.random.default_rng(0)
    labels, tied = random.integers(2, size=50), random.integers(5, size=50) / 4
    assert outcomes_of(labels, "ab").score(two_columns(tied)) == pytest.approx(roc_auc_score(labels, tied))
    labels, probabilities = random.integers(3, size=50), random.dirichlet([1, 1, 1], 50)
    expected = roc_auc_score(labels, probabilities, multi_class="ovr")
    assert outcomes_of(labels, "abc").score(probabilities) == pytest.approx(expected)
    values, predictions = random.normal(size=(2, 50))
    found, peer = (
        outcomes_of(values).estimate(predictions[:, None], inflation=1),
        pearsonr(values, predictions),
    )
    assert (found.value, found.low, found.high) == pytest.approx(
        (peer.statistic, *peer.confidence_interval()), abs=1e-5
    )


def test_the_interval_has_width_at_an_auc_of_one():
    labels = np.arange(20) % 2
    found = outcomes_of(labels, "ab").estimate(two_columns(labels))
    assert found.value == found.high == 1
    assert 0.6 < found.low < 0.9


def test_copies_of_a_subjects_sample_do_not_narrow_the_interval():
    labels, probability = np.arange(20) % 2, np.random.default_rng(0).random(20)
    once = outcomes_of(labels, "ab").estimate(two_columns(probability))
    assert (
        outcomes_of(labels.repeat(5), "ab", np.arange(20).repeat(5)).estimate(two_columns(probability.repeat(5)))
        == once
    )


def test_a_fixed_models_interval_covers_the_binormal_auc():
    random, labels = np.random.default_rng(0), np.arange(30) % 2
    truth = 0.7602  # Φ(1 / √2)
    outcomes = outcomes_of(labels, "ab")
    found = [outcomes.estimate(two_columns(labels + random.normal(size=30)), inflation=1) for _ in range(400)]
    assert 0.93 < np.mean([each.low <= truth <= each.high for each in found]) < 0.985


def test_a_difference_is_told_from_none():
    random, labels = np.random.default_rng(0), np.arange(80) % 2
    outcomes = outcomes_of(labels, "ab")
    good, equal, useless = (two_columns(effect * labels + random.normal(size=80)) for effect in (2.5, 2.5, 0))
    assert estimate_difference(outcomes, good, useless, seed=1).low > 0
    same = estimate_difference(outcomes, good, equal, seed=1)
    assert same.low < 0 < same.high
