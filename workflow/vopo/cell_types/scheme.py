"""A gating scheme: marker rules with their thresholds, which sorts any sample's centers into its leaves."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.cell_types.rules import BRIGHT, NEGATIVE, POSITIVE
from vopo.cell_types.stains import Controls
from vopo.cell_types.thresholds import Cut
from vopo.clustering.kmeans import nearest_center
from vopo.clustering.pool import PooledCenters

NO_GATE = -1
_NO_LEAF = -1

_BRIGHT_LEVEL = 0.7
# A center that no gate holds may miss one by this much. Unspecific staining is commoner than a lost marker.
_SLACK = {POSITIVE: 0.25, BRIGHT: 0.01, NEGATIVE: _BRIGHT_LEVEL}


@dataclass(frozen=True)
class Test:
    column: int
    sign: str
    cut: Cut

    def margin(self, values: Matrix) -> Vector:
        """Above 0 where it is passed. A value in doubt is NaN, and is near to neither side."""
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

    def is_sound(self, markers: int, leaves: int) -> bool:
        tests = [test for gate in self.gates for test in gate.tests]
        columns = [test.column for test in tests]
        ends = [self.rest] if isinstance(self.rest, int) else []
        if isinstance(self.rest, Centroids):
            columns += self.rest.columns.tolist()
            ends = self.rest.leaves.tolist()
            if not ends or self.rest.centers.shape != (len(ends), len(self.rest.columns)):
                return False
        return (
            all(test.sign in _SLACK for test in tests)
            and all(column in range(markers) for column in columns)
            and all(leaf in range(leaves) for leaf in ends)
            and all(child.is_sound(markers, leaves) for child in self.children.values())
        )


@dataclass(frozen=True)
class Scheme:
    root: Node
    controls: Controls | None = None

    def as_text(self) -> str:
        """Plain JSON, since saved models hold it."""
        return json.dumps(asdict(self), default=lambda array: array.tolist())

    @classmethod
    def from_text(cls, text: str) -> Self:
        stored = json.loads(text)
        return cls(_read_node(**stored["root"]), stored["controls"] and Controls.read(**stored["controls"]))

    def is_sound(self, markers: int, leaves: int) -> bool:
        return self.root.is_sound(markers, leaves) and (not self.controls or self.controls.is_sound(markers))

    def doubts(self, pool: PooledCenters) -> Mask:
        return self.controls.doubts(pool) if self.controls else np.zeros(pool.centers.shape, bool)

    def place(self, pool: PooledCenters) -> Indices:
        return sort_centers(pool.centers, self.doubts(pool), self.root)


def _read_node(gates: list[dict[str, Any]], children: dict[str, Any], rest: Any) -> Node:
    if isinstance(rest, dict):
        rest = Centroids(
            np.array(rest["columns"], np.intp), np.array(rest["centers"], np.float32), np.array(rest["leaves"], np.intp)
        )
    elif rest is not None:
        rest = int(rest)
    return Node(
        [Gate(gate["cell_type"], [_read_test(**test) for test in gate["tests"]]) for gate in gates],
        {name: _read_node(**child) for name, child in children.items()},
        rest,
    )


def _read_test(column: int, sign: str, cut: dict[str, Any]) -> Test:
    levels = [float(cut[name]) for name in ("negative", "threshold", "positive")]
    return Test(int(column), sign, Cut(levels[0], levels[1], levels[2], bool(cut["is_in_valley"])))


def choose_gates(values: Matrix, gates: list[Gate], leeway: float = 1) -> Indices:
    """For each center the first gate that holds it, or else the one that it misses least, within the leeway."""
    chosen = np.full(len(values), NO_GATE)
    best = np.full(len(values), -np.inf)
    for number, gate in enumerate(gates):
        undecided = np.flatnonzero(best <= 0)
        fit = np.full(len(undecided), np.inf)
        is_near = np.ones(len(undecided), dtype=bool)
        for test in gate.tests:
            margin = test.margin(values)[undecided]
            fit = np.minimum(fit, margin)
            is_near &= margin > -leeway * _SLACK[test.sign]
        is_better = is_near & (fit > best[undecided])
        chosen[undecided[is_better]] = number
        best[undecided[is_better]] = fit[is_better]
    return chosen


def sort_centers(values: Matrix, doubts: Mask, root: Node) -> Indices:
    """Each center's leaf. No gate passes a value in doubt, and where that leaves no name the center is unassigned."""
    leaves = _descend(np.where(doubts, np.nan, values) if doubts.any() else values, root)
    is_left = leaves == _NO_LEAF
    if is_left.any():
        leaves[is_left] = _descend(values[is_left], root if root.rest is None else Node(rest=root.rest))
    return leaves


def _descend(values: Matrix, node: Node) -> Indices:
    chosen = choose_gates(values, node.gates)
    missed = chosen == NO_GATE
    leaves = np.full(len(values), _NO_LEAF)
    if isinstance(node.rest, int):
        leaves[missed] = node.rest
    elif node.rest is None:
        tested = [test.column for gate in node.gates for test in gate.tests]
        missed[missed] = ~np.isnan(values[missed][:, tested]).any(axis=1)
        chosen[missed] = choose_gates(values[missed], node.gates, leeway=np.inf)
    elif (missed := missed & ~np.isnan(values).any(axis=1)).any():
        leaves[missed] = node.rest.leaves[nearest_center(values[missed][:, node.rest.columns], node.rest.centers)]
    for name, child in node.children.items():
        inside = np.isin(chosen, [number for number, gate in enumerate(node.gates) if gate.cell_type == name])
        leaves[inside] = _descend(values[inside], child)
    return leaves
