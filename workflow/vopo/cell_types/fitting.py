"""Fitting the marker rules to a cohort: as deep as its panel and its cells allow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vopo.arrays import Indices, Mask
from vopo.cell_types.drafts import DOUBLETS, UNASSIGNED, DraftType, DraftTypes, Sign
from vopo.cell_types.rules import NEGATIVE, Rule
from vopo.cell_types.scheme import NO_GATE, Centroids, Gate, Node, Test, choose_gates, sort_centers
from vopo.cell_types.synonyms import antigen, find_antigens
from vopo.cell_types.thresholds import Cut, cut_among_all, cut_within, is_dim, panel_scale
from vopo.cell_types.unnamed import divide_unnamed
from vopo.clustering.pool import Pool
from vopo.clustering.settings import Cohort
from vopo.populations.profiles import center_shares

LEAST_SHARE = 0.001
"""Of all cells. A rarer type is given up, and its cells go to the others."""
MOST_UNASSIGNED = 2 / 3
"""More than this are divided into types that are named by their markers."""

_FEWEST_CENTERS = 3
_MOST_CENTERS = 100_000
_FEWEST_SUBSETS = 3
_MANY = 0.05
_NEARLY_ALL = 0.95


@dataclass(frozen=True)
class _Usable:
    """A rule in the panel's terms: each marker's column, and its sign."""

    cell_type: str
    parent: str
    conditions: list[tuple[int, str]]
    must_lack: list[int]
    """The columns whose absence the rule cannot do without."""


@dataclass(frozen=True)
class _Branch:
    """The centers that have come this far, and how."""

    rows: Indices
    path: list[str]
    tests: list[Test]
    too_dim: frozenset[int] = frozenset()
    """The markers that can divide these cells no further."""

    @property
    def name(self) -> str:
        return self.path[-1] if self.path else ""


def find_types(pool: Pool, cohort: Cohort, rules: Sequence[Rule], *, seed: int) -> DraftTypes:
    columns = [column for column in range(len(cohort.markers)) if column not in cohort.state]
    if not columns:
        only = DraftType(UNASSIGNED, [], [], "The panel has no type marker.")
        return DraftTypes(Node(rest=0), [only], np.zeros(len(pool.counts), dtype=np.intp))
    fitter = _Fitter(pool, cohort, columns, rules, seed)
    if unspecific := fitter.unspecific_markers():
        fitter = _Fitter(pool, cohort, [column for column in columns if column not in unspecific], rules, seed)
    scheme = fitter.fit(_Branch(fitter.drawn, [], []))
    return DraftTypes(scheme, fitter.leaves, sort_centers(pool.centers, scheme))


class _Fitter:
    def __init__(self, pool: Pool, cohort: Cohort, columns: list[int], rules: Sequence[Rule], seed: int) -> None:
        self.pool = pool
        self.markers = cohort.markers
        self.columns = columns
        self.seed = seed
        self.as_written = rules
        self.antigens = find_antigens(cohort.markers, columns)
        self.rules = [usable for rule in rules if (usable := _in_panel(rule, self.antigens))]
        self.presumed = _presumed_lineage(rules, self.rules)
        if self.presumed:
            self.rules.append(_Usable(self.presumed, "", [], []))

        self.drawn = np.linspace(0, len(pool.counts) - 1, min(len(pool.counts), _MOST_CENTERS)).round().astype(np.intp)
        self.weights = center_shares(pool)
        self.weights /= self.weights[self.drawn].sum()
        by_marker = pool.centers[self.drawn][:, columns].T.astype(np.float64)
        self.scale = panel_scale(by_marker, self.weights[self.drawn])
        self.among_all: dict[int, Cut] = {}
        self.leaves: list[DraftType] = []

    def unspecific_markers(self) -> set[int]:
        """Those that nearly all cells have, even the many of another lineage: a failed stain or a tainted channel."""
        values = self.pool.centers[self.drawn]
        weights = self.weights[self.drawn]
        found = set()
        for gate in self._gates(_Branch(self.drawn, [], [])):
            if gate.cell_type.casefold() == DOUBLETS and weights[choose_gates(values, [gate]) == 0].sum() > _MANY:
                shares = {
                    test.column: weights[values[:, test.column] > test.cut.threshold].sum() for test in gate.tests
                }
                found |= {column for column, share in shares.items() if share > _NEARLY_ALL > min(shares.values())}
        return found

    def fit(self, branch: _Branch) -> Node:
        branch = self._without_dim_markers(branch)
        values = self.pool.centers[branch.rows]
        gates = self._common(self._gates(branch), branch.rows)
        chosen = choose_gates(values, gates)
        members = _members(chosen, gates)
        children = {}
        for name in sorted(members, key=lambda name: name.casefold() == DOUBLETS):
            usual = gates[np.bincount(chosen[members[name]], self.weights[branch.rows[members[name]]]).argmax()]
            rows = branch.rows[members[name]]
            children[name] = self.fit(
                _Branch(rows, [*branch.path, name], [*branch.tests, *usual.tests], branch.too_dim)
            )
        rest = replace(branch, rows=branch.rows[chosen == NO_GATE])
        if not branch.path:
            return Node(gates, children, self._unassigned(rest))
        if gates and self._is_rare(rest.rows):
            return Node(gates, children, None)
        if gates:
            rest = replace(rest, path=[*branch.path, f"other {branch.name}"])
        return Node(gates, children, self._add_leaf(rest, "No rule for a subset fits these." if gates else ""))

    def _common(self, gates: list[Gate], rows: Indices) -> list[Gate]:
        """Without the types that too few cells fit outright. The rarest goes first: its cells may save another."""
        values = self.pool.centers[rows]
        while True:
            members = _members(choose_gates(values, gates, leeway=0), gates)
            shares = {name: self.weights[rows[inside]].sum() for name, inside in members.items()}
            rare = [name for name, inside in members.items() if self._is_rare(rows[inside])]
            if not rare:
                return gates
            dropped = {min(rare, key=shares.__getitem__), *(name for name in rare if not shares[name])}
            gates = [gate for gate in gates if gate.cell_type not in dropped]

    def _without_dim_markers(self, branch: _Branch) -> _Branch:
        """A subset is not named for lacking a marker that its cells may have, dimly. Its next marker is tried."""
        while branch.path:
            lacked = {column for rule in self._rules(branch) for column in rule.must_lack}
            dim = {column for column in lacked if self._is_dim(branch, column)}
            if not dim:
                break
            branch = replace(branch, too_dim=branch.too_dim | dim)
        return branch

    def _is_dim(self, branch: _Branch, column: int) -> bool:
        values = self.pool.centers[branch.rows, column]
        return is_dim(values, self.weights[branch.rows], self.scale, self._cut(branch, column))

    def _rules(self, branch: _Branch) -> list[_Usable]:
        """For the branch's subsets."""
        if not branch.too_dim:
            return [rule for rule in self.rules if rule.parent == branch.name]
        antigens = {name: column for name, column in self.antigens.items() if column not in branch.too_dim}
        own = (rule for rule in self.as_written if rule.parent == branch.name)
        return [usable for rule in own if (usable := _in_panel(rule, antigens))]

    def _gates(self, branch: _Branch) -> list[Gate]:
        rules = self._rules(branch)
        cuts = {column: self._cut(branch, column) for rule in rules for column, _ in rule.conditions}
        return [
            Gate(rule.cell_type, [Test(column, sign, cuts[column]) for column, sign in rule.conditions])
            for rule in rules
        ]

    def _cut(self, branch: _Branch, column: int) -> Cut:
        if column not in self.among_all:
            values = self.pool.centers[self.drawn, column].astype(np.float64)
            self.among_all[column] = cut_among_all(values, self.weights[self.drawn], self.scale)
        among_all = self.among_all[column]
        if not branch.path:
            return among_all
        values = self.pool.centers[branch.rows, column].astype(np.float64)
        return cut_within(values, self.weights[branch.rows], self.scale, among_all)

    def _is_rare(self, rows: Indices) -> bool:
        return len(rows) < _FEWEST_CENTERS or self.weights[rows].sum() < LEAST_SHARE

    def _unassigned(self, branch: _Branch) -> int | Centroids | None:
        """However few they are, since the nearest lineage would be a guess."""
        if not len(branch.rows):
            return None
        remark = "No marker rule fits these cells."
        if self.weights[branch.rows].sum() > MOST_UNASSIGNED:
            centroids, names = divide_unnamed(self.pool, branch.rows, self.columns, self.markers, seed=self.seed)
            if len(names) > 1:
                first = len(self.leaves)
                remark += " They are clustered on the type markers, and named by those that tell them apart."
                self.leaves += [DraftType(f"{UNASSIGNED} {name}", [], [], remark) for name in names]
                return replace(centroids, leaves=first + centroids.leaves)
        return self._add_leaf(replace(branch, path=[UNASSIGNED]), remark)

    def _add_leaf(self, branch: _Branch, remark: str) -> int:
        if branch.path[0] == self.presumed:
            remark += f" The panel has no lineage marker, and its markers are those of {self.presumed}."
        if branch.too_dim:
            dim = ", ".join(self.markers[column] for column in sorted(branch.too_dim))
            remark += f" Too dim in these cells to tell subsets by: {dim}."
        last = {test.column: test for test in branch.tests}
        signs = [self._sign(branch.rows, test) for test in last.values()]
        self.leaves.append(DraftType(branch.name, branch.path[:-1], signs, remark.strip()))
        return len(self.leaves) - 1

    def _sign(self, rows: Indices, test: Test) -> Sign:
        """Judged on real cells, which spread further than their centers."""
        is_above = self.pool.examples[rows, test.column] > test.cut.threshold
        agreement = np.average(is_above != (test.sign == NEGATIVE), weights=self.weights[rows])
        return Sign(test.column, test.sign, test.cut, float(agreement))


