"""The broad cell types that all batches share, and where each lies in one batch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.clustering.centers import mean_and_deviation
from vopo.clustering.kmeans import clustering_from_labels, nearest_center
from vopo.clustering.partition import Partition, spread_seeds

TYPES = 10
MOST_STRETCH = 3.0
# Broad types show in few cells, and need no exact borders.
_CELLS = 3000
_FEWEST_CELLS = 5
_STEPS = 6
_ROUNDS = 3
_MOST_WEIGHT = 5.0


@dataclass(frozen=True)
class BroadTypes:
    """In the average batch."""

    centers: Matrix
    """Types x markers."""
    shares: Vector
    mean: Vector
    deviation: Vector
    relevance: Vector
    """What each marker's differences are multiplied by when a cell is typed: 0 for one that defines no type."""


@dataclass(frozen=True)
class LocatedTypes:
    """In one batch's uncorrected values."""

    centers: Matrix
    relevance: Vector

    def of(self, cells: Matrix) -> Indices:
        return nearest_center(cells * self.relevance, self.centers * self.relevance)


def find_types(batches: Sequence[Matrix], defining: Sequence[int], seed: int) -> BroadTypes:
    """k-means on the `defining` markers, with every batch standardised first, so that no type is just one batch."""
    batches = [_thinned(cells, _CELLS) for cells in batches]
    moments = np.array([mean_and_deviation(cells) for cells in batches])
    mean, deviation = np.median(moments, axis=0)
    drawn = [_thinned(cells, _CELLS // len(batches) + 1) for cells in batches]
    pooled = np.concatenate(
        [
            mean + (cells - own_mean) * _stretch(deviation, own_deviation)
            for cells, (own_mean, own_deviation) in zip(drawn, moments, strict=True)
        ]
    )
    is_defining = np.isin(np.arange(len(mean)), defining).astype(np.float32)
    points = pooled * is_defining
    partition = Partition.around(points, spread_seeds(points, TYPES, random_stream(seed, "broad types")))
    partition.refine(steps=_STEPS)
    found = clustering_from_labels(points, partition.labels)
    # models keep these, and must not keep a cell
    centers = found.centers[found.counts >= min(_FEWEST_CELLS, found.counts.max())]
    labels = nearest_center(points, centers)
    shares = np.bincount(labels, minlength=len(centers)) / len(labels)
    # distances then count in deviations of a marker within a type
    within = np.sqrt(np.square(points - centers[labels]).sum(axis=1).mean() / len(defining))
    return BroadTypes(centers, shares, mean, deviation, is_defining / np.float32(within or 1))


def locate_types(types: BroadTypes, cells: Matrix) -> LocatedTypes:
    """Move and stretch each marker until the batch, if it had the average share of each type, is like the average.

    Matching the plain means would take a batch with more monocytes for one with brighter CD14.
    """
    cells = _thinned(cells, _CELLS)
    located = _matched(types, cells, np.ones(len(cells)))
    for _ in range(_ROUNDS):
        labels = located.of(cells)
        shares = np.bincount(labels, minlength=len(types.shares)) / len(cells)
        weights = np.minimum(types.shares[labels] / shares[labels], _MOST_WEIGHT)
        located = _matched(types, cells, weights)
    return located


def _thinned(cells: Matrix, most: int) -> Matrix:
    return cells[np.linspace(0, len(cells), min(most, len(cells)), endpoint=False).astype(np.intp)]


def _matched(types: BroadTypes, cells: Matrix, weights: Vector) -> LocatedTypes:
    shares = (weights / weights.sum()).astype(np.float32)
    mean = np.einsum("i,ij->j", shares, cells)
    deviation = np.sqrt(np.einsum("i,ij->j", shares, np.square(cells - mean)))
    stretch = _stretch(types.deviation, deviation)
    centers = mean + (types.centers - types.mean) / stretch
    return LocatedTypes(centers.astype(np.float32), (types.relevance * stretch).astype(np.float32))


def _stretch(wanted: Vector, deviation: Vector) -> Vector:
    """Limited, or the noise of a failed stain would come to define the types."""
    return np.maximum(wanted / np.maximum(deviation, wanted / MOST_STRETCH), 1 / MOST_STRETCH)
