"""The records that the report shows. The rule `report` lists their files, which are told apart by name."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from vopo.correction.findings import BatchEffects
from vopo.evaluation.findings import OverviewRow, Summary, Verdict
from vopo.figures.previews import Preview, Previews
from vopo.files import load
from vopo.outcomes.charts import Evidence
from vopo.outcomes.portrayals import Portrayal
from vopo.populations.findings import Differences, Findings
from vopo.populations.quality import EventCounts, Quality
from vopo.populations.records import Atlas, Differentiation, PopulationNames, Populations
from vopo.project.design import Design
from vopo.records import Record, load_record
from vopo.report.settings import ReportedAnalysis
from vopo.tables.records import AgainstClusters, Look, Stability

NOT_TESTED = "not tested"
_PREVIEWS = ".previews.json"


@dataclass(frozen=True)
class Album:
    root: str
    """Its place in results/."""
    previews: dict[str, Preview]
    """By folder and name, such as `figures/roc`."""

    @classmethod
    def of(cls, root: str, files: Sequence[Path]) -> Self:
        previews = {
            f"{path.name.removesuffix(_PREVIEWS)}/{name}": preview
            for path in files
            if path.name.endswith(_PREVIEWS)
            for name, preview in load_record(path, Previews).by_name.items()
        }
        return cls(root, previews)


@dataclass(frozen=True)
class CohortFindings:
    counts: EventCounts
    quality: Quality
    populations: Populations
    names: PopulationNames
    atlas: Atlas
    album: Album
    batches: BatchEffects

    @classmethod
    def of(cls, files: Sequence[Path]) -> Self:
        named = {path.name: path for path in files}
        batches = named.get("batch_effects.json")
        return cls(
            counts=load(named["event_counts.npz"], EventCounts),
            quality=load(named["quality.npz"], Quality),
            populations=load(named["populations.npz"], Populations),
            names=load(named["population_names.npz"], PopulationNames),
            atlas=load(named["atlas.npz"], Atlas),
            album=Album.of("", files),
            batches=load_record(batches, BatchEffects) if batches else BatchEffects([], None),
        )


@dataclass(frozen=True)
class AnalysisFindings:
    settings: ReportedAnalysis
    row: OverviewRow
    summary: Summary
    evidence: Evidence
    album: Album
    findings: Findings | None = None
    scores: Differentiation | None = None
    look: Look | None = None
    stability: Stability | None = None
    against_clusters: AgainstClusters | None = None

    @classmethod
    def of(cls, settings: ReportedAnalysis, row: OverviewRow, files: Sequence[Path]) -> Self:
        own = [path for path in files if path.parent.name == row.analysis]
        named = {path.name: path for path in own}

        def if_made(name: str, kind: type[Record]) -> Record | None:
            return load_record(named[name], kind) if name in named else None

        return cls(
            settings=settings,
            row=row,
            summary=load_record(named["summary.json"], Summary),
            evidence=load_record(named["evidence.json"], Evidence),
            album=Album.of(f"analyses/{row.analysis}/", own),
            findings=if_made("findings.json", Findings),
            scores=load(named["differentiation.npz"], Differentiation) if "differentiation.npz" in named else None,
            look=if_made("look.json", Look),
            stability=if_made("stability.json", Stability),
            against_clusters=if_made("against_clusters.json", AgainstClusters),
        )

    @property
    def name(self) -> str:
        return self.row.analysis

    @property
    def differences(self) -> Differences | None:
        return next(iter(self.findings.parts.values())) if self.findings else None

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
