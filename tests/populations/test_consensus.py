import numpy as np
import pytest

from vopo.clustering.centers import find_centers
from vopo.clustering.pool import pool_centers
from vopo.clustering.settings import Cohort
from vopo.clustering.solutions import fit_solution
from vopo.populations.consensus import find_populations, place_sample
from vopo.populations.naming import draft_names
from vopo.populations.recurrence import group_metaclusters, nearest_group
from vopo.populations.renaming import rename
from vopo.simulation.blood import MARKERS, POPULATIONS, Scenario, simulate_sample


@pytest.mark.parametrize("changes", [{}, {"seed": 2, "planted_share": 0.003, "fold": 1}, {"seed": 3, "drift": 0.12}])
def test_every_true_population_is_found_whole_and_once(simulate, changes):
    cohort = simulate(**changes)
    # memory CD4 T cells are dim for CCR7, so that a gate may pass through them
    assert len(cohort.populations.ids) - len(POPULATIONS) in (0, 1)
    truths = np.array([np.bincount(cohort.truth[cohort.found == each]).argmax() for each in np.unique(cohort.found)])
    for true in range(len(POPULATIONS)):
        own = cohort.truth == true
        found = truths[cohort.found] == true
        assert np.sum(own & found) / np.sum(own | found) > 0.9


def test_a_rare_group_that_a_minority_of_solutions_find_keeps_its_centers():
    labels = np.tile(np.repeat([0, 1], 100), (10, 1))
    labels[:3, :4] = 2
    sizes = labels.max(axis=1) + 1
    found = nearest_group(labels, sizes, group_metaclusters(labels, sizes, np.random.default_rng(0)))
    assert sorted(np.bincount(found)) == [4, 96, 100]


def test_frequencies_means_and_medians_are_those_of_the_cells(cohort):
    populations = cohort.populations
    for population in (0, cohort.planted):
        own, in_sample = cohort.found == population, cohort.owners == 1
        assert populations.frequency[1, population] == pytest.approx(own[in_sample].mean())
        means = cohort.cells[own & in_sample][:, populations.state].mean(axis=0)
        assert populations.state_means[1, population] == pytest.approx(means, abs=1e-3)
        assert populations.profiles[population] == pytest.approx(np.median(cohort.cells[own], axis=0), abs=0.25)


def test_a_sample_is_placed_alike_whether_or_not_it_was_pooled(cohort):
    placed = place_sample(pool_centers([cohort.samples[3]]), cohort.solutions, cohort.populations)
    assert np.array_equal(placed, cohort.populations.labels[cohort.pool.owners == 3])


def test_a_new_samples_rare_cells_land_in_their_population(cohort):
    cells, truth = simulate_sample(Scenario(cells=3000, fold=4), subject=99)
    sample, labels = find_centers(cells, method="kmeans", centers=250, standardise=False, seed=1)
    placed = place_sample(pool_centers([sample]), cohort.solutions, cohort.populations)[labels]
    assert np.mean(placed[truth == len(POPULATIONS) - 1] == cohort.planted) > 0.9


@pytest.mark.parametrize(("markers", "solutions", "scale"), [(1, 3, 1), (3, 1, 1), (2, 2, 0)])
def test_one_marker_one_solution_or_identical_cells_still_give_every_cell_a_population(markers, solutions, scale):
    cells = scale * np.random.default_rng(0).random((3, 12, markers), dtype=np.float32)
    pool = pool_centers(
        [find_centers(each, method="kmeans", centers=50, standardise=False, seed=1)[0] for each in cells]
    )
    fitted = [
        fit_solution(pool, each, method="kmeans", clusters=50, views=["absolute"], seed=1) for each in range(solutions)
    ]
    found = find_populations(pool, fitted, Cohort(list("abc"), MARKERS[:markers], []), seed=1)
    assert found.frequency.sum(axis=1) == pytest.approx(1)
    assert len(set(found.drafted_names)) == found.labels.max() + 1


def test_namesakes_are_told_apart():
    names = draft_names(np.array([[0.0, 0], [5, 0], [3, 0]]), np.ones(3), np.full(2, 5.0), ["CD3", "X"], [])
    assert names == ["CD3-", "CD3+ (CD3 level 2)", "CD3+ (CD3 level 1)"]


def test_a_users_name_replaces_only_the_one_drafted_name(cohort):
    drafted = cohort.populations.drafted_names
    assert rename(cohort.populations, {cohort.populations.ids[1]: "Mine"}, "names.tsv").names == [
        drafted[0],
        "Mine",
        *drafted[2:],
    ]
