"""Populations by the names that users know them by."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from vopo.errors import InputError, listed, nearest_hint
from vopo.workspaces.records import Tree, Workspace
from vopo.workspaces.workspace import trees_of

GatePath = tuple[str, ...]


def find_population(tree: Tree, wanted: str) -> str:
    """The gate whose path ends so. A whole path comes first, then the exact spelling, then a loose one."""
    endings = {key: _endings(path) for key, path in tree["paths"].items()}
    bare = wanted.strip("/")
    for spell in (str, _loosely):
        whole = [key for key in endings if spell(endings[key][-1]) == spell(bare)]
        partial = [key for key in endings if spell(bare) in map(spell, endings[key])]
        if found := whole or partial:
            break
    names = short_names(map(tuple, tree["paths"].values()))
    if len(found) > 1:
        choices = [names[tuple(tree["paths"][key])] for key in found]
        raise InputError(f'more than one population is named "{wanted}". Name one of {listed(choices, 12)}.')
    if not found:
        hint = nearest_hint(bare, (ending for each in endings.values() for ending in each))
        raise InputError(
            f'it has no population "{wanted}" in the workspace.{hint}\n'
            f"Correct cells.population, or gate it there. It has: {listed(names.values(), 30) or 'no gates'}."
        )
    return found[0]


def short_names(paths: Iterable[GatePath]) -> dict[GatePath, str]:
    """The shortest ending of each path that no other has."""
    endings = {path: _endings(path) for path in paths}
    uses = Counter(ending for each in endings.values() for ending in each)
    return {path: next((ending for ending in each if uses[ending] == 1), each[-1]) for path, each in endings.items()}


def all_populations(workspace: Workspace) -> list[GatePath]:
    """Those of any sample, each after its parent and before its parent's next sibling."""
    paths = dict.fromkeys(tuple(path) for tree in trees_of(workspace) for path in tree["paths"].values())
    place = {path: number for number, path in enumerate(paths)}
    return sorted(paths, key=lambda path: [place[path[: depth + 1]] for depth in range(len(path))])


def _endings(path: list[str] | GatePath) -> list[str]:
    """Shortest first. A name may itself hold a slash."""
    return ["/".join(path[start:]) for start in reversed(range(len(path)))]


def _loosely(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())
