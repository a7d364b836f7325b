"""Types for cells that the rules do not know, such as a tumour's."""

from collections.abc import Sequence

import numpy as np

from vopo.arrays import Indices
from vopo.cell_types.scheme import Centroids
from vopo.clustering.kmeans import nearest_center
from vopo.clustering.pool import Pool
from vopo.populations.lookalikes import join_lookalikes, marker_spans
from vopo.populations.naming import draft_names
from vopo.populations.profiles import median_profiles, prototypes

MOST_TYPES = 10


def divide_unnamed(
    pool: Pool, rows: Indices, columns: Sequence[int], markers: Sequence[str], *, seed: int
) -> tuple[Centroids, list[str]]:
    """k-means on the type markers of these centers, with look-alikes joined. The types run from the largest."""
    own = Pool(
        centers=pool.centers[rows][:, columns],
        counts=pool.counts[rows],
        owners=pool.owners[rows],
        means=pool.means[:, columns],
        deviations=pool.deviations[:, columns],
        examples=pool.examples[rows][:, columns],
    )
    centers = prototypes(own.centers, own.counts, MOST_TYPES, seed=seed)
    held, nearest = np.unique(nearest_center(own.centers, centers), return_inverse=True)
    spans = marker_spans(own.centers)
    joined = join_lookalikes(own, nearest, spans)
    leaves = np.argsort(np.argsort(-np.bincount(joined[nearest], own.counts), kind="stable"))[joined]
    sizes = np.bincount(leaves[nearest], own.counts)
    profiles = median_profiles(own, leaves[nearest], len(sizes), draws=1001)
    # graded as state markers are, since no threshold stands behind the words
    names = draft_names(profiles, sizes, spans, [markers[column] for column in columns], range(len(columns)))
    return Centroids(np.array(columns), centers[held], leaves), names
