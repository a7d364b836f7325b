import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from vopo.features.logits import Logits
from vopo.learners.penalised import logistic_path, penalty_grid
from vopo.learners.scaling import learn_scaling
from vopo.tables import methods
from vopo.tables.methods import FITTERS, Training, discriminants
from vopo.tables.prepare import prepare


def two_classes(samples=40, variables=15, seed=0):
    random = np.random.default_rng(seed)
    targets = (np.arange(samples) % 3 == 0).astype(int)
    features = random.normal(size=(samples, variables)) + random.normal(size=(samples, 1)) / 2
    features[:, 0] += 3 * targets
    return Training(features, targets, random.integers(1, 4, samples), np.arange(samples) % 10)


@pytest.mark.parametrize("l1_ratio", [1.0, 0.5])
@pytest.mark.parametrize("variables", [10, 60])
def test_penalised_coefficients_are_scikit_learns(l1_ratio, variables):
    data = two_classes(variables=variables)
    penalties = penalty_grid(data.features, data.targets, data.copies, l1_ratio)
    path, intercepts = logistic_path(data.features, data.targets, data.copies, penalties, l1_ratio=l1_ratio)
    repeated = np.repeat(np.arange(len(data.targets)), data.copies)
    for step in (0, 6, 13):
        strength = 1 / (len(repeated) * penalties[step])
        peer = LogisticRegression(
            C=strength, l1_ratio=l1_ratio, solver="saga", tol=1e-7, max_iter=10**5, random_state=0
        )
        peer.fit(data.features[repeated], data.targets[repeated])
        assert path[step].any()
        np.testing.assert_allclose(path[step], peer.coef_[0], atol=0.005)
        assert intercepts[step] == pytest.approx(peer.intercept_[0], abs=0.005)


def test_dlda_matches_a_case_worked_by_hand():
    # Means (2, 1) and (6, 4); pooled variances (2 + 2) / 3 and (2 + 8) / 3; so slopes 4 / (4/3) and 3 / (10/3).
    features = np.array([[1.0, 0], [2, 1], [3, 2], [5, 2], [7, 6]])
    training = Training(features, np.array([0, 0, 0, 1, 1]), np.ones(5, dtype=int), np.arange(5))
    fit = FITTERS["dlda"](training, np.random.default_rng(0))
    np.testing.assert_allclose(fit.coefficients, [3, 0.9])
    log_odds = np.log(2 / 3) + 3 * (5 - 4) + 0.9 * (1 - 2.5)
    assert fit.probability(np.array([[5.0, 1]])) == pytest.approx(expit(log_odds))


def test_a_copy_counts_as_a_repeated_row():
    data = two_classes()
    rows = np.repeat(np.arange(40), data.copies)
    repeated = Training(data.features[rows], data.targets[rows], np.ones(len(rows), dtype=int), data.folds[rows])
    np.testing.assert_allclose(discriminants(data).slopes, discriminants(repeated).slopes)


@pytest.mark.parametrize("method", FITTERS)
@pytest.mark.parametrize("sign", [1, -1])
def test_each_method_finds_the_planted_variable_and_its_direction(method, sign):
    data, fresh = two_classes(), two_classes(samples=300, seed=1)
    fit = FITTERS[method](
        Training(sign * data.features, data.targets, data.copies, data.folds), np.random.default_rng(0)
    )
    assert np.abs(fit.coefficients).argmax() == 0
    assert np.sign(fit.coefficients[0]) == sign
    assert np.mean((fit.probability(sign * fresh.features) > 0.5) == fresh.targets) > 0.8


@pytest.mark.parametrize("method", ["dlda", "forest"])
def test_variables_are_ranked_without_the_inner_fold_that_scores_them(method, monkeypatch):
    """Ranking on all the samples would give these scores an accuracy near 1 on noise."""
    random, accuracies = np.random.default_rng(0), []

    def score_candidates(training, candidates):
        accuracies.extend(
            np.mean((candidates(rest, tested.features) > 0.5) == tested.targets[:, None])
            for rest, tested in training.inner_splits()
        )
        return 0

    monkeypatch.setattr(methods, "_tune", score_candidates)
    for _ in range(3):
        noise = Training(random.normal(size=(40, 1000)), np.arange(40) % 2, np.ones(40, int), np.arange(40) // 4)
        FITTERS[method](noise, random)
    assert np.mean(accuracies) < 0.62


def test_zeros_and_ones_are_replaced_within_the_papers_bounds():
    shares = np.array([0.02, 0.6, *[0] * 200, *[1] * 200, 0.0001])[:, None]
    logits = Logits.learn(shares[:402], np.array(["proportion"])).apply(shares, np.random.default_rng(0))[:, 0]
    np.testing.assert_allclose(logits[[0, 1, -1]], logit([0.02, 0.6, 0.0001]))
    zeros, ones = expit(logits[2:202]), expit(logits[202:402])
    assert 0 < zeros.min() < 0.0002 < 0.0018 < zeros.max() <= 0.002
    assert 0.96 <= ones.min() < 0.965 < 0.995 < ones.max() < 1


def test_preparation_is_learnt_from_the_training_rows_alone():
    values = np.array([[1, -2, 0.3, 0], [10, 0, 0.3, 0.2], [100, 2, 0.3, np.nan], [1000, np.nan, 0.9, 0.001]])
    scales, training = ["concentration", "value", "proportion", "proportion"], np.arange(3)
    prepared = prepare(values, scales, training, np.random.default_rng(0))
    assert prepared.variables.tolist() == [0, 1, 3]
    standard = prepared.values[:, :2].T / 1.5**0.5
    np.testing.assert_allclose(standard[:, :3], [[-1, 0, 1], [-1, 0, 1]], atol=1e-12)
    assert standard[0, 3] == pytest.approx(2)
    assert abs(standard[1, 3]) < 1.001  # the gap, which is drawn from the training rows
    values[3] = [5, 50, 0.1, 0.7]
    np.testing.assert_array_equal(
        prepare(values, scales, training, np.random.default_rng(0)).values[:3], prepared.values[:3]
    )


def test_a_learner_that_needs_scaling_is_given_standardised_logits():
    shares = np.array([[0.1, 0], [0.5, 0]])
    scaling, training = learn_scaling(shares, np.array(["proportion", "proportion"]), seed=0)
    np.testing.assert_allclose(training, [[-1, 0], [1, 0]])
    # logit(0.9) is as far above logit(0.5) as logit(0.1) is below it
    np.testing.assert_allclose(scaling.apply(np.array([[0.9, 0]])), [[3, 0]])
