"""The loop that corrects cells. A cell's result depends on that cell alone."""

import numpy as np

from vopo.arrays import Matrix, Vector
from vopo.compiled import reordering_kernel

# A cell is blended between the types whose squared distances are within this of the nearest's.
_BLENDED_WITHIN = np.float32(8)


def shifted(cells: Matrix, centers: Matrix, relevance: Vector, low: Vector, high: Vector, shifts: Matrix) -> Matrix:
    """Add to each value the curve of its cell's type. Between types the curves are blended, so no edge appears."""
    types, markers, nodes = shifts.shape
    if cells.shape[1:] != (markers,):
        raise ValueError(f"The correction is for {markers} markers, and the cells have the shape {cells.shape}.")
    corrected = np.array(cells, np.float32, order="C")
    _shift(
        corrected,
        np.array(centers, np.float32, order="C"),
        np.array(relevance, np.float32),
        np.array(low, np.float32),
        np.array((nodes - 1) / (high - low), np.float32),
        np.array(shifts, np.float32, order="C"),
        np.empty(types, np.float32),
        np.empty(markers, np.uint32),
        np.empty(markers, np.float32),
    )
    return corrected


@reordering_kernel
def _shift(
    cells: Matrix,
    centers: Matrix,
    relevance: Vector,
    low: Vector,
    density: Vector,
    shifts: Matrix,
    weights: Vector,
    nodes: Vector,
    beyond: Vector,
) -> None:
    types, markers, node_count = shifts.shape
    zero = np.float32(0)
    last = np.float32(node_count - 1)
    for cell in range(len(cells)):
        for kind in range(types):
            distance = zero
            for marker in range(markers):
                gap = (cells[cell, marker] - centers[kind, marker]) * relevance[marker]
                distance += gap * gap
            weights[kind] = distance
        for marker in range(markers):
            position = (cells[cell, marker] - low[marker]) * density[marker]
            position = min(position, last) if position > zero else zero
            nodes[marker] = np.int32(min(position, last - np.float32(1)))
            beyond[marker] = position - np.float32(nodes[marker])

        nearest = weights[0]
        for kind in range(types):
            nearest = min(nearest, weights[kind])
        total = zero
        for kind in range(types):
            closeness = max(_BLENDED_WITHIN - (weights[kind] - nearest), zero)
            weights[kind] = closeness * closeness
            total += weights[kind]

        for kind in range(types):
            if weights[kind] > zero:
                share = weights[kind] / total
                for marker in range(markers):
                    before = shifts[kind, marker, nodes[marker]]
                    after = shifts[kind, marker, nodes[marker] + np.uint32(1)]
                    cells[cell, marker] += share * (before + beyond[marker] * (after - before))
