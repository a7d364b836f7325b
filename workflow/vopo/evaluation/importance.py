"""How much a classifier relies on groups of features, measured on test samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vopo.arrays import Indices, Vector, random_stream
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.validation import fit_splits
from vopo.features.blocks import Block
from vopo.outcomes.base import Outcomes

MOST_SPLITS = 20


def group_importance(
    variables: Block, groups: Sequence[Indices], outcomes: Outcomes, settings: CrossValidation
) -> Vector:
    """The rise in squared error when a group's columns are shuffled together among the test samples.

    It is given as a share of the outcome's variance. Unlike a fall in AUC, it still shows where the AUC stays at 1.
    """
    first_splits = replace(settings, splits=min(settings.splits, MOST_SPLITS))
    targets = outcomes.targets()
    random = random_stream(settings.seed, "importance")
    rise = np.zeros(len(groups))
    for split, chain in fit_splits(variables, outcomes, first_splits):
        test = variables.values[~split.training]
        truth = targets[~split.training]
        error = np.mean((chain.predict(test) - truth) ** 2)
        shuffled = test[random.permutation(len(test))]
        for group, columns in enumerate(groups):
            broken = test.copy()
            broken[:, columns] = shuffled[:, columns]
            rise[group] += np.mean((chain.predict(broken) - truth) ** 2) - error
    return rise / first_splits.splits / targets.var(axis=0).mean()
