"""From cells to centers to frequencies, with the workflow's own functions."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import f as fisher

from vopo.clustering.centers import find_centers
from vopo.clustering.pool import pool_centers
from vopo.clustering.solutions import fit_solution
from vopo.correction.alignment import Yardstick, fit_correction
from vopo.correction.effects import measure_batch_effects
from vopo.correction.samples import correct_centers
from vopo.correction.settings import Grouping
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.validation import cross_validate
from vopo.features.blocks import Block
from vopo.features.matrices import assemble_features
from vopo.outcomes.classes import Classes, auc
from vopo.simulation.batches import in_batch
from vopo.simulation.blood import MARKERS, STATE_MARKERS, TYPE_MARKERS, Scenario, simulate_sample

SUBJECTS = np.arange(32)
IS_CASE = SUBJECTS % 2 == 1
BATCHES = np.where(SUBJECTS < 8, ~IS_CASE, IS_CASE).astype(int)  # each batch is three quarters one class
NOTHING = Scenario(cells=500, fold=1)
STATE = [MARKERS.index(marker) for marker in STATE_MARKERS]


def clustered(scenario, strength=1.0):
    """Each sample's centers, before and after a correction by the batches' own samples."""
    cells = [
        in_batch(*simulate_sample(scenario, subject), batch, strength=strength, seed=scenario.seed)
        for subject, batch in enumerate(BATCHES)
    ]
    yardsticks = {batch: Yardstick.of([cells[row] for row in SUBJECTS[batch == BATCHES]], seed=0) for batch in (0, 1)}
    correction = fit_correction(yardsticks, from_references=False, defining=range(len(TYPE_MARKERS)), seed=0)
    found = [find_centers(own, method="kmeans", centers=40, standardise=False, seed=0) for own in cells]
    after = [
        correct_centers(centers, own, labels, correction.alignments[batch])
        for (centers, labels), own, batch in zip(found, cells, BATCHES, strict=True)
    ]
    return [centers for centers, _ in found], after


def features_of(samples):
    pool = pool_centers(samples)
    solutions = [
        fit_solution(pool, number, method="kmeans", clusters=12, views=["absolute"], seed=0) for number in range(3)
    ]
    return np.hstack([assemble_features(pool, solutions, state=[]).frequency, pool.means[:, STATE]])


def probabilities(features):
    block = Block.of(features, list(map(str, SUBJECTS)), list(map(str, range(features.shape[1]))), source="cells")
    outcomes = Classes("group", IS_CASE.astype(int), SUBJECTS, ["control", "case"])
    return cross_validate(block, outcomes, CrossValidation("forest", 40, 10, True, 0)).pooled()[:, 1]


def p_values_given_batch(features):
    """Of the class, in a linear model that also has the batch."""

    def unexplained(*columns):
        design = np.column_stack([np.ones(len(SUBJECTS)), *columns])
        return np.square(features - design @ np.linalg.lstsq(design, features)[0]).sum(axis=0)

    freedom = len(SUBJECTS) - 3
    full = unexplained(BATCHES, IS_CASE)
    return fisher.sf((unexplained(BATCHES) - full) / (full / freedom), 1, freedom)


def test_a_correction_from_the_batches_own_samples_invents_no_signal():
    """The classes lean 75/25, so the uncorrected batches alone predict them."""
    uncorrected, corrected, p_values = [], [], []
    for seed in range(20):
        before, after = map(features_of, clustered(replace(NOTHING, seed=seed)))
        uncorrected.append(auc(IS_CASE, probabilities(before)))
        corrected.append(auc(IS_CASE, probabilities(after)))
        p_values.extend(p_values_given_batch(after))
    assert np.mean(uncorrected) > 0.6
    assert np.mean(corrected) < 0.55
    assert np.mean(np.less(p_values, 0.05)) < 0.075


def test_a_real_effect_survives_a_correction_from_leaning_batches():
    _, after = clustered(replace(NOTHING, planted_share=0.01, fold=8))
    assert auc(IS_CASE, probabilities(features_of(after))) > 0.85


def test_a_corrected_center_is_the_mean_of_its_corrected_cells():
    cells, populations = simulate_sample(NOTHING, 0)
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
    before, after = clustered(NOTHING, strength=1.5)
    assert effects_of(before, []).effects[0].needs_correction
    found = effects_of(before, after)
    [effect] = found.effects
    assert (effect.before.auc, effect.needs_correction, effect.after.is_plain) == (1, False, False)
    assert effect.before.lopsided > 4 * effect.after.lopsided
    assert np.ptp(found.densities.after, axis=0).sum() < 0.4 * np.ptp(found.densities.before, axis=0).sum()


def test_batches_that_are_alike_need_no_correction():
    before, _ = clustered(NOTHING, strength=0)
    assert not effects_of(before, []).effects[0].needs_correction


def test_a_batch_is_not_predicted_by_recognising_its_subjects():
    """Each batch is one subject's, measured four times."""
    before, _ = clustered(NOTHING, strength=0)
    repeats = [before[subject // 4] for subject in SUBJECTS]
    assert effects_of(repeats, [], batches=SUBJECTS // 4, subjects=SUBJECTS // 4).effects == []
    assert not effects_of(repeats, [], batches=SUBJECTS // 16, subjects=SUBJECTS // 4).effects[0].needs_correction


def test_a_marker_that_a_correction_moved_apart_is_named():
    before, after = clustered(NOTHING, strength=0)
    assert effects_of(before, after).effects[0].moved_apart == []
    shift = np.eye(len(MARKERS), dtype=np.float32)[MARKERS.index("pS6")]
    spoilt = [replace(own, examples=own.examples + batch * shift) for own, batch in zip(after, BATCHES, strict=True)]
    assert effects_of(before, spoilt).effects[0].moved_apart == ["pS6"]
