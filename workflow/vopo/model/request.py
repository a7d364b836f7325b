"""What a user gives a model to predict from. The fields are the options of `vopo predict`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from vopo.model.model import Model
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
    """`{tube}` in it stands for each tube's name."""
    grids: dict[Path, Grid] = field(default_factory=dict)
    """Tables that are in memory, under the names that they have in `files`."""
    problems: Problems = field(default_factory=Problems)
    """Those found so far, which are raised with any others before a file is clustered."""
    notes: list[str] = field(default_factory=list)
    """What the user is to be told beside the predictions, so far."""
    progress: Callable[[Sequence[Any]], Iterable[Any]] = iter
    """It is given the files that are to be clustered."""


@dataclass(frozen=True)
class NewSamples:
    heading: str
    """What names the rows: `file` or `sample`."""
    names: list[str]
    """In the user's order, where a file may be given twice."""
    rows: Rows

    def tabulate(self, model: Model) -> pd.DataFrame:
        table = model.tabulate(self.rows).set_axis(list(self.rows)).loc[self.names]
        return table.reset_index(names=self.heading)
