"""Run CytoNormPy, in an environment of its own: python cytonorm_peer.py FOLDER. It imports nothing of vopo's.

Each CASE.npz in the folder is corrected with each number of clusters, into CASE.CLUSTERS.peer.
"""

import sys
import time
import warnings
from pathlib import Path

import anndata
import cytonormpy
import numpy as np
import pandas as pd

CLUSTERS = (5, 10)


def correct(case: dict[str, np.ndarray], clusters: int) -> tuple[np.ndarray, float]:
    """The corrected cells, and the processor time of fitting and applying."""
    owners = case["owners"]
    markers = [f"marker{column}" for column in range(case["cells"].shape[1])]
    facts = {
        "file_name": owners.astype(str),
        "batch": case["batches"][owners],
        "reference": np.where(case["is_reference"][owners], "ref", "other"),
    }
    cells = anndata.AnnData(
        obs=pd.DataFrame(facts, index=np.arange(len(owners)).astype(str)),
        var=pd.DataFrame(index=markers),
        layers={"compensated": case["cells"]},
    )
    peer = cytonormpy.CytoNorm()
    peer.add_clusterer(cytonormpy.FlowSOM(n_clusters=clusters))
    peer.run_anndata_setup(cells, channels=markers)
    start = time.process_time()
    peer.run_clustering(markers=[markers[column] for column in case["defining"]], test_cluster_cv=False)
    peer.calculate_quantiles()
    peer.calculate_splines()
    peer.normalize_data(n_jobs=1)
    return np.asarray(cells.layers["cyto_normalized"]), time.process_time() - start


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    paths = sorted(Path(sys.argv[1]).glob("*.npz"), key=lambda path: path.stat().st_size)
    correct(dict(np.load(paths[0])), CLUSTERS[0])  # compiling is not timed
    for path in paths:
        for clusters in CLUSTERS:
            corrected, seconds = correct(dict(np.load(path)), clusters)
            with path.with_suffix(f".{clusters}.peer").open("wb") as stream:
                np.savez(stream, cells=corrected, seconds=seconds)
