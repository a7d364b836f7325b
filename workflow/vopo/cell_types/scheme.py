"""A gating scheme: marker rules with their thresholds, which sorts any sample's centers into its leaves."""

from dataclasses import dataclass, field

import numpy as np

from vopo.arrays import Indices, Matrix, Vector
from vopo.cell_types.rules import BRIGHT, NEGATIVE, POSITIVE
from vopo.cell_types.thresholds import Cut
from vopo.clustering.kmeans import nearest_center

NO_GATE = -1

_BRIGHT_LEVEL = 0.7
# A center that no gate holds may miss one by this much. Unspecific staining is commoner than a lost marker.
_SLACK = {POSITIVE: 0.25, BRIGHT: 0.01, NEGATIVE: _BRIGHT_LEVEL}


@dataclass(frozen=True)
class Test:
    column: int
    sign: str
    cut: Cut

    def margin(self, values: Matrix) -> Vector:
        """Above 0 where it is passed."""
        level = self.cut.level(values[:, self.column])
        return {POSITIVE: level, BRIGHT: level - _BRIGHT_LEVEL, NEGATIVE: -level}[self.sign]


@dataclass(frozen=True)
class Gate:
    cell_type: str
    tests: list[Test]


@dataclass(frozen=True)
class Centroids:
    """Divides the cells that no rule names."""

    columns: Indices
    centers: Matrix
    leaves: Indices


@dataclass(frozen=True)
class Node:
    gates: list[Gate] = field(default_factory=list)
    children: dict[str, "Node"] = field(default_factory=dict)
    """By the gates' cell types."""
    rest: int | Centroids | None = None
    """The leaf of the centers that no gate holds. With None they go through the gate that they miss least."""


def choose_gates(values: Matrix, gates: list[Gate], leeway: float = 1) -> Indices:
    """For each center the first gate that holds it, or else the one that it misses least, within the leeway."""
    chosen = np.full(len(values), NO_GATE)
    best = np.full(len(values), -np.inf)
    for number, gate in enumerate(gates):
        undecided = np.flatnonzero(best <= 0)
        own = values[undecided]
        fit = np.full(len(own), np.inf)
        is_near = np.ones(len(own), dtype=bool)
        for test in gate.tests:
            margin = test.margin(own)
            fit = np.minimum(fit, margin)
            is_near &= margin > -leeway * _SLACK[test.sign]
        is_better = is_near & (fit > best[undecided])
        chosen[undecided[is_better]] = number
        best[undecided[is_better]] = fit[is_better]
    return chosen


def sort_centers(values: Matrix, node: Node) -> Indices:
    """Each center's leaf."""
    chosen = choose_gates(values, node.gates)
    missed = chosen == NO_GATE
    leaves = np.zeros(len(values), dtype=np.intp)
    if node.rest is None:
        chosen[missed] = choose_gates(values[missed], node.gates, leeway=np.inf)
    elif isinstance(node.rest, int):
        leaves[missed] = node.rest
    elif missed.any():
        leaves[missed] = node.rest.leaves[nearest_center(values[missed][:, node.rest.columns], node.rest.centers)]
    for name, child in node.children.items():
        inside = np.isin(chosen, [number for number, gate in enumerate(node.gates) if gate.cell_type == name])
        leaves[inside] = sort_centers(values[inside], child)
    return leaves
