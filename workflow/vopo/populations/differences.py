"""How each population's frequency and state markers differ with an outcome."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.stats import false_discovery_control

from vopo.arrays import Indices, Matrix, Vector
from vopo.evaluation.findings import in_words
from vopo.evaluation.nuisance import Nuisance
from vopo.features.rows import values_for
from vopo.outcomes.base import Outcomes
from vopo.outcomes.contrasts import NO_DIRECTION, no_nuisance
from vopo.populations.crowding import p_values_beside_the_rest
from vopo.populations.findings import Differences, SampleValues
from vopo.populations.records import FREQUENCY, STATE, Populations
from vopo.project.design import Design

FEWEST_SAMPLES = 4
LEADING = 6


@dataclass(frozen=True)
class _Tests:
    """Populations x measures, filled in as each is tested."""

    p_value: Matrix
    unadjusted: Matrix
    effect: Matrix
    low: Matrix
    high: Matrix
    direction: Matrix

    @classmethod
    def blank(cls, shape: tuple[int, ...]) -> Self:
        return cls(
            p_value=np.full(shape, np.nan),
            unadjusted=np.full(shape, np.nan),
            effect=np.full(shape, np.nan),
            low=np.full(shape, np.nan),
            high=np.full(shape, np.nan),
            direction=np.full(shape, NO_DIRECTION, dtype=object),
        )

    def by_evidence(self, measures: int | slice, size: Matrix) -> Indices:
        """Rank tests tie often in small studies, and then the larger `size` comes first."""
        p_values = [np.round(np.log(each[:, measures].ravel()), 9) for each in (self.unadjusted, self.p_value)]
        return np.lexsort((-size[:, measures].ravel(), *p_values))


def compare_populations(populations: Populations, design: Design, importance: Matrix) -> Differences:
    contrast = design.outcomes.contrast()
    tested = measures(design, populations.samples, populations.frequency, populations.state_means, populations.cells)
    nuisance = Nuisance.of(design)
    tests = _test(tested, design.outcomes, nuisance.matrix)
    beside_the_rest = p_values_beside_the_rest(tested[..., FREQUENCY], contrast, nuisance.matrix)
    if beside_the_rest is not None:
        tests.p_value[:, FREQUENCY] = np.maximum(tests.p_value[:, FREQUENCY], beside_the_rest)
    size = np.abs(np.log(tests.effect) if contrast.frequency_effect.is_ratio else tests.effect)
    order = tests.by_evidence(FREQUENCY, np.where(np.isnan(importance), size, importance))
    state_order = tests.by_evidence(STATE, size)

    shown = values_for(design, np.dstack([populations.frequency, populations.state_means]), populations.samples)
    medians = contrast.group_medians(shown.reshape(len(shown), -1))

    def sample_values(population: int, measure: int) -> SampleValues:
        return SampleValues(population, measure, shown[:, population, measure])

    leading_states = [divmod(place, len(populations.state)) for place in state_order[:LEADING].tolist()]
    return Differences(
        test=contrast.describe_test() + (f", allowing for {in_words(nuisance.names)}" if nuisance.terms else ""),
        is_crowded=beside_the_rest is not None,
        effect_method=contrast.effect_method,
        comparison=contrast.describe_effect(),
        frequency_effect=contrast.frequency_effect,
        level_effect=contrast.level_effect,
        is_change=bool(design.baselines),
        direction=tests.direction,
        effect=tests.effect,
        low=tests.low,
        high=tests.high,
        p_value=tests.p_value,
        unadjusted_p_value=tests.unadjusted if nuisance.terms else None,
        has_batches=bool(design.batch_columns),
        fdr=np.column_stack([_fdr(tests.p_value[:, FREQUENCY]), _fdr(tests.p_value[:, STATE])]),
        importance=importance,
        group_medians={group: each.reshape(shown.shape[1:]) for group, each in medians.items()},
        order=order,
        state_order=state_order,
        leading_frequencies=[sample_values(population, FREQUENCY) for population in order[:LEADING].tolist()],
        leading_levels=[sample_values(population, STATE.start + marker) for population, marker in leading_states],
    )


def measures(design: Design, samples: Sequence[str], frequency: Matrix, state_means: Matrix, cells: Vector) -> Matrix:
    """The design's samples x clusters x (log2 frequency, then state markers), less any baselines."""
    # half a cell of a typical sample keeps the logarithm finite, and the samples in their order
    logged = np.log2(frequency.astype(np.float64) + 0.5 / np.median(cells))
    return values_for(design, np.dstack([logged, state_means]), samples)


def _test(values: Matrix, outcomes: Outcomes, nuisance: Matrix) -> _Tests:
    """Each population's frequency in every sample, and its state markers in the samples that have it."""
    tests = _Tests.blank(values.shape[1:])
    by_presence = defaultdict(list)
    for place in np.ndindex(values.shape[1:]):
        by_presence[np.isnan(values[:, *place]).tobytes()].append(place)
    for places in by_presence.values():
        populations, kinds = np.transpose(places)
        _test_present(tests, (populations, kinds), values[:, populations, kinds], outcomes, nuisance)
    return tests


def _test_present(
    tests: _Tests, place: tuple[Indices, Indices], values: Matrix, outcomes: Outcomes, nuisance: Matrix
) -> None:
    """The columns of `values` have their gaps in the same samples, and so are tested at once."""
    present = ~np.isnan(values[:, 0])
    outcomes = outcomes.take(present)
    if len(outcomes) < FEWEST_SAMPLES or not outcomes.can_be_scored():
        return
    values = values[present]
    nuisance = nuisance[present]
    contrast = outcomes.contrast()
    p_values = contrast.p_values(values, nuisance)
    effects = contrast.effects(values, nuisance)
    is_adjusted = nuisance.shape[1] > 1
    tests.p_value[place] = p_values
    tests.unadjusted[place] = contrast.p_values(values, no_nuisance(len(values))) if is_adjusted else p_values
    tests.effect[place] = effects.shifts.estimate
    tests.low[place] = effects.shifts.low
    tests.high[place] = effects.shifts.high
    tests.direction[place] = effects.direction


def _fdr(p_values: Matrix) -> Matrix:
    """Benjamini and Hochberg's, over the tests that could be made."""
    rates = p_values.copy()
    tested = ~np.isnan(p_values)
    rates[tested] = false_discovery_control(p_values[tested])
    return rates
