"""The records that the report shows. The rule `report` lists their files, which are told apart by folder and name."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from vopo.correction.findings import BatchEffects
from vopo.evaluation.findings import OverviewRow, Summary, Verdict
from vopo.explanation.reasons import Reasons
from vopo.figures.pictures import Preview, Previews
from vopo.files import load
from vopo.outcomes.charts import Evidence
from vopo.outcomes.portrayals import Portrayal
from vopo.populations.findings import Differences, Findings
from vopo.populations.quality import EventCounts, Quality
from vopo.populations.records import Atlas, Differentiation, PopulationNames, Populations
from vopo.project.design import Design
from vopo.project.parts import Part
from vopo.records import Record, load_record
from vopo.report.settings import ReportedAnalysis, ReportedCells
from vopo.sorting.records import Strategies
from vopo.tables.records import AgainstClusters, Look, Stability

NOT_TESTED = "not tested"
_PREVIEWS = ".previews.json"


def _by_name(files: Sequence[Path], folder: str) -> dict[str, Path]:
    """Those in one folder of work/."""
    wanted = Path("work", folder).parts
    return {path.name: path for path in files if path.parent.parts[-len(wanted) :] == wanted}


@dataclass(frozen=True)
class Album:
    root: str
    """Its place in results/, and that of its previews in work/."""
    previews: dict[str, Preview]
    """By folder and name, such as `figures/roc`."""

    @classmethod
    def of(cls, root: str, files: Sequence[Path]) -> Self:
        previews = {
            f"{file.removesuffix(_PREVIEWS)}/{name}": preview
            for file, path in _by_name(files, root).items()
            if file.endswith(_PREVIEWS)
            for name, preview in load_record(path, Previews).by_name.items()
        }
        return cls(root, previews)


@dataclass(frozen=True)
class CohortRecords:
    """What was found in one tube, without outcomes."""

    source: str
    settings: ReportedCells
    counts: EventCounts
    quality: Quality
    populations: Populations
    names: PopulationNames
    atlas: Atlas
    album: Album
    batches: BatchEffects

    @classmethod
    def of(cls, source: str, settings: ReportedCells, files: Sequence[Path]) -> Self:
        named = _by_name(files, f"sources/{source}") | _by_name(files, settings.folder)
        batches = named.get("batch_effects.json")
        return cls(
            source=source,
            settings=settings,
            counts=load(named["event_counts.npz"], EventCounts),
            quality=load(named["quality.npz"], Quality),
            populations=load(named["populations.npz"], Populations),
            names=load(named["population_names.npz"], PopulationNames),
            atlas=load(named["atlas.npz"], Atlas),
            album=Album.of(settings.folder, files),
            batches=load_record(batches, BatchEffects) if batches else BatchEffects([], None),
        )


@dataclass(frozen=True)
class PartRecords(Part):
    differences: Differences
    scores: Differentiation
    sorting: Strategies
    album: Album

    @classmethod
    def of(cls, part: Part, folder: str, findings: Findings, files: Sequence[Path]) -> Self:
        named = _by_name(files, folder)
        return cls(
            **vars(part),
            differences=findings.parts[part.label],
            scores=load(named["differentiation.npz"], Differentiation),
            sorting=load_record(named["sorting.json"], Strategies),
            album=Album.of(folder, files),
        )


@dataclass(frozen=True)
class AnalysisRecords:
    settings: ReportedAnalysis
    row: OverviewRow
    summary: Summary
    evidence: Evidence
    album: Album
    findings: Findings | None = None
    parts: Sequence[PartRecords] = ()
    """A table has none."""
    look: Look | None = None
    stability: Stability | None = None
    against_clusters: AgainstClusters | None = None
    reasons: Reasons | None = None
    holdout_reasons: Reasons | None = None

    @classmethod
    def of(cls, settings: ReportedAnalysis, row: OverviewRow, files: Sequence[Path]) -> Self:
        root = f"analyses/{row.analysis}/"
        named = _by_name(files, root)

        def if_made(name: str, kind: type[Record]) -> Record | None:
            return load_record(named[name], kind) if name in named else None

        findings = if_made("findings.json", Findings)
        parts = settings.parts.items()
        return cls(
            settings=settings,
            row=row,
            summary=load_record(named["summary.json"], Summary),
            evidence=load_record(named["evidence.json"], Evidence),
            album=Album.of(root, files),
            findings=findings,
            parts=[PartRecords.of(part, root + folder, findings, files) for folder, part in parts if findings],
            look=if_made("look.json", Look),
            stability=if_made("stability.json", Stability),
            against_clusters=if_made("against_clusters.json", AgainstClusters),
            reasons=if_made("reasons.json", Reasons),
            holdout_reasons=if_made("holdout_reasons.json", Reasons),
        )

    @property
    def name(self) -> str:
        return self.row.analysis

    @property
    def design(self) -> Design:
        return self.settings.design

    @property
    def portrayal(self) -> Portrayal:
        return self.design.outcomes.portrayal()

    @property
    def verdict(self) -> str:
        return self.summary.verdict or NOT_TESTED

    @property
    def is_signal(self) -> bool:
        return self.summary.verdict is Verdict.SIGNAL

    @property
    def warning(self) -> str:
        """For its differences, where they are shown away from its verdict."""
        return "" if self.is_signal else f"Verdict: {self.verdict}. This is no finding."

    def title_of(self, part: PartRecords) -> str:
        return f"{self.name}, {part.label}" if len(self.parts) > 1 else self.name
