"""From a block to predictions: fill gaps, scale, predict. Cross-validation and the saved model both go through it."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Mask, Matrix, Vector
from vopo.features.blocks import Block
from vopo.features.gaps import column_medians, fill_gaps
from vopo.learners.base import Learner, Predictor, SplitPredictor
from vopo.learners.scaling import Scaling, learn_scaling
from vopo.outcomes.base import Outcomes


@dataclass(frozen=True)
class Chain:
    """All of it is learnt from the training samples alone."""

    filling: Vector
    scaling: Scaling | None
    predictor: Predictor

    def predict(self, values: Matrix) -> Matrix:
        filled = fill_gaps(values, self.filling)
        return self.predictor.predict(self.scaling.apply(filled) if self.scaling else filled)


def fit_chain(learner: Learner, values: Matrix, scales: Vector, outcomes: Outcomes, seed: int) -> Chain:
    filling = column_medians(values)
    features = fill_gaps(values, filling)
    scaling = None
    if learner.needs_scaling:
        scaling, features = learn_scaling(features, scales, seed)
    return Chain(filling, scaling, learner.fit(features, outcomes, seed))


def split_predictor(learner: Learner, variables: Block) -> SplitPredictor:
    """The chain for any number of splits of one block."""

    def through_chain(training: Mask, outcomes: Outcomes, seed: int) -> Matrix:
        chain = fit_chain(learner, variables.values[training], variables.scales, outcomes, seed)
        return chain.predict(variables.values[~training])

    if np.isnan(variables.values).any():
        return through_chain
    return learner.shortcut(variables.values) or through_chain
