"""One metaclustering of the pooled centers, and the placing of any sample in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.clustering.centers import mean_and_deviation
from vopo.clustering.kmeans import nearest_center
from vopo.clustering.others import metacluster
from vopo.clustering.pool import PooledCenters

_BLOCK = 2048


@dataclass(frozen=True)
class Solution:
    view: str
    location: Vector
    scale: Vector
    centers: Matrix
    """The metaclusters' centers, in this view after subtracting `location` and dividing by `scale`."""

    def standardise(self, points: Matrix, pool: PooledCenters) -> Matrix:
        """Bring points, one for each of the pool's centers, to the scale of the metaclusters' centers."""
        standard = _in_view(points, pool, self.view)
        standard -= self.location  # in place, as a pool can be the largest thing in memory
        standard /= self.scale
        return standard

    def place(self, pool: PooledCenters) -> Indices:
        """Each center's metacluster. Training samples and new ones are placed alike."""
        return nearest_center(self.standardise(pool.centers, pool), self.centers)


@dataclass(frozen=True)
class FittedSolution(Solution):
    labels: Indices
    """The metacluster of each center in the pool that it was fitted to."""


def fit_solution(
    pool: PooledCenters, number: int, *, method: str, clusters: int, views: Sequence[str], seed: int
) -> FittedSolution:
    """Cluster the pooled centers from this solution's own random start, never the best of several."""
    view = views[number % len(views)]
    points = _in_view(pool.centers, pool, view)
    location, scale = mean_and_deviation(points)
    points -= location
    points /= scale
    start = int(random_stream(seed, "solution", number).integers(2**31))
    centers = metacluster(points, method=method, clusters=clusters, seed=start).astype(np.float32)
    return FittedSolution(view, location, scale, centers, nearest_center(points, centers).astype(np.int16))


def _in_view(points: Matrix, pool: PooledCenters, view: str) -> Matrix:
    if view == "absolute":
        return points.copy()
    relative = np.empty(points.shape, np.result_type(points, pool.means))
    for first in range(0, len(points), _BLOCK):  # in blocks, so that there is no third copy of the pool
        rows = slice(first, first + _BLOCK)
        np.subtract(points[rows], pool.means.take(pool.owners[rows], axis=0), out=relative[rows])
        relative[rows] /= pool.deviations.take(pool.owners[rows], axis=0)
    return relative
