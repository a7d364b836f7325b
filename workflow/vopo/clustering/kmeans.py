"""k-means for the two stages of VoPo: a sample's cells into many centers, and all centers into a few metaclusters."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.clustering.kernels import sum_by_label
from vopo.clustering.partition import Partition, spread_seeds
from vopo.errors import InputError

LARGEST_VALUE = 1e15  # squared distances must fit in float32


@dataclass(frozen=True)
class Clustering:
    """Each center is the mean of the `counts` cells that have its row number as their label."""

    centers: Matrix
    counts: Vector
    labels: Indices


def cluster_cells(cells: ArrayLike, centers: int = 1000, seed: int = 0) -> Clustering:
    """Reduce one sample's cells to centers by k-means: the first step of VoPo (Stanley et al. 2020).

    The centers start from a subset of the cells and are then refined on all of them. Cells try only the centers around
    them, so one on a border may carry the label of its second nearest.

    Parameters
    ----------
    cells
        Cells x markers, as an array or a data frame of finite numbers. They are clustered as they are, so transform
        them first, for example by arcsinh. They are not changed, and a C-ordered float32 array is not copied.
    centers
        How many centers to find. With fewer distinct cells than that, each is a center.
    seed
        The same cells and seed give the same result.

    Returns
    -------
    Clustering
        `centers` is centers x markers, as float32. `labels` gives each cell's row in it, and `counts` each center's
        number of cells, which is never 0. Each center is the mean of its cells.

    Raises
    ------
    InputError
        If `cells` is no matrix of finite numbers, or `centers` is below 1.

    Examples
    --------
    >>> import numpy as np
    >>> from vopo import cluster_cells
    >>> counts = np.random.default_rng(0).poisson(20, size=(5000, 10))
    >>> found = cluster_cells(np.arcsinh(counts / 5), centers=100)
    >>> found.centers.shape, int(found.counts.sum())
    ((100, 10), 5000)
    """
    points = as_points(cells)
    if centers < 1:
        raise InputError(f"centers must be at least 1, not {centers}.")
    random = random_stream(seed, "cluster cells")
    sample = _sample(points, 50 * max(centers, 1000), random)  # with about 25 cells of a population of 0.05%
    partition = Partition.around(sample, sample[:1])
    partition.add_centers(centers, random)
    partition.refine(steps=5)
    partition = partition.extended_to(points)
    partition.refine(steps=4)
    partition.add_centers(centers, random)  # in place of any that were left empty
    return clustering_from_labels(points, partition.labels)


def metacluster_centers(points: Matrix, clusters: int, seed: int) -> Matrix:
    """The centers that k-means reaches from one random start, first on a sample and then on every point."""
    points = as_points(points)
    random = random_stream(seed, "metacluster")
    sample = _sample(points, 800 * clusters, random)
    partition = Partition.around(sample, spread_seeds(sample, clusters, random))
    partition.refine(steps=30)
    partition = Partition.around(points, partition.means())
    partition.refine(steps=8)
    partition.add_centers(clusters, random)
    return clustering_from_labels(points, partition.labels).centers


def nearest_center(points: Matrix, centers: Matrix) -> Indices:
    """The row of `centers` nearest to each point, or the first of several as near."""
    points = as_points(points)
    centers = as_points(centers)
    if points.shape[1] != centers.shape[1]:
        raise InputError(f"The cells have {points.shape[1]} markers, but the centers have {centers.shape[1]}.")
    return Partition.around(points, centers).labels


def clustering_from_labels(points: Matrix, labels: Indices) -> Clustering:
    """The means of labelled points, numbered without the labels that no point has."""
    labels = labels.astype(np.int32, copy=False)
    sums, counts = sum_by_label(points, labels, int(labels.max()) + 1)
    used = counts > 0
    means = (sums[used] / counts[used, None]).astype(np.float32)
    return Clustering(means, counts[used], (np.cumsum(used, dtype=np.int32) - 1)[labels])


def as_points(cells: ArrayLike) -> Matrix:
    """The cells as the kernels need them, copied only if they are not so already."""
    try:
        points = np.asarray(cells, np.float32, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"The cells must all be numbers ({error}). Keep only the markers' columns.") from None
    if points.ndim != 2 or points.size == 0:
        raise InputError(f"The cells must be a matrix of at least one cell by one marker, not of shape {points.shape}.")
    if not -LARGEST_VALUE < points.min() <= points.max() < LARGEST_VALUE:
        row, column = np.argwhere(~(np.abs(points) < LARGEST_VALUE))[0]
        raise InputError(
            f"The cells hold {points[row, column]:g} at row {row}, column {column} (counting from 0). "
            f"Values must be finite and smaller than {LARGEST_VALUE:g}: drop such cells, or transform the marker."
        )
    return points


def _sample(points: Matrix, size: int, random: np.random.Generator) -> Matrix:
    return points[random.choice(len(points), min(size, len(points)), replace=False)]
