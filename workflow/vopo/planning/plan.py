"""What the rules need to know: which jobs there are, and how big."""

from collections.abc import Mapping
from dataclasses import dataclass

from vopo.figures.settings import FigureStyle
from vopo.planning.analysis import PlannedAnalysis
from vopo.planning.files import PlannedFile
from vopo.planning.parts import PlannedPart
from vopo.planning.populations import PlannedPopulations
from vopo.planning.provenance import Provenance
from vopo.planning.sources import PlannedSource
from vopo.planning.workbook import PlannedWorkbook
from vopo.report.settings import ReportedProject


@dataclass(frozen=True)
class Plan:
    files: dict[str, PlannedFile]
    """By key, in order of sample name."""
    sources: dict[str, PlannedSource]
    """One for each tube."""
    provenance: Provenance
    analyses: dict[str, PlannedAnalysis]
    populations: PlannedPopulations
    workbook: PlannedWorkbook
    report: ReportedProject
    style: FigureStyle
    """Only for jobs that draw."""

    def source_name(self, wildcards: Mapping[str, str]) -> str:
        """The source whose cells a job works on. For a whole analysis it is that of its first part, or rival."""
        match dict(wildcards):
            case {"source": name}:
                return name
            case {"tube": folder}:
                return {source.folder: name for name, source in self.sources.items()}[folder]
            case {"analysis": analysis, "part": folder}:
                return self.analyses[analysis].parts[folder].source
            case {"sample": key}:
                return self.files[key].source
        planned = self.analyses[wildcards["analysis"]]
        of_cells = planned if planned.parts else self.analyses[next(iter(planned.rivals))]
        return next(iter(of_cells.parts.values())).source

    def source(self, **wildcards: str) -> PlannedSource:
        return self.sources[self.source_name(wildcards)]

    def parts_of(self, source: str | None = None) -> dict[tuple[str, str], PlannedPart]:
        """By analysis and folder, the parts of one source or of all."""
        return {
            (name, folder): part
            for name, analysis in self.analyses.items()
            for folder, part in analysis.parts.items()
            if source in (None, part.source)
        }

    def feature_tables(self, source: str) -> list[str]:
        """The kinds of feature that are written for people: frequencies, and any other that an analysis uses."""
        return sorted({"frequency"}.union(*(part.features.kinds for part in self.parts_of(source).values())))

    def analyses_with(self, trait: str) -> list[str]:
        return [name for name, analysis in self.analyses.items() if trait in analysis.traits]
