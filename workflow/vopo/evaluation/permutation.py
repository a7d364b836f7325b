"""The permutation test's scores: the same quick cross-validation of true and of rearranged outcomes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from vopo.arrays import Vector, random_stream
from vopo.evaluation.exchanges import Exchanges, find_exchanges
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.significance import ENOUGH_AS_GOOD, PermutationChunk, is_as_good
from vopo.evaluation.splits import draw_splits
from vopo.evaluation.validation import predict_splits
from vopo.features.blocks import Block
from vopo.features.gaps import column_medians, fill_gaps
from vopo.learners.chain import split_predictor
from vopo.learners.choice import choose_learner
from vopo.outcomes.base import Outcomes
from vopo.outcomes.levels import number_levels

Statistic = Callable[[Outcomes], float]


def permute(
    variables: Block, outcomes: Outcomes, batches: list[str], quick: CrossValidation, numbers: range
) -> PermutationChunk:
    """Score the permutations with these numbers, among all samples and within any batches."""
    statistic = quick_statistic(variables, quick)
    observed = statistic(outcomes)

    def scores(exchanges: Exchanges) -> Vector:
        return permuted_scores(statistic, exchanges, observed, numbers, seed=quick.seed)

    within_batches = scores(find_exchanges(outcomes, number_levels(batches))) if batches else np.empty(0)
    return PermutationChunk(observed, scores(find_exchanges(outcomes)), within_batches)


def quick_statistic(variables: Block, quick: CrossValidation) -> Statistic:
    """The test is exact because true and permuted outcomes get the same score.

    So work that sees no outcome is done once for all of them: filling the gaps, and whatever the learner can share.
    """
    filled = replace(variables, values=fill_gaps(variables.values, column_medians(variables.values)))
    predict = split_predictor(choose_learner(quick.classifier, trees=quick.trees), filled)

    def statistic(outcomes: Outcomes) -> float:
        splits = draw_splits(outcomes, splits=quick.splits, stratify=quick.stratify, seed=quick.seed)
        return outcomes.score(np.nanmean(predict_splits(predict, outcomes, splits).values, axis=0))

    return statistic


def permuted_scores(
    statistic: Statistic, exchanges: Exchanges, observed: float, numbers: range, *, seed: int
) -> Vector:
    """Score these permutations, until enough have done as well. By then the whole test has stopped too."""
    scores = []
    as_good = 0
    for number in numbers:
        scores.append(statistic(exchanges.permute(random_stream(seed, "permutation", number))))
        as_good += is_as_good(scores[-1], observed)
        if as_good == ENOUGH_AS_GOOD:
            break
    return np.array(scores)
