"""Each cell's nearest neighbours, sought among the cells of the clusters around its own."""

import numpy as np

from vopo.arrays import Indices, Matrix
from vopo.clustering.kernels import squared_distances
from vopo.clustering.kmeans import as_points, cluster_cells

CANDIDATES = 3000  # for each cell, among up to _USUAL_CELLS; among more, they grow with the square root
_USUAL_CELLS = 30_000
_CELLS_PER_CLUSTER = 60
_MOST_CLUSTERS = 4000
_BLOCK = 256


def nearest_neighbours(cells: Matrix, count: int, *, seed: int) -> tuple[Indices, Matrix]:
    """Cells x `count` of other cells' rows, in no order, and of their squared distances. Exact up to `CANDIDATES`."""
    points = as_points(cells)
    clustering = cluster_cells(points, min(1 + len(points) // _CELLS_PER_CLUSTER, _MOST_CLUSTERS), seed)
    members = np.split(np.argsort(clustering.labels, kind="stable"), np.cumsum(clustering.counts)[:-1])
    center_columns = clustering.centers.T.copy()
    wanted = int(CANDIDATES * max(len(points) / _USUAL_CELLS, 1) ** 0.5)
    neighbours = np.empty((len(points), count), np.int32)
    distances = np.empty((len(points), count), np.float32)
    for center, own in zip(clustering.centers, members, strict=True):
        around = np.argsort(squared_distances(center[None], center_columns)[0], kind="stable")
        enough = 1 + np.searchsorted(np.cumsum(clustering.counts[around]), wanted)
        candidates = np.concatenate([members[cluster] for cluster in around[:enough]])[:wanted]
        columns = points[candidates].T.copy()
        for first in range(0, len(own), _BLOCK):
            rows = own[first : first + _BLOCK]
            gaps = squared_distances(points[rows], columns)
            nearest = np.argpartition(gaps, count)[:, : count + 1]
            # The spare, last one takes the place of the cell itself.
            nearest = np.where(candidates[nearest[:, :count]] == rows[:, None], nearest[:, count:], nearest[:, :count])
            neighbours[rows] = candidates[nearest]
            distances[rows] = np.take_along_axis(gaps, nearest, axis=1)
    return neighbours, distances
