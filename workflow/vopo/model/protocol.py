"""How a file becomes centers. The planner imports this, so it imports no kernel."""

from dataclasses import dataclass

from vopo.cells.survey import CellSettings
from vopo.clustering.settings import Clustering
from vopo.project.panel import Marker


@dataclass(frozen=True)
class Protocol:
    panel: list[Marker]
    cells: CellSettings
    clustering: Clustering
