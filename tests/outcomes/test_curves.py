import numpy as np
import pytest
from scipy.stats import norm
from sklearn import metrics

from vopo.outcomes.curves import BAND_AT, roc_curve


def width(curve):
    return np.mean(curve.high - curve.low)


def test_the_curve_is_scikit_learns_even_with_ties():
    random = np.random.default_rng(0)
    positive = random.random(60) < 0.3
    probability = np.round(random.random(60) + 0.4 * positive, 1)
    curve = roc_curve(positive, probability, np.arange(60), seed=1)
    false_positive, true_positive, _ = metrics.roc_curve(positive, probability, drop_intermediate=False)
    assert curve.false_positive == pytest.approx(false_positive)
    assert curve.true_positive == pytest.approx(true_positive)
    assert curve.auc == pytest.approx(metrics.roc_auc_score(positive, probability))


def test_the_band_covers_the_true_curve():
    random, positive = np.random.default_rng(0), np.arange(60) < 20
    truth, inner = norm.cdf(1 + norm.ppf(BAND_AT)), slice(10, -10)
    curves = [roc_curve(positive, random.normal(size=60) + positive, np.arange(60), seed=1) for _ in range(15)]
    assert np.mean([((each.low <= truth) & (truth <= each.high))[inner] for each in curves]) > 0.95
    assert np.mean([width(each) for each in curves]) < 0.55


def test_a_perfect_curve_still_has_a_band_that_narrows_with_more_subjects():
    few, many = (roc_curve(np.arange(n) >= n / 2, np.arange(n) / n, np.arange(n), seed=1) for n in (16, 200))
    assert width(few) > 3 * width(many) > 0


def test_repeating_each_subjects_sample_does_not_narrow_the_band():
    positive = np.arange(30) < 15
    probability = np.random.default_rng(0).normal(size=30) + positive
    once = roc_curve(positive, probability, np.arange(30), seed=1)
    repeated = roc_curve(positive.repeat(6), probability.repeat(6), np.arange(30).repeat(6), seed=1)
    assert width(repeated) == pytest.approx(width(once), rel=0.03)
