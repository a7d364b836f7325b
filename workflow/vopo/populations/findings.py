"""How the populations differ with one outcome, as the tables, the figures and the report show it."""

from dataclasses import dataclass

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.outcomes.contrasts import EffectName

FDR = 0.05
"""A difference up to this false discovery rate is marked."""


@dataclass(frozen=True)
class SampleValues:
    """One measure of one population in each of the design's samples, less any baseline."""

    population: int
    measure: int
    values: Vector


@dataclass(frozen=True)
class Differences:
    """Matrices are populations x measures: FREQUENCY, then STATE markers."""

    test: str
    """The test in words, such as "signed-rank test within subjects"."""
    has_batches: bool
    is_crowded: bool
    """Whether most frequencies move together, so that each was also tested beside the rest."""
    effect_method: str
    comparison: str
    """What an effect compares, such as "responder against non-responder"."""
    frequency_effect: EffectName
    level_effect: EffectName
    is_change: bool
    """Whether each sample's baseline was subtracted."""

    direction: Matrix
    """Texts, such as "higher in responder"."""
    effect: Matrix
    low: Matrix
    high: Matrix
    p_value: Matrix
    """Allowing for any batches, covariates and order of acquisition."""
    unadjusted_p_value: Matrix | None
    fdr: Matrix
    importance: Matrix
    """NaN for a measure that the classifier was not given."""
    group_medians: dict[str, Matrix]
    """Of shares and mean levels, for each group that the outcome has."""

    order: Indices
    """The populations, by the evidence that their frequency differs."""
    state_order: Indices
    """Likewise for state markers, as flat positions in populations x state markers."""
    leading_frequencies: list[SampleValues]
    leading_levels: list[SampleValues]

    @property
    def passes(self) -> Mask:
        return self.fdr <= FDR

    @property
    def leading_populations(self) -> list[int]:
        return [each.population for each in self.leading_frequencies]
