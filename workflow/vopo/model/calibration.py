"""Probabilities that mean what they say: a forest's own are too timid, and an elastic net's too bold."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from vopo.arrays import Matrix, Vector
from vopo.evaluation.adjustment import find_confounders
from vopo.evaluation.nuisance import Nuisance
from vopo.evaluation.splits import draw_folds
from vopo.evaluation.validation import predict_block
from vopo.features.blocks import Block
from vopo.learners.base import Learner
from vopo.outcomes.linear import unexplained
from vopo.outcomes.predictions import Predictions
from vopo.outcomes.scores import CROSS_VALIDATION_VARIANCE
from vopo.project.design import Design

FOLDS = 10
SMOOTHING = 0.04
"""A probability first moves this far towards its class's share, so that 0 has a logarithm."""

# Before the data: the slope is 0 with this chance, and otherwise exponential with one of these means.
_CHANCE_OF_NO_SIGNAL = 0.3
_TIMID_SLOPE = 1.5
_BOLD_SLOPE = 0.4
_CHANCE_OF_TIMIDITY = 0.1  # in a learner that is not known for it
_SLOPES = np.linspace(0, 8, 401)
_LEAST_TRUST = 0.01  # which keeps the order of samples, so that a holdout can still test a confounded model


@dataclass(frozen=True)
class Calibration:
    """Each class's probability over its share is raised to the power `slope`.

    A slope of 0 gives every sample the shares. One above 0 changes no call, and for two classes no order of samples.
    """

    slope: float
    shares: Vector
    """Of the classes among the training samples."""
    doubt: float
    """The weight that is left to the shares, since a few subjects cannot show that anything is nearly certain."""

    def apply(self, probabilities: Matrix) -> Matrix:
        return _updated(self.shares, self.slope * _evidence(probabilities / self.shares), self.doubt)


@dataclass(frozen=True)
class Calibrated:
    calibration: Calibration
    probabilities: Matrix
    """Samples x classes: the cross-validated ones that it was fitted to, after it."""


def calibrate(variables: Block, design: Design, learner: Learner, seed: int) -> Calibrated:
    """Not in halves: those are less sure than the final model, which a slope fitted to them would make too bold."""
    folds = draw_folds(design.outcomes, folds=FOLDS, seed=seed)
    predictions = predict_block(learner, variables, design.outcomes, folds)
    return fit_calibration(predictions, design, is_timid=learner.is_timid)


def fit_calibration(predictions: Predictions, design: Design, *, is_timid: bool) -> Calibrated:
    """The slope is its posterior mean, which is never negative, and is small unless many subjects speak for it.

    Where batches go with the classes, it is fitted within them: a new sample's batch says nothing of its class.
    """
    outcomes = design.outcomes
    targets = outcomes.targets()
    shares = targets.mean(axis=0)
    # each fit has shares of its own, and one that lacks a class says nothing of it
    priors = predictions.priors[:, None]
    ratios = np.nanmean((predictions.values + (priors == 0)) / np.where(priors > 0, priors, 1), axis=0)
    probabilities = ratios * shares / (ratios @ shares)[:, None]

    expected = shares
    evidence = _evidence(probabilities / shares)
    trust = 1.0
    batches = Nuisance.of(replace(design, covariates={}))
    if batches.terms and find_confounders(outcomes, batches, probabilities):
        within = unexplained(targets, batches.basis)
        expected = (targets - within).clip(min=SMOOTHING * shares)
        evidence = unexplained(evidence, batches.basis)
        # a new sample's evidence still holds its batch, the more so the less the classes vary within batches
        trust = max(float(np.linalg.norm(within) / np.linalg.norm(targets - shares)), _LEAST_TRUST)

    # a subject counts once in each class, however many samples it gave
    alike = outcomes.subjects * len(shares) + outcomes.values
    weights = 1 / np.bincount(alike)[alike] / CROSS_VALIDATION_VARIANCE
    doubt = 1 / (len(np.unique(alike)) + 2)
    by_slope = np.log(_updated(expected, _SLOPES[:, None, None] * evidence, doubt))
    log_likelihood = by_slope[:, np.arange(len(outcomes)), outcomes.values] @ weights
    slope = softmax(np.log(_prior(is_timid)) + log_likelihood) @ _SLOPES
    calibration = Calibration(trust * float(slope), shares, doubt)
    return Calibrated(calibration, calibration.apply(probabilities))


def _prior(is_timid: bool) -> Vector:
    """Of each slope."""
    timid = softmax(-_SLOPES[1:] / _TIMID_SLOPE)
    bold = softmax(-_SLOPES[1:] / _BOLD_SLOPE)
    with_signal = timid if is_timid else _CHANCE_OF_TIMIDITY * timid + (1 - _CHANCE_OF_TIMIDITY) * bold
    return np.append(_CHANCE_OF_NO_SIGNAL, (1 - _CHANCE_OF_NO_SIGNAL) * with_signal)


def _updated(shares: Matrix, evidence: Matrix, doubt: float) -> Matrix:
    return (1 - doubt) * softmax(np.log(shares) + evidence, axis=-1) + doubt * shares


def _evidence(ratios: Matrix) -> Matrix:
    return np.log((1 - SMOOTHING) * ratios + SMOOTHING)
