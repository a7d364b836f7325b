"""Logits and standardising, for the learners that depend on more than the order of values."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.features.logits import AMOUNTS, PROPORTION, Logits, varying


@dataclass(frozen=True)
class SeededLogits:
    columns: Indices
    logits: Logits
    seed: int
    training_size: int

    def apply(self, values: Matrix, *, is_training: bool = False) -> Matrix:
        """New samples get the random numbers that follow the training samples'."""
        random = random_stream(self.seed, "unzeroing")
        if not is_training:
            random.random((self.training_size, len(self.columns)))
        transformed = values.astype(float)
        transformed[:, self.columns] = self.logits.apply(values[:, self.columns], random)
        return transformed


@dataclass(frozen=True)
class Scaling:
    logits: SeededLogits | None
    mean: Vector
    deviation: Vector
    """Infinite for a constant feature, which so becomes 0."""

    def apply(self, values: Matrix) -> Matrix:
        return self.standardise(self.logits.apply(values) if self.logits else values)

    def standardise(self, values: Matrix) -> Matrix:
        return (values - self.mean) / self.deviation

    def is_sound(self, n_features: int) -> bool:
        """Whether arrays from an untrusted file standardise this many features."""
        return (
            all(array.dtype.kind == "f" and array.shape == (n_features,) for array in (self.mean, self.deviation))
            and bool(np.isfinite(self.mean).all())
            and bool((self.deviation > 0).all())
        )


def learn_scaling(training: Matrix, scales: Vector, seed: int) -> tuple[Scaling, Matrix]:
    """The scaling, and the training samples after it."""
    logits = None
    if np.isin(scales, [PROPORTION, *AMOUNTS]).any():
        columns = varying(training)
        logits = SeededLogits(columns, Logits.learn(training[:, columns], scales[columns]), seed, len(training))
        training = logits.apply(training, is_training=True)
    mean = training.mean(axis=0, dtype=np.float64)
    deviation = np.where(np.ptp(training, axis=0) > 0, training.std(axis=0, dtype=np.float64), np.inf)
    scaling = Scaling(logits, mean, deviation)
    return scaling, scaling.standardise(training)
