"""What a model must remember of its project's settings. The planner imports this, so it imports no kernel."""

from dataclasses import dataclass

from vopo.cells.survey import CellSettings
from vopo.clustering.settings import Clustering
from vopo.features.blocks import Block
from vopo.outcomes.base import Outcomes
from vopo.project.design import Design
from vopo.project.joining import Joining, PartFiles
from vopo.project.panel import Marker
from vopo.project.sheet import Filter
from vopo.tables.frozen import FrozenTable


@dataclass(frozen=True)
class Protocol:
    """How a file becomes centers."""

    panel: list[Marker]
    cells: CellSettings
    clustering: Clustering


@dataclass(frozen=True)
class SheetColumns:
    """How a sheet of new samples is read."""

    joining: Joining
    """Where files are not joined, each sample is a specimen."""
    where: Filter
    batch: str
    """The correction's column, if there is one."""
    reference: Filter


@dataclass(frozen=True)
class Excerpt:
    """Some of a table's variables, as part of a row."""

    part: str
    """The part whose files say which of the table's rows is read. Empty if any may."""
    reads: str
    """`own` for the file's row in the table, `baseline` for its baseline's, and `change` for the difference."""
    columns: list[int]


@dataclass(frozen=True)
class TablePlan:
    """How a table becomes a part of each row."""

    table: FrozenTable
    key: list[str]
    """The sheet's columns whose values name the table's rows."""
    excerpts: list[Excerpt]


@dataclass(frozen=True)
class Training:
    outcomes: Outcomes
    classifier: str
    trees: int
    seed: int
    tables: dict[str, TablePlan]
    """By the label that their variables have as a source."""
    sheet: SheetColumns


@dataclass(frozen=True)
class Holdout:
    design: Design
    """Of the holdout rows that have an outcome."""
    unlabelled: list[str]
    """Those that are predicted though they have none."""
    parts: dict[str, PartFiles]
    """By label, the files of cells behind those rows."""
    tables: dict[str, Block]
    """By label, their variables from each table."""

    @property
    def samples(self) -> list[str]:
        """Of all those files."""
        return sorted({each for own in self.parts.values() for each in (*own.files.values(), *own.baselines.values())})
