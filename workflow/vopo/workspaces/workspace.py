"""Opening a workspace, of either kind."""

from importlib.util import find_spec
from pathlib import Path

from vopo.cells.problems import about
from vopo.errors import InputError, missing_extra
from vopo.workspaces.memo import Memo
from vopo.workspaces.namespaces import GATING
from vopo.workspaces.records import Tree, Workspace

SUFFIXES = (".wsp", ".xml", ".gml")


def is_workspace(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def require_flowkit() -> None:
    if not find_spec("flowkit"):
        raise missing_extra("flowkit", "workspace")


def open_workspace(path: Path, memo: Memo) -> Workspace:
    require_flowkit()
    with about(path):
        if path.exists() and not path.is_file():
            raise InputError("it is not a file. Name the workspace itself.")
        return memo.recall("gates", path, None, lambda: _read(path))


def trees_of(workspace: Workspace) -> list[Tree]:
    return [workspace["common"]] if workspace["common"] else [sample["tree"] for sample in workspace["samples"]]


def _read(path: Path) -> Workspace:
    from vopo.workspaces.document import read_parts
    from vopo.workspaces.flowjo import read_flowjo
    from vopo.workspaces.gatingml import read_gating_ml

    parts = read_parts(path)
    root = next(parts)
    if root.tag == "Workspace":
        workspace = read_flowjo(root, parts)
    elif root.tag == f"{GATING}Gating-ML":
        list(parts)  # reads on to the end
        workspace = read_gating_ml(root)
    else:
        raise InputError("it is neither a FlowJo 10 workspace nor Gating-ML 2.0. Export the gates as one of those.")
    if not any(tree["paths"] for tree in trees_of(workspace)):
        raise InputError("no sample in it has a gate. Apply the gates to the samples, and save it again.")
    return workspace
