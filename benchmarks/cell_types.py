"""Cell types beside FlowSOM, against labels that people gated and against the simulator's truth."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from benchmarks.kernels import Row
from vopo import read_fcs
from vopo.arrays import Indices, Matrix, Vector
from vopo.cell_types.fitting import find_types
from vopo.cell_types.rules import read_rules
from vopo.cells.draft import draft_panel
from vopo.clustering.centers import find_centers
from vopo.clustering.pool import pool_centers
from vopo.clustering.settings import Cohort
from vopo.project.panel import state_columns, used_markers
from vopo.simulation.blood import MARKERS, STATE_MARKERS, Scenario
from vopo.simulation.untidy import simulate_untidy_sample

FLOWSOM_SEEDS = 3

_T_SUBSETS = ["Activated", "Naive", "Central Memory", "Effector Memory", "Effector"]
# For each label, patterns for the names that mean it, and for those of its lineage.
_MEANINGS = {
    "CD4+ T cells": ("CD4 T", "CD4 T"),
    "CD8+ T cells": ("CD8 T", "CD8 T"),
    "IgM+ B cells": (r"IgM\+ B", " B "),
    "IgM- B cells": ("IgM- B", " B "),
    "NK cells": ("NK", "NK"),
    "Monocytes": ("monocyte", "monocyte"),
    "Dendritic cells": ("dendritic", "dendritic"),
    "CD4+": ("CD4 T", "CD4 T"),
    "CD8+": ("CD8 T", "CD8 T"),
    "CD4-CD8-": ("double-negative T|gamma-delta T", "(?<!CD[48]) T "),
    "08": ("memory B", " B "),
    "23": ("plasmacytoid", "dendritic"),
    "25": ("conventional dendritic", "dendritic"),
    "33": ("central memory CD8 T", "CD8 T"),
    **{f"{t} {subset}": (f"^{subset.lower()} {t} T", f"{t} T") for t in ("CD4", "CD8") for subset in _T_SUBSETS},
}
# Likewise for the simulator's populations, in their order, where a name stands for them. The last is doublets.
_SIMULATED = [
    ("naive CD4 T", "CD4 T"),
    *[("memory CD4 T", "CD4 T")] * 2,
    ("naive CD8 T", "CD8 T"),
    ("memory CD8 T", "CD8 T"),
    ("CD27- B", " B "),
    ("memory B", " B "),
    (r"CD16\+ NK", "NK"),
    ("CD16- NK", "NK"),
    ("^classical", "monocyte"),
    ("non-classical", "monocyte"),
    ("conventional", "dendritic"),
    ("plasmacytoid", "dendritic"),
    ("memory CD8 T", "CD8 T"),
    ("", ""),
]


@dataclass(frozen=True)
class Case:
    name: str
    samples: list[Matrix]
    cohort: Cohort
    meanings: Vector
    """Of each cell's label. Empty for a cell that nobody gated."""
    lineages: Vector


def measure(data: Path | None) -> list[Row]:
    return [score(case) for case in [*(_real(data) if data else []), simulated()]]


def score(case: Case) -> Row:
    """The types' names are taken at their word. FlowSOM's clusters have none, so each gets the label that suits it."""
    found = [find_centers(cells, method="kmeans", centers=1000, standardise=False, seed=1) for cells in case.samples]
    pool = pool_centers([centers for centers, _ in found])
    draft = find_types(pool, case.cohort, read_rules(), seed=1)
    starts = np.searchsorted(pool.owners, np.arange(len(found)))
    is_gated = case.meanings != ""
    centers = np.concatenate([start + labels for start, (_, labels) in zip(starts, found, strict=True)])[is_gated]
    meanings, truth = np.unique(case.meanings[is_gated], return_inverse=True)
    lineages, lineage_truth = np.unique(case.lineages[is_gated], return_inverse=True)
    types = draft.labels[centers]

    def named(patterns: Vector) -> Matrix:
        return np.array([[bool(re.search(pattern, name)) for pattern in patterns] for name in draft.names])[types]

    peers = {count: [each[is_gated] for each in _by_flowsom(case, count)] for count in (len(meanings), 20, 40)}
    matched = [np.mean([_matched_f1(labels, truth) for labels in seeds]) for seeds in peers.values()]
    return {
        "Data": case.name,
        "Labels": len(meanings),
        "Types": len(draft.names),
        "F1 by name": _mean_f1(named(meanings), truth),
        "Right lineage": f"{named(lineages)[np.arange(len(types)), lineage_truth].mean():.1%}",
        "FlowSOM, one to one": float(max(matched)),
        "FlowSOM, 40 merged by the labels": float(np.mean([_majority_f1(labels, truth) for labels in peers[40]])),
        "Centers, merged by the labels": _majority_f1(centers, truth),
    }


