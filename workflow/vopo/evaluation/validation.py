"""Repeated training on one half and prediction of the other."""

from collections.abc import Iterator, Sequence

import numpy as np

from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.splits import Split, draw_splits
from vopo.features.blocks import Block
from vopo.features.joining import is_joined
from vopo.learners.base import Learner, SplitPredictor
from vopo.learners.chain import Chain, fit_chain, split_predictor
from vopo.learners.choice import choose_learner
from vopo.learners.joined import opinion_poll
from vopo.learners.weighing import JoinedPredictions, combine, scaled_weights
from vopo.outcomes.base import Outcomes
from vopo.outcomes.predictions import Predictions


def cross_validate(
    variables: Block, outcomes: Outcomes, settings: CrossValidation, numbers: range | None = None
) -> Predictions:
    """On the splits with these numbers, or on all. A split gives the same whichever others are made with it."""
    splits = _splits(outcomes, settings)
    chosen = splits if numbers is None else [splits[number] for number in numbers]
    return predict_block(choose_learner(settings.classifier, trees=settings.trees), variables, outcomes, chosen)


def predict_block(learner: Learner, variables: Block, outcomes: Outcomes, splits: Sequence[Split]) -> Predictions:
    """Each tested sample gets what a model of its split's training samples would give it."""
    if is_joined(variables):
        return _predict_by_source(learner, variables, outcomes, splits)
    return predict_splits(split_predictor(learner, variables), outcomes, splits)


def predict_splits(predict: SplitPredictor, outcomes: Outcomes, splits: Sequence[Split]) -> Predictions:
    outputs = outcomes.targets().shape[1]
    values = np.full((len(splits), len(outcomes), outputs), np.nan)
    priors = np.empty((len(splits), outputs))
    for number, split in enumerate(splits):
        known = outcomes.take(split.training)
        values[number, ~split.training] = predict(split.training, known, split.seed)
        priors[number] = known.targets().mean(axis=0)
    return Predictions(values, priors)


def fit_splits(variables: Block, outcomes: Outcomes, settings: CrossValidation) -> Iterator[tuple[Split, Chain]]:
    """The models behind `cross_validate`, for questions that its predictions do not answer."""
    learner = choose_learner(settings.classifier, trees=settings.trees)
    for split in _splits(outcomes, settings):
        known = outcomes.take(split.training)
        yield split, fit_chain(learner, variables.values[split.training], variables.scales, known, split.seed)


def _predict_by_source(
    learner: Learner, variables: Block, outcomes: Outcomes, splits: Sequence[Split]
) -> JoinedPredictions:
    ask = opinion_poll(learner, variables)
    heard = [ask(split.training, outcomes.take(split.training), split.seed) for split in splits]
    strengths = np.column_stack([opinions.strengths for opinions in heard])
    priors = np.array([opinions.prior for opinions in heard])
    departures = np.full((len(strengths), len(splits), len(outcomes), priors.shape[1]), np.nan)
    for number, (split, opinions) in enumerate(zip(splits, heard, strict=True)):
        departures[:, number, ~split.training] = opinions.departures
    return JoinedPredictions(combine(priors, scaled_weights(strengths), departures), priors, departures, strengths)


def _splits(outcomes: Outcomes, settings: CrossValidation) -> list[Split]:
    return draw_splits(outcomes, splits=settings.splits, stratify=settings.stratify, seed=settings.seed)
