"""How much each source of a joined model is heard, and what they say together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from vopo.arrays import Mask, Matrix, Vector
from vopo.outcomes.base import Outcomes
from vopo.outcomes.predictions import Predictions

FLOOR = 0.1
"""The strength of a source that shows nothing. One that is two deviations above chance is heard 41 times as much."""


@dataclass(frozen=True)
class Standing:
    """What a source's predictions for unseen training subjects say of it."""

    centre: Vector
    """Its usual prediction, which counts as saying nothing. So a row that lacks the source leans to no outcome."""
    strength: float
    """Its weight, before the weights are scaled to add up to 1. No other source changes it."""

    @classmethod
    def of(cls, unseen: Matrix, outcomes: Outcomes) -> Self:
        said = unseen - unseen.mean(axis=0)
        targets = outcomes.targets()
        actual = targets - targets.mean(axis=0)
        correlation = np.vdot(said, actual) / (np.sqrt(np.vdot(said, said) * np.vdot(actual, actual)) or 1)
        deviations = correlation * np.sqrt(outcomes.subjects.max() + 1)
        return cls(centre_of(unseen), FLOOR + max(float(deviations), 0) ** 2)


@dataclass(frozen=True)
class JoinedPredictions(Predictions):
    """With each source's part in them."""

    departures: Matrix
    """Sources x fits x samples x outputs."""
    strengths: Matrix
    """Sources x fits."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            values=np.concatenate([part.values for part in parts]),
            priors=np.concatenate([part.priors for part in parts]),
            departures=np.concatenate([part.departures for part in parts], axis=1),
            strengths=np.concatenate([part.strengths for part in parts], axis=1),
        )

    def of_sources(self, chosen: Mask) -> Predictions:
        """What the same fits would have predicted from these sources alone."""
        weights = scaled_weights(self.strengths[chosen])
        return Predictions(combine(self.priors, weights, self.departures[chosen]), self.priors)


def centre_of(predicted: Matrix) -> Vector:
    """Between the median, which ranks in the middle alone, and the mean, which does so among many other sources."""
    return (predicted.mean(axis=0) + np.median(predicted, axis=0)) / 2


def scaled_weights(strengths: Matrix) -> Matrix:
    """Along the first axis, which is of the sources."""
    total = strengths.sum(axis=0)
    return strengths / np.where(total > 0, total, 1)


def combine(prior: Matrix, weights: Matrix, departures: Matrix) -> Matrix:
    """The mean training target, moved by each source. Sources are the first axis, and samples x outputs the last."""
    return within_bounds(prior[..., None, :] + (weights[..., None, None] * departures).sum(axis=0))


def within_bounds(predicted: Matrix) -> Matrix:
    if predicted.shape[-1] == 1:
        return predicted
    probabilities = predicted.clip(min=0)
    return probabilities / probabilities.sum(axis=-1, keepdims=True)
