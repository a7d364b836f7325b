from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator

from vopo import RandomForest
from vopo.learners import forest as forests
from vopo.learners.choice import choose_learner
from vopo.learners.trees import draw_for_trees
from vopo.outcomes.quantity import Quantity


def grow_forest(features, values, *, classes, **settings):
    targets = np.asarray(values)[:, None]
    return forests.grow_forest(features, targets == np.arange(classes) if classes else targets, **settings)


def problem(samples, features, classes):
    """Features with many ties and some constant, and targets that follow the first two."""
    random = np.random.default_rng(0)
    values = np.round(random.normal(size=(samples, features)).clip(-0.5), 1).astype(np.float32)
    values[:, 2::3] = 0
    score = values[:, :2].sum(axis=1) + random.normal(0, 0.5, samples)
    return values, np.argsort(np.argsort(score)) * classes // samples if classes else score


@pytest.mark.parametrize("classes", [2, 4, 0])
def test_predictions_and_importances_match_scikit_learns_within_monte_carlo_error(classes):
    features, targets = problem(170, 12, classes)
    train, test = slice(70), slice(70, None)
    ours = grow_forest(features[train], targets[train], classes=classes, trees=10_000, seed=0)
    kind = RandomForestClassifier if classes else RandomForestRegressor
    peer = kind(400, max_features="sqrt", random_state=0).fit(features[train], targets[train])
    votes = np.array([(tree.predict_proba if classes else tree.predict)(features[test]) for tree in peer])
    votes = votes.reshape(400, 100, -1)
    standard_error = np.sqrt(votes.var(axis=0).mean() / 400)
    assert np.std(ours.predict(features[test]) - votes.mean(axis=0)) < 1.6 * standard_error
    np.testing.assert_allclose(ours.importances(12), peer.feature_importances_, atol=0.02)


@pytest.mark.parametrize("classes", [2, 5, 0])
@pytest.mark.parametrize("samples", [31, 64, 65, 3000])
def test_on_one_feature_a_tree_is_scikit_learns_tree(samples, classes):
    features, targets = problem(samples, 2, classes)
    feature, grid = features[:, :1], np.arange(-1, 4, 0.0173)[:, None]
    ours = grow_forest(feature, targets, classes=classes, trees=1, seed=3)
    weights = draw_for_trees(1, samples, seed=3).bags[0]
    peer = (DecisionTreeClassifier() if classes else DecisionTreeRegressor()).fit(feature, targets, weights)
    expected = peer.predict_proba(grid) if classes else peer.predict(grid)[:, None]
    np.testing.assert_allclose(ours.predict(grid), expected, atol=1e-9)
    assert ours.threshold[0] == pytest.approx(peer.tree_.threshold[0])


def test_swapping_two_classes_mirrors_the_forest_exactly():
    features, targets = problem(60, 40, 2)
    one, other = (grow_forest(features[:40], y[:40], classes=2, trees=200, seed=5) for y in (targets, 1 - targets))
    np.testing.assert_array_equal(one.predict(features), other.predict(features)[:, ::-1])


