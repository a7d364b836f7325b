"""Measuring how the batches differ. The batch is predicted as an outcome would be, but no outcome is seen."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Matrix, Vector
from vopo.clustering.centers import SampleCenters
from vopo.clustering.pool import pool_centers
from vopo.clustering.solutions import fit_solution
from vopo.correction.findings import BatchDensities, BatchEffect, BatchEffects, Likeness
from vopo.correction.settings import Grouping
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.validation import cross_validate
from vopo.features.blocks import Block
from vopo.features.matrices import assemble_features
from vopo.outcomes.classes import FEWEST_SUBJECTS_PER_CLASS, Classes
from vopo.outcomes.levels import number_levels
from vopo.outcomes.scores import Z95
from vopo.populations.quality import marker_distributions

LOPSIDED = 0.9
_SOLUTIONS = 4
_METACLUSTERS = 50
_SPLITS = 20
_TREES = 100
_CELLS_FOR_FULL_WEIGHT = 500


@dataclass(frozen=True)
class _Described:
    """The samples, either before the correction or after."""

    frequencies: Matrix
    distributions: Matrix
    """Samples x markers x bins."""
    weights: Vector
    """Less than 1 for a sample of few cells."""

    def mean_by_batch(self, values: Matrix, rows: Indices, batches: Indices) -> Matrix:
        members = [rows[batches == batch] for batch in range(batches.max() + 1)]
        return np.array([np.average(values[own], axis=0, weights=self.weights[own]) for own in members])


def measure_batch_effects(
    before: Sequence[SampleCenters],
    after: Sequence[SampleCenters],
    groupings: Sequence[Grouping],
    *,
    subjects: Mapping[str, str],
    markers: list[str],
    seed: int,
) -> BatchEffects:
    """`subjects` names the samples, in order. With a correction, its grouping is first; without, `after` is empty."""
    ranges, distributions = marker_distributions(pool_centers([*before, *after]))
    uncorrected = _describe(before, distributions[: len(before)], seed)
    corrected = _describe(after, distributions[len(before) :], seed) if after else None

    effects = []
    for grouping in groupings:
        rows, batches = _predictable(grouping, subjects)
        if len(batches.classes) > 1:
            left = _likeness(corrected, rows, batches, markers, seed) if corrected else None
            effects.append(BatchEffect(grouping, _likeness(uncorrected, rows, batches, markers, seed), left))
    if not corrected and not effects:
        return BatchEffects([], None)

    shown = groupings[0] if corrected else max(effects, key=lambda effect: effect.before.auc).grouping
    rows, batches = _as_classes(shown, subjects, set(shown.batch_of.values()))
    densities = BatchDensities(
        grouping=shown.name,
        batches=batches.classes,
        markers=markers,
        ranges=ranges,
        before=uncorrected.mean_by_batch(uncorrected.distributions, rows, batches.values),
        after=corrected.mean_by_batch(corrected.distributions, rows, batches.values) if corrected else None,
    )
    return BatchEffects(effects, densities)


def _describe(samples: Sequence[SampleCenters], distributions: Matrix, seed: int) -> _Described:
    """By solutions of their own, since the project's exist for only one side of the correction."""
    pool = pool_centers(samples)
    solutions = (
        fit_solution(pool, number, method="kmeans", clusters=_METACLUSTERS, views=["absolute"], seed=seed)
        for number in range(_SOLUTIONS)
    )
    features = assemble_features(pool, solutions, state=[])
    return _Described(features.frequency, distributions, np.minimum(features.cells / _CELLS_FOR_FULL_WEIGHT, 1))


def _predictable(grouping: Grouping, subjects: Mapping[str, str]) -> tuple[Indices, Classes]:
    """The samples of the batches that have a subject for each half."""
    members = defaultdict(set)
    for sample in subjects.keys() & grouping.batch_of.keys():
        members[grouping.batch_of[sample]].add(subjects[sample])
    enough = {batch for batch, own in members.items() if len(own) >= FEWEST_SUBJECTS_PER_CLASS}
    return _as_classes(grouping, subjects, enough)


def _as_classes(grouping: Grouping, subjects: Mapping[str, str], batches: set[str]) -> tuple[Indices, Classes]:
    chosen = {row: sample for row, sample in enumerate(subjects) if grouping.batch_of.get(sample) in batches}
    labels = [grouping.batch_of[sample] for sample in chosen.values()]
    names = sorted(set(labels))
    values = np.array([names.index(label) for label in labels], dtype=np.intp)
    owners = number_levels(subjects[sample] for sample in chosen.values())
    return np.array(list(chosen), dtype=np.intp), Classes(grouping.name, values, owners, names)


def _likeness(samples: _Described, rows: Indices, batches: Classes, markers: list[str], seed: int) -> Likeness:
    frequencies = samples.frequencies[rows]
    block = Block.of(frequencies, list(map(str, rows)), list(map(str, range(frequencies.shape[1]))), source="cells")
    settings = CrossValidation("forest", trees=_TREES, splits=_SPLITS, stratify=True, seed=seed)
    auc = batches.score(cross_validate(block, batches, settings).pooled())

    shares = samples.mean_by_batch(samples.frequencies, rows, batches.values)
    cumulative = samples.mean_by_batch(samples.distributions, rows, batches.values).cumsum(axis=2)
    distances = np.abs(cumulative - cumulative.mean(axis=0)).mean(axis=(0, 2))
    return Likeness(
        auc=auc,
        beats_chance=bool(auc > 0.5 + Z95 * _deviation_by_chance(batches)),
        lopsided=float(np.mean(shares.max(axis=0) > LOPSIDED * shares.sum(axis=0))),
        distances=dict(zip(markers, distances.tolist(), strict=True)),
    )


def _deviation_by_chance(batches: Classes) -> float:
    """Of the mean AUC: Mann and Whitney's variance, counting subjects, and doubled for cross-validation."""
    sizes = np.array([len(set(batches.subjects[batches.values == batch])) for batch in range(len(batches.classes))])
    variances = (sizes.sum() + 1) / (12 * sizes * (sizes.sum() - sizes))
    return float(np.sqrt(2 * variances.mean() / (len(sizes) - 1)))
