"""The files that share a panel, as the check found them."""

from dataclasses import dataclass
from pathlib import Path

from vopo.cells.survey import Survey
from vopo.project.correction import BatchLayout
from vopo.project.panel import Marker
from vopo.project.sheet import Sheet


@dataclass(frozen=True)
class Tube:
    sheet: Sheet
    """Its own rows."""
    survey: Survey
    files: dict[str, Path]
    """Every sample to cluster."""
    batch_layout: BatchLayout | None = None
    """None without a correction."""

    @property
    def panel(self) -> list[Marker]:
        return self.survey.panel
