"""From the same FCS files to each sample's frequencies: vopo's library beside Python FlowSOM, on one thread."""

import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numba
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.kernels import Row, fastest, table_row
from vopo import VoPo, read_fcs
from vopo.arrays import Matrix
from vopo.simulation.blood import COFACTOR, Scenario
from vopo.simulation.cohort import write_cohort

METACLUSTERS = 50
TRAINING_SHARE = 0.1

Method = Callable[[list[Path]], Matrix]


def measure(samples: int = 6, cells: int = 200_000) -> list[Row]:
    """Each with its default settings: 50 solutions from 1,000 centers a sample, against one from a 10 x 10 map."""
    numba.set_num_threads(1)
    quietly = warnings.catch_warnings(action="ignore")  # FlowSOM's containers warn at every step
    with TemporaryDirectory(prefix="vopo-benchmark-") as scratch, threadpool_limits(1), quietly:
        small = _simulate(Path(scratch, "small"), 4, 2000)
        files = _simulate(Path(scratch, "large"), samples, cells)

        def timed(method: Method) -> tuple[float, Matrix]:
            method(small)  # compiles
            return fastest(1, method, files)

        seconds, ours = timed(by_vopo)
        what = f"Files to frequencies, {samples} simulated samples of about {cells:,} cells x 35 markers"
        rows = []
        for name, method in {"`get_features`": by_flowsom, "its bare estimator": by_flowsom_estimator}.items():
            peer_seconds, theirs = timed(method)
            quality = f"{ours.shape[1]:,} frequencies a sample, against {theirs.shape[1]}"
            rows.append(table_row(what, seconds, f"FlowSOM, {name}", peer_seconds, quality, ""))
    return rows


def by_vopo(files: list[Path]) -> Matrix:
    return VoPo(clusters=METACLUSTERS).fit_transform([np.arcsinh(read_fcs(path) / COFACTOR) for path in files])


def by_flowsom(files: list[Path]) -> Matrix:
    """Train on a part of each sample, and map every cell."""
    import flowsom

    samples = [_read_with_flowsom(path) for path in files]
    trained = flowsom.FlowSOM(_training_cells(samples), n_clusters=METACLUSTERS, seed=0)
    counts = flowsom.tl.get_features(trained, samples, level=["metaclusters"])["metacluster_counts"].to_numpy()
    return counts / counts.sum(axis=1, keepdims=True)


def by_flowsom_estimator(files: list[Path]) -> Matrix:
    """The same, without the medians, outliers and tree that FlowSOM's own functions work out on the way."""
    from flowsom.models import FlowSOMEstimator

    samples = [_read_with_flowsom(path) for path in files]
    model = FlowSOMEstimator(n_clusters=METACLUSTERS, seed=0).fit(_training_cells(samples).X)
    return np.array([np.bincount(model.predict(each.X), minlength=METACLUSTERS) / len(each) for each in samples])


def _simulate(folder: Path, samples: int, cells: int) -> list[Path]:
    write_cohort(folder, Scenario(subjects=samples, cells=cells, extra_markers=15))
    return sorted(folder.glob("fcs/*.fcs"))


def _read_with_flowsom(path: Path) -> Any:
    import flowsom

    sample = flowsom.io.read_FCS(str(path))
    sample.X = np.arcsinh(sample.X / COFACTOR)
    return sample


def _training_cells(samples: list[Any]) -> Any:
    import anndata

    parts = [sample[:: round(1 / TRAINING_SHARE)] for sample in samples]
    return anndata.concat(parts, merge="same", index_unique="-")
