"""A forest's predictions for its own training samples, each from the trees that never drew it (Breiman 2001)."""

from typing import TYPE_CHECKING

import numpy as np

from vopo.arrays import Indices, Matrix, Vector
from vopo.compiled import kernel

if TYPE_CHECKING:
    from vopo.learners.forest import Forest


def out_of_bag_departures(forest: "Forest", by_feature: Matrix, rows: Indices, bags: Matrix) -> Matrix:
    """Rows x outputs: how far the leaves are from the mean of their trees' bags, or 0 if every tree drew the row.

    The leaves alone would count against a sample, because a bag without it has less of its outcome.
    """
    sums = np.zeros((len(rows), forest.outputs))
    nodes = (forest.feature, forest.left, forest.threshold, forest.value)
    _add_departures(forest.roots, *nodes, by_feature, rows.astype(np.uint32), bags, sums)
    return sums / np.maximum((bags == 0).sum(axis=0), 1)[:, None]


@kernel
def _add_departures(
    roots: Indices,
    feature: Indices,
    left: Indices,
    threshold: Vector,
    value: Matrix,
    values: Matrix,
    rows: Indices,
    bags: Matrix,
    sums: Matrix,
) -> None:
    for tree, root in enumerate(roots):
        for position in range(len(rows)):
            if bags[tree, position]:
                continue
            node = root
            while feature[node] >= 0:
                node = left[node] + (values[feature[node], rows[position]] > threshold[node])
            for output in range(value.shape[1]):
                sums[position, output] += value[node, output] - value[root, output]
