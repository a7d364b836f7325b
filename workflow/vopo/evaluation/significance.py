"""From the scores of permutations to p-values, with Besag and Clifford's early stop."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vopo.arrays import Vector
from vopo.evaluation.exchanges import Exchanges, find_exchanges
from vopo.evaluation.findings import PermutationTest, Significance
from vopo.evaluation.nuisance import Nuisance
from vopo.outcomes.base import Outcomes
from vopo.outcomes.linear import TINY
from vopo.project.design import Design

ENOUGH_AS_GOOD = 20


@dataclass(frozen=True)
class PermutationChunk:
    """For each test, the score of the true outcomes and then those of this chunk's permutations."""

    deciding: Vector
    unadjusted: Vector
    """Empty where there is nothing to allow for."""


def is_as_good(score: float, observed: float) -> bool:
    return score >= observed - TINY


def deciding_exchanges(outcomes: Outcomes, nuisance: Nuisance) -> Exchanges:
    return find_exchanges(outcomes, nuisance.strata if nuisance.is_strata else None)


def conclude_tests(design: Design, chunks: Sequence[PermutationChunk]) -> Significance | None:
    """The test that allows for all that the study knows, and beside it the one that allows for nothing."""
    if not chunks:
        return None
    outcomes = design.outcomes
    nuisance = Nuisance.of(design)
    permuted = [chunk.deciding[1:] for chunk in chunks]
    test = conclude(float(chunks[0].deciding[0]), permuted, deciding_exchanges(outcomes, nuisance))
    if outcomes.is_explained_by(nuisance.basis):
        test = replace(test, p_value=1.0, smallest_p_value=1.0)
    if not len(chunks[0].unadjusted):
        return Significance(test)
    permuted = [chunk.unadjusted[1:] for chunk in chunks]
    unadjusted = conclude(float(chunks[0].unadjusted[0]), permuted, find_exchanges(outcomes))
    within_strata = bool(nuisance.terms) and nuisance.is_strata
    return Significance(test, unadjusted, is_within_strata=within_strata, is_partial_correlation=not nuisance.is_strata)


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
