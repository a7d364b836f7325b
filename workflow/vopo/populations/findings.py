"""How cell types and populations differ with one outcome, as the tables, the figures and the report show it."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from math import isnan, nan

from vopo.arrays import Matrix, Vector
from vopo.outcomes.charts import Levels
from vopo.outcomes.contrasts import EffectName

FDR = 0.05
"""A difference up to this false discovery rate is marked."""
LEADING = 6
"""How many differences are drawn sample by sample."""
NO_DIRECTION = "none"


class Measure(StrEnum):
    SHARE = "share of all cells"
    SHARE_OF_PARENT = "share of parent"
    STATE = "state marker"


FREQUENCIES = (Measure.SHARE, Measure.SHARE_OF_PARENT)


@dataclass(frozen=True)
class Comparison:
    """What one test found. Its numbers are NaN where too few samples have the cells."""

    direction: str
    """For tables: "lower in yes", or NO_DIRECTION."""
    wording: str
    """For people: "lower in relapse: yes". It is empty where there is no direction."""
    effect: float
    low: float
    high: float
    p_value: float
    """Allowing for any batches, covariates and order of acquisition."""
    unadjusted_p_value: float
    fdr: float = nan
    """Over all of the analysis's tests."""

    @property
    def is_made(self) -> bool:
        return not isnan(self.p_value)

    @property
    def passes(self) -> bool:
        return self.fdr <= FDR


@dataclass(frozen=True)
class Subset:
    """A cell type, or a population within one."""

    part: str
    source: str
    cell_type: int
    population: int | None
    """None for the whole type."""
    id: str
    name: str
    parent: str
    """The name of a population's type, or of a type's lineage."""
    is_stable: bool
    """Whether the cells are well enough defined to make a finding."""
    is_named: bool
    """Whether the marker rules know their type."""
    place: str
    """The part in brackets, where the analysis has several."""

    @property
    def label(self) -> str:
        """With the number that figures and exports show."""
        number = f"C{self.cell_type + 1}" if self.population is None else f"P{self.population + 1}"
        return f"{number} {self.name}{self.place}"


@dataclass(frozen=True)
class Difference(Subset):
    """One measure of one subset of cells, against the outcome."""

    measure: Measure
    marker: str
    """Empty for a share."""
    column: int
    """Its place among its part's values."""
    test: Comparison
    course: Comparison | None
    """Whether its change over the visits goes with the outcome."""
    medians: dict[str, float]
    """Of the values as tested, for each group that the outcome has."""
    unadjusted_medians: dict[str, float]
    importance: float
    """NaN for a measure that the classifier was not given."""
    rank: int | None = None
    """Its place among the findings, from 1, if it is one."""

    @property
    def headline(self) -> Comparison:
        """The test that speaks for it: that of its course only where the other does not pass."""
        is_found = self.test.passes and self.test.wording
        return self.course if self.course and self.course.passes and not is_found else self.test

    @property
    def what(self) -> str:
        return {
            Measure.SHARE: self.label,
            Measure.SHARE_OF_PARENT: f"{self.label}, as a share of {self.parent}",
            Measure.STATE: f"{self.marker} in {self.label}",
        }[self.measure]

    @property
    def unit(self) -> str:
        return self.marker or ("% of cells" if self.measure is Measure.SHARE else f"% of {self.parent}")


@dataclass(frozen=True)
class Courses:
    """The values at each visit. A series is a subject's samples that share an outcome."""

    column: str
    """The sheet's."""
    visits: list[str]
    groups: Levels
    """Of the series."""
    subjects: list[str]
    values: Matrix
    """Series x visits x measures, with NaN for a missed visit."""
    median: Matrix
    """Groups x visits x measures, like the quartiles below."""
    low: Matrix
    high: Matrix


@dataclass(frozen=True)
class Differences:
    """Every test of one part of an analysis: of one tube's cells, under one condition that is joined."""

    source: str
    samples: list[str]
    rows: list[Difference]
    values: Matrix
    """Samples x measures, as tested: percentages and mean levels, less any baseline, with the nuisance taken out."""
    unadjusted_values: Matrix | None
    """With the nuisance left in, if there is any."""
    test: str
    """The test in words, such as "signed-rank test within subjects"."""
    allowed_for: str
    """The batches and covariates in words, or nothing."""
    has_batches: bool
    is_crowded: bool
    """Whether most frequencies move together, so that each was also tested beside the rest."""
    effect_method: str
    comparison: str
    """What an effect compares, such as "response: yes against no"."""
    frequency_effect: EffectName
    level_effect: EffectName
    is_change: bool
    """Whether each sample's baseline was subtracted."""
    courses: Courses | None

    def values_of(self, row: Difference) -> Vector:
        return self.values[:, row.column]

    def effect_name(self, row: Difference) -> EffectName:
        return self.level_effect if row.measure is Measure.STATE else self.frequency_effect

    def of_measure(self, measure: Measure) -> list[Difference]:
        return [row for row in self.rows if row.measure == measure]


@dataclass(frozen=True)
class Findings:
    """All of an analysis's differences, under one false discovery rate."""

    parts: dict[str, Differences]
    """By label. Each one's rows are in order: its findings, its other stable subsets, and then the rest."""
    lead_places: list[tuple[str, int]]
    """The part and the row of each of the `leads`."""

    @cached_property
    def leads(self) -> list[Difference]:
        """The findings, and then the other stable differences that restate none before them."""
        return [self.parts[part].rows[row] for part, row in self.lead_places]

    @property
    def ranked(self) -> list[Difference]:
        return [row for row in self.leads if row.rank]

    @property
    def leading(self) -> list[Difference]:
        return self.leads[:LEADING]

    def leading_in(self, part: str, measures: Collection[Measure] = tuple(Measure)) -> list[Difference]:
        return [row for row in self.leads if row.part == part and row.measure in measures][:LEADING]
