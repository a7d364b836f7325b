"""How the batches differ, before any correction and after: the records that the report and the cautions show."""

from dataclasses import dataclass

from vopo.arrays import Matrix
from vopo.correction.settings import Grouping

PLAIN_AUC = 0.8


@dataclass(frozen=True)
class Likeness:
    """How well the cells tell the batch."""

    auc: float
    """Of a forest that predicts the batch from frequencies, for subjects that it has not seen."""
    beats_chance: bool
    lopsided: float
    """The share of metaclusters that come nine tenths from one batch."""
    markers: list[str]
    """Those that differ most between batches, in that order."""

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

    def advice(self) -> str:
        """What to write. A column's name is quoted where YAML would need it."""
        if not self.grouping.is_column:
            return (
                f"Put each sample's {self.grouping.name} in a column of the sheet named batch, "
                "and add `correction: {batch: batch}` to config/config.yaml."
            )
        name = self.grouping.name
        typed = name if name.replace(" ", "_").isidentifier() else "'" + name.replace("'", "''") + "'"
        return f"Add `correction: {{batch: {typed}}}` to config/config.yaml."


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
