"""What a workspace adds to a new project."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from vopo.cells.events import read_header
from vopo.errors import InputError
from vopo.project.config import from_project
from vopo.project.quoting import quoted_list
from vopo.workspaces.matching import Samples
from vopo.workspaces.memo import Memo
from vopo.workspaces.outline import outline, trunk
from vopo.workspaces.records import Tree, Workspace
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


def draft_gates(directory: Path, path: Path, population: str | None, tubes: Collection[list[Path]]) -> NewGates:
    """`tubes` holds the files of each, and is empty for a single panel."""
    workspace = open_workspace(path, Memo())
    samples = Samples(path, workspace)
    decisions = _listing(path, workspace)
    if not population and (population := trunk(workspace, [_trees(samples, files) for files in tubes])):
        decisions.append(f"The cells are taken from {population}, the last before the gates branch: cells.population.")
    if not population:
        decisions.append("No population stands out as the cleaned cells, so all events are used: see cells.population.")
    typed = str(from_project(path, directory))
    if tubes:
        decisions.append(f"To predict from the gates too, add `with_tables: {quoted_list([typed])}` to the analysis.")
    else:
        decisions.append("A second analysis asks the same question of the workspace's gates.")
    return NewGates(typed, population, decisions)


def _trees(samples: Samples, files: list[Path]) -> list[Tree]:
    trees = []
    for file in files:
        with suppress(InputError):  # the check that follows names a file that the workspace lacks
            trees.append(samples.of(read_header(file))["tree"])
    return trees
