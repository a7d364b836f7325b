from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from analyses import SMALL, validate
from designs import block_of, outcomes_of
from vopo.evaluation.importance import group_importance
from vopo.evaluation.splits import draw_splits
from vopo.evaluation.validation import cross_validate, fit_splits, predict_splits
from vopo.features.gaps import column_medians
from vopo.learners.chain import fit_chain, split_predictor
from vopo.learners.choice import OWN_LEARNERS, choose_learner
from vopo.learners.elastic_net import ElasticNetLearner
from vopo.outcomes.classes import call_classes
from vopo.outcomes.predictions import Predictions
from vopo.project.choices import own_classifiers
from vopo.simulation.features import Study


@pytest.mark.parametrize("classifier", ["forest", "elastic_net"])
@pytest.mark.parametrize("gaps", [True, False])
def test_a_test_samples_outcome_and_features_never_reach_anothers_prediction(classifier, gaps):
    design, variables = Study("unpaired", 1, seed=0).simulate(20)
    if gaps:
        variables.values[::3, :50] = np.nan
    outcomes = design.outcomes
    (split,) = draw_splits(outcomes, splits=1, stratify=True, seed=1)
    first, *others = np.flatnonzero(~split.training)

    def predicted(variables, outcomes):
        predict = split_predictor(choose_learner(classifier, trees=50), variables)
        return predict_splits(predict, outcomes, [split]).values[0, first]

    changed = variables.values.copy()
    changed[others] *= 100
    flipped = replace(outcomes, values=np.where(split.training, outcomes.values, 1 - outcomes.values))
    assert (predicted(replace(variables, values=changed), flipped) == predicted(variables, outcomes)).all()


@pytest.mark.parametrize("design", ["repeated", "three classes", "continuous"])
def test_the_forests_shortcut_predicts_as_the_chain_does(design):
    design, variables = Study(design, 1, seed=0).simulate(30)
    quick = validate(design, variables).values
    for predicted, (split, chain) in zip(quick, fit_splits(variables, design.outcomes, SMALL), strict=True):
        assert np.array_equal(predicted[~split.training], chain.predict(variables.values[~split.training]))


@pytest.mark.parametrize("classifier", ["forest", "elastic_net"])
def test_how_splits_are_divided_changes_nothing(classifier):
    design, variables = Study("repeated", 1, seed=0).simulate(20)
    settings = replace(SMALL, classifier=classifier, splits=9)
    whole = cross_validate(variables, design.outcomes, settings)
    chunks = [range(3), range(3, 4), range(4, 9)]
    joined = Predictions.joined([cross_validate(variables, design.outcomes, settings, chunk) for chunk in chunks])
    np.testing.assert_array_equal(joined.values, whole.values)
    np.testing.assert_array_equal(joined.priors, whole.priors)


def is_plain(value):
    if is_dataclass(value):
        return all(is_plain(getattr(value, field.name)) for field in fields(value))
    return value is None or isinstance(value, int) or (isinstance(value, np.ndarray) and not value.dtype.hasobject)


@pytest.mark.parametrize("classifier", OWN_LEARNERS)
@pytest.mark.parametrize("classes", ["ab", ""])
def test_what_vopos_own_learners_fit_is_plain_data(classifier, classes):
    values = np.random.default_rng(0).random((12, 2))
    outcomes = outcomes_of(np.arange(12) % 2, classes)
    assert is_plain(
        fit_chain(choose_learner(classifier, trees=5), values, np.array(["proportion", "count"]), outcomes, 1)
    )


def test_the_check_knows_every_learner_by_name():
    assert own_classifiers() == list(OWN_LEARNERS)


def test_gaps_are_filled_with_numpys_median():
    features = np.random.default_rng(0).normal(size=(9, 40))
    features[1:][features[1:] > 0.3] = np.nan
    assert column_medians(features) == pytest.approx(np.nanmedian(features, axis=0))
    assert column_medians(np.full((3, 1), np.nan)) == [0]


@pytest.mark.parametrize(
    ("design", "classifier", "least"),
    [
        *[("unpaired", name, 0.9) for name in ("forest", "elastic_net", "sklearn.svm.SVC")],
        *[("three classes", name, 0.75) for name in ("forest", "elastic_net", "sklearn.linear_model.RidgeClassifier")],
        *[("continuous", name, 0.6) for name in ("forest", "elastic_net", "sklearn.ensemble.ExtraTreesRegressor")],
    ],
)
def test_each_classifier_finds_a_planted_effect(design, classifier, least):
    design, variables = Study(design, 2.5, seed=0).simulate(60)
    assert design.outcomes.score(validate(design, variables, classifier=classifier, splits=6).pooled()) > least


def test_the_elastic_net_equals_scikit_learns_at_the_same_penalty():
    random = np.random.default_rng(0)
    features = scale(random.normal(size=(40, 15)))
    values = (features[:, 0] + random.normal(size=40) > 0).astype(int)
    penalty = 0.1 * np.abs((values - values.mean()) @ features).max() / 40 / 0.5
    peer = LogisticRegression(
        C=1 / (40 * penalty), l1_ratio=0.5, solver="saga", tol=1e-8, max_iter=10**5, random_state=0
    )
    ours = ElasticNetLearner().fit(features, outcomes_of(values, "ab"), seed=0)
    assert ours.coefficients[:, 1] == pytest.approx(peer.fit(features, values).coef_[0], abs=0.01)


def test_a_rare_class_is_called_at_its_share_of_the_training_half():
    design, variables = Study("unbalanced", 1.5, seed=0).simulate(100)
    predictions = validate(design, variables)
    calls = call_classes(predictions)
    assert (calls == (predictions.pooled()[:, 1] > 0.2)).mean() > 0.97
    accuracy = design.outcomes.accuracy(predictions).of_two_classes
    is_case = design.outcomes.values == 1
    assert accuracy["sensitivity"].value == calls[is_case].mean() > 0.7
    assert accuracy["specificity"].value == pytest.approx(1 - calls[~is_case].mean())


def test_importance_goes_to_the_group_that_carries_the_signal():
    outcomes = outcomes_of(np.arange(40) % 2, "ab")
    features = np.random.default_rng(0).normal(size=(40, 30))
    features[:, 10:20] += outcomes.values[:, None]
    importance = group_importance(block_of(features), np.arange(30).reshape(3, 10), outcomes, SMALL)
    assert importance[1] > 0.2 > 0.05 > np.abs(importance[[0, 2]]).max()
