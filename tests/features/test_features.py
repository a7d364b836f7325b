from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import kneighbors_graph

from vopo.clustering.centers import find_centers
from vopo.clustering.pool import pool_centers
from vopo.clustering.settings import Cohort
from vopo.clustering.solutions import fit_solution
from vopo.features.blocks import Block
from vopo.features.matrices import Features, assemble_features
from vopo.features.selection import laplacian_scores, select_metaclusters
from vopo.simulation.blood import Scenario, simulate_sample

SETTINGS = {"method": "kmeans", "clusters": 30, "views": ["absolute", "relative"], "seed": 1}


@pytest.fixture(scope="module")
def samples():
    return [simulate_sample(Scenario(cells=600), subject)[0] for subject in range(6)]


def cluster(cells, standardise=False):
    return find_centers(cells.copy(), method="kmeans", centers=40, standardise=standardise, seed=1)


@pytest.mark.parametrize("standardise", [False, True])
def test_features_equal_a_tally_of_the_cells_themselves(samples, standardise):
    clustered = [cluster(cells, standardise) for cells in samples]
    pool = pool_centers([centers for centers, _ in clustered])
    solution = fit_solution(pool, 1, **SETTINGS)
    features = assemble_features(pool, [solution], state=[17])
    for row, (cells, (centers, labels)) in enumerate(zip(samples, clustered, strict=True)):
        assert centers.mean == pytest.approx(cells.mean(axis=0), abs=1e-4)
        assert centers.deviation == pytest.approx(cells.std(axis=0), abs=1e-4)
        tally = pd.Series(cells[:, 17]).groupby(solution.labels[pool.owners == row][labels]).agg(["size", "mean"])
        tally = tally.reindex(range(30))
        assert features.frequency[row] == pytest.approx(tally["size"].fillna(0).to_numpy() / len(cells))
        assert features.functional[row, :, 0] == pytest.approx(tally["mean"].to_numpy(), abs=1e-4, nan_ok=True)
    assert np.isnan(features.functional).any()


def test_solutions_differ_and_only_the_relative_view_ignores_a_samples_staining(samples):
    centers = [cluster(cells)[0] for cells in samples]
    pool, first = pool_centers(centers), centers[0]
    absolute, relative, another = (fit_solution(pool, number, **SETTINGS) for number in range(3))
    assert not np.array_equal(np.sort(absolute.centers, axis=0), np.sort(another.centers, axis=0))
    brighter = replace(first, centers=2 * first.centers + 1, mean=2 * first.mean + 1, deviation=2 * first.deviation)
    assert (relative.place(pool_centers([brighter])) == relative.labels[pool.owners == 0]).all()
    assert (absolute.place(pool_centers([brighter])) != absolute.labels[pool.owners == 0]).any()


def test_laplacian_scores_equal_the_formula_on_scikit_learns_graph():
    features = np.random.default_rng(0).random((25, 8))
    distances = kneighbors_graph(features, 10, mode="distance").toarray()
    distances = np.maximum(distances, distances.T)
    weights = np.where(distances > 0, np.exp(-(distances**2) / 5), 0)
    degrees = np.diag(weights.sum(axis=1))
    centred = features - (degrees @ features).sum(axis=0) / degrees.sum()
    expected = [column @ (degrees - weights) @ column / (column @ degrees @ column) for column in centred.T]
    assert laplacian_scores(features) == pytest.approx(expected)


def test_selection_drops_the_constant_and_then_those_that_shape_the_graph():
    frequency = np.random.default_rng(0).random((30, 8)) / 100
    frequency[:, [1, 6]] *= 50
    frequency[:, 2] = 0.1
    assert select_metaclusters(frequency, np.repeat([0, 1], [5, 3]), keep=3, selection="largest").tolist() == [
        0,
        3,
        4,
        5,
        6,
        7,
    ]


def test_with_both_ends_each_view_has_solutions_that_keep_what_shapes_the_graph():
    one = np.random.default_rng(0).random((30, 5)) / 100
    one[:, 1] *= 50
    selected = select_metaclusters(np.tile(one, 6), np.arange(6).repeat(5), keep=4, selection="both_ends")
    assert [5 * solution + 1 in selected for solution in range(6)] == [False, True, True] * 2


def test_each_column_of_a_block_says_what_it_holds():
    random = np.random.default_rng(0)
    features = Features(np.array([0, 0, 1, 1]), random.random((3, 4)), np.full(3, 99), random.random((3, 4, 2)))
    cohort = Cohort(["x", "y", "z"], ["CD3", "pS6", "pERK"], state=[1, 2])
    block = features.block(cohort, ["frequency", "functional"], np.array([1, 2]))
    assert block.names.tolist() == ["s1_m2", "s2_m1", "s1_m2_pS6", "s1_m2_pERK", "s2_m1_pS6", "s2_m1_pERK"]
    measures = {"": features.frequency, "pS6": features.functional[..., 0], "pERK": features.functional[..., 1]}
    for column, metacluster, marker in zip(block.values.T, block.metaclusters, block.markers, strict=True):
        assert (column == measures[marker][:, metacluster]).all()


def test_blocks_are_joined_by_sample_name_with_gaps_for_a_missing_sample():
    tube = Block.of(np.array([[1.0], [2], [3]]), ["x", "y", "z"], ["T"], source="tube", scales=["proportion"])
    plasma = Block.of(np.array([[30.0], [10]]), ["z", "x"], ["IL-6"], source="plasma")
    joined = Block.joined([tube, plasma])
    np.testing.assert_array_equal(joined.values, [[1, 10], [2, np.nan], [3, 30]])
    assert joined.scales.tolist() == ["proportion", "value"]
    assert joined.columns(joined.sources == "plasma").analysed(["z"], baselines=["x"]).values.tolist() == [[20]]
