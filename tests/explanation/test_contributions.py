from itertools import permutations

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from vopo.explanation.contributions import Contributions, contribute
from vopo.learners.chain import Chain, fit_chain
from vopo.learners.choice import choose_learner
from vopo.learners.forest import Forest
from vopo.outcomes.classes import Classes
from vopo.outcomes.quantity import Quantity

ROWS = np.arange(60)
VALUES = np.random.default_rng(0).normal(size=(60, 6)).astype(np.float32).astype(float)
GROUPS = np.array([0, 0, 1, 2, 2, 2])
OUTCOMES = {
    "two": Classes("y", (VALUES[:, 2] > 0).astype(int), ROWS, ["a", "b"]),
    "three": Classes("y", np.digitize(VALUES[:, 2], [-0.4, 0.4]), ROWS, ["a", "b", "c"]),
    "quantity": Quantity("y", VALUES[:, 2] + 0.3 * VALUES[:, 0], ROWS),
}


def chain_of(classifier, outcomes):
    return fit_chain(
        choose_learner(classifier, trees=50), VALUES[:40], np.full(6, "value"), outcomes.take(ROWS[:40]), 0
    )


def contributions_of(chain, groups=GROUPS, values=VALUES[40:]):
    return contribute(chain, values, groups, np.random.default_rng(0))


def as_our_forest(peer):
    """scikit-learn's trees, with their nodes put in our order."""
    roots, nodes = [], []
    for tree in (each.tree_ for each in peer):
        roots.append(len(nodes))
        queue = [0]
        for node in queue:
            is_leaf = tree.children_left[node] < 0
            feature = -1 if is_leaf else tree.feature[node]
            nodes.append((feature, roots[-1] + len(queue), tree.threshold[node], 0.0, tree.value[node, 0]))
            queue += [] if is_leaf else [tree.children_left[node], tree.children_right[node]]
    return Forest(np.array(roots), *map(np.array, zip(*nodes, strict=True)))


def test_a_forests_contributions_are_the_changes_along_scikit_learns_decision_paths():
    peer = RandomForestClassifier(10, random_state=0).fit(VALUES[:40], OUTCOMES["three"].values[:40])
    expected = np.zeros((20, 3, 3))
    for tree in peer:
        for row, path in enumerate(tree.decision_path(VALUES[40:]).tolil().rows):
            np.add.at(expected[row], GROUPS[tree.tree_.feature[path[:-1]]], np.diff(tree.tree_.value[path, 0], axis=0))
    found = contributions_of(Chain(np.zeros(6), None, as_our_forest(peer)))
    assert found.parts == pytest.approx(expected / 10)
    assert found.total == pytest.approx(peer.predict_proba(VALUES[40:]))


@pytest.mark.parametrize(
    ("classifier", "outcome"),
    [
        *((classifier, outcome) for classifier in ("forest", "elastic_net") for outcome in OUTCOMES),
        ("sklearn.svm.SVC", "three"),
        ("sklearn.svm.SVR", "quantity"),
    ],
)
def test_contributions_add_up_to_the_prediction_and_the_true_cause_leads(classifier, outcome):
    chain = chain_of(classifier, OUTCOMES[outcome])
    found = contributions_of(chain)
    assert found.total == pytest.approx(chain.predict(VALUES[40:]), abs=1e-9)
    assert np.abs(found.parts).sum(axis=(0, 2)).argmax() == GROUPS[2]
    assert np.corrcoef(found.parts[:, GROUPS[2], -1], VALUES[40:, 2])[0, 1] > 0.7


def test_for_two_groups_any_estimator_gets_the_shapley_values():
    chain = chain_of("sklearn.svm.SVR", OUTCOMES["quantity"])
    groups = np.array([0, 0, 1, 1, 1, 0])
    expected = np.zeros((20, 2, 1))
    for first, second in permutations(range(2)):
        halfway = chain.predict(np.where(groups == first, VALUES[40:], chain.filling))
        expected[:, first] += (halfway - chain.predict(chain.filling[None])) / 2
        expected[:, second] += (chain.predict(VALUES[40:]) - halfway) / 2
    assert contributions_of(chain, groups).parts == pytest.approx(expected)


def test_more_groups_than_steps_still_add_up():
    wide = np.tile(VALUES, 30)
    learner = choose_learner("sklearn.linear_model.Ridge", trees=1)
    chain = fit_chain(learner, wide, np.full(180, "value"), OUTCOMES["quantity"], 0)
    assert contributions_of(chain, np.arange(180), wide).total == pytest.approx(chain.predict(wide))


def test_through_a_product_each_factor_gets_its_integral():
    """Along the line from (1, 2) to (4, 7), x adds 3 times the mean y, and y adds 5 times the mean x."""
    given = Contributions(np.array([[1.0, 2.0]]), np.array([[[3.0, 0.0], [0.0, 5.0]]]))
    found = given.through(lambda points: points.prod(axis=1, keepdims=True).repeat(2, axis=1))
    assert found.parts[0, :, 0] == pytest.approx([3 * 4.5, 5 * 2.5])