def _members(chosen: Indices, gates: list[Gate]) -> dict[str, Mask]:
    """Each type's centers, through any of its gates."""
    members: dict[str, Mask] = {}
    for number, gate in enumerate(gates):
        members[gate.cell_type] = members.get(gate.cell_type, False) | (chosen == number)
    return members


def _in_panel(rule: Rule, antigens: dict[str, int]) -> _Usable | None:
    conditions = []
    must_lack = []
    for term in rule.terms:
        measured = [each for each in term.alternatives if antigen(each.marker) in antigens]
        if measured:
            column = antigens[antigen(measured[0].marker)]
            conditions.append((column, measured[0].sign))
            if term.is_needed and measured[0].sign == NEGATIVE:
                must_lack.append(column)
        elif term.is_needed:
            return None
    return _Usable(rule.cell_type, rule.parent, conditions, must_lack)


def _presumed_lineage(rules: Sequence[Rule], usable: Sequence[_Usable]) -> str:
    """For files gated to a lineage whose markers were then left out: the only one whose subsets the panel divides."""
    if any(not rule.parent for rule in usable):
        return ""
    lineages = dict.fromkeys(rule.cell_type for rule in rules if not rule.parent)
    markers = {
        name: {column for rule in usable if rule.parent == name for column, _ in rule.conditions} for name in lineages
    }
    divided = [
        name
        for name in lineages
        if len(markers[name]) > 1 and sum(rule.parent == name for rule in usable) >= _FEWEST_SUBSETS
    ]
    return divided[0] if len(divided) == 1 else ""
