"""Logits and standardising, for the learners that depend on more than the order of values."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.features.logits import AMOUNTS, PROPORTION, Logits, varying


@dataclass(frozen=True)
class ColumnLogits(Logits):
    """Of the columns that vary."""

    columns: Indices

    def among(self, values: Matrix, random: np.random.Generator | None = None) -> Matrix:
        transformed = values.astype(float)
        transformed[:, self.columns] = self.apply(values[:, self.columns], random)
        return transformed

    def is_sound(self, n_features: int) -> bool:
        return (
            self.columns.dtype.kind == "i"
            and self.scales.shape == self.least_above_zero.shape == self.least_below_one.shape == (self.columns.size,)
            and bool(np.isin(self.columns, np.arange(n_features)).all())
            and bool((np.minimum(self.least_above_zero, self.least_below_one) > 0).all())
        )


@dataclass(frozen=True)
class Scaling:
    logits: ColumnLogits | None
    mean: Vector
    deviation: Vector
    """Infinite for a constant feature, which so becomes 0."""

    def apply(self, values: Matrix) -> Matrix:
        """Only the training samples' zeros are random, so that no new sample's row depends on the others."""
        return self.standardise(self.logits.among(values) if self.logits else values)

    def standardise(self, values: Matrix) -> Matrix:
        return (values - self.mean) / self.deviation

    def is_sound(self, n_features: int) -> bool:
        """Whether arrays from an untrusted file standardise this many features."""
        return (
            all(array.dtype.kind == "f" and array.shape == (n_features,) for array in (self.mean, self.deviation))
            and bool(np.isfinite(self.mean).all())
            and bool((self.deviation > 0).all())
            and (self.logits is None or self.logits.is_sound(n_features))
        )


def learn_scaling(training: Matrix, scales: Vector, seed: int) -> tuple[Scaling, Matrix]:
    """The scaling, and the training samples after it."""
    logits = None
    if np.isin(scales, [PROPORTION, *AMOUNTS]).any():
        columns = varying(training)
        logits = ColumnLogits(**vars(Logits.learn(training[:, columns], scales[columns])), columns=columns)
        training = logits.among(training, random_stream(seed, "unzeroing"))
    mean = training.mean(axis=0, dtype=np.float64)
    deviation = np.where(np.ptp(training, axis=0) > 0, training.std(axis=0, dtype=np.float64), np.inf)
    scaling = Scaling(logits, mean, deviation)
    return scaling, scaling.standardise(training)
