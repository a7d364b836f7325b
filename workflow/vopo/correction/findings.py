"""How the batches differ, before any correction and after: the records that the report and the cautions show."""

from dataclasses import dataclass
from statistics import median

from vopo.arrays import Matrix
from vopo.correction.settings import Grouping
from vopo.project.quoting import quoted

PLAIN_AUC = 0.8
_MARKERS_NAMED = 3
_WORSENED_BY = 1.5


@dataclass(frozen=True)
class Likeness:
    """How well the cells tell the batch."""

    auc: float
    """Of a forest that predicts the batch from frequencies, for subjects that it has not seen."""
    beats_chance: bool
    lopsided: float
    """The share of metaclusters that come nine tenths from one batch."""
    distances: dict[str, float]
    """By marker, the earth mover's distance of a batch from the average, as a share of the marker's range."""

    @property
    def markers(self) -> list[str]:
        """The few that differ most between batches."""
        return sorted(self.distances, key=self.distances.__getitem__, reverse=True)[:_MARKERS_NAMED]

    @property
    def is_plain(self) -> bool:
        return self.beats_chance and self.auc >= PLAIN_AUC


@dataclass(frozen=True)
class BatchEffect:
    grouping: Grouping
    before: Likeness
    after: Likeness | None
    """None without a correction."""

    @property
    def needs_correction(self) -> bool:
        return self.after is None and self.before.is_plain

    @property
    def moved_apart(self) -> list[str]:
        """The markers in which the correction left the batches far more unlike than they were, or than is usual."""
        if not self.after:
            return []
        before = self.before.distances
        usual = median(before.values())
        return [name for name, after in self.after.distances.items() if after > _WORSENED_BY * max(before[name], usual)]

    def advice(self) -> str:
        """What to write in the config."""
        if not self.grouping.is_column:
            return (
                f"Put each sample's {self.grouping.name} in a column of the sheet named batch, "
                "and add `correction: {batch: batch}` to config/config.yaml."
            )
        return f"Add `correction: {{batch: {quoted(self.grouping.name)}}}` to config/config.yaml."


@dataclass(frozen=True)
class BatchDensities:
    grouping: str
    batches: list[str]
    markers: list[str]
    ranges: Matrix
    """Markers x 2: the span that each marker's bins divide evenly."""
    before: Matrix
    """Batches x markers x bins: the share of the cells."""
    after: Matrix | None


@dataclass(frozen=True)
class BatchEffects:
    effects: list[BatchEffect]
    """Of each grouping that has enough subjects to be predicted."""
    densities: BatchDensities | None
    """Of the correction's batches, or else of those that are told apart best."""
