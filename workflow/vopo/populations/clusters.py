"""From the ensemble's thousands of overlapping metaclusters to a few clusters that hold every center once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector, random_stream
from vopo.clustering.kmeans import nearest_center
from vopo.clustering.pool import Pool, PooledCenters
from vopo.clustering.solutions import FittedSolution, Solution
from vopo.populations.lookalikes import join_lookalikes, marker_spans
from vopo.populations.profiles import center_shares, cross, median_profiles
from vopo.populations.recurrence import LEAST_SOLUTIONS, UNGROUPED, group_metaclusters, nearest_group, recurrence

_CRUMB = 0.25  # of the mean cluster's centers


@dataclass(frozen=True)
class Ensemble:
    labels: Matrix
    """Solutions x centers."""
    sizes: Indices
    """Each solution's number of metaclusters."""

    @classmethod
    def fitted(cls, solutions: Sequence[FittedSolution]) -> Self:
        return cls(np.stack([each.labels for each in solutions]), np.array([len(each.centers) for each in solutions]))

    @classmethod
    def placing(cls, sample: PooledCenters, solutions: Sequence[Solution]) -> Self:
        labels = np.stack([each.place(sample) for each in solutions])
        return cls(labels, np.array([len(each.centers) for each in solutions]))

    def among(self, centers: Mask) -> "Ensemble":
        return Ensemble(self.labels[:, centers], self.sizes)

    def tables(self, subsets: Indices) -> list[Matrix]:
        """For each solution, metaclusters x subsets: how many centers are in both."""
        count = subsets.max() + 1
        return [cross(row, subsets, (size, count)) for row, size in zip(self.labels, self.sizes, strict=True)]

    def recurrence(self, subsets: Indices) -> Vector:
        return np.mean([recurrence(table) for table in self.tables(subsets)], axis=0)


@dataclass(frozen=True)
class Clusters:
    """In all markers, and numbered from the largest."""

    metacluster_profiles: Matrix
    spans: Vector
    metacluster_groups: Indices
    groups: Indices
    """Each center's group of recurring metaclusters."""
    group_clusters: Indices

    @property
    def labels(self) -> Indices:
        return self.group_clusters[self.groups]


def find_clusters(pool: Pool, ensemble: Ensemble, *, seed: int) -> Clusters:
    solutions = zip(ensemble.labels, ensemble.sizes, strict=True)
    profiles = np.vstack([median_profiles(pool, row, size, draws=201) for row, size in solutions])
    spans = marker_spans(profiles)

    groups = group_metaclusters(ensemble.labels, ensemble.sizes, random_stream(seed, "populations"))
    center_groups = assign_groups(pool, ensemble, groups, profiles)
    joined = join_lookalikes(pool, center_groups, spans)
    groups = np.where(np.isin(groups, _lasting_groups(ensemble, center_groups, joined)), groups, UNGROUPED)

    center_groups = assign_groups(pool, ensemble, groups, profiles)
    shares = np.bincount(joined[center_groups], center_shares(pool), len(joined))
    ranks = np.argsort(np.argsort(-shares, kind="stable"))
    return Clusters(profiles, spans, groups, center_groups, ranks[joined])


def assign_groups(pool: PooledCenters, ensemble: Ensemble, groups: Indices, profiles: Matrix) -> Indices:
    """Each center's group. One that no recurring metacluster holds goes with the nearest that does recur."""
    found = nearest_group(ensemble.labels, ensemble.sizes, groups)
    strays = np.flatnonzero(found == UNGROUPED)
    grouped = np.flatnonzero(groups != UNGROUPED)
    if len(strays):
        found[strays] = groups[grouped[nearest_center(pool.centers[strays], profiles[grouped])]]
    return found


def _lasting_groups(ensemble: Ensemble, center_groups: Indices, joined: Indices) -> Indices:
    """All but the crumbs: clusters of a few odd centers, which hardly any solution sets apart."""
    assigned = joined[center_groups]
    centers = np.bincount(assigned)
    lasts = (ensemble.recurrence(assigned) >= LEAST_SOLUTIONS) | (centers >= _CRUMB * centers.mean())
    return np.unique(center_groups[lasts[assigned]])