def simulated() -> Case:
    scenario = Scenario(subjects=8, cells=10_000)
    samples, truth = zip(*(simulate_untidy_sample(scenario, each) for each in range(scenario.subjects)), strict=True)
    cohort = Cohort(list("abcdefgh"), MARKERS, [MARKERS.index(marker) for marker in STATE_MARKERS])
    return Case("simulated, untidy", list(samples), cohort, *np.array(_SIMULATED)[np.concatenate(truth)].T)


def _real(data: Path) -> Iterator[Case]:
    for name in (
        "labelled/pbmc_mass",
        "batches/hipc_sites",
        "workspaces/spectral_t_cells",
        "workspaces/cytobank_gates",
    ):
        folder = data / name
        if (folder / "labels.tsv").exists():
            table = pd.read_csv(folder / "labels.tsv", sep="\t")
            file_of = pd.read_csv(folder / "samples.tsv", sep="\t").set_index("sample")["file"]
            files = [folder / "fcs" / file_of.get(each, each) for each in table.iloc[:, 0].unique()]
            yield _case(folder.name, files, list(table["label"]))
        else:  # a file for each gate, whose number is in its name
            files = sorted(folder.glob("*.fcs"))
            yield _case(folder.name, files, [path.name.split("_")[4] for path in files for _ in read_fcs(path).index])


def _case(name: str, files: list[Path], labels: list[str]) -> Case:
    """With the markers, roles and cofactors that `vopo init` drafts."""
    panel = draft_panel(files).panel
    markers = used_markers(panel)
    samples = []
    for path in files:
        cells = read_fcs(path).iloc[:, [panel.index(marker) for marker in markers]].to_numpy(np.float32)
        cofactors = [marker.cofactor for marker in markers]
        samples.append(np.arcsinh(cells / np.array(cofactors, np.float32)) if all(cofactors) else cells)
    cohort = Cohort([path.name for path in files], [marker.marker for marker in markers], state_columns(panel))
    return Case(name, samples, cohort, *np.array([_MEANINGS.get(label, ("", "")) for label in labels]).T)


def _by_flowsom(case: Case, clusters: int) -> Iterator[Indices]:
    """On the type markers, once for each seed."""
    from flowsom.models import FlowSOMEstimator

    cells = np.delete(np.concatenate(case.samples), case.cohort.state, axis=1).astype(np.float64)
    for seed in range(FLOWSOM_SEEDS):
        with warnings.catch_warnings(action="ignore"):
            model = FlowSOMEstimator(n_clusters=clusters, seed=seed).fit(cells[:: len(cells) // 30_000 + 1])
            clustered = model.predict(cells)
        yield clustered


def _mean_f1(is_called: Matrix, truth: Indices) -> float:
    """From cells x labels."""
    is_true = truth[:, None] == np.arange(is_called.shape[1])
    return float(np.mean(2 * (is_called & is_true).sum(axis=0) / (is_called.sum(axis=0) + is_true.sum(axis=0))))


def _matched_f1(clusters: Indices, truth: Indices) -> float:
    table = pd.crosstab(clusters, truth).to_numpy()
    f1 = 2 * table / (table.sum(axis=0) + table.sum(axis=1, keepdims=True))
    return float(f1[linear_sum_assignment(f1, maximize=True)].sum() / table.shape[1])


def _majority_f1(clusters: Indices, truth: Indices) -> float:
    rows = np.unique(clusters, return_inverse=True)[1]
    called = pd.crosstab(rows, truth).to_numpy().argmax(axis=1)[rows]
    return _mean_f1(called[:, None] == np.arange(truth.max() + 1), truth)
