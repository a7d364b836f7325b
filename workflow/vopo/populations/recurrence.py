"""Groups of metaclusters that recur across solutions."""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from vopo.arrays import Indices, Matrix, Vector

UNGROUPED = -1
SAME = 0.5
"""Two sets of centers are the same population if they share over this much of their union."""
LEAST_SOLUTIONS = 0.1
"""The share of solutions that must find a population."""

_MOST_METACLUSTERS = 5000
_MOST_CENTERS = 40_000
_BLOCK = 20_000


def group_metaclusters(labels: Matrix, sizes: Indices, random: np.random.Generator) -> Indices:
    """Each metacluster's group, from solutions x centers of labels and each solution's number of metaclusters."""
    # every pair is compared, and by this many the groups have long settled
    solutions = max(2, np.count_nonzero(np.cumsum(sizes) <= _MOST_METACLUSTERS))
    drawn, weights = _draw_centers(labels[:solutions], random)
    shared = _shared_centers(labels[:solutions].take(drawn, axis=1), sizes[:solutions], weights)
    size = shared.diagonal()
    overlap = shared / np.maximum(size[:, None] + size - shared, 1)
    groups = np.zeros(len(size), dtype=np.intp)
    if len(size) > 1:
        groups = fcluster(linkage(squareform(1 - overlap, checks=False), "average"), SAME, "distance") - 1

    found_by = np.bincount(groups, size > 0)
    recurs = found_by >= min(max(2, LEAST_SOLUTIONS * len(sizes[:solutions])), found_by.max())
    numbers = np.where(recurs, np.cumsum(recurs) - 1, UNGROUPED)
    return np.pad(numbers[groups], (0, sizes.sum() - len(groups)), constant_values=UNGROUPED)


def nearest_group(labels: Matrix, sizes: Indices, groups: Indices) -> Indices:
    """For each center, the group of whose metaclusters the largest share holds it, or UNGROUPED if none does.

    Going by share, a rare group that few solutions find keeps its centers from the large one that the rest put them in.
    """
    grouped = np.flatnonzero(groups != UNGROUPED)
    votes = sparse.csr_array(
        (1 / np.bincount(groups[grouped])[groups[grouped]], (grouped, groups[grouped] + 1)),
        shape=(len(groups), groups.max() + 2),
    )
    blocks = (memberships(labels[:, start : start + _BLOCK], sizes) for start in range(0, labels.shape[1], _BLOCK))
    return np.concatenate([(block @ votes).toarray().argmax(axis=1) - 1 for block in blocks])


def memberships(labels: Matrix, sizes: Indices) -> sparse.csr_array:
    """Centers x the metaclusters of all solutions."""
    columns = (labels.T + (np.cumsum(sizes) - sizes)).ravel()
    starts = np.arange(0, len(columns) + 1, len(labels))
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(labels.shape[1], sizes.sum()))


def recurrence(table: Matrix) -> Vector:
    """Whether one solution finds each population, from its metaclusters x populations table of centers.

    It does if the metaclusters that lie mostly within the population are, together, the SAME as it.
    """
    within = table > table.sum(axis=1, keepdims=True) / 2
    shared = (table * within).sum(axis=0)
    claimed = table.sum(axis=1) @ within
    return shared > SAME * (claimed + table.sum(axis=0) - shared)


def _shared_centers(labels: Matrix, sizes: Indices, weights: Vector) -> Matrix:
    """Metaclusters x metaclusters: the weight of the centers that both hold."""
    spans = [slice(end - size, end) for end, size in zip(np.cumsum(sizes), sizes, strict=True)]
    shared = np.empty((sizes.sum(), sizes.sum()), np.float32)
    weights = weights.astype(np.float64)  # once, or every count would
    width = int(sizes.max())
    for one, rows in enumerate(spans):
        row_starts = labels[one].astype(np.intp) * width
        for other, columns in enumerate(spans[: one + 1]):
            table = np.bincount(row_starts + labels[other], weights, sizes[one] * width).reshape(-1, width)
            shared[rows, columns] = table[:, : sizes[other]]
            shared[columns, rows] = shared[rows, columns].T
    return shared


def _draw_centers(labels: Matrix, random: np.random.Generator) -> tuple[Indices, Vector]:
    """Enough centers to measure overlaps by, more from small metaclusters, and how many each stands for."""
    rarity = sum(1 / np.bincount(solution)[solution] for solution in labels)
    chance = np.minimum(_MOST_CENTERS * rarity / np.sum(rarity), 1)
    drawn = np.flatnonzero(random.random(len(chance)) < chance)
    return drawn, (1 / chance[drawn]).astype(np.float32)
