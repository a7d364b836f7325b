from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import wasserstein_distance

from vopo.correction.alignment import Yardstick, fit_correction
from vopo.correction.stored import StoredCorrection
from vopo.simulation.batches import in_batch
from vopo.simulation.blood import MARKERS, PLANTED, POPULATIONS, TYPE_MARKERS, Scenario, simulate_sample

SCENARIO = Scenario(cells=6000, drift=0, fold=1)
RARE = list(POPULATIONS).index(PLANTED)
MONOCYTES = list(POPULATIONS).index("Classical monocytes")
DEFINING = range(len(TYPE_MARKERS))


def measured(donor, batch, scenario=SCENARIO):
    cells, populations = simulate_sample(scenario, donor, batch)
    return in_batch(cells, populations, batch), populations


def fitted(samples_by_batch, from_references=True):
    yardsticks = {batch: Yardstick.of(samples, seed=0) for batch, samples in samples_by_batch.items()}
    return fit_correction(yardsticks, from_references=from_references, defining=DEFINING, seed=0)


def distance(first, second):
    return np.mean([wasserstein_distance(a, b) for a, b in zip(first.T, second.T, strict=True)])


@pytest.fixture(scope="module")
def correction():
    """From a reference donor who lacks the rare population."""
    return fitted({str(batch): [measured(0, batch, replace(SCENARIO, planted_share=0))[0]] for batch in range(3)})


def test_a_donor_who_was_not_the_reference_looks_the_same_in_every_batch(correction):
    cells, populations = simulate_sample(SCENARIO, 1)
    before = [in_batch(cells, populations, batch) for batch in range(2)]
    after = [correction.alignments[str(batch)].apply(before[batch]) for batch in range(2)]
    assert distance(*after) < 0.12 * distance(*before)


def test_a_shift_of_one_lineage_is_removed_from_that_lineage_alone():
    cd4 = MARKERS.index("CD4")
    shift = np.eye(len(MARKERS), dtype=np.float32)[cd4] * 0.5
    first, _ = simulate_sample(SCENARIO, 0, 0)
    second, populations = simulate_sample(SCENARIO, 0, 1)
    second[populations == MONOCYTES] += shift
    alignments = fitted({"a": [first], "b": [second]}).alignments

    cells, populations = simulate_sample(SCENARIO, 1)
    is_shifted = populations == MONOCYTES
    left = (alignments["b"].apply(cells + np.outer(is_shifted, shift)) - alignments["a"].apply(cells))[:, cd4]
    assert abs(left[is_shifted].mean()) < 0.1
    assert abs(left[populations < 5].mean()) < 0.05


def test_a_rare_population_that_the_reference_lacks_is_aligned_and_stays_apart(correction):
    cells, populations = simulate_sample(replace(SCENARIO, planted_share=0.02), 1)
    before = [in_batch(cells, populations, batch) for batch in range(3)]
    after = [correction.alignments[str(batch)].apply(before[batch]) for batch in range(3)]
    rare_before, rare_after = ([each[populations == RARE].mean(axis=0) for each in side] for side in (before, after))
    assert np.std(rare_after, axis=0).mean() < 0.5 * np.std(rare_before, axis=0).mean()
    marks = [MARKERS.index("HLA-DR"), MARKERS.index("pSTAT5")]
    assert np.abs(np.array(rare_after)[:, marks] - np.mean(rare_before, axis=0)[marks]).max() < 0.6


def test_a_real_shift_between_donors_of_one_batch_is_kept(correction):
    shifted = replace(SCENARIO, shift=0.5)
    alignment = correction.alignments["0"]
    control, case = (alignment.apply(measured(1, 0, scenario)[0]) for scenario in (SCENARIO, shifted))
    assert (case - control)[:, MARKERS.index("pS6")].mean() == pytest.approx(0.5, abs=0.08)


def test_batches_that_differ_only_in_their_populations_sizes_are_left_as_they_are():
    """Quantiles of all cells together would turn a third of one batch's monocytes into lymphocytes."""
    samples = {"usual": [], "many monocytes": []}
    for donor in range(8):
        cells, populations = simulate_sample(replace(SCENARIO, cells=3000), donor)
        if donor % 2:
            samples["many monocytes"].append(np.concatenate([cells, *[cells[populations == MONOCYTES]] * 2]))
        else:
            samples["usual"].append(cells)
    alignments = fitted(samples, from_references=False).alignments
    for batch, (cells, *_) in samples.items():
        moves = np.abs(alignments[batch].apply(cells) - cells)
        assert moves.mean() < 0.02
        assert np.quantile(moves, 0.999) < 0.2


