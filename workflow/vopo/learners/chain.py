"""From a block to predictions: fill gaps, scale, predict. Cross-validation and the saved model both go through it."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Mask, Matrix, Vector, random_stream
from vopo.features.blocks import Block
from vopo.features.gaps import column_medians, draw_into_gaps, fill_gaps
from vopo.learners.base import Learner, Predictor, SplitPredictor
from vopo.learners.scaling import Scaling, learn_scaling
from vopo.outcomes.base import Outcomes


@dataclass(frozen=True)
class Chain:
    """All of it is learnt from the training samples alone."""

    filling: Vector
    """For the gaps of new samples. Those of the training samples were filled at random, so it stands for no class."""
    scaling: Scaling | None
    predictor: Predictor

    def prepare(self, values: Matrix) -> Matrix:
        filled = fill_gaps(values, self.filling)
        return self.scaling.apply(filled) if self.scaling else filled

    def predict(self, values: Matrix) -> Matrix:
        return self.predictor.predict(self.prepare(values))


def fit_chain(learner: Learner, values: Matrix, scales: Vector, outcomes: Outcomes, seed: int) -> Chain:
    scaling, features = _prepare(learner, values, scales, seed)
    return Chain(column_medians(values), scaling, learner.fit(features, outcomes, seed))


def fit_chain_with_unseen(
    learner: Learner, values: Matrix, scales: Vector, outcomes: Outcomes, seed: int
) -> tuple[Chain, Matrix]:
    """With a prediction for each of the samples from a fit that did not see its subject's outcome."""
    scaling, features = _prepare(learner, values, scales, seed)
    predictor, unseen = learner.fit_with_unseen(features, outcomes, seed)
    return Chain(column_medians(values), scaling, predictor), unseen


def values_to_test(values: Matrix, training: Mask, seed: int) -> Matrix:
    """The samples that do not train, with their gaps drawn from those that do."""
    return draw_into_gaps(values[~training], values[training], random_stream(seed, "test gaps"))


def _prepare(learner: Learner, values: Matrix, scales: Vector, seed: int) -> tuple[Scaling | None, Matrix]:
    features = draw_into_gaps(values, values, random_stream(seed, "training gaps"))
    return learn_scaling(features, scales, seed) if learner.needs_scaling else (None, features)


def split_predictor(learner: Learner, variables: Block) -> SplitPredictor:
    """The chain for any number of splits of one block."""

    def through_chain(training: Mask, outcomes: Outcomes, seed: int) -> Matrix:
        chain = fit_chain(learner, variables.values[training], variables.scales, outcomes, seed)
        return chain.predict(values_to_test(variables.values, training, seed))

    if np.isnan(variables.values).any():
        return through_chain
    return learner.shortcut(variables.values) or through_chain
