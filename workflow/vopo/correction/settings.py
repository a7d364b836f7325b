"""What the jobs that correct and compare batches are told. The planner imports this, so it imports no kernel."""

from dataclasses import dataclass
from pathlib import Path

from vopo.cells.reading import Reading


@dataclass(frozen=True)
class YardstickFile:
    path: Path
    reading: Reading


@dataclass(frozen=True)
class BatchFiles:
    name: str
    files: list[YardstickFile]
    """Its references, or else its own samples that are not held out."""
    is_training: bool
    """Only a batch with training samples has a part in the goal."""


@dataclass(frozen=True)
class Grouping:
    """One way in which the samples fall into batches."""

    name: str
    is_column: bool
    """Or else it was found in the files."""
    batch_of: dict[str, str]
    """By sample. One whose batch is unknown is left out."""
