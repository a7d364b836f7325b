"""One sample's cells with their populations and scores, for FlowJo, Cytobank or scanpy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from vopo.arrays import Indices, Vector
from vopo.cells.export import copy_with_channels
from vopo.cells.load import Cells
from vopo.clustering.centers import ClusteredFile
from vopo.clustering.pool import pool_centers
from vopo.clustering.solutions import Solution
from vopo.errors import import_extra
from vopo.files import atomically
from vopo.populations.consensus import place_sample
from vopo.populations.differentiation import differentiation_scores
from vopo.populations.records import FREQUENCY, Differentiation, Populations


@dataclass(frozen=True)
class AnnotatedCells:
    cells: Cells
    populations: Indices
    scores: dict[str, Vector]
    """The signed differentiation score, by analysis."""


def annotate_cells(
    cells: Cells,
    clustered: ClusteredFile,
    solutions: Sequence[Solution],
    populations: Populations,
    analyses: Mapping[str, Differentiation],
) -> AnnotatedCells:
    of_centers = place_sample(pool_centers([clustered]), solutions, populations)
    of_metaclusters = np.repeat(np.arange(len(solutions)), [len(solution.centers) for solution in solutions])
    scores = {
        name: differentiation_scores(
            cells.values,
            populations.metacluster_profiles,
            of_metaclusters,
            each.weights[:, [FREQUENCY]],
            alpha=each.alpha,
        ).ravel()
        for name, each in analyses.items()
    }
    return AnnotatedCells(cells, of_centers[clustered.labels[cells.rows]], scores)


def write_fcs(
    path: Path, annotated: AnnotatedCells, source: Path, corrected: Mapping[str, Vector] | None = None
) -> None:
    """Every event is kept. One that was gated out or not finite has the population 0 and scores of 0.

    `corrected` values, by marker, become further channels, since the file's compensation and gates are for its own.
    """
    columns = {"population": annotated.populations + 1} | _score_columns(annotated)
    # a channel's name may hold no comma
    columns |= {f"corrected_{marker.replace(',', ' ')}": values for marker, values in (corrected or {}).items()}
    channels = np.zeros((len(columns), annotated.cells.events), np.float32)
    channels[:, annotated.cells.rows] = list(columns.values())
    copy_with_channels(source, path, {f"vopo_{name}": values for name, values in zip(columns, channels, strict=True)})


def write_anndata(path: Path, annotated: AnnotatedCells, sample: str, populations: Populations) -> None:
    anndata = import_extra("anndata", "anndata")
    events = annotated.cells.rows + 1
    facts = {
        "sample": pd.Categorical.from_codes(np.zeros_like(events), [sample]),
        "event": events,
        "population": pd.Categorical.from_codes(annotated.populations, populations.ids),
    }
    obs = pd.DataFrame(facts | _score_columns(annotated), index=[f"{sample}:{event}" for event in events])
    is_state = np.isin(np.arange(len(populations.markers)), populations.state)
    var = pd.DataFrame({"role": np.where(is_state, "state", "type")}, index=populations.markers)
    with atomically(path) as partial:
        anndata.AnnData(annotated.cells.values, obs=obs, var=var).write_h5ad(partial)


def _score_columns(annotated: AnnotatedCells) -> dict[str, Vector]:
    return {f"score_{name}": scores for name, scores in annotated.scores.items()}
