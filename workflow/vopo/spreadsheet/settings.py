"""What the workbook is told of the project."""

from dataclasses import dataclass

from vopo.project.facts import Facts
from vopo.tables.table import GatedTable


@dataclass(frozen=True)
class ListedCells:
    """The samples of one tube."""

    tube: str
    """Empty where there is only one."""
    facts: Facts
    """In the sheet's order."""
    apart: dict[str, str]
    """Why a sample had no part in finding the populations, where it had none."""
    transform: str
    is_corrected: bool


@dataclass(frozen=True)
class ListedTable:
    title: str
    facts: Facts
    """Of the table's samples."""
    table: GatedTable
