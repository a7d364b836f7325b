"""Logits of proportions and logarithms of amounts, once zeros are replaced (Normolle et al.)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from vopo.arrays import Indices, Matrix, Vector

AMOUNTS = ("count", "concentration")
PROPORTION = "proportion"


@dataclass(frozen=True)
class Logits:
    """A zero becomes a random value below a tenth of the training samples' smallest, and a proportion of 1 alike."""

    scales: Vector
    least_above_zero: Vector
    least_below_one: Vector
    """As a distance from 1."""

    @classmethod
    def learn(cls, training: Matrix, scales: Vector) -> Self:
        return cls(scales, _least_positive(training), _least_positive(1 - training))

    def apply(self, values: Matrix, random: np.random.Generator | None = None) -> Matrix:
        """Variables on other scales stay as they are. Without `random`, a zero gets the middle of its range."""
        tenths = (1 - random.random(values.shape)) / 10 if random else 0.05
        unzeroed = np.where(values == 0, tenths * self.least_above_zero, values)
        rest = np.where(values == 1, tenths * self.least_below_one, 1 - unzeroed)
        shares = np.where(values == 1, 1 - rest, unzeroed)

        transformed = values.astype(float)
        amounts = np.isin(self.scales, AMOUNTS)
        transformed[:, amounts] = np.log(unzeroed[:, amounts])
        proportions = self.scales == PROPORTION
        transformed[:, proportions] = np.log(shares[:, proportions] / rest[:, proportions])
        return transformed


def varying(values: Matrix) -> Indices:
    """The columns that hold more than one number."""
    return np.flatnonzero(np.fmax.reduce(values) > np.fmin.reduce(values))


def _least_positive(values: Matrix) -> Vector:
    return np.where(values > 0, values, np.inf).min(axis=0)
