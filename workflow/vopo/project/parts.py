"""The blocks of cells that an analysis is made of."""

from dataclasses import dataclass

from vopo.project.design import Design

CELLS = "cells"
"""The name of the only tube, where a project has one panel."""
TABLE = "table"
"""The label of an analysis's own `table`, among the sources that it predicts from."""


@dataclass(frozen=True)
class Part:
    """One tube, or one tube under one value of the columns that are joined."""

    label: str
    source: str
    """Its tube."""
    design: Design
    """Of its own files."""
    rows: list[str]
    """For each of those, the row of the analysis that it is part of."""
