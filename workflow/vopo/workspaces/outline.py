"""A workspace's populations, for a user who has yet to choose one."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from statistics import median_low

from vopo.workspaces.names import GatePath, all_populations, short_names
from vopo.workspaces.records import Tree, Workspace
from vopo.workspaces.workspace import trees_of

_RARE = 0.1


def outline(workspace: Workspace) -> list[str]:
    """A line per population, indented below its parent."""
    trees = [tree for tree in trees_of(workspace) if tree["paths"]]
    counts: dict[GatePath, list[int | None]] = {path: [] for path in all_populations(workspace)}
    for tree in trees:
        for key, names in tree["paths"].items():
            counts[tuple(names)].append(tree["gates"][key]["count"])
    lines = []
    for path, found in counts.items():
        remarks = []
        if known := [count for count in found if count is not None]:
            remarks.append(f"median {median_low(known):,} events")
        if len(found) < len(trees):
            remarks.append(f"in {len(found)} of {len(trees)} samples")
        lines.append("  " * (len(path) - 1) + path[-1] + (f"  ({', '.join(remarks)})" if remarks else ""))
    return lines


def trunk(workspace: Workspace, tubes: Sequence[list[Tree]] = ()) -> str | None:
    """The last population before the gates of most samples branch or narrow sharply: usually, the cleaned cells.

    Where the samples' trees are given by tube, it is one that every tube has.
    """
    paths = all_populations(workspace)
    usual = set(paths).intersection(*map(_in_most, tubes or [trees_of(workspace)]))
    last: GatePath = ()
    while len(children := [path for path in usual if path[:-1] == last]) == 1 and not _is_rare(workspace, children[0]):
        last = children[0]
    return short_names(paths).get(last)


def _in_most(trees: list[Tree]) -> set[GatePath]:
    gated = [set(map(tuple, tree["paths"].values())) for tree in trees if tree["paths"]]
    return {path for path, count in Counter(chain(*gated)).items() if 2 * count > len(gated)}


def _is_rare(workspace: Workspace, path: GatePath) -> bool:
    """Whether it is a small part of its parent in most of the samples that have counts."""
    shares = []
    for sample in workspace["samples"]:
        tree = sample["tree"]
        counts = {tuple(names): tree["gates"][key]["count"] for key, names in tree["paths"].items()}
        count = counts.get(path)
        parent = counts.get(path[:-1], sample["events"])
        if count is not None and parent:
            shares.append(count / parent)
    return bool(shares) and median_low(shares) < _RARE
