import numpy as np
from scipy.spatial.distance import cdist

from vopo.clustering.neighbours import CANDIDATES, nearest_neighbours


def test_among_few_cells_the_neighbours_are_exact():
    cells = np.random.default_rng(0).integers(4, size=(500, 5))  # with ties and duplicates
    neighbours, distances = nearest_neighbours(cells, 10, seed=0)
    exact = cdist(cells, cells, "sqeuclidean")
    np.fill_diagonal(exact, np.inf)
    np.testing.assert_array_equal(distances, np.take_along_axis(exact, neighbours, axis=1))
    np.testing.assert_array_equal(np.sort(distances), np.sort(exact)[:, :10])
    assert np.diff(np.sort(neighbours)).all()


def test_among_many_cells_nine_in_ten_neighbours_are_found():
    cells = np.random.default_rng(0).normal(size=(4 * CANDIDATES, 8))
    neighbours, _ = nearest_neighbours(cells, 20, seed=0)
    exact = cdist(cells[:200], cells).argsort(axis=1)[:, 1:21]
    assert (exact[:, :, None] == neighbours[:200, None]).any(axis=2).mean() > 0.9
