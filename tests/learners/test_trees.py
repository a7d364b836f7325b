import numpy as np
import pytest

from vopo.learners.forest import Forest
from vopo.learners.trees import LEAF, draw_for_trees, grow_trees_on, mean_leaves, sort_features


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_trees_on_part_of_a_sorted_cohort_are_the_trees_of_that_part_alone(classes):
    random = np.random.default_rng(0)
    values = random.normal(size=(30, 200))
    training, tested = np.split(random.permutation(200), [90])
    if classes:
        values = values.round(1)
        targets = np.eye(classes)[:, random.integers(classes, size=90)]
    else:
        targets = random.normal(size=(1, 90))
    draws = draw_for_trees(10, 90, seed=1)

    part = sort_features(values[:, training].copy())
    limits = {"candidates": 3, "largest_leaf": 1}
    alone = grow_trees_on(part, np.arange(90), targets, draws, **limits)
    within = grow_trees_on(sort_features(values), training, targets, draws, **limits)

    assert (alone[1] != LEAF).sum() > 100
    for expected, found in zip(alone, within, strict=True):
        np.testing.assert_array_equal(found, expected)
    forest = Forest(*alone)
    apart = mean_leaves(forest, values[:, tested].copy(), np.arange(len(tested)))
    np.testing.assert_array_equal(mean_leaves(forest, values, tested), apart)


def test_ranks_do_not_wrap_around_in_a_large_cohort():
    values = np.arange(70_000.0)[None, ::-1].copy()
    np.testing.assert_array_equal(sort_features(values).ranks, values)
