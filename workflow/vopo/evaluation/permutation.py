"""The permutation test, with Besag and Clifford's early stop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from vopo.arrays import Matrix, Vector, random_stream
from vopo.evaluation.exchanges import Exchanges
from vopo.evaluation.scores import score
from vopo.evaluation.splits import draw_splits
from vopo.evaluation.validation import cross_validate
from vopo.learners.learners import Learner
from vopo.outcomes.outcomes import Outcomes

ENOUGH_AS_GOOD = 20
QUICK_TREES = 50
_TIE = 1e-9

Statistic = Callable[[Outcomes], float]


@dataclass(frozen=True)
class PermutationChunk:
    observed: float
    permuted: Vector
    within_batches: Vector


@dataclass(frozen=True)
class PermutationTest:
    p_value: float
    smallest_p_value: float
    """The least that the design allows."""
    observed: float
    permuted: Vector


def quick_splits(samples: int, classifier: str) -> int:
    """Many samples need fewer splits for a steady score, and other classifiers are far slower than the forest."""
    return 2 * int(np.clip(1200 // samples, 2, 10 if classifier == "forest" else 3))


def quick_statistic(features: Matrix, learner: Learner, *, splits: int, stratify: bool, seed: int) -> Statistic:
    """A cheaper cross-validated score. The test is exact because true and permuted outcomes get the same one."""

    def statistic(outcomes: Outcomes) -> float:
        training = draw_splits(outcomes, splits=splits, stratify=stratify, seed=seed)
        predictions = cross_validate(features, outcomes, training, learner, seed=seed).predictions
        return score(outcomes, np.nanmean(predictions, axis=0))

    return statistic


def permuted_scores(
    statistic: Statistic, exchanges: Exchanges, observed: float, numbers: range, *, seed: int
) -> Vector:
    """Score these permutations, until enough have done as well. By then the whole test has stopped too."""
    scores, as_good = [], 0
    for number in numbers:
        scores.append(statistic(exchanges.permute(random_stream(seed, "permutation", number))))
        as_good += scores[-1] >= observed - _TIE
        if as_good == ENOUGH_AS_GOOD:
            break
    return np.array(scores)


def conclude(observed: float, chunks: Sequence[Vector], exchanges: Exchanges) -> PermutationTest:
    """Count in the permutations' own order, so that how they were divided changes nothing."""
    permuted = np.concatenate(chunks)
    as_good = np.flatnonzero(permuted >= observed - _TIE)
    if len(as_good) >= ENOUGH_AS_GOOD:
        permuted = permuted[: as_good[ENOUGH_AS_GOOD - 1] + 1]
        p_value = ENOUGH_AS_GOOD / len(permuted)
    else:
        p_value = (1 + len(as_good)) / (1 + len(permuted))
    smallest = exchanges.smallest_p_value()
    return PermutationTest(max(p_value, smallest), smallest, observed, permuted)


def holm(p_values: Vector) -> Vector:
    """Adjusted so that the chance of any false finding among them stays below the level."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]
