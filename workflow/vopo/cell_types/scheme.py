"""Finding a cohort's cell types, and sorting any sample's centers into them."""

from dataclasses import replace

import numpy as np

from vopo.arrays import Indices
from vopo.cell_types.records import DraftTypes, Scheme
from vopo.clustering.kmeans import cluster_cells, nearest_center
from vopo.clustering.pool import Pool, PooledCenters
from vopo.clustering.settings import Cohort
from vopo.populations.lookalikes import join_lookalikes, marker_spans
from vopo.populations.naming import draft_names
from vopo.populations.profiles import median_profiles


def find_types(pool: Pool, cohort: Cohort, *, seed: int) -> DraftTypes:
    columns = np.setdiff1d(np.arange(len(cohort.markers)), cohort.state)
    columns = columns if len(columns) else np.arange(len(cohort.markers))
    narrow = replace(pool, centers=pool.centers[:, columns], means=pool.means[:, columns])
    centroids = cluster_cells(narrow.centers, 30, seed).centers
    nearest = nearest_center(narrow.centers, centroids)
    centroids = centroids[np.unique(nearest)]
    nearest = nearest_center(narrow.centers, centroids)
    spans = marker_spans(centroids)
    scheme = Scheme(columns, centroids, join_lookalikes(narrow, nearest, spans))
    labels = sort_centers(pool, scheme)
    count = labels.max() + 1
    profiles = median_profiles(pool, labels, count, draws=1001)[:, columns]
    names = draft_names(profiles, np.bincount(labels), spans, [cohort.markers[each] for each in columns], [])
    blank = np.zeros((count, len(cohort.markers)))
    return DraftTypes(scheme, labels, names, names, np.ones(count, bool), names, blank, blank + np.nan)


def sort_centers(pool: PooledCenters, scheme: Scheme) -> Indices:
    return scheme.centroid_leaves[nearest_center(pool.centers[:, scheme.columns], scheme.centroids)]
