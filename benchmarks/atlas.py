"""Time the atlas's t-SNE beside openTSNE, and compare how many neighbours their maps keep."""

from pathlib import Path

import numpy as np
from openTSNE import TSNE
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from benchmarks.kernels import Row, fastest, pool_cohort, simulate_cells, table_row
from vopo.arrays import Matrix
from vopo.populations import tsne
from vopo.populations.atlas import embed

PROBES = 2000


def measure(real_cells: Path | None, cells: int = 30_000) -> list[Row]:
    """`real_cells` is a mass cytometry cohort's folder, with fcs/ and panel.tsv. Without it, cells are simulated."""
    pooled = pool_cohort(real_cells) if real_cells else simulate_cells(cells, 35)
    values = np.random.default_rng(0).permutation(pooled)[:cells]
    # The same iterations, and a grid half as fine as its default, which makes it much faster.
    peer = TSNE(
        perplexity=tsne.PERPLEXITY,
        early_exaggeration_iter=tsne.EXAGGERATED_STEPS,
        n_iter=tsne.PLAIN_STEPS,
        ints_in_interval=2,
        min_num_intervals=25,
        random_state=0,
    )
    with threadpool_limits(1):
        seconds, places = fastest(2, lambda: embed(values, method="tsne", seed=0))
        peer_seconds, peer_places = fastest(1, peer.fit, values)
    quality = "; ".join(
        f"{neighbours_kept(values, places, count):.1%} of the nearest {count} kept, "
        f"against {neighbours_kept(values, np.asarray(peer_places), count):.1%}"
        for count in (10, 300)
    )
    what = f"t-SNE, {len(values):,} {'real' if real_cells else 'simulated'} cells x {values.shape[1]} markers"
    return [table_row(what, seconds, "openTSNE", peer_seconds, quality, "3x")]


def neighbours_kept(values: Matrix, places: Matrix, count: int) -> float:
    """The share of the first cells' nearest neighbours that are also their nearest on the map."""
    true, mapped = (
        NearestNeighbors(n_neighbors=count + 1).fit(points).kneighbors(points[:PROBES], return_distance=False)[:, 1:]
        for points in (values, places)
    )
    return float(np.mean([np.isin(own, near).mean() for own, near in zip(true, mapped, strict=True)]))
