"""A sample's centers, found again from a random part of its cells."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from vopo.arrays import Indices, Matrix, random_stream
from vopo.cells.load import load_cells
from vopo.cells.reading import Reading
from vopo.clustering.centers import DROPPED, ClusteredFile, SampleCenters, find_centers
from vopo.clustering.settings import Clustering


def choose_cells(count: int, limit: int, seed: int) -> Indices:
    """Up to `limit` of `count` positions, in rising order."""
    return np.sort(random_stream(seed, "thinning", count).choice(count, min(limit, count), replace=False))


def thinned_centers(
    path: Path, reading: Reading, clustered: ClusteredFile, pooled: Matrix, clustering: Clustering, limit: int
) -> SampleCenters:
    """`pooled` holds the file's centers as the pool has them. If they were moved there, each cell follows its own."""
    events = np.flatnonzero(clustered.labels != DROPPED)
    cells = load_cells(path, reading, events[choose_cells(len(events), limit, clustering.seed)])
    moved = cells.values + (pooled - clustered.centers)[clustered.labels[cells.rows]]
    return find_centers(moved, **asdict(clustering))[0]
