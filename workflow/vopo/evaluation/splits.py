"""Random halves of the subjects."""

import numpy as np

from vopo.arrays import Indices, Mask, random_stream
from vopo.outcomes.outcomes import Outcomes, group_positions, number_levels

SUBJECTS_PER_QUANTILE = 4


def draw_splits(outcomes: Outcomes, *, splits: int, stratify: bool, seed: int) -> Mask:
    """Splits x samples: True for training. Each half takes a turn on both sides, so all are tested equally often."""
    subjects = outcomes.subjects.max() + 1
    strata = stratify_subjects(outcomes) if stratify else np.zeros(subjects, dtype=np.intp)
    # one row of numbers per split, so that asking for more splits leaves the first ones as they were
    draws = random_stream(seed, "splits").random(((splits + 1) // 2, subjects + 1))
    # the odd subjects of all strata go to the same side, which disturbs the balance least
    odd_ones_train = draws[:, -1:] < 0.5
    training = np.empty((len(draws), subjects), dtype=bool)
    for members in group_positions(strata):
        ranks = draws[:, members].argsort(axis=1).argsort(axis=1)
        training[:, members] = ranks < (len(members) + odd_ones_train) // 2
    return np.stack([training, ~training], axis=1).reshape(-1, subjects)[:splits, outcomes.subjects]


def stratify_subjects(outcomes: Outcomes) -> Indices:
    """Group subjects by the set of classes that they have, or by quantile of their mean."""
    if not outcomes.classes:
        means = np.bincount(outcomes.subjects, outcomes.values) / np.bincount(outcomes.subjects)
        ranks = means.argsort(kind="stable").argsort()
        return np.minimum(ranks // SUBJECTS_PER_QUANTILE, max(len(means) // SUBJECTS_PER_QUANTILE - 1, 0))
    has_class = np.zeros((outcomes.subjects.max() + 1, outcomes.classes), dtype=bool)
    has_class[outcomes.subjects, outcomes.values] = True
    strata = number_levels([row.tobytes() for row in has_class])
    # subjects who are each alone in their stratum form one, or they would all land on the same side
    return number_levels(np.where(np.bincount(strata)[strata] == 1, -1, strata).tolist())
