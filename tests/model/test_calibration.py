import numpy as np
import pytest
from benchmarks.probabilities import Case, calibration_slope, predict_fresh
from sklearn.linear_model import LogisticRegression

from vopo.evaluation.splits import draw_folds
from vopo.model.calibration import Calibration, fit_calibration
from vopo.outcomes.classes import Classes, call_classes
from vopo.outcomes.predictions import Predictions
from vopo.project.design import Design
from vopo.simulation.features import Study


@pytest.mark.parametrize("design", ["unpaired", "three classes"])
def test_timid_probabilities_come_true_for_fresh_subjects(design):
    before, after, classes = predict_fresh(Case(design, 60, 1.6), cohorts=10, trees=200)
    assert calibration_slope(before, classes) > 1.5
    assert calibration_slope(after, classes) == pytest.approx(1, abs=0.2)


def test_noise_makes_nobody_confident():
    before, after, _ = predict_fresh(Case("unpaired", 30, 0, "elastic_net"), cohorts=10, trees=1)
    assert np.quantile(before.max(axis=1), 0.95) > 0.9
    assert np.quantile(after.max(axis=1), 0.95) < 0.75
    assert np.median(after.max(axis=1)) < 0.55


def calibrated(probability, classes, subjects=None, *, is_timid=True, **known):
    subjects = np.arange(len(classes)) if subjects is None else subjects
    outcomes = Classes("y", classes, subjects, ["a", "b"])
    values = np.column_stack([1 - probability, probability])
    predictions = Predictions(values[None], outcomes.targets().mean(axis=0)[None])
    design = Design(list(map(str, range(len(classes)))), list(map(str, subjects)), outcomes, **known)
    return fit_calibration(predictions, design, is_timid=is_timid).calibration


@pytest.mark.parametrize("is_timid", [True, False])
def test_with_many_subjects_it_is_logistic_regression(is_timid):
    random = np.random.default_rng(0)
    log_odds = random.normal(0, 0.6, 4000)
    classes = (random.logistic(size=4000) < 2.5 * log_odds).astype(int)
    probability = 1 / (1 + np.exp(-log_odds))
    expected = LogisticRegression(C=1e6).fit(log_odds[:, None], classes).predict_proba(log_odds[:, None])
    found = calibrated(probability, classes, is_timid=is_timid).apply(np.column_stack([1 - probability, probability]))
    assert found == pytest.approx(expected, abs=0.02)


def test_predictions_that_are_worse_than_chance_are_flattened_and_not_reversed():
    classes = np.arange(40) % 2
    assert 0 < calibrated(0.8 - 0.6 * classes, classes).slope < 0.01


def test_a_model_that_may_only_know_the_batch_is_not_confident_but_keeps_its_order():
    classes = np.arange(40) % 2
    probability = 0.2 + 0.6 * classes
    alone = calibrated(probability, classes).slope
    assert alone > 2
    assert 0 < calibrated(probability, classes, batch_columns={"run": list("ab" * 20)}).slope < 0.02
    assert calibrated(probability, classes, batch_columns={"run": list("aabb" * 10)}).slope == alone
    assert calibrated(probability, classes, covariates={"sex": list("fm" * 20)}).slope == alone


def test_batches_that_lean_make_nobody_confident():
    before, after, _ = predict_fresh(Case("batches", 60, 0), cohorts=5, trees=50)
    assert np.quantile(before.max(axis=1), 0.95) > 0.8
    assert np.quantile(after.max(axis=1), 0.95) < 0.7


def test_twenty_subjects_make_nothing_nearly_certain():
    classes = np.arange(20) % 2
    assert 0.95 < calibrated(0.02 + 0.96 * classes, classes).apply(np.array([0, 1]))[1] < 0.98


def test_repeating_the_samples_of_each_subject_adds_no_confidence():
    classes = np.arange(12) % 2
    probability = 0.4 + 0.2 * classes
    repeated = calibrated(probability.repeat(5), classes.repeat(5), np.arange(12).repeat(5))
    assert repeated.slope == pytest.approx(calibrated(probability, classes).slope)


@pytest.mark.parametrize("slope", [0.01, 3])
def test_no_call_changes(slope):
    shares = np.array([0.1, 0.3, 0.6])
    raw = np.random.default_rng(0).dirichlet([1, 1, 1], 500)
    calls = [
        call_classes(Predictions(each[None], shares[None]))
        for each in (raw, Calibration(slope, shares, 0.1).apply(raw))
    ]
    assert np.array_equal(*calls)


def test_folds_test_each_subject_once_and_whole():
    outcomes = Study("repeated", 0, 0).simulate(23)[0].outcomes
    tested = np.array([~split.training for split in draw_folds(outcomes, folds=10, seed=1)])
    assert (tested.sum(axis=0) == 1).all()
    assert all(set(outcomes.subjects[fold]).isdisjoint(outcomes.subjects[~fold]) for fold in tested)
