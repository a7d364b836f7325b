"""The permutation test's scores: the same quick cross-validation of true and of rearranged outcomes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.evaluation.exchanges import Exchanges
from vopo.evaluation.nuisance import Nuisance
from vopo.evaluation.residuals import filled_scores, filled_within_strata, less_nuisance
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.significance import ENOUGH_AS_GOOD, PermutationChunk, deciding_exchanges, is_as_good
from vopo.evaluation.splits import draw_splits
from vopo.evaluation.validation import predict_splits
from vopo.features.blocks import Block
from vopo.features.joining import with_absences_of
from vopo.learners.base import SplitPredictor
from vopo.learners.choice import choose_learner
from vopo.learners.joined import permutation_predictor
from vopo.outcomes.base import Outcomes
from vopo.outcomes.linear import partial_correlation, unexplained
from vopo.project.design import Design

Statistic = Callable[[Indices], float]
"""The score of a rearrangement, which names each sample's donor."""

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
        statistic = quick_statistic(block, outcomes, nuisance, quick)
        observed = statistic(np.arange(len(outcomes)))
        exchanges = deciding_exchanges(outcomes, nuisance)
        permuted = permuted_scores(statistic, exchanges, observed, numbers, seed=quick.seed, enough=enough)
        return np.append(observed, permuted)

    nuisance = Nuisance.of(design)
    deciding = scores(equalised or variables, nuisance, numbers)
    few = range(numbers.start, min(numbers.stop, MOST_UNADJUSTED))
    if not few or not (nuisance.terms or equalised):
        return PermutationChunk(deciding, unadjusted=np.empty(0))
    return PermutationChunk(deciding, scores(variables, replace(nuisance, terms=[]), few))


def quick_statistic(variables: Block, outcomes: Outcomes, nuisance: Nuisance, quick: CrossValidation) -> Statistic:
    """True and permuted outcomes get the same score, so work that sees no outcome is done once for all of them.

    Where permutations cannot stay within strata, the nuisance is removed from the variables, and once more from the
    predictions and the outcome, whose partial correlation is then the score.
    """
    random = random_stream(quick.seed, "gaps")
    learner = choose_learner(quick.classifier, trees=quick.trees)
    filled = (filled_within_strata if nuisance.is_strata else filled_scores)(variables, nuisance, random)

    def predictor(values: Matrix) -> SplitPredictor:
        return permutation_predictor(learner, with_absences_of(variables, replace(filled, values=values)))

    def score(predict: SplitPredictor, outcomes: Outcomes) -> float:
        splits = draw_splits(outcomes, splits=quick.splits, stratify=quick.stratify, seed=quick.seed)
        predicted = np.nanmean(predict_splits(predict, outcomes, splits).values, axis=0)
        if nuisance.is_strata:
            return outcomes.score(predicted)
        return partial_correlation(outcomes.targets(), predicted, nuisance.basis)

    both_change = all(map(outcomes.changes_within_subjects, (outcomes.values, nuisance.matrix)))
    if both_change and not nuisance.is_strata:
        # The fit's error shifts every subject's later sample the same way, which permuted outcomes would never meet.
        # So the variables are permuted beneath the fit, and it is made again (Freedman and Lane's scheme).
        # All of the fit stays in place, even where it looks like chance: a real drift that small still shows in pairs.
        residuals = unexplained(filled.values, nuisance.basis)
        fitted = filled.values - residuals
        return lambda donors: score(predictor(less_nuisance(fitted + residuals[donors], nuisance)), outcomes)
    predict = predictor(filled.values if nuisance.is_strata else less_nuisance(filled.values, nuisance))
    return lambda donors: score(predict, outcomes.permuted(donors))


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
        scores.append(statistic(exchanges.draw_donors(random_stream(seed, "permutation", number))))
        as_good += is_as_good(scores[-1], observed)
        if as_good == enough:
            break
    return np.array(scores)
