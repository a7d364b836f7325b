"""Joining the pieces into which 50 metaclusters must cut a dozen real populations."""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform

from vopo.arrays import Indices, Matrix, Vector
from vopo.clustering.pool import PooledCenters

MOST_POPULATIONS = 40
ALIKE = 0.35
"""Pieces are joined if no marker tells them apart by this share of its span."""


def join_lookalikes(pool: PooledCenters, groups: Indices, spans: Vector) -> Indices:
    """Each group's population, from each center's group. Size plays no part, so a rare, distinct group stays."""
    held, rows = np.unique(groups, return_inverse=True)
    populations = np.zeros(held.max() + 1, dtype=np.intp)
    if len(held) > 1:
        tree = linkage(squareform(_widest_gaps(pool, rows, spans), checks=False), "average")
        count = min(np.count_nonzero(tree[:, 2] >= ALIKE) + 1, MOST_POPULATIONS)
        populations[held] = cut_tree(tree, count).ravel()
    return populations


def marker_spans(profiles: Matrix) -> Vector:
    """How far each marker varies between metaclusters, debris aside. One that hardly does takes the others' scale."""
    spans = np.ptp(np.nanquantile(np.maximum(profiles, 0), [0.025, 0.975], axis=0), axis=0)
    return np.maximum(spans, max(np.quantile(spans, 0.75) * 0.75, np.finfo(np.float32).eps))


def _widest_gaps(pool: PooledCenters, groups: Indices, spans: Vector) -> Matrix:
    """Between each two groups, in any marker. A gap must also show against the samples' own means, or it is drift."""
    shares = pool.counts / np.bincount(groups, pool.counts)[groups]
    means = np.stack([np.bincount(groups, shares * marker) for marker in pool.centers.T], axis=1)
    by_sample = sparse.csr_array((shares, (groups, pool.owners)), shape=(len(means), len(pool.means)))
    relative = (means - by_sample @ pool.means) / spans
    absolute = np.maximum(means, 0) / spans  # below 0 is background, however far
    products = [
        ((absolute - own_absolute) * (relative - own_relative)).max(axis=1)
        for own_absolute, own_relative in zip(absolute, relative, strict=True)
    ]
    return np.sqrt(np.maximum(products, 0))