def test_the_seed_decides_the_forest():
    features, targets = problem(30, 40, 2)
    first, again, second = (RandomForest(20, seed).fit(features, targets).predict_proba(features) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert (first != second).any()


@pytest.mark.parametrize("pair", [(1 + 2**-52, 1 + 2**-51), (0, 5e-324), (1.6e308, 1.7e308)])
def test_adjacent_and_extreme_values_are_told_apart(pair):
    features = np.repeat(pair, 20)[:, None]
    forest = grow_forest(features, np.repeat([0, 1], 20), classes=2, trees=10, seed=0)
    np.testing.assert_array_equal(forest.predict(features[[0, -1]]), np.eye(2))


def test_the_search_goes_on_past_constant_features():
    targets = np.arange(40) % 2
    features = np.zeros((40, 400))
    features[:, 123] = targets
    forest = grow_forest(features, targets, classes=2, trees=50, seed=0)
    np.testing.assert_array_equal(forest.predict(features)[:, 1], targets)
    assert forest.importances(400)[123] == 1


def test_regression_ignores_the_offset_of_its_targets():
    features, targets = problem(50, 6, 0)
    targets = np.round(targets * 16)
    plain, shifted = (grow_forest(features, targets + shift, classes=0, trees=30, seed=0) for shift in (0, 1e9))
    np.testing.assert_allclose(shifted.predict(features) - 1e9, plain.predict(features), atol=1e-4)


def test_with_nothing_to_split_a_tree_is_one_leaf():
    one_class = grow_forest(problem(9, 4, 2)[0], np.ones(9), classes=2, trees=5, seed=0)
    np.testing.assert_array_equal(one_class.predict(np.zeros((1, 4))), [[0, 1]])
    assert not one_class.importances(4).any()
    constant = grow_forest(np.ones((8, 4)), np.arange(8) < 2, classes=2, trees=2000, seed=0)
    np.testing.assert_allclose(constant.predict(np.zeros((1, 4))), [[0.75, 0.25]], atol=0.02)


@pytest.mark.parametrize(
    ("features", "targets", "classes"),
    [([[np.nan], [1]], [0, 1], 2), ([[0], [1]], [0, 2], 2), ([[0], [1]], [0], 2), ([[0], [1]], [0, np.nan], 0)],
)
def test_input_that_a_kernel_would_misread_is_refused(features, targets, classes):
    with pytest.raises(ValueError, match=r"finite|1 for its class|one target"):
        grow_forest(np.array(features), np.array(targets), classes=classes, trees=1, seed=0)


def with_first(array, value):
    return np.concatenate([np.full_like(array[:1], value), array[1:]])


@pytest.mark.parametrize(
    ("field", "damage"),
    [
        ("left", lambda array: with_first(array, 0)),
        ("left", lambda array: with_first(array, len(array) - 1)),
        ("left", lambda array: array.astype(float)),
        ("feature", lambda array: with_first(array, 6)),
        ("feature", lambda array: with_first(array, -2)),
        ("roots", lambda array: with_first(array, -1)),
        ("roots", lambda array: with_first(array, 10**6)),
        ("roots", lambda array: array[:0]),
        ("roots", lambda array: 0),
        ("threshold", lambda array: array[:-1]),
        ("gain", lambda array: array + 1),
        ("value", lambda array: array[:, 0]),
        ("value", lambda array: with_first(array, np.nan)),
    ],
)
def test_a_damaged_forest_is_not_sound(field, damage):
    forest = grow_forest(*problem(30, 6, 2), classes=2, trees=5, seed=0)
    assert forest.is_sound(6)
    assert not replace(forest, **{field: damage(getattr(forest, field))}).is_sound(6)


def test_prediction_refuses_too_few_features():
    features, targets = problem(30, 6, 2)
    with pytest.raises(ValueError, match="more than these 1 features"):
        grow_forest(features, targets, classes=2, trees=20, seed=0).predict(features[:, :1])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_random_forest_passes_scikit_learns_estimator_checks():
    check_estimator(RandomForest(20))


def test_random_forest_predicts_named_classes():
    features, targets = problem(90, 6, 3)
    names = np.array(["mild", "healthy", "severe"])[targets]
    forest = RandomForest(100).fit(features, names)
    assert (forest.predict(features) == names).mean() > 0.95
    assert set(np.argsort(forest.feature_importances_)[-2:]) == {0, 1}


def test_the_regression_of_r_tries_a_third_of_the_features_and_splits_no_node_of_five():
    features = np.random.default_rng(0).random((40, 90))
    targets = (features[:, :1] > 0.5) + 0.01 * features[:, 1:2]
    learner = choose_learner("r_forest", trees=3000)
    roots = (ours := learner.fit(features, Quantity("y", targets[:, 0], np.arange(40)), 0)).roots
    assert np.mean(ours.feature[roots] == 0) == pytest.approx(1 / 3, abs=0.03)

    feature, grid = features[:, 2:3], np.linspace(0, 1, 200)[:, None]
    tree = choose_learner("r_forest", trees=1).fit(feature, Quantity("y", features[:, 3], np.arange(40)), 3)
    drawn = np.arange(40).repeat(draw_for_trees(1, 40, seed=3).bags[0])
    peer = DecisionTreeRegressor(min_samples_split=6).fit(feature[drawn], features[drawn, 3])
    np.testing.assert_allclose(tree.predict(grid)[:, 0], peer.predict(grid), atol=1e-9)
