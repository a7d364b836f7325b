"""From the ensemble's thousands of overlapping metaclusters to a few populations that hold every cell once."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.clustering.kmeans import nearest_center
from vopo.clustering.pool import Pool, PooledCenters
from vopo.clustering.settings import Cohort
from vopo.clustering.solutions import FittedSolution, Solution
from vopo.populations.lookalikes import join_lookalikes, marker_spans
from vopo.populations.naming import draft_names, identify
from vopo.populations.records import Populations
from vopo.populations.recurrence import LEAST_SOLUTIONS, UNGROUPED, group_metaclusters, nearest_group, recurrence

FEWEST_CELLS = 5
"""A state marker's mean over fewer cells is left missing."""

_CRUMB = 0.25  # of the mean population's centers


def find_populations(pool: Pool, solutions: Sequence[FittedSolution], cohort: Cohort, *, seed: int) -> Populations:
    labels = np.stack([solution.labels for solution in solutions])
    sizes = _sizes(solutions)
    metacluster_profiles = np.vstack(
        [median_profiles(pool, row, size, draws=201) for row, size in zip(labels, sizes, strict=True)]
    )
    spans = marker_spans(metacluster_profiles)

    groups = group_metaclusters(labels, sizes, random_stream(seed, "populations"))
    center_groups = _assign(pool, labels, sizes, groups, metacluster_profiles)
    joined = join_lookalikes(pool, center_groups, spans)
    groups = np.where(np.isin(groups, _lasting_groups(labels, sizes, center_groups, joined)), groups, UNGROUPED)

    center_groups = _assign(pool, labels, sizes, groups, metacluster_profiles)
    center_shares = pool.counts / np.bincount(pool.owners, pool.counts)[pool.owners]
    shares = np.bincount(joined[center_groups], center_shares, len(joined))
    group_populations = np.argsort(np.argsort(-shares, kind="stable"))[joined]
    assigned = group_populations[center_groups]
    count = int(np.count_nonzero(shares))

    tables = [_cross(row, assigned, (size, count)) for row, size in zip(labels, sizes, strict=True)]
    profiles = median_profiles(pool, assigned, count, draws=5001)
    names = draft_names(profiles, np.bincount(assigned, center_shares), spans, cohort.markers, cohort.state)
    cells, state_means = _cells_and_means(pool, assigned, count, cohort.state)
    return Populations(
        samples=cohort.samples,
        markers=cohort.markers,
        state=np.array(cohort.state, dtype=np.intp),
        ids=identify(names),
        drafted_names=names,
        profiles=profiles,
        similarity_order=_similarity_order(profiles),
        recurrence=np.mean([recurrence(table) for table in tables], axis=0),
        cells=cells.sum(axis=1).astype(np.int64),
        frequency=cells / cells.sum(axis=1, keepdims=True),
        state_means=state_means,
        labels=assigned.astype(np.int16),
        metacluster_populations=np.vstack(tables).argmax(axis=1),
        metacluster_profiles=metacluster_profiles,
        metacluster_groups=groups,
        group_populations=group_populations,
    )


def place_sample(sample: PooledCenters, solutions: Sequence[Solution], populations: Populations) -> Indices:
    """The population of each center of a sample that was kept out, by the rule that placed the others."""
    labels = np.stack([solution.place(sample) for solution in solutions])
    groups = _assign(
        sample, labels, _sizes(solutions), populations.metacluster_groups, populations.metacluster_profiles
    )
    return populations.group_populations[groups]


def draw_cells(pool: Pool, labels: Indices, clusters: int, *, draws: int) -> Matrix:
    """Clusters x draws x markers: example cells, drawn in proportion to their counts. NaN for an empty cluster."""
    order = np.argsort(labels, kind="stable")
    cells = np.bincount(labels, pool.counts, clusters)
    places = (np.cumsum(cells) - cells)[:, None] + cells[:, None] * (np.arange(draws) + 0.5) / draws
    drawn = pool.examples[order[np.searchsorted(np.cumsum(pool.counts[order]), places)]]
    drawn[cells == 0] = np.nan
    return drawn


def median_profiles(pool: Pool, labels: Indices, clusters: int, *, draws: int) -> Matrix:
    """The number of draws is odd, so that the median is the middle one."""
    by_marker = np.ascontiguousarray(draw_cells(pool, labels, clusters, draws=draws).mT)
    by_marker.sort()  # vectorised, and so far quicker than np.median
    return by_marker[..., draws // 2].copy()


def _similarity_order(profiles: Matrix) -> Indices:
    if len(profiles) == 1:
        return np.arange(1)
    return leaves_list(linkage(profiles, "average", optimal_ordering=True))


def _lasting_groups(labels: Matrix, sizes: Indices, center_groups: Indices, joined: Indices) -> Indices:
    """All but the crumbs: populations of a few odd centers, which hardly any solution sets apart."""
    assigned = joined[center_groups]
    centers = np.bincount(assigned)
    tables = (_cross(row, assigned, (size, len(centers))) for row, size in zip(labels, sizes, strict=True))
    recurs = np.mean([recurrence(table) for table in tables], axis=0) >= LEAST_SOLUTIONS
    lasts = recurs | (centers >= _CRUMB * centers.mean())
    return np.unique(center_groups[lasts[assigned]])


def _assign(pool: PooledCenters, labels: Matrix, sizes: Indices, groups: Indices, profiles: Matrix) -> Indices:
    """Each center's group. One that no recurring metacluster holds goes with the nearest that does recur."""
    found = nearest_group(labels, sizes, groups)
    strays = np.flatnonzero(found == UNGROUPED)
    grouped = np.flatnonzero(groups != UNGROUPED)
    if len(strays):
        found[strays] = groups[grouped[nearest_center(pool.centers[strays], profiles[grouped])]]
    return found


def _sizes(solutions: Sequence[Solution]) -> Indices:
    return np.array([len(solution.centers) for solution in solutions])


def _cross(rows: Indices, columns: Indices, shape: tuple[int, int], weights: Vector | None = None) -> Matrix:
    return np.bincount(np.ravel_multi_index((rows, columns), shape), weights, shape[0] * shape[1]).reshape(shape)


def _cells_and_means(pool: Pool, labels: Indices, count: int, state: Sequence[int]) -> tuple[Matrix, Matrix]:
    shape = (len(pool.means), count)
    cells = _cross(pool.owners, labels, shape, pool.counts)
    totals = np.empty((*shape, len(state)))
    for place, marker in enumerate(state):
        totals[..., place] = _cross(pool.owners, labels, shape, pool.counts * pool.centers[:, marker])
    return cells, totals / np.where(cells >= FEWEST_CELLS, cells, np.nan)[..., None]
