"""Repeated training on one half and prediction of the other."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, random_stream
from vopo.features.gaps import column_medians, fill_gaps
from vopo.learners.learners import Learner, Predictor
from vopo.outcomes.outcomes import Outcomes


@dataclass(frozen=True)
class Validation:
    predictions: Matrix
    """Splits x samples x (classes, or 1 for a quantity), with NaN where the sample was in the training half."""

    @property
    def training(self) -> Mask:
        return np.isnan(self.predictions[..., 0])

    def pooled(self) -> Matrix:
        """Each sample's median over the splits that tested it."""
        return np.nanmedian(self.predictions, axis=0)


def cross_validate(features: Matrix, outcomes: Outcomes, splits: Mask, learner: Learner, *, seed: int) -> Validation:
    predictions = np.full((*splits.shape, max(outcomes.classes, 1)), np.nan)
    for split, (predict, tested, test_features) in enumerate(
        fit_splits(features, outcomes, splits, learner, seed=seed)
    ):
        predictions[split, tested] = predict(test_features)
    return Validation(predictions)


def fit_splits(
    features: Matrix, outcomes: Outcomes, splits: Mask, learner: Learner, *, seed: int
) -> Iterator[tuple[Predictor, Indices, Matrix]]:
    """For each split: the trained model, the test samples, and their features with any gaps filled."""
    gappy = np.flatnonzero(np.isnan(features).any(axis=0))
    seeds = random_stream(seed, "learners").integers(2**31, size=len(splits))
    for training, split_seed in zip(splits, seeds, strict=True):
        train, test = features[training], features[~training]
        if len(gappy):
            medians = column_medians(train[:, gappy])
            train[:, gappy], test[:, gappy] = fill_gaps(train[:, gappy], medians), fill_gaps(test[:, gappy], medians)
        yield learner(train, outcomes.values[training], int(split_seed)), np.flatnonzero(~training), test
