"""What the rules need to know: which jobs there are, and how big."""

from dataclasses import dataclass

from vopo.model.protocol import Protocol
from vopo.planning.analysis import PlannedAnalysis
from vopo.planning.correction import PlannedComparison, PlannedCorrection
from vopo.planning.populations import PlannedPopulations
from vopo.planning.provenance import Provenance
from vopo.planning.sources import CELLS, PlannedFile, PlannedSource
from vopo.report.settings import ReportedProject


@dataclass(frozen=True)
class Plan:
    files: dict[str, PlannedFile]
    """By key, in order of sample name."""
    sources: dict[str, PlannedSource]
    correction: PlannedCorrection
    batch_comparison: PlannedComparison
    provenance: Provenance
    analyses: dict[str, PlannedAnalysis]
    protocol: Protocol | None
    """For the saved models."""
    populations: PlannedPopulations
    report: ReportedProject

    @property
    def cells(self) -> PlannedSource:
        """The source that the analyses of cells use. It has no files where every analysis is of a table."""
        return self.sources[CELLS]

    @property
    def feature_tables(self) -> list[str]:
        """The kinds of feature that are written for people: frequencies, and any other that an analysis uses."""
        of_cells = [self.analyses[name] for name in self.analyses_with("cells")]
        used = {kind for analysis in of_cells for kind in analysis.features.kinds}
        return sorted({"frequency", *used}) if of_cells else []

    def analyses_with(self, trait: str) -> list[str]:
        return [name for name, analysis in self.analyses.items() if trait in analysis.traits]