@pytest.mark.parametrize("fault", ["failed", "gated away"])
def test_a_marker_that_one_batch_lacks_is_neither_stretched_there_nor_dimmed_elsewhere(fault):
    cd19 = MARKERS.index("CD19")
    good, faulty = (simulate_sample(SCENARIO, 0, batch)[0] for batch in range(2))
    if fault == "failed":
        faulty[:, cd19] = np.random.default_rng(0).normal(0.1, 0.15, len(faulty))
    faulty = faulty[faulty[:, cd19] < 1.2]
    alignments = fitted({"good": [good], "faulty": [faulty]}).alignments
    assert np.abs(alignments["good"].apply(good) - good)[:, cd19].max() < 0.05
    moves = (alignments["faulty"].apply(faulty) - faulty)[:, cd19]
    assert np.ptp(moves) < 1e-4
    assert abs(moves[0]) < 0.2


def test_a_further_batch_is_aligned_to_the_same_goal_and_changes_no_other(correction):
    extended = correction.with_batch("new", Yardstick.of([measured(0, 7)[0]], seed=0))
    cells, populations = simulate_sample(SCENARIO, 1)
    old, new = in_batch(cells, populations, 0), in_batch(cells, populations, 7)
    expected = correction.alignments["0"].apply(old)
    assert np.array_equal(extended.alignments["0"].apply(old), expected)
    assert distance(extended.alignments["new"].apply(new), expected) < 0.15 * distance(new, old)


def test_a_cell_is_corrected_alike_whatever_cells_come_with_it(correction):
    cells, _ = measured(1, 0)
    alignment = correction.alignments["0"]
    assert np.array_equal(alignment.apply(cells)[5::7], alignment.apply(cells[5::7]))


def test_no_edge_appears_between_two_types(correction):
    alignment = correction.alignments["0"]
    path = np.linspace(alignment.centers[0], alignment.centers[1], 20_000, dtype=np.float32)
    moves = alignment.apply(path) - path
    assert np.abs(np.diff(moves, axis=0)).max() < 0.02 * np.ptp(moves, axis=0).max()


def test_a_cell_at_a_types_center_follows_that_types_curve_as_numpy_interpolates_it(correction):
    alignment = correction.alignments["1"]
    others = np.square((alignment.centers[:, None] - alignment.centers) * alignment.relevance).sum(axis=2)
    kind = np.sort(others, axis=1)[:, 1].argmax()
    cell = alignment.centers[kind].copy()
    cell[-2:] = [-50, 50]  # state markers, beyond both ends
    grids = np.linspace(alignment.low, alignment.high, alignment.shifts.shape[2]).T
    expected = [
        value + np.interp(value, *curve) for value, *curve in zip(cell, grids, alignment.shifts[kind], strict=True)
    ]
    assert alignment.apply(cell[None])[0] == pytest.approx(expected, abs=1e-4)


def test_the_correction_does_not_depend_on_the_markers_units():
    samples = [measured(0, batch)[0] for batch in range(2)]
    plain = fitted({"a": samples[:1], "b": samples[1:]}).alignments["a"].apply(samples[0])
    scaled = fitted({"a": [samples[0] * 1024], "b": [samples[1] * 1024]}).alignments["a"].apply(samples[0] * 1024)
    assert np.abs(scaled / 1024 - plain).max() < 1e-3


@pytest.mark.parametrize("cells", [1, 5, 60, 2000])
def test_constant_markers_ties_and_few_cells_give_finite_values(cells):
    samples = [np.round(measured(0, batch)[0][:cells]) for batch in range(2)]
    samples[0][:, 0] = 0
    for sample in samples:
        sample[:, 1] = 3
    corrected = fitted({"a": samples[:1], "b": samples[1:]}).alignments["a"].apply(samples[0])
    assert np.isfinite(corrected).all()
    assert corrected[:, 1] == pytest.approx(3, abs=1e-4)


def test_no_large_sample_speaks_for_its_whole_batch():
    samples = [np.full((size, 1), number) for number, size in enumerate([40, 1000, 1000, 1000, 900_000])]
    assert np.bincount(Yardstick.of(samples, seed=0).cells[:, 0]).tolist() == [40, 1000, 1000, 1000, 2000]


@pytest.mark.parametrize("outliers", [1, 3, 12])
def test_a_correction_holds_no_cell(outliers):
    """Outliers that are ranked alike by every marker, and that only one batch has."""
    batches = np.random.default_rng(0).normal(size=(2, 400, len(MARKERS))).astype(np.float32)
    batches[0, :outliers] += 60 + 5 * np.arange(outliers)[:, None] ** 1.5
    stored = StoredCorrection.of(fitted({"a": [batches[0]], "b": [batches[1]]}))
    assert stored.type_shares.min() * 800 > 4
    for kept in (stored.low, stored.high, stored.centers, stored.quantiles.mT):
        points = np.nan_to_num(kept.reshape(-1, 1, len(MARKERS)))
        assert np.abs(points - batches[0]).max(axis=2).min() > 0.01
