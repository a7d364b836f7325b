"""Whether a type would be the same cells if someone else had drawn the gates."""

from dataclasses import replace

import numpy as np

from vopo.arrays import Indices, Vector, random_stream
from vopo.cell_types.drafts import DraftTypes
from vopo.cell_types.scheme import Node, sort_centers
from vopo.clustering.pool import PooledCenters
from vopo.populations.profiles import center_shares, cross
from vopo.populations.recurrence import SAME

REDRAWINGS = 20
SCATTER = 0.1
"""A redrawn threshold's standard deviation, as a share of the way from negative cells to positive ones."""

_MOST_CENTERS = 20_000


def steadiness(pool: PooledCenters, draft: DraftTypes, leaf_types: Indices, *, seed: int) -> Vector:
    """For each type, the share of redrawings in which it is the SAME set of cells."""
    random = random_stream(seed, "redrawn gates")
    rows = random.permutation(len(pool.counts))[:_MOST_CENTERS]
    values = pool.centers[rows]
    weights = center_shares(pool)[rows]
    types = leaf_types[draft.labels[rows]]
    count = leaf_types.max() + 1
    is_same = []
    for moves in random.normal(0, SCATTER, (REDRAWINGS, values.shape[1])):
        redrawn = leaf_types[sort_centers(values, draft.doubts[rows], _moved(draft.scheme.root, moves))]
        table = cross(types, redrawn, (count, count), weights)
        is_same.append(table.diagonal() > SAME * (table.sum(axis=0) + table.sum(axis=1) - table.diagonal()))
    return np.mean(is_same, axis=0)


def _moved(node: Node, moves: Vector) -> Node:
    gates = [
        replace(gate, tests=[replace(test, cut=test.cut.moved(moves[test.column])) for test in gate.tests])
        for gate in node.gates
    ]
    return Node(gates, {name: _moved(child, moves) for name, child in node.children.items()}, node.rest)
