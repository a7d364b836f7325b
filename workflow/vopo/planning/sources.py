"""The settings of the jobs that see no outcome: each source of cells.

Nothing here may depend on the sheet's other columns, so that fixing a label reclusters nothing.
"""

from dataclasses import dataclass

from vopo.clustering.settings import Clustering, Cohort, Metaclustering
from vopo.model.protocol import Protocol
from vopo.planning.checked import CheckedProject
from vopo.planning.correction import PlannedComparison, PlannedCorrection, plan_comparison, plan_correction
from vopo.planning.files import PlannedFile, plan_clustering
from vopo.project.panel import state_columns, used_markers

FILES_PER_CENSUS = 32


@dataclass(frozen=True)
class PlannedSource:
    """Files that share a panel, and so are pooled and metaclustered together."""

    folder: str
    """Its place in results/. Empty if it is the only one."""
    cohort: Cohort
    keys: list[str]
    """Of all its files, in order of sample name."""
    pooled: list[str]
    """The key of each of the cohort's files."""
    centers: int
    """At most, in the pool."""
    clustering: Clustering
    metaclustering: Metaclustering
    solutions: int
    embedding: str
    atlas_cells: int
    correction: PlannedCorrection
    batch_comparison: PlannedComparison
    protocol: Protocol
    """For the saved models."""

    @property
    def metaclusters(self) -> int:
        return self.solutions * self.metaclustering.clusters

    @property
    def census_chunks(self) -> list[list[str]]:
        return [self.keys[start : start + FILES_PER_CENSUS] for start in range(0, len(self.keys), FILES_PER_CENSUS)]


def plan_source(project: CheckedProject, name: str, every_file: dict[str, PlannedFile]) -> PlannedSource:
    config = project.config
    tube = project.tubes[name]
    files = {key: file for key, file in every_file.items() if file.source == name}
    holdout = set(project.holdout)
    apart = holdout.union(project.batch_layout.references if project.batch_layout else [])
    pooled = {key: file for key, file in files.items() if file.sample not in apart}
    chosen = config["metaclustering"]
    return PlannedSource(
        folder=f"tubes/{name}/" if len(project.tubes) > 1 else "",
        cohort=Cohort(
            samples=[file.sample for file in pooled.values()],
            markers=[marker.marker for marker in used_markers(tube.panel)],
            state=state_columns(tube.panel),
        ),
        keys=list(files),
        pooled=list(pooled),
        centers=sum(min(file.events, file.clustering.centers) for file in pooled.values()),
        clustering=plan_clustering(project),
        metaclustering=Metaclustering(chosen["method"], chosen["clusters"], chosen["views"], config["seed"]),
        solutions=chosen["solutions"],
        embedding=config["atlas"]["method"],
        atlas_cells=config["atlas"]["cells"],
        correction=plan_correction(tube, files),
        batch_comparison=plan_comparison(project, tube, pooled),
        protocol=Protocol(tube.panel, tube.survey.settings, plan_clustering(project)),
    )
