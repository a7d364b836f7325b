"""The moves that k-means is made of: drawing centers, placing points, and Lloyd's iterations."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.clustering.kernels import LANES, nearest, nearest_allowed, squared_distances, sum_by_label

# Centers creep the same way for many iterations, so moving them past their means about halves the number needed.
OVERSHOOT = 1.8
MOMENTUM = 0.4
# Centers compete for a cluster's points if their squared distance from it is below this share of its points' own.
REACH = 0.7
_BLOCK = 128


@dataclass
class Partition:
    """Centers, with each point's label and its squared distance to that center."""

    points: Matrix
    centers: Matrix
    labels: Indices
    distances: Vector

    @staticmethod
    def around(points: Matrix, centers: Matrix) -> "Partition":
        return Partition(points, centers, *nearest(points, centers))

    def means(self) -> Matrix:
        """Each cluster's mean, or its center if it is empty."""
        sums, counts = sum_by_label(self.points, self.labels, len(self.centers))
        return np.where(counts[:, None], sums / counts.clip(1)[:, None], self.centers).astype(np.float32)

    def add_centers(self, total: int, random: np.random.Generator) -> None:
        """k-means++ in batches, until `total` centers are in use or every point lies on one."""
        while (missing := total - self._drop_unused()) > 0 and self.distances.any():
            drawn = self.points[_draw(self.distances, min(missing, LANES, 3 * len(self.centers)), random)]
            labels, distances = nearest(self.points, drawn)
            won = np.flatnonzero(distances < self.distances)
            self.labels[won] = labels[won] + len(self.centers)
            self.distances[won] = distances[won]
            self.centers = np.concatenate([self.centers, drawn])

    def refine(self, steps: int) -> None:
        """Lloyd's iterations, in which a point tries only the neighbours of its center."""
        if not self.distances.any():  # every point lies on a center
            return
        velocity = np.zeros_like(self.centers)
        for step in range(steps):
            velocity = MOMENTUM * velocity + OVERSHOOT * (self.means() - self.centers)
            self.centers = self.centers + velocity
            if step % 2 == 0:  # they change little
                neighbours = self._neighbours()
            self.labels, self.distances = nearest_allowed(self.points, self.centers, self.labels, neighbours)

    def extended_to(self, points: Matrix) -> "Partition":
        """Place other points: each finds its nearest landmark, and tries the centers that our own points there have."""
        centers = self.means()
        landmarks = centers[:LANES]
        allowed = np.eye(len(landmarks), len(centers), dtype=bool)
        allowed[nearest(self.points, landmarks)[0], self.labels] = True
        labels, distances = nearest_allowed(points, centers, nearest(points, landmarks)[0], allowed)
        # Rare cells can miss their centers that way, so the worst placed 1% try them all.
        worst = distances > np.quantile(distances, 0.99)
        labels[worst], distances[worst] = nearest(points[worst], centers)
        return Partition(points, centers, labels, distances)

    def _drop_unused(self) -> int:
        used = np.bincount(self.labels, minlength=len(self.centers)) > 0
        if not used.all():
            self.centers = self.centers[used]
            self.labels = (np.cumsum(used, dtype=np.int32) - 1)[self.labels]
        return len(self.centers)

    def _neighbours(self) -> Mask:
        """For each center, those within reach, and the next nearest up to a whole number of tiles."""
        total = len(self.centers)
        allowed = np.ones((total, total), bool)
        if total <= LANES:
            return allowed
        columns = self.centers.T.copy()
        sums, counts = sum_by_label(self.distances[:, None], self.labels, total)
        reach = (REACH * sums / counts.clip(1)[:, None]).astype(np.float32)
        for first in range(0, total, _BLOCK):
            rows = slice(first, first + _BLOCK)
            gaps = squared_distances(self.centers[rows], columns)
            tiles = 1 + (gaps < reach[rows]).sum(axis=1, dtype=np.int32) // LANES
            allowed[rows] = gaps <= _kth_smallest(gaps, np.minimum(tiles * LANES, total))[:, None]
        return allowed


def spread_seeds(points: Matrix, count: int, random: np.random.Generator) -> Matrix:
    """Greedy k-means++: each seed is the best of a few points drawn by squared distance from the seeds so far."""
    columns = points.T.copy()
    rows = [0]
    distances = squared_distances(points[:1], columns)[0]
    while len(rows) < count and distances.any():
        drawn = _draw(distances, 2 + int(np.log(count)), random)
        outcomes = np.minimum(distances, squared_distances(points[drawn], columns))
        best = outcomes.sum(axis=1, dtype=np.float64).argmin()
        rows.append(drawn[best])
        distances = outcomes[best]
    return points[rows]


def _kth_smallest(values: Matrix, ks: Indices) -> Vector:
    """Of each row, by its own k, counting from 1."""
    found = np.empty(len(values), values.dtype)
    for k in set(ks.tolist()):  # there are few
        rows = values[ks == k]
        rows.partition(k - 1)
        found[ks == k] = rows[:, k - 1]
    return found


def _draw(weights: Vector, size: int, random: np.random.Generator) -> Indices:
    cumulative = np.cumsum(weights, dtype=np.float64)
    return np.searchsorted(cumulative, (1 - random.random(size)) * cumulative[-1])
