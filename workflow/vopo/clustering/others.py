"""The choice of clusterer for both stages: k-means, or the FlowSOM and PhenoGraph that the paper also shows."""

from math import ceil, isqrt
from random import Random

import numpy as np

from vopo.arrays import Indices, Matrix, random_stream
from vopo.clustering.kmeans import Clustering, as_points, cluster_cells, clustering_from_labels, metacluster_centers
from vopo.errors import InputError, import_extra

NEIGHBOURS = 30
LARGEST_METACLUSTER_GRAPH = 30_000


def cluster_sample(cells: Matrix, *, method: str, centers: int, seed: int) -> Clustering:
    """Cluster one sample's cells. FlowSOM may leave fewer centers than asked for, and Leiden finds its own number."""
    if method == "kmeans":
        return cluster_cells(cells, centers, seed)
    points = as_points(cells)
    random = random_stream(seed, method)
    if method == "flowsom":
        return clustering_from_labels(points, _flowsom(points, centers, random))
    if method == "leiden":
        return clustering_from_labels(points, _leiden(points, random))
    raise InputError(f'The clustering method must be kmeans, flowsom or leiden, not "{method}".')


def metacluster(points: Matrix, *, method: str, clusters: int, seed: int) -> Matrix:
    """The centers of one solution."""
    if method == "kmeans":
        return metacluster_centers(points, clusters, seed)
    if method == "leiden":
        # One graph gives nearly the same communities from any start, and costs the square of its size.
        size = min(ceil(0.8 * len(points)), LARGEST_METACLUSTER_GRAPH)
        points = random_stream(seed, "leiden graph").choice(points, size, replace=False)
    return cluster_sample(points, method=method, centers=clusters, seed=seed).centers


def _flowsom(points: Matrix, nodes: int, random: np.random.Generator) -> Indices:
    """Each point's node in a self-organising map, on the squarest grid with that many."""
    models = import_extra("flowsom.models", "flowsom")
    if len(points) <= nodes:
        return np.unique(points, axis=0, return_inverse=True)[1]
    rows = max(side for side in range(1, isqrt(nodes) + 1) if nodes % side == 0)
    return models.SOMEstimator(xdim=nodes // rows, ydim=rows, seed=int(random.integers(2**31))).fit(points).labels_


def _leiden(points: Matrix, random: np.random.Generator) -> Indices:
    """Each point's community in the graph of nearest neighbours, weighted by the neighbours that both ends share."""
    from sklearn.neighbors import kneighbors_graph

    igraph = import_extra("igraph", "leiden")
    count = min(NEIGHBOURS, len(points))
    near = kneighbors_graph(points, count, include_self=True)
    edges = (near + near.T).tocoo()
    ends = np.column_stack([edges.row, edges.col])[edges.row < edges.col]
    blocks = np.array_split(ends, 1 + len(ends) // 100_000)
    shared = np.concatenate([near[block[:, 0]].multiply(near[block[:, 1]]) @ np.ones(len(points)) for block in blocks])
    igraph.set_random_number_generator(Random(int(random.integers(2**31))))
    graph = igraph.Graph(len(points), ends)
    return np.array(graph.community_leiden("modularity", weights=shared / (2 * count - shared)).membership)
