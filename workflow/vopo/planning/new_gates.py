"""What a workspace adds to a new project."""

from dataclasses import dataclass
from pathlib import Path

from vopo.project.config import from_project
from vopo.workspaces.memo import Memo
from vopo.workspaces.names import all_populations
from vopo.workspaces.outline import outline, trunk
from vopo.workspaces.records import Workspace
from vopo.workspaces.workspace import open_workspace


@dataclass(frozen=True)
class NewGates:
    workspace: str
    """Its path, for the config."""
    population: str | None
    """None where it is left to the user."""
    decisions: list[str]
    makes_a_table: bool


def list_populations(path: Path) -> list[str]:
    return _listing(path, open_workspace(path, Memo()))


def _listing(path: Path, workspace: Workspace) -> list[str]:
    return [f"The populations of {path}:", *(f"  {line}" for line in outline(workspace))]


def draft_gates(directory: Path, path: Path, population: str | None) -> NewGates:
    workspace = open_workspace(path, Memo())
    decisions = _listing(path, workspace)
    if not population and (population := trunk(workspace)):
        decisions.append(f"The cells are taken from {population}, the last before the gates branch: cells.population.")
    makes_a_table = len(all_populations(workspace)) > 1
    if makes_a_table:
        decisions.append("A second analysis asks the same question of the workspace's gates.")
    return NewGates(str(from_project(path, directory)), population, decisions, makes_a_table)
