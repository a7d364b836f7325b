from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from vopo.evaluation.calls import accuracy_of_calls, call_classes
from vopo.evaluation.importance import group_importance
from vopo.evaluation.scores import score
from vopo.evaluation.splits import draw_splits
from vopo.evaluation.validation import cross_validate
from vopo.features.gaps import column_medians
from vopo.learners.elastic_net import fit_elastic_net
from vopo.learners.learners import choose_learner
from vopo.outcomes.outcomes import Outcomes
from vopo.simulation.features import Study


def validate(design, features, classifier="forest", splits=20):
    outcomes = Outcomes.of(design)
    training = draw_splits(outcomes, splits=splits, stratify=True, seed=1)
    learner = choose_learner(classifier, classes=outcomes.classes, trees=50)
    return outcomes, cross_validate(features, outcomes, training, learner, seed=1)


def test_a_test_samples_outcome_and_features_never_reach_anothers_prediction():
    design, features = Study("unpaired", 1, seed=0).simulate(20)
    features[::3, :50] = np.nan
    outcomes = Outcomes.of(design)
    split = draw_splits(outcomes, splits=1, stratify=True, seed=1)
    learner = choose_learner("forest", classes=2, trees=50)
    first, *others = np.flatnonzero(~split[0])
    changed = features.copy()
    changed[others] *= 100
    flipped = replace(outcomes, values=np.where(split[0], outcomes.values, 1 - outcomes.values))
    before = cross_validate(features, outcomes, split, learner, seed=1).predictions[0, first]
    assert (cross_validate(changed, flipped, split, learner, seed=1).predictions[0, first] == before).all()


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
    outcomes, validation = validate(*Study(design, 2.5, seed=0).simulate(60), classifier, splits=6)
    assert score(outcomes, validation.pooled()) > least


def test_the_elastic_net_equals_scikit_learns_at_the_same_penalty():
    random = np.random.default_rng(0)
    features = scale(random.normal(size=(40, 15)))
    values = (features[:, 0] + random.normal(size=40) > 0).astype(int)
    penalty = 0.1 * np.abs((values - values.mean()) @ features).max() / 40 / 0.5
    peer = LogisticRegression(
        C=1 / (40 * penalty), l1_ratio=0.5, solver="saga", tol=1e-8, max_iter=10**5, random_state=0
    )
    assert fit_elastic_net(features, values, classes=2)[0][:, 1] == pytest.approx(
        peer.fit(features, values).coef_[0], abs=0.01
    )


def test_a_rare_class_is_called_at_its_share_of_the_training_half():
    design, features = Study("unbalanced", 1.5, seed=0).simulate(100)
    outcomes, validation = validate(design, features)
    calls = call_classes(outcomes, validation)
    assert (calls == (validation.pooled()[:, 1] > 0.2)).mean() > 0.97
    accuracy = accuracy_of_calls(outcomes, calls, design.classes)
    assert accuracy["sensitivity"] == calls[outcomes.values == 1].mean() > 0.7
    assert accuracy["specificity"] == pytest.approx(1 - calls[outcomes.values == 0].mean())


def test_importance_goes_to_the_group_that_carries_the_signal():
    outcomes = Outcomes(np.arange(40) % 2, np.arange(40), 2)
    features = np.random.default_rng(0).normal(size=(40, 30))
    features[:, 10:20] += outcomes.values[:, None]
    splits = draw_splits(outcomes, splits=10, stratify=True, seed=1)
    learner = choose_learner("forest", classes=2, trees=50)
    importance = group_importance(features, np.arange(30).reshape(3, 10), outcomes, splits, learner, seed=1)
    assert importance[1] > 0.2 > 0.05 > np.abs(importance[[0, 2]]).max()
