"""Describing sets of centers by their cells."""

from collections.abc import Sequence

import numpy as np

from vopo.arrays import Indices, Matrix, Vector
from vopo.clustering.kmeans import cluster_cells, nearest_center
from vopo.clustering.pool import Pool, PooledCenters

FEWEST_CELLS = 5
"""A share of fewer cells than this, or a state marker's level in them, is left missing."""


def draw_cells(pool: Pool, labels: Indices, clusters: int, *, draws: int) -> Matrix:
    """Clusters x draws x markers: example cells, drawn in proportion to their counts. NaN for an empty cluster."""
    order = np.argsort(labels, kind="stable")
    cells = np.bincount(labels, pool.counts, clusters)
    places = (np.cumsum(cells) - cells)[:, None] + cells[:, None] * (np.arange(draws) + 0.5) / draws
    rows = np.searchsorted(np.cumsum(pool.counts[order]), places)
    drawn = pool.examples[order[rows]]
    drawn[cells == 0] = np.nan
    return drawn


def median_profiles(pool: Pool, labels: Indices, clusters: int, *, draws: int) -> Matrix:
    """The number of draws is odd, so that the median is the middle one."""
    by_marker = np.ascontiguousarray(draw_cells(pool, labels, clusters, draws=draws).mT)
    by_marker.sort()  # vectorised, and so far quicker than np.median
    return by_marker[..., draws // 2].copy()


def prototypes(centers: Matrix, counts: Vector, most: int, *, seed: int) -> Matrix:
    """k-means of these centers. Saved models hold the result, so none may stand for a lone cell."""
    found = cluster_cells(centers, most, seed).centers
    cells = np.bincount(nearest_center(centers, found), counts, len(found))
    return found[cells >= min(FEWEST_CELLS, cells.max())]


def center_shares(pool: PooledCenters) -> Vector:
    """Each center's share of its sample's cells, so that samples count alike."""
    return pool.counts / np.bincount(pool.owners, pool.counts)[pool.owners]


def cross(rows: Indices, columns: Indices, shape: tuple[int, int], weights: Vector | None = None) -> Matrix:
    return np.bincount(np.ravel_multi_index((rows, columns), shape), weights, shape[0] * shape[1]).reshape(shape)


def frequencies_and_means(
    pool: PooledCenters, labels: Indices, state: Sequence[int], subsets: int
) -> tuple[Matrix, Matrix]:
    shape = (len(pool.means), subsets)
    cells = cross(pool.owners, labels, shape, pool.counts)
    totals = np.empty((*shape, len(state)))
    for place, marker in enumerate(state):
        totals[..., place] = cross(pool.owners, labels, shape, pool.counts * pool.centers[:, marker])
    return cells / cells.sum(axis=1, keepdims=True), totals / np.where(cells >= FEWEST_CELLS, cells, np.nan)[..., None]
