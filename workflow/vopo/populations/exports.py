"""Cells with their types, populations and scores, for FlowJo, Cytobank or scanpy."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import numpy as np
import pandas as pd

from vopo.arrays import Indices, Matrix, Vector
from vopo.cells.export import copy_with_channels
from vopo.errors import import_extra
from vopo.files import atomically
from vopo.populations.differentiation import differentiation_scores
from vopo.populations.membership import Membership, Placer
from vopo.populations.records import FREQUENCY, Atlas, Differentiation, PopulationNames, Populations
from vopo.project.facts import Facts, facts_beside


@dataclass(frozen=True)
class Score:
    """An analysis's signed differentiation score."""

    values: Vector
    reach: int
    """No score in any sample is further from zero, so that all files can share one axis."""


def score_cells(cells: Matrix, placer: Placer, analyses: Mapping[str, Differentiation]) -> dict[str, Score]:
    sizes = [len(solution.centers) for solution in placer.solutions]
    of_metaclusters = np.repeat(np.arange(len(sizes)), sizes)
    profiles = placer.populations.metacluster_profiles
    scores = {}
    for name, analysis in analyses.items():
        weights = analysis.weights[:, [FREQUENCY]]
        values = differentiation_scores(cells, profiles, of_metaclusters, weights, alpha=analysis.alpha)
        # a score is an average of the weights
        scores[name] = Score(values.ravel(), max(1, ceil(np.abs(weights).max())))
    return scores


def write_fcs(
    path: Path,
    source: Path,
    membership: Membership,
    scores: Mapping[str, Score],
    populations: Populations,
    corrected: Mapping[str, Vector],
) -> None:
    """Every event is kept. One that was gated out or not finite has 0 in all of the added channels.

    `corrected` values, by marker, become further channels, since the file's compensation and gates are for its own.
    """
    rows = membership.cell_rows
    columns = {"vopo_population": membership.populations[rows] + 1}
    axes = {"vopo_population": (0, len(populations.ids) + 1), "vopo_cell_type": (0, len(populations.types.ids) + 1)}
    for name, score in scores.items():
        columns[f"vopo_score_{name}"] = score.values
        axes[f"vopo_score_{name}"] = (-score.reach, score.reach)
    columns["vopo_cell_type"] = membership.types[rows] + 1
    # a channel's name may hold no comma
    columns |= {f"vopo_corrected_{marker.replace(',', ' ')}": values for marker, values in corrected.items()}
    channels = np.zeros((len(columns), len(membership.types)), np.float32)
    channels[:, rows] = list(columns.values())
    copy_with_channels(source, path, dict(zip(columns, channels, strict=True)), axes)


def write_sample_anndata(
    path: Path,
    cells: Matrix,
    membership: Membership,
    scores: Mapping[str, Score],
    populations: Populations,
    names: PopulationNames,
    facts: Facts,
) -> None:
    """`facts` are of this sample alone."""
    rows = membership.cell_rows
    known = {"event": rows + 1} | _subsets(membership.types[rows], membership.populations[rows], populations, names)
    known |= {f"score_{name}": score.values for name, score in scores.items()}
    _write_anndata(path, cells, _observations(known, facts, np.zeros_like(rows), rows + 1), populations, {})


def write_atlas_anndata(
    path: Path,
    atlas: Atlas,
    analyses: Mapping[str, Differentiation],
    populations: Populations,
    names: PopulationNames,
    facts: Facts,
) -> None:
    """`facts` are of the pooled samples, in their order."""
    known = _subsets(populations.types.labels[atlas.centers], populations.labels[atlas.centers], populations, names)
    known |= {f"score_{name}": analysis.signed[:, FREQUENCY] for name, analysis in analyses.items()}
    cells = _observations(known, facts, atlas.owners, np.arange(len(atlas.owners)) + 1)
    _write_anndata(path, atlas.values, cells, populations, {f"X_{atlas.method}": atlas.coordinates})


def _subsets(types: Indices, labels: Indices, populations: Populations, names: PopulationNames) -> dict[str, Vector]:
    return {
        "population": _categories(populations.ids, labels),
        "population_name": _categories(names.names, labels),
        "cell_type": _categories(names.type_names, types),
        "lineage": _categories(populations.types.lineages, types),
    }


def _categories(texts: list[str], codes: Indices) -> pd.Categorical:
    """All are categories in every file, in this order, so that joined files and their plots keep it."""
    return pd.Categorical(texts, [text for text in dict.fromkeys(texts) if text])[codes]


def _observations(known: dict[str, Vector], facts: Facts, owners: Indices, numbers: Indices) -> pd.DataFrame:
    # HDF5 takes a slash for a folder and a point for the present one, and AnnData keeps _index for itself
    storable = {name.replace("/", "_"): entries for name, entries in facts.items()}
    by_sample = facts_beside(storable, [*known, "_index", ".", ""])
    columns = {
        name: column.to_numpy()[owners] if column.dtype.kind == "f" else _categories(column.tolist(), owners)
        for name, column in by_sample.items()
    }
    index = [f"{sample}:{number}" for sample, number in zip(columns["sample"], numbers, strict=True)]
    return pd.DataFrame({"sample": columns["sample"]} | known | columns, index=index)


def _write_anndata(
    path: Path, values: Matrix, cells: pd.DataFrame, populations: Populations, maps: dict[str, Matrix]
) -> None:
    anndata = import_extra("anndata", "anndata")
    is_state = np.isin(np.arange(len(populations.markers)), populations.state)
    markers = pd.DataFrame({"role": np.where(is_state, "state", "type")}, index=populations.markers)
    with atomically(path) as partial:
        anndata.AnnData(values, obs=cells, var=markers, obsm=maps).write_h5ad(partial)
