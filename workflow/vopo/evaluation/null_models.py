"""What can be predicted without the cells: from the batch, the covariates or how the samples were handled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vopo.arrays import Matrix
from vopo.evaluation.difference import estimate_difference
from vopo.evaluation.findings import Gain
from vopo.evaluation.splits import Split
from vopo.evaluation.validation import predict_splits
from vopo.features.blocks import Block
from vopo.features.logits import varying
from vopo.learners.chain import split_predictor
from vopo.learners.ridge import RidgeLearner
from vopo.outcomes.base import Outcomes
from vopo.outcomes.levels import number_levels
from vopo.outcomes.predictions import Predictions
from vopo.outcomes.scores import Estimate
from vopo.project.design import Design


@dataclass(frozen=True)
class NullModels:
    names: list[str]
    values: Matrix
    """Models x splits x samples x outputs, as in `Predictions`."""

    def scores(self, outcomes: Outcomes) -> dict[str, Estimate]:
        return {
            name: _no_worse_than_chance(outcomes, np.nanmedian(values, axis=0))
            for name, values in zip(self.names, self.values, strict=True)
        }

    def gain(self, outcomes: Outcomes, cells: Predictions, *, seed: int) -> Gain | None:
        """What the cells, predicted on the same splits, add to any covariates."""
        if "covariates" not in self.names:
            return None
        by_split = self.values[self.names.index("covariates")]
        alone = np.nanmedian(by_split, axis=0)
        # an average of the two models, since a few covariates would drown among thousands of features in one
        both = np.nanmedian((by_split + cells.values) / 2, axis=0)
        together = _no_worse_than_chance(outcomes, both)
        gain = together.value - _no_worse_than_chance(outcomes, alone).value
        difference = estimate_difference(outcomes, both, alone, seed=seed).moved_to(gain)
        return Gain(together, difference, is_shown=difference.low > 0 and outcomes.metric.beats_chance(together))


def fit_null_models(design: Design, handling: Block | None, splits: Sequence[Split]) -> NullModels:
    """A ridge-penalised linear model of each thing that the study knows beside the cells."""
    blocks = null_variables(design, handling)
    predictors = [split_predictor(RidgeLearner(), block) for block in blocks.values()]
    predictions = [predict_splits(predict, design.outcomes, splits) for predict in predictors]
    return NullModels(list(blocks), np.array([each.values for each in predictions]))


def null_variables(design: Design, handling: Block | None) -> dict[str, Block]:
    blocks = {}
    if design.batches:
        blocks["batch"] = _encode(design.batch_name, design.batches, design.samples)
    if design.covariates:
        columns = [_encode(name, column, design.samples) for name, column in design.covariates.items()]
        blocks["covariates"] = Block.joined(columns)
    if handling:
        handling = handling.rows(design.samples)
        handling = handling.columns(varying(handling.values))
        for name in dict.fromkeys(handling.names.tolist()):  # it has a column in each part
            blocks[name] = handling.columns(handling.names == name)
    return blocks


def _encode(name: str, column: Sequence[float | str | None], samples: list[str]) -> Block:
    """Numbers as they are, and texts as a column of 0 and 1 per level."""
    if not any(isinstance(value, str) for value in column):
        return Block.of(np.array(column, dtype=np.float64)[:, None], samples, [name], source="sheet")
    names = [f"{name}: {level}" for level in dict.fromkeys(column)]
    return Block.of(np.eye(len(names))[number_levels(column)], samples, names, source="sheet")


def _no_worse_than_chance(outcomes: Outcomes, predicted: Matrix) -> Estimate:
    """A feature that says nothing can score near 0, since what one half has too much of, the other lacks.

    Its model is then scored as a constant, or the cells would be credited with a gain over it.
    """
    is_useful = outcomes.score(predicted) >= outcomes.metric.chance
    return outcomes.estimate(predicted if is_useful else np.zeros_like(predicted))
