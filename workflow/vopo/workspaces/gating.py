"""The gates that some populations need, and no others, in a form that names neither them nor a file."""

from graphlib import CycleError, TopologicalSorter
from typing import TypedDict

from vopo.errors import InputError
from vopo.workspaces.records import Dialect, Dimension, GateDefinition, Operand, Shape, Spectra, Tree, Workspace

MOST_NEEDED = 1_000
EXPORT_INSTEAD = "Draw it another way, or export the population as FCS files and use those."


class Gating(TypedDict):
    dialect: Dialect
    gates: dict[str, GateDefinition]
    """Numbered, each after those that it needs."""
    matrices: dict[str, Spectra]


def needed_gates(tree: Tree, wanted: list[str]) -> list[str]:
    """Each after those that it needs, in an order that the rest of the tree has no part in."""
    gates = tree["gates"]
    needs: dict[str, list[str]] = {}
    unread = list(wanted)
    while unread:
        if (key := unread.pop()) in needs:
            continue
        named = gates[key]
        gate = named["gate"]
        needs[key] = [*filter(None, [gate["parent"]]), *(operand["gate"] for operand in gate["operands"])]
        absent = [other for other in needs[key] if other not in gates]
        if fault := named["fault"] or (absent and f"it refers to {absent[0]}, which is missing"):
            raise InputError(f'the gate "{named["name"]}" cannot be reproduced: {fault}.\n{EXPORT_INSTEAD}')
        unread += needs[key]
    if len(needs) > MOST_NEEDED:
        raise InputError(f"it needs more than the limit of {MOST_NEEDED:,} gates. Save a workspace with fewer.")
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        name = gates[error.args[1][0]]["name"]
        raise InputError(f'the gate "{name}" is defined by way of itself. Correct it in the workspace.') from None


def gating_of(workspace: Workspace, tree: Tree, needed: list[str]) -> Gating:
    number = {key: f"g{place}" for place, key in enumerate(needed)}
    gating = Gating(dialect=workspace["dialect"], gates={}, matrices={})
    for key in needed:
        gate = tree["gates"][key]["gate"]
        gating["gates"][number[key]] = GateDefinition(
            parent=number[gate["parent"]] if gate["parent"] else None,
            shape=gate["shape"],
            operator=gate["operator"],
            operands=[Operand(gate=number[each["gate"]], negated=each["negated"]) for each in gate["operands"]],
        )
    used = sorted({dimension["matrix"] for dimension in dimensions_of(gating)} & workspace["matrices"].keys())
    gating["matrices"] = {key: workspace["matrices"][key] for key in used}
    return gating


def dimensions_of(gating: Gating) -> list[Dimension]:
    return [dimension for shape in shapes_of(gating) for dimension in shape["dimensions"].values()]


def shapes_of(gating: Gating) -> list[Shape]:
    return [gate["shape"] for gate in gating["gates"].values() if gate["shape"]]
