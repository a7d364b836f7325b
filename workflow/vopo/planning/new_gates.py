"""What a workspace adds to a new project."""

from dataclasses import dataclass
from pathlib import Path

from vopo.project.config import from_project
from vopo.workspaces.memo import Memo
from vopo.workspaces.outline import outline, trunk
from vopo.workspaces.records import Workspace
from vopo.workspaces.workspace import open_workspace


@dataclass(frozen=True)
class NewGates:
    workspace: str
    """Its path, for the config."""
    population: str | None
    """None where all events are used."""
    decisions: list[str]


def list_populations(path: Path) -> list[str]:
    return _listing(path, open_workspace(path, Memo()))


def _listing(path: Path, workspace: Workspace) -> list[str]:
    return [f"The populations of {path}:", *(f"  {line}" for line in outline(workspace))]


def draft_gates(directory: Path, path: Path, population: str | None) -> NewGates:
    workspace = open_workspace(path, Memo())
    decisions = _listing(path, workspace)
    if not population and (population := trunk(workspace)):
        decisions.append(f"The cells are taken from {population}, the last before the gates branch: cells.population.")
    if not population:
        decisions.append("No population stands out as the cleaned cells, so all events are used: see cells.population.")
    decisions.append("A second analysis asks the same question of the workspace's gates.")
    return NewGates(str(from_project(path, directory)), population, decisions)
