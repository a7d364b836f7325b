"""Dividing each cell type into populations, along the ensemble's clusters."""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.clustering.pool import PooledCenters
from vopo.populations.clusters import Clusters, Ensemble
from vopo.populations.lookalikes import join_lookalikes
from vopo.populations.profiles import center_shares, cross

MOST_FURTHER_POPULATIONS = 24
"""Beyond one for each type."""
LEAST_RECURRENCE = 0.2

# A piece that is less of its cluster than this, and of all cells, is the fringe of a cluster in another type.
_OF_CLUSTER = 1 / 3
_OF_ALL = 0.01


def nest(pool: PooledCenters, ensemble: Ensemble, types: Indices, clusters: Clusters) -> Matrix:
    """Types x clusters: the population of each piece, numbered by type and then from the largest."""
    labels = clusters.labels
    shares = center_shares(pool)
    pieces = cross(types, labels, (types.max() + 1, clusters.group_clusters.max() + 1), shares)
    is_sizeable = (pieces > _OF_CLUSTER * pieces.sum(axis=0)) | (pieces > _OF_ALL * pieces.sum())
    is_sizeable &= cross(types, labels, pieces.shape) >= len(pool.means) / 2
    divisions = [
        _Division(pool, ensemble, types == each, labels, is_sizeable[each], pieces[each], clusters.spans)
        for each in range(len(pieces))
    ]
    while True:
        divided = [each for each in divisions if each.count > 1]
        weakest = min(divided, key=lambda each: each.weakest_recurrence, default=None)
        is_crowded = sum(each.count - 1 for each in divided) > MOST_FURTHER_POPULATIONS
        if weakest is None or (weakest.weakest_recurrence >= LEAST_RECURRENCE and not is_crowded):
            break
        weakest.dissolve_weakest()
    firsts = np.cumsum([0, *(each.count for each in divisions)])
    return np.stack([first + each.of_clusters for first, each in zip(firsts, divisions, strict=False)])


class _Division:
    """One type's populations, each a union of its pieces of the clusters."""

    def __init__(
        self,
        pool: PooledCenters,
        ensemble: Ensemble,
        members: Mask,
        clusters: Indices,
        is_sizeable: Mask,
        sizes: Vector,
        spans: Vector,
    ) -> None:
        own = replace(pool, centers=pool.centers[members], counts=pool.counts[members], owners=pool.owners[members])
        self._clusters = clusters[members]
        self._ensemble = ensemble.among(members)
        self._sizes = sizes
        shares = center_shares(pool)[members]
        totals = [np.bincount(self._clusters, shares * each, len(sizes)) for each in own.centers.T]
        self._totals = np.column_stack(totals) / spans

        self.of_clusters = np.arange(len(sizes))
        self._keep(is_sizeable | (sizes == sizes.max()))
        self.of_clusters = join_lookalikes(own, self.of_clusters[self._clusters], spans)[self.of_clusters]
        self._keep(np.ones(self.count, dtype=bool))
        self._recurrence = self._measure()

    @property
    def count(self) -> int:
        return int(self.of_clusters.max()) + 1

    @property
    def weakest_recurrence(self) -> float:
        return float(self._recurrence.min())

    def dissolve_weakest(self) -> None:
        """Of equally weak ones, the smallest."""
        weakest = np.flatnonzero(self._recurrence == self._recurrence.min())[-1]
        self._keep(np.arange(self.count) != weakest)
        self._recurrence = self._measure()

    def _measure(self) -> Vector:
        return self._ensemble.recurrence(self.of_clusters[self._clusters])

    def _keep(self, stays: Mask) -> None:
        """The others' pieces go to the nearest that stays, and pieces without cells to the largest."""
        membership = self.of_clusters == np.flatnonzero(stays)[:, None]
        means = (membership @ self._totals) / (membership @ self._sizes)[:, None]
        held = self._sizes > 0
        nearest = np.zeros(len(held), dtype=np.intp)
        nearest[held] = cdist(self._totals[held] / self._sizes[held, None], means).argmin(axis=1)
        joined = np.where(membership.any(axis=0), membership.argmax(axis=0), nearest)
        ranks = np.argsort(np.argsort(-np.bincount(joined, self._sizes), kind="stable"))
        self.of_clusters = np.where(held, ranks[joined], 0)
