"""What the report is told of the project. It may be emailed, so nothing here holds a path."""

from dataclasses import dataclass

from vopo.clustering.settings import Clustering, Metaclustering
from vopo.evaluation.settings import CrossValidation
from vopo.features.settings import FeatureChoice
from vopo.project.design import Design
from vopo.project.parts import Part

Conditions = dict[str, list[str]]
"""The values that a sample must have in some columns of the sheet."""
Gates = dict[str, dict[str, float]]
"""By marker, the bounds `above` and `below`."""


@dataclass(frozen=True)
class ReportedCorrection:
    column: str
    batches: int
    references: list[str]
    uncorrected: list[str]
    """The batches that were left as they were."""


@dataclass(frozen=True)
class ReportedCells:
    folder: str
    """The tube's, among the results."""
    compensated_files: int
    spillover_was_supplied: bool
    population: str | None
    """From the lab's workspace."""
    follows_workspace_matrix: bool
    gates: Gates
    clean_gates: dict[str, Gates]
    """By the step of the clean-up whose place they take."""
    transform: str
    cofactors: list[float]
    """The distinct ones, in rising order."""
    clustering: Clustering
    metaclustering: Metaclustering
    solutions: int
    atlas_gates: Gates
    correction: ReportedCorrection | None


@dataclass(frozen=True)
class ReportedAnalysis:
    design: Design
    parts: dict[str, Part]
    """By folder."""
    is_of_table: bool
    where: Conditions
    baseline: Conditions
    features: FeatureChoice
    validation: CrossValidation
    learner: str
    """In its own words."""
    permutations: int
    bootstraps: int
    differentiation_where: Conditions


@dataclass(frozen=True)
class ReportedProject:
    simulated: bool
    notes: list[str]
    seed: int
    versions: dict[str, str]
    holdout: Conditions
    cells: dict[str, ReportedCells]
    """By tube."""
    analyses: dict[str, ReportedAnalysis]
