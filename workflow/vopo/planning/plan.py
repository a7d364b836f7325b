"""What the rules need to know: which jobs there are, and how big."""

from dataclasses import dataclass, field
from typing import Any

from vopo.planning.provenance import Provenance
from vopo.planning.sources import CELLS, PlannedFile, PlannedSource


@dataclass(frozen=True)
class PlannedAnalysis:
    traits: list[str]
    """Which optional jobs it has: `cells` or `table`, and any of `model`, `holdout` and more."""
    samples: int
    variables: int
    classifier: str
    trees: int
    splits: int
    permutations: int
    chunks: int
    ways: dict[str, str] = field(default_factory=dict)
    """For the comparison: each way of answering, with the other clusterer that it needs, if any."""
    bootstrap_chunks: int = 0
    rivals: list[str] = field(default_factory=list)
    """For a table: the analyses of FCS files that ask the same question."""


@dataclass(frozen=True)
class Plan:
    files: dict[str, PlannedFile]
    """By key, in order of sample name."""
    sources: dict[str, PlannedSource]
    provenance: Provenance
    analyses: dict[str, PlannedAnalysis] = field(default_factory=dict)
    feature_tables: list[str] = field(default_factory=list)
    exports: dict[str, str] = field(default_factory=dict)
    """The file key behind each export, which is named for its sample."""
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def cells(self) -> PlannedSource:
        """The source that the analyses of cells use. It has no files where every analysis is of a table."""
        return self.sources[CELLS]

    def analyses_with(self, trait: str) -> list[str]:
        return [name for name, analysis in self.analyses.items() if trait in analysis.traits]


def in_chunks(count: int, size: int) -> list[tuple[int, int]]:
    """The start and stop of each job's share of `count` numbered tasks."""
    return [(start, min(start + size, count)) for start in range(0, count, size)]
