"""Random halves of the subjects."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Mask, random_stream
from vopo.outcomes.base import Outcomes


@dataclass(frozen=True)
class Split:
    training: Mask
    """For each sample, whether it trains. The others are tested."""
    seed: int
    """For the learner."""


def draw_splits(outcomes: Outcomes, *, splits: int, stratify: bool, seed: int) -> list[Split]:
    """Each half takes a turn on both sides, so all are tested equally often. More splits leave the first alone."""
    subjects = outcomes.subjects.max() + 1
    strata = outcomes.strata() if stratify else np.zeros(subjects, dtype=np.intp)
    sizes = np.bincount(strata)
    draws = random_stream(seed, "splits").random(((splits + 1) // 2, subjects + 1))
    # in order of stratum, and within each at random
    places = (strata + draws[:, :-1]).argsort(axis=1).argsort(axis=1)
    ranks = places - (sizes.cumsum() - sizes)[strata]
    # the odd subjects of all strata go to the same side, which disturbs the balance least
    odd_ones_train = draws[:, -1:] < 0.5
    first_halves = (ranks < (sizes[strata] + odd_ones_train) // 2)[:, outcomes.subjects]
    halves = np.stack([first_halves, ~first_halves], axis=1).reshape(-1, len(outcomes))[:splits]
    seeds = random_stream(seed, "learners").integers(2**31, size=splits).tolist()
    return [Split(training, split_seed) for training, split_seed in zip(halves, seeds, strict=True)]


def draw_folds(outcomes: Outcomes, *, folds: int, seed: int) -> list[Split]:
    """Every subject is tested once, by a model of all the other folds."""
    random = random_stream(seed, "folds")
    dealt = outcomes.deal(folds, random)
    return [Split(dealt != fold, int(random.integers(2**31))) for fold in np.unique(dealt)]
