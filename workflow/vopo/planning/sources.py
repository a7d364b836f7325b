"""The settings of the jobs that see no outcome: each file's clustering, and each source of cells.

Nothing here may depend on the sheet's other columns, so that fixing a label reclusters nothing.
"""

from dataclasses import dataclass

from vopo.cells.reading import Reading
from vopo.clustering.settings import Clustering, Cohort, Metaclustering
from vopo.files import UserFile, slug
from vopo.planning.check import CheckedProject
from vopo.project.panel import state_columns, used_markers

CELLS = "cells"


@dataclass(frozen=True)
class PlannedFile:
    sample: str
    file: UserFile
    events: int
    reading: Reading
    atlas_reading: Reading
    clustering: Clustering


@dataclass(frozen=True)
class PlannedSource:
    """Files that share a panel, and so are pooled and metaclustered together."""

    cohort: Cohort
    pooled: list[str]
    """The key of each of the cohort's files."""
    held_out: list[str]
    centers: int
    """At most, in the pool."""
    clustering: Clustering
    metaclustering: Metaclustering
    solutions: int
    embedding: str
    atlas_cells: int

    @property
    def metaclusters(self) -> int:
        return self.solutions * self.metaclustering.clusters


def plan_files(project: CheckedProject) -> dict[str, PlannedFile]:
    """By a key made from the file's path, so that renaming a sample reclusters nothing."""
    surveyed = project.survey.files if project.survey else {}
    clustering = _clustering(project)
    return {
        slug(str(project.files[sample])): PlannedFile(
            sample=sample,
            file=UserFile(project.files[sample]),
            events=surveyed[sample].events,
            reading=surveyed[sample].reading,
            atlas_reading=surveyed[sample].atlas_reading,
            clustering=clustering,
        )
        for sample in sorted(surveyed.keys() & project.files.keys())
    }


def plan_source(project: CheckedProject, files: dict[str, PlannedFile]) -> PlannedSource:
    config = project.config
    holdout = set(project.holdout)
    apart = holdout.union(project.batch_layout.references if project.batch_layout else [])
    pooled = {key: file for key, file in files.items() if file.sample not in apart}
    chosen = config["metaclustering"]
    return PlannedSource(
        cohort=Cohort(
            samples=[file.sample for file in pooled.values()],
            markers=[marker.marker for marker in used_markers(project.panel)],
            state=state_columns(project.panel),
        ),
        pooled=list(pooled),
        held_out=[key for key, file in files.items() if file.sample in holdout],
        centers=sum(min(file.events, file.clustering.centers) for file in pooled.values()),
        clustering=_clustering(project),
        metaclustering=Metaclustering(chosen["method"], chosen["clusters"], chosen["views"], config["seed"]),
        solutions=chosen["solutions"],
        embedding=config["atlas"]["method"],
        atlas_cells=config["atlas"]["cells"],
    )


def _clustering(project: CheckedProject) -> Clustering:
    return Clustering(**project.config["clustering"], seed=project.config["seed"])
