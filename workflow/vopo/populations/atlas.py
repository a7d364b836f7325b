"""A two-dimensional map of cells drawn evenly across the samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.cells.load import load_cells
from vopo.cells.reading import Reading
from vopo.clustering.centers import DROPPED
from vopo.correction.alignment import Alignment
from vopo.errors import InputError, import_extra
from vopo.files import load
from vopo.populations.records import Atlas
from vopo.populations.tsne import tsne

_FEWEST_FOR_NEIGHBOURS = 20


@dataclass(frozen=True)
class AtlasSource:
    file: Path
    reading: Reading
    """With the atlas's gates."""
    centers: Path
    alignment: Alignment | None = None


@dataclass(frozen=True)
class _Counts:
    """A part of a `ClusteredFile`, read without the rest."""

    counts: Vector


@dataclass(frozen=True)
class _Labels:
    """Another such part."""

    labels: Indices


class _Drawn(NamedTuple):
    values: Matrix
    labels: Indices


def build_atlas(sources: Sequence[AtlasSource], *, method: str, cells: int, seed: int) -> Atlas:
    counts = [load(source.centers, _Counts).counts for source in sources]
    quotas = even_quotas(np.array([each.sum() for each in counts]), cells)
    drawn = [_draw(source, quota, seed) for source, quota in zip(sources, quotas, strict=True)]
    owners = np.repeat(np.arange(len(drawn)), [len(each.labels) for each in drawn])
    if not len(owners):
        raise InputError("atlas.gates in config/config.yaml leaves no cell in any sample. Widen the gates.")
    first_centers = np.cumsum([0, *map(len, counts)])
    centers = first_centers[owners] + np.concatenate([each.labels for each in drawn])
    order = random_stream(seed, "atlas order").permutation(len(owners))
    values = np.concatenate([each.values for each in drawn])[order]
    return Atlas(method, embed(values, method=method, seed=seed), values, owners[order], centers[order])


def even_quotas(available: Indices, total: int) -> Indices:
    """Equal shares of the total. A small sample gives all it has, and the others make up for it."""
    quotas = np.zeros_like(available)
    for done, sample in enumerate(np.argsort(available, kind="stable")):
        quotas[sample] = min(available[sample], total // (len(available) - done))
        total -= quotas[sample]
    return quotas


def embed(cells: Matrix, *, method: str, seed: int) -> Matrix:
    components = _principal_components(cells)
    if method == "pca" or len(np.unique(cells, axis=0)) < _FEWEST_FOR_NEIGHBOURS:
        return components
    if method == "umap":
        return import_extra("umap", "umap").UMAP(random_state=seed, n_jobs=1, init=components).fit_transform(cells)
    return tsne(cells, components, seed=seed)


def _draw(source: AtlasSource, quota: int, seed: int) -> _Drawn:
    """Random cells that pass the gates, and their centers. More events are read only while the gates leave too few."""
    labels = load(source.centers, _Labels).labels
    candidates = np.flatnonzero(labels != DROPPED)
    random = random_stream(seed, "atlas")
    tries = max(quota, 1)
    while True:
        rows = random.choice(candidates, min(tries, len(candidates)), replace=False)
        found = load_cells(source.file, source.reading, np.sort(rows))
        if len(found.rows) >= quota or tries >= len(candidates):
            kept = random.permutation(len(found.rows))[:quota]
            values = source.alignment.apply(found.values[kept]) if source.alignment else found.values[kept]
            return _Drawn(values, labels[found.rows[kept]])
        tries *= 4


def _principal_components(cells: Matrix) -> Matrix:
    centred = np.pad(cells - cells.mean(axis=0), [(0, 0), (0, 1)])  # a single marker still gives two axes
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
