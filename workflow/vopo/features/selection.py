"""Selection of metaclusters by Laplacian score (He, Cai and Niyogi 2005), which never sees an outcome."""

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from vopo.arrays import Indices, Matrix, Vector

NEIGHBOURS = 10
KERNEL_WIDTH = 5


def select_metaclusters(frequency: Matrix, solutions: Indices, *, keep: int, selection: str) -> Indices:
    """Up to `keep` varying metaclusters of each solution, in their own order."""
    selected = []
    for solution in np.unique(solutions):
        varying = np.flatnonzero(solutions == solution)
        varying = varying[np.ptp(frequency[:, varying], axis=0) > 0]
        if len(varying) > keep:
            largest_first = varying[np.argsort(-laplacian_scores(frequency[:, varying]), kind="stable")]
            largest = keep if selection == "largest" else _turn_of_largest(solution, keep)
            smallest = keep - largest
            varying = np.concatenate([largest_first[:largest], largest_first[len(varying) - smallest :]])
        selected.append(np.sort(varying))
    return np.concatenate(selected)


def _turn_of_largest(solution: int, keep: int) -> int:
    """How many of a solution's metaclusters are kept for the largest scores, and not for the smallest.

    Rare populations have the largest, and those that shape the graph the smallest. Either may be the signal, so the
    solutions take three turns, which each of two alternating views then gets.
    """
    return (keep, 0, (keep + 1) // 2)[solution % 3]


def laplacian_scores(features: Matrix) -> Vector:
    """f'Lf / f'Df for each column f, centred by its degree-weighted mean."""
    weights = sample_graph(features)
    degrees = weights.sum(axis=1)
    centred = features - np.average(features, axis=0, weights=degrees)
    return 1 - (centred * (weights @ centred)).sum(axis=0) / (degrees @ centred**2)


def sample_graph(features: Matrix) -> csr_array:
    """Heat-kernel weights between samples of which either is among the other's nearest."""
    samples = len(features)
    distances, nearest = KDTree(features).query(features, k=min(NEIGHBOURS + 1, samples))
    own = np.broadcast_to(np.arange(samples)[:, None], nearest.shape)
    edges = nearest != own
    weights = csr_array(
        (np.exp(-(distances[edges] ** 2) / KERNEL_WIDTH), (own[edges], nearest[edges])), shape=(samples, samples)
    )
    return weights.maximum(weights.T)
