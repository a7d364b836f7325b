"""The contributions to cross-validated predictions, from models that never saw the subject."""

import numpy as np

from vopo.arrays import Indices, Matrix, random_stream
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.splits import draw_splits
from vopo.explanation.contributions import Contributions, contribute
from vopo.explanation.drivers import CohortDrivers
from vopo.explanation.reasons import Reasons, explained_outputs, give_reasons
from vopo.features.blocks import Block
from vopo.learners.choice import choose_learner
from vopo.learners.joined import fit_split
from vopo.outcomes.base import Outcomes
from vopo.outcomes.predictions import Predictions

SPLITS = 40


def explain_validation(
    variables: Block, cohort: CohortDrivers, outcomes: Outcomes, settings: CrossValidation, predictions: Predictions
) -> Reasons:
    drivers = cohort.drivers
    return give_reasons(
        variables.samples,
        contribute_to_validation(variables, drivers.groups, outcomes, settings, predictions),
        explained_outputs(outcomes, predictions),
        measures=cohort.measures,
        drivers=drivers,
        spread=drivers.spread(cohort.measures, outcomes),
        outcomes=outcomes,
        known=dict(zip(variables.samples, outcomes.labels, strict=True)),
    )


def contribute_to_validation(
    variables: Block, groups: Indices, outcomes: Outcomes, settings: CrossValidation, predictions: Predictions
) -> Contributions:
    """The first splits are fitted again, and averaged so that their total is each sample's median over all splits."""
    weights = weigh_splits(predictions)
    learner = choose_learner(settings.classifier, trees=settings.trees)
    start = np.zeros(weights.shape[1:])
    parts = np.zeros((len(outcomes), groups.max() + 1, weights.shape[2]))
    splits = draw_splits(outcomes, splits=len(weights), stratify=settings.stratify, seed=settings.seed)
    for split, own_weights in zip(splits, weights, strict=True):
        tested = ~split.training
        chain, values = fit_split(learner, variables, split.training, outcomes.take(split.training), split.seed)
        found = contribute(chain, values, groups, random_stream(split.seed, "contributions"))
        start[tested] += own_weights[tested] * found.start
        parts[tested] += own_weights[tested, None] * found.parts
    return Contributions(start, parts)


def weigh_splits(predictions: Predictions) -> Matrix:
    """The first splits x samples x outputs. Those above a sample's median weigh alike, and so do the others.

    There are SPLITS of them, or as many as it takes to have some on each side of every median.
    """
    offsets = predictions.values - predictions.pooled()
    needed = max((offsets >= 0).argmax(axis=0).max(), (offsets <= 0).argmax(axis=0).max()) + 1
    offsets = offsets[: max(needed, SPLITS)]
    above = offsets > 0
    below = offsets <= 0
    rise = np.where(above, offsets, 0).sum(axis=0)
    fall = np.where(below, -offsets, 0).sum(axis=0)
    weights = above * fall + below * np.where(rise > 0, rise, offsets == 0)
    return weights / weights.sum(axis=0)
