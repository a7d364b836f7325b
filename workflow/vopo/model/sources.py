"""How each source of a model turns a new sample into the variables that the cohort had."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from vopo.arrays import Vector
from vopo.cells.events import read_header
from vopo.cells.fcs import amplified_floats
from vopo.cells.load import load_cells
from vopo.cells.matching import find_marker
from vopo.cells.reading import Reading
from vopo.cells.survey import read_like_cohort
from vopo.clustering.centers import SampleCenters, find_centers
from vopo.clustering.pool import pool_centers
from vopo.correction.alignment import Alignment, Correction, align_batch, draw_cells
from vopo.correction.samples import checked_yardstick, correct_centers
from vopo.features.blocks import Block
from vopo.features.recipe import Recipe
from vopo.model.novelty import CohortRange, Novelty, TableRange
from vopo.model.protocol import Protocol, TablePlan
from vopo.populations.placement import Sorter
from vopo.project.joining import PartFiles
from vopo.project.panel import used_markers
from vopo.workspaces.matching import Samples


@dataclass(frozen=True)
class Measured:
    """One source's part of one row."""

    values: Vector
    measures: Vector
    """What its reasons show: a table's values, or the populations' shares and means."""
    novelty: Novelty
    cells: int = 0


@dataclass(frozen=True)
class CellSource:
    """A file becomes centers by the protocol, and variables by the recipe."""

    protocol: Protocol
    recipe: Recipe
    cohort: CohortRange
    correction: Correction | None = None
    sorter: Sorter | None = None
    """A model of format 1 has none."""
    workspace: Samples | None = None
    """The gates of the files to be predicted, where they have their own. It is not saved."""

    @property
    def width(self) -> int:
        widths = {"frequency": 1, "functional": len(self.recipe.state)}
        return self.recipe.selected.size * sum(widths[kind] for kind in set(self.recipe.kinds))

    @property
    def measures(self) -> int:
        return self.sorter.count * (1 + len(self.recipe.state)) if self.sorter else 0

    def reading(self, path: Path) -> Reading:
        return read_like_cohort(path, self.protocol.panel, **self.protocol.cells, workspace=self.workspace)

    def missing_markers(self, path: Path) -> list[str]:
        channels = read_header(path).channels
        return [marker.marker for marker in used_markers(self.protocol.panel) if not find_marker(channels, marker)]

    def misread_channels(self, path: Path) -> list[str]:
        """Those that this model uses, and reads wrongly because the release that made it did."""
        if not self.protocol.cells.get("is_format_1"):
            return []
        reading = self.reading(path)
        header = read_header(path, amplify_floats=True)
        used = {*reading.columns, *reading.spillover_columns, *(gate["column"] for gate in reading.gates)}
        channels = [header.channels[column] for column in amplified_floats(header) if column in used]
        return [channel.label or channel.name for channel in channels]

    def cluster(self, path: Path, alignment: Alignment | None = None) -> SampleCenters:
        """A model with a correction needs the alignment of the file's batch."""
        cells = load_cells(path, self.reading(path)).values
        clustering = self.protocol.clustering
        centers, labels = find_centers(cells.copy() if clustering.standardise else cells, **asdict(clustering))
        return correct_centers(centers, cells, labels, alignment) if alignment else centers

    def align(self, paths: Sequence[Path]) -> Alignment:
        """Of a new batch, by these of its files."""
        assert self.correction
        drawn = []
        for path in paths:
            cells = load_cells(path, self.reading(path)).values
            drawn.append(cells[draw_cells(len(cells), len(paths), self.protocol.clustering.seed)])
        return align_batch(self.correction.goal, checked_yardstick(drawn, paths))

    def measure(self, sample: SampleCenters, baseline: SampleCenters | None = None) -> Measured:
        block = self.recipe.describe({"sample": sample})
        measures = self._measure_populations(sample)
        novelty = self.cohort.judge(sample, self.recipe)
        if baseline:
            novelty = novelty.with_baseline(self.cohort.judge(baseline, self.recipe))
            measures -= self._measure_populations(baseline)
            block = block.change_since(self.recipe.describe({"baseline": baseline}))
        return Measured(block.values[0], measures, novelty, int(sample.counts.sum()))

    def _measure_populations(self, sample: SampleCenters) -> Vector:
        if not self.sorter:
            return np.empty(0)
        return self.sorter.measure(pool_centers([sample]), self.recipe.solutions, self.recipe.state)[0]

    def measure_rows(self, files: PartFiles, centers: Mapping[str, SampleCenters]) -> dict[str, Measured]:
        """`centers` are by sample."""
        baselines = {row: centers[sample] for row, sample in files.baselines.items()}
        return {row: self.measure(centers[sample], baselines.get(row)) for row, sample in files.files.items()}


@dataclass(frozen=True)
class TableSource(TablePlan):
    cohort: TableRange

    @property
    def width(self) -> int:
        return sum(len(excerpt.columns) for excerpt in self.excerpts)

    @property
    def measures(self) -> int:
        return self.width

    def measure(self, variables: Block) -> dict[str, Measured]:
        """By row, for those that have any value."""
        return {
            row: Measured(values, values, self.cohort.judge(values, variables.names))
            for row, values in zip(variables.samples, variables.values, strict=True)
            if not np.isnan(values).all()
        }


Source = CellSource | TableSource
Rows = Mapping[str, Mapping[str, Measured]]
"""By row, and then by the label of each source that the row has."""
