"""Probabilities that mean what they say: a forest's own are too timid, and an elastic net's too bold."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from vopo.arrays import Matrix, Vector
from vopo.evaluation.splits import draw_folds
from vopo.evaluation.validation import predict_block
from vopo.features.blocks import Block
from vopo.learners.base import Learner
from vopo.outcomes.classes import Classes
from vopo.outcomes.predictions import Predictions
from vopo.outcomes.scores import CROSS_VALIDATION_VARIANCE

FOLDS = 10
SMOOTHING = 0.04
"""A probability first moves this far towards its class's share, so that 0 has a logarithm."""

# Before the data: the slope is 0 with this chance, and otherwise exponential with this mean.
_CHANCE_OF_NO_SIGNAL = 0.3
_USUAL_SLOPE = 1.5
_SLOPES = np.linspace(0, 8, 161)


@dataclass(frozen=True)
class Calibration:
    """Each class's probability over its share is raised to the power `slope`.

    A slope of 0 gives every sample the shares. One above 0 changes no call, and for two classes no order of samples.
    """

    slope: float
    shares: Vector
    """Of the classes among the training samples."""

    def apply(self, probabilities: Matrix) -> Matrix:
        return softmax(np.log(self.shares) + self.slope * _evidence(probabilities / self.shares), axis=-1)


@dataclass(frozen=True)
class Calibrated:
    calibration: Calibration
    probabilities: Matrix
    """Samples x classes: the cross-validated ones that it was fitted to, after it."""


def predict_folds(variables: Block, outcomes: Classes, learner: Learner, seed: int) -> Predictions:
    """Not in halves: those are less sure than the final model, which a slope fitted to them would make too bold."""
    return predict_block(learner, variables, outcomes, draw_folds(outcomes, folds=FOLDS, seed=seed))


def calibrate(predictions: Predictions, outcomes: Classes) -> Calibrated:
    """The slope is its posterior mean, which is never negative, and is small unless many subjects speak for it."""
    shares = outcomes.targets().mean(axis=0)
    # each fit has shares of its own, and one that lacks a class says nothing of it
    priors = predictions.priors[:, None]
    ratios = np.nanmean((predictions.values + (priors == 0)) / np.where(priors > 0, priors, 1), axis=0)
    probabilities = ratios * shares / (ratios @ shares)[:, None]

    by_slope = log_softmax(np.log(shares) + _SLOPES[:, None, None] * _evidence(probabilities / shares), axis=-1)
    # a subject counts once in each class, however many samples it gave
    alike = outcomes.subjects * len(shares) + outcomes.values
    weights = 1 / np.bincount(alike)[alike] / CROSS_VALIDATION_VARIANCE
    log_likelihood = by_slope[:, np.arange(len(outcomes)), outcomes.values] @ weights

    prior = np.append(_CHANCE_OF_NO_SIGNAL, (1 - _CHANCE_OF_NO_SIGNAL) * softmax(-_SLOPES[1:] / _USUAL_SLOPE))
    calibration = Calibration(float(softmax(np.log(prior) + log_likelihood) @ _SLOPES), shares)
    return Calibrated(calibration, calibration.apply(probabilities))


def _evidence(ratios: Matrix) -> Matrix:
    return np.log((1 - SMOOTHING) * ratios + SMOOTHING)
