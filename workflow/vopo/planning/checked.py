"""A project as the check understood it."""

from dataclasses import dataclass, field
from pathlib import Path

from vopo.cell_types.rules import Rule
from vopo.cells.survey import SurveyedFile
from vopo.figures.settings import HOUSE, FigureStyle
from vopo.planning.tubes import Tube
from vopo.project.config import Settings
from vopo.project.correction import BatchLayout
from vopo.project.design import Design
from vopo.project.joining import Joining, PartFiles
from vopo.project.panel import Marker
from vopo.project.parts import Part
from vopo.project.sheet import Sheet
from vopo.tables import table as gated
from vopo.tables.joined import JoinedTable


@dataclass(frozen=True)
class CheckedProject:
    config: Settings
    sheet: Sheet | None
    panels: dict[str, list[Marker]]
    """By tube, as they were typed."""
    tubes: dict[str, Tube]
    """There is one for a single panel, and none where every analysis is of a table."""
    files: dict[str, Path]
    """Every sample to cluster, whether or not an analysis uses it, so that mending a label reclusters nothing."""
    holdout: list[str]
    population_names: dict[str, str]
    marker_rules: list[Rule]
    batch_layout: BatchLayout | None = None
    """Of all tubes together, for the analyses of tables. None without a correction."""
    too_small: dict[str, int] = field(default_factory=dict)
    """The cells of each sample that has too few. Those samples are in the sheet and the survey, but not in `files`."""
    designs: dict[str, Design] = field(default_factory=dict)
    parts: dict[str, list[Part]] = field(default_factory=dict)
    """Of each analysis of cells."""
    joinings: dict[str, Joining] = field(default_factory=dict)
    """Of each analysis whose rows are joined from several files."""
    part_files: dict[str, dict[str, PartFiles]] = field(default_factory=dict)
    """By analysis and label, the samples behind all rows, holdout rows included."""
    held_rows: dict[str, list[str]] = field(default_factory=dict)
    """By analysis, whether or not they have an outcome."""
    joined_tables: dict[str, dict[str, JoinedTable]] = field(default_factory=dict)
    """By analysis and label."""
    holdout_designs: dict[str, Design] = field(default_factory=dict)
    differentiation_samples: dict[str, list[str]] = field(default_factory=dict)
    tables: dict[str, gated.GatedTable] = field(default_factory=dict)
    table_sheets: dict[str, Sheet] = field(default_factory=dict)
    """For each analysis of a table, the sheet's rows with the table's descriptive columns."""
    notes: list[str] = field(default_factory=list)
    style: FigureStyle = HOUSE

    @property
    def surveyed(self) -> dict[str, SurveyedFile]:
        """By sample, in all tubes."""
        return {sample: file for tube in self.tubes.values() for sample, file in tube.survey.files.items()}
