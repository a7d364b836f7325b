"""From the scores of permutations to p-values, with Besag and Clifford's early stop."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vopo.arrays import Vector
from vopo.evaluation.exchanges import Exchanges, find_exchanges
from vopo.evaluation.findings import PermutationTest, Significance
from vopo.outcomes.levels import number_levels
from vopo.project.design import Design

ENOUGH_AS_GOOD = 20
_TIE = 1e-9


@dataclass(frozen=True)
class PermutationChunk:
    observed: float
    permuted: Vector
    within_batches: Vector


def is_as_good(score: float, observed: float) -> bool:
    return score >= observed - _TIE


def conclude_tests(design: Design, chunks: Sequence[PermutationChunk]) -> Significance | None:
    """The test among all samples, and the one within batches, which decides where there are any."""
    if not chunks:
        return None
    observed = chunks[0].observed
    among_all = conclude(observed, [chunk.permuted for chunk in chunks], find_exchanges(design.outcomes))
    if not design.batches:
        return Significance(among_all)
    exchanges = find_exchanges(design.outcomes, number_levels(design.batches))
    within_batches = conclude(observed, [chunk.within_batches for chunk in chunks], exchanges)
    return Significance(within_batches, ignoring_batches=among_all, batch=design.batch_name)


def conclude(observed: float, chunks: Sequence[Vector], exchanges: Exchanges) -> PermutationTest:
    """Count in the permutations' own order, so that how they were divided changes nothing."""
    permuted = np.concatenate(chunks).tolist()
    as_good = [number for number, score in enumerate(permuted) if is_as_good(score, observed)]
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
