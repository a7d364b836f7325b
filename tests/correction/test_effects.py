"""From cells to centers to frequencies, with the workflow's own functions."""

from dataclasses import replace

import numpy as np
import pytest
from benchmarks.leaning_batches import BATCHES, NO_EFFECT, SUBJECTS, clustered, judge

from vopo.clustering.centers import find_centers
from vopo.correction.alignment import Yardstick, fit_correction
from vopo.correction.effects import measure_batch_effects
from vopo.correction.samples import correct_centers
from vopo.correction.settings import Grouping
from vopo.simulation.batches import in_batch
from vopo.simulation.blood import MARKERS, simulate_sample


def test_a_correction_from_the_batches_own_samples_invents_no_signal():
    """The classes lean 75/25, so the uncorrected batches alone predict them."""
    cohorts = [clustered(replace(NO_EFFECT, seed=seed)) for seed in range(20)]
    corrected = [judge(after) for _, after in cohorts]
    assert np.mean([judge(before).auc for before, _ in cohorts[:8]]) > 0.6
    assert np.mean([result.auc for result in corrected]) < 0.55
    assert sum(result.is_signal for result in corrected) <= 3  # 1 is expected


def test_a_real_effect_survives_a_correction_from_leaning_batches():
    _, after = clustered(replace(NO_EFFECT, planted_share=0.01, fold=8))
    assert judge(after).is_signal


def test_a_corrected_center_is_the_mean_of_its_corrected_cells():
    cells, populations = simulate_sample(NO_EFFECT, 0)
    yardsticks = {batch: Yardstick.of([in_batch(cells, populations, batch)], seed=0) for batch in (0, 1)}
    alignment = fit_correction(yardsticks, from_references=True, defining=range(15), seed=0).alignments[0]
    centers, labels = find_centers(cells, method="kmeans", centers=10, standardise=False, seed=0)
    moved = correct_centers(centers, cells, labels, alignment)
    expected = alignment.apply(cells)
    assert moved.centers == pytest.approx(np.array([expected[labels == each].mean(axis=0) for each in range(10)]), 1e-4)
    assert moved.mean == pytest.approx(expected.mean(axis=0), 1e-4)
    assert all((expected == example).all(axis=1).any() for example in moved.examples)


def effects_of(before, after, batches=BATCHES, subjects=SUBJECTS):
    grouping = Grouping("run", True, {str(sample): f"run{batch}" for sample, batch in enumerate(batches)})
    subjects = {str(sample): str(subject) for sample, subject in enumerate(subjects)}
    return measure_batch_effects(before, after, [grouping], subjects=subjects, markers=MARKERS, seed=0)


def test_batches_that_differ_need_a_correction_and_cannot_be_told_apart_after_it():
    before, after = clustered(NO_EFFECT, strength=1.5)
    assert effects_of(before, []).effects[0].needs_correction
    found = effects_of(before, after)
    [effect] = found.effects
    assert (effect.before.auc, effect.needs_correction, effect.after.is_plain) == (1, False, False)
    assert effect.before.lopsided > 4 * effect.after.lopsided
    assert np.ptp(found.densities.after, axis=0).sum() < 0.4 * np.ptp(found.densities.before, axis=0).sum()


def test_batches_that_are_alike_need_no_correction():
    before, _ = clustered(NO_EFFECT, strength=0)
    assert not effects_of(before, []).effects[0].needs_correction


def test_a_batch_is_not_predicted_by_recognising_its_subjects():
    """Each batch is one subject's, measured four times."""
    before, _ = clustered(NO_EFFECT, strength=0)
    repeats = [before[subject // 4] for subject in SUBJECTS]
    assert effects_of(repeats, [], batches=SUBJECTS // 4, subjects=SUBJECTS // 4).effects == []
    assert not effects_of(repeats, [], batches=SUBJECTS // 16, subjects=SUBJECTS // 4).effects[0].needs_correction


def test_a_marker_that_a_correction_moved_apart_is_named():
    before, after = clustered(NO_EFFECT, strength=0)
    assert effects_of(before, after).effects[0].moved_apart == []
    shift = np.eye(len(MARKERS), dtype=np.float32)[MARKERS.index("pS6")]
    spoilt = [replace(own, examples=own.examples + batch * shift) for own, batch in zip(after, BATCHES, strict=True)]
    assert effects_of(before, spoilt).effects[0].moved_apart == ["pS6"]
