"""The settings of each file's clustering. They depend on no column of the sheet but the file and its tube."""

from dataclasses import dataclass

from vopo.cells.reading import Reading
from vopo.clustering.settings import Clustering
from vopo.files import UserFile, slug
from vopo.planning.checked import CheckedProject


@dataclass(frozen=True)
class PlannedFile:
    sample: str
    source: str
    file: UserFile
    events: int
    reading: Reading
    atlas_reading: Reading
    clustering: Clustering


def plan_files(project: CheckedProject) -> dict[str, PlannedFile]:
    """By a key made from the file's path, so that renaming a sample reclusters nothing."""
    surveyed = project.surveyed
    source_of = {sample: name for name, tube in project.tubes.items() for sample in tube.files}
    clustering = plan_clustering(project)
    return {
        slug(str(project.files[sample])): PlannedFile(
            sample=sample,
            source=source_of[sample],
            file=UserFile(project.files[sample]),
            events=surveyed[sample].events,
            reading=surveyed[sample].reading,
            atlas_reading=surveyed[sample].atlas_reading,
            clustering=clustering,
        )
        for sample in sorted(source_of)
    }


def plan_clustering(project: CheckedProject) -> Clustering:
    return Clustering(**project.config["clustering"], seed=project.config["seed"])
