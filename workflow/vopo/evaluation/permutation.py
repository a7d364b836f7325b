"""The permutation test's scores: the same quick cross-validation of true and of rearranged outcomes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from vopo.arrays import Matrix, Vector, random_stream
from vopo.evaluation.exchanges import Exchanges
from vopo.evaluation.nuisance import Nuisance
from vopo.evaluation.residuals import filled_within_strata, residual_features
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.significance import ENOUGH_AS_GOOD, PermutationChunk, deciding_exchanges, is_as_good
from vopo.evaluation.splits import draw_splits
from vopo.evaluation.validation import predict_splits
from vopo.features.blocks import Block
from vopo.features.joining import with_absences_of
from vopo.learners.choice import choose_learner
from vopo.learners.joined import block_predictor
from vopo.outcomes.base import Outcomes
from vopo.outcomes.linear import partial_correlation
from vopo.project.design import Design

Statistic = Callable[[Outcomes], float]

MOST_UNADJUSTED = 250
"""Permutations for the test that allows for nothing, where it only tells `confounded` from `no evidence`."""


def permute(
    variables: Block,
    design: Design,
    quick: CrossValidation,
    numbers: range,
    *,
    equalised: Block | None = None,
    enough: int = ENOUGH_AS_GOOD,
) -> PermutationChunk:
    """Score the permutations with these numbers: for the test that decides, and for one that allows for nothing.

    `equalised` holds the variables from equal numbers of cells, where the verdict must rest on those.
    """
    outcomes = design.outcomes.ranked()

    def scores(block: Block, nuisance: Nuisance, numbers: range) -> Vector:
        statistic = quick_statistic(block, nuisance, quick)
        observed = statistic(outcomes)
        exchanges = deciding_exchanges(outcomes, nuisance)
        permuted = permuted_scores(statistic, exchanges, observed, numbers, seed=quick.seed, enough=enough)
        return np.append(observed, permuted)

    nuisance = Nuisance.of(design)
    deciding = scores(equalised or variables, nuisance, numbers)
    few = range(numbers.start, min(numbers.stop, MOST_UNADJUSTED))
    if not few or not (nuisance.terms or equalised):
        return PermutationChunk(deciding, unadjusted=np.empty(0))
    return PermutationChunk(deciding, scores(variables, replace(nuisance, terms=[]), few))


def quick_statistic(variables: Block, nuisance: Nuisance, quick: CrossValidation) -> Statistic:
    """True and permuted outcomes get the same score, so work that sees no outcome is done once for all of them.

    Where permutations cannot stay within strata, the nuisance is removed from the variables, and once more from the
    predictions and the outcome, whose partial correlation is then the score.
    """
    random = random_stream(quick.seed, "gaps")
    prepare = filled_within_strata if nuisance.is_strata else residual_features
    prepared = with_absences_of(variables, prepare(variables, nuisance, random))
    predict = block_predictor(choose_learner(quick.classifier, trees=quick.trees), prepared)

    def predicted(outcomes: Outcomes) -> Matrix:
        splits = draw_splits(outcomes, splits=quick.splits, stratify=quick.stratify, seed=quick.seed)
        return np.nanmean(predict_splits(predict, outcomes, splits).values, axis=0)

    if nuisance.is_strata:
        return lambda outcomes: outcomes.score(predicted(outcomes))
    return lambda outcomes: partial_correlation(outcomes.targets(), predicted(outcomes), nuisance.basis)


def permuted_scores(
    statistic: Statistic,
    exchanges: Exchanges,
    observed: float,
    numbers: range,
    *,
    seed: int,
    enough: int = ENOUGH_AS_GOOD,
) -> Vector:
    """Score these permutations, until enough have done as well. By then the whole test has stopped too."""
    scores = []
    as_good = 0
    for number in numbers:
        scores.append(statistic(exchanges.permute(random_stream(seed, "permutation", number))))
        as_good += is_as_good(scores[-1], observed)
        if as_good == enough:
            break
    return np.array(scores)
