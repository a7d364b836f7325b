"""How much a classifier relies on groups of features, measured on test samples."""

from collections.abc import Sequence

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector, random_stream
from vopo.evaluation.validation import fit_splits
from vopo.learners.learners import Learner
from vopo.outcomes.outcomes import Outcomes


def group_importance(
    features: Matrix, groups: Sequence[Indices], outcomes: Outcomes, splits: Mask, learner: Learner, *, seed: int
) -> Vector:
    """The rise in squared error when a group's columns are shuffled together among the test samples.

    It is given as a share of the outcome's variance. Unlike a fall in AUC, it still shows where the AUC stays at 1.
    """
    truth = np.eye(outcomes.classes)[outcomes.values] if outcomes.classes else outcomes.values[:, None]
    random = random_stream(seed, "importance")
    rise = np.zeros(len(groups))
    for predict, tested, test in fit_splits(features, outcomes, splits, learner, seed=seed):
        error = np.mean((predict(test) - truth[tested]) ** 2)
        shuffled = test[random.permutation(len(test))]
        for group, columns in enumerate(groups):
            broken = test.copy()
            broken[:, columns] = shuffled[:, columns]
            rise[group] += np.mean((predict(broken) - truth[tested]) ** 2) - error
    return rise / len(splits) / truth.var(axis=0).mean()
