"""What a user gives a model to predict from. The fields are the options of `vopo predict`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vopo.model.sources import Rows
from vopo.project.grid import Grid
from vopo.project.problems import Problems


@dataclass(frozen=True)
class Request:
    model: Path
    files: list[Path]
    baseline: Path | None = None
    reference: list[Path] = field(default_factory=list)
    new_batch: bool = False
    batch: str | None = None
    workspace: Path | None = None
    grids: dict[Path, Grid] = field(default_factory=dict)
    """Tables that are in memory, under the names that they have in `files`."""
    problems: Problems = field(default_factory=Problems)
    """Those found so far, which are raised with any others before a file is clustered."""
    progress: Callable[[Sequence[Any]], Iterable[Any]] = iter
    """It is given the files that are to be clustered."""


@dataclass(frozen=True)
class NewSamples:
    heading: str
    """What names the rows: `file` or `sample`."""
    names: list[str]
    """In the user's order, where a file may be given twice."""
    rows: Rows
    notes: list[str]
