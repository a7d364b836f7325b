"""Time the k-means and forest kernels beside faiss and scikit-learn, on one thread."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import faiss
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import pairwise_distances_argmin, roc_auc_score
from threadpoolctl import threadpool_info, threadpool_limits

from vopo import RandomForest, cluster_cells, read_fcs
from vopo.arrays import Indices, Matrix
from vopo.clustering.kmeans import metacluster_centers, nearest_center

CELLS = 325_000
CENTERS = 1000
Row = dict[str, Any]


def measure(real_cells: Path | None) -> list[Row]:
    """A row per comparison. `real_cells` is a mass cytometry cohort's folder, with fcs/ and panel.tsv."""
    with threadpool_limits(1):
        rows = [
            compare_clustering("simulated", simulate_cells(CELLS, 35), "8x", rare=True),
            compare_clustering("simulated", simulate_cells(CELLS, 8), "1x"),
            compare_clustering("simulated", simulate_cells(CELLS, 50), "1x"),
        ]
        if real_cells:
            rows.append(compare_clustering("real", pool_cohort(real_cells), "1x"))
        return [*rows, compare_metaclustering(), compare_forest(62, "100x"), compare_forest(331, "15x")]


def simulate_cells(cells: int, markers: int, seed: int = 0) -> Matrix:
    """Ion counts, often 0, of 30 overlapping populations of unequal size. The first 0.05% are a lineage apart."""
    random = np.random.default_rng(seed)
    lineages = (random.random((7, markers)) < 0.35) * random.uniform(3, 6, (7, markers)) - 0.5
    profiles = lineages[[0, *random.integers(1, 7, 29)]] + random.normal(0, 0.7, (30, markers))
    population = random.choice(np.arange(1, 30), cells, p=random.dirichlet(np.full(29, 0.7)))
    population[: cells // 2000] = 0
    gradients = random.normal(size=(cells, 3)) @ random.normal(0, 0.25, (3, markers))
    counts = random.poisson(np.exp(profiles[population] + gradients + random.normal(0, 0.35, (cells, markers))))
    return np.arcsinh(counts / 5).astype(np.float32)


def pool_cohort(folder: Path) -> Matrix:
    channels = pd.read_csv(folder / "panel.tsv", sep="\t").query("role != 'ignore'")["channel"]
    events = pd.concat(read_fcs(path)[channels] for path in sorted(folder.glob("fcs/*.fcs")))
    return np.ascontiguousarray(np.arcsinh(events / 5), np.float32)


def compare_clustering(kind: str, cells: Matrix, target: str, *, rare: bool = False) -> Row:
    peer: Any = faiss.Kmeans(cells.shape[1], CENTERS, niter=10, max_points_per_centroid=len(cells))
    seconds, found = fastest(3, cluster_cells, cells, CENTERS)
    peer_seconds, _ = fastest(2, peer.train, cells)
    one_pass, _ = fastest(2, nearest_center, cells, found.centers)
    error = squared_error(cells, found.centers, found.labels) / squared_error(cells, peer.centroids)
    quality = f"squared error {error - 1:+.2%}; {seconds / one_pass:.1f}x the time of one exact assignment"
    if rare:
        rare_counts = np.bincount(found.labels[: len(cells) // 2000], minlength=CENTERS)
        kept = rare_counts[rare_counts > 0.9 * found.counts].sum() / rare_counts.sum()
        quality += f"; {kept:.0%} of a 0.05% population in centers of its own"
    what = f"`cluster_cells`, {len(cells):,} {kind} cells x {cells.shape[1]} markers"
    return table_row(what, seconds, faiss_name(), peer_seconds, quality, target)


def faiss_name() -> str:
    """With the processor that its OpenBLAS assumes: a wrong guess, which OPENBLAS_CORETYPE mends, halves its speed."""
    guesses = [
        pool["architecture"] for pool in threadpool_info() if "faiss" in pool["filepath"] and "architecture" in pool
    ]
    return f"faiss (OpenBLAS for {guesses[0]})" if guesses else "faiss"


def compare_metaclustering(samples: int = 331, starts: int = 5) -> Row:
    """Means over several starts, since each finds its own optimum in its own time."""
    random = np.random.default_rng(0)
    cells = simulate_cells(CELLS, 35)
    kinds = [cluster_cells(cells[part::10], CENTERS).centers for part in range(10)]
    points = np.concatenate([kinds[sample % 10] * random.normal(1, 0.08, 35) for sample in range(samples)])
    points = ((points - points.mean(axis=0)) / points.std(axis=0)).astype(np.float32)
    ours = [fastest(2, metacluster_centers, points, 50, seed) for seed in range(starts)]
    peers = [fastest(1, KMeans(50, n_init=1, random_state=seed).fit, points) for seed in range(starts)]
    error = sum(squared_error(points, centers) for _, centers in ours)
    error /= sum(squared_error(points, peer.cluster_centers_) for _, peer in peers)
    seconds = sum(seconds for seconds, _ in ours) / starts
    peer_seconds = sum(seconds for seconds, _ in peers) / starts
    what = f"One metaclustering of {len(points):,} simulated centers"
    return table_row(what, seconds, "scikit-learn", peer_seconds, f"squared error {error - 1:+.2%}", "2x")


def compare_forest(samples: int, target: str) -> Row:
    random = np.random.default_rng(0)
    outcome = np.arange(samples) % 2
    features = random.normal(size=(samples, 2000))
    features[:, :100] += 0.6 * outcome[:, None]
    half = samples // 2

    def fit_and_predict(forest: Any) -> Matrix:
        return forest.fit(features[:half], outcome[:half]).predict_proba(features[half:])[:, 1]

    seconds, ours = fastest(30, fit_and_predict, RandomForest(500))
    peer_seconds, peers = fastest(3, fit_and_predict, RandomForestClassifier(500, random_state=0))
    quality = f"AUC {roc_auc_score(outcome[half:], ours):.2f} against {roc_auc_score(outcome[half:], peers):.2f}"
    what = f"`RandomForest`, 500 trees, 2,000 simulated features, half of {samples} samples"
    return table_row(what, seconds, "scikit-learn", peer_seconds, quality, target)


def fastest(repeats: int, function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """The least processor time of several calls, which leaves out compiling, and the result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = function(*arguments)
        times.append(time.process_time() - start)
    return min(times), result


def squared_error(points: Matrix, centers: Matrix, labels: Indices | None = None) -> float:
    labels = pairwise_distances_argmin(points, centers) if labels is None else labels
    return float(np.square(points - centers[labels]).sum(dtype=np.float64))


def table_row(what: str, seconds: float, peer: str, peer_seconds: float, quality: str, target: str) -> Row:
    timings = {"vopo seconds": seconds, "peer": peer, "peer seconds": peer_seconds, "ratio": peer_seconds / seconds}
    return {"what": what, **timings, "quality": quality, "target": target}
