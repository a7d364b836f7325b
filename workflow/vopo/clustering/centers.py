"""One sample reduced to its centers, which is all that later stages see of it."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.cells.cleaning.views import GateViews
from vopo.cells.load import load_cells
from vopo.cells.reading import Reading
from vopo.clustering.others import cluster_sample

_BLOCK = 8192
DROPPED = -1


@dataclass(frozen=True)
class SampleCenters:
    centers: Matrix
    counts: Vector
    examples: Matrix
    """A random cell of each center. Weighted by `counts` they sample the cells without bias, rare ones included."""
    mean: Vector
    deviation: Vector
    medians: Matrix = field(default_factory=lambda: np.empty((0, 0), np.float32), kw_only=True)
    """Of each center's cells, if they were asked for. Functional features are then made from these."""


@dataclass(frozen=True)
class FileRecord:
    """What became of a file's events."""

    counts: Vector
    outside_population: int
    non_finite: int
    gated_out: int
    removed: Vector
    """By each step of the clean-up."""
    sha256: str


@dataclass(frozen=True)
class ClusteredFile(SampleCenters, FileRecord, GateViews):
    labels: Indices
    """Each event's center, or DROPPED."""


def cluster_file(path: Path, reading: Reading, *, sha256: str = "", **clustering: Any) -> ClusteredFile:
    cells = load_cells(path, reading)
    sample, cell_labels = find_centers(cells.values, **clustering)
    labels = np.full(cells.events, DROPPED, dtype=np.int16)
    labels[cells.rows] = cell_labels
    return ClusteredFile(
        **vars(sample),
        **vars(cells.views),
        labels=labels,
        outside_population=cells.outside_population,
        non_finite=cells.non_finite,
        gated_out=cells.gated_out,
        removed=cells.removed,
        sha256=sha256,
    )


def find_centers(
    cells: Matrix, *, method: str, centers: int, standardise: bool, seed: int, medians: bool = False
) -> tuple[SampleCenters, Indices]:
    """Cluster one sample, and give each cell's center. To save a copy, `standardise` overwrites `cells`."""
    mean, deviation = mean_and_deviation(cells)
    if standardise:
        cells -= mean
        cells /= deviation
    found = cluster_sample(cells, method=method, centers=centers, seed=seed)

    shuffled = random_stream(seed, "examples").permutation(len(cells))
    chosen = np.empty(len(found.centers), dtype=np.intp)
    chosen[found.labels[shuffled]] = shuffled

    positions, examples = found.centers.astype(np.float32), cells[chosen]
    if standardise:
        positions, examples = positions * deviation + mean, examples * deviation + mean
    sample = SampleCenters(positions, found.counts, examples, mean, deviation)
    if medians:
        middles = center_medians(cells, found.labels)
        sample = replace(sample, medians=middles * deviation + mean if standardise else middles)
    return sample, found.labels


def center_medians(cells: Matrix, labels: Indices) -> Matrix:
    members = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
    return np.array([np.median(cells[rows], axis=0) for rows in members])


def mean_and_deviation(points: Matrix) -> tuple[Vector, Vector]:
    """Per column and without a copy. A constant column's deviation is given as 1, so that one may divide by it."""
    origin = points[0].astype(np.float64)
    sums, squares = np.zeros((2, points.shape[1]))
    for start in range(0, len(points), _BLOCK):
        block = points[start : start + _BLOCK] - origin
        sums += np.einsum("ij->j", block)
        squares += np.einsum("ij,ij->j", block, block)
    offset = sums / len(points)
    deviation = np.sqrt(np.maximum(squares / len(points) - offset**2, 0))
    return (origin + offset).astype(np.float32), np.where(deviation > 0, deviation, 1).astype(np.float32)
