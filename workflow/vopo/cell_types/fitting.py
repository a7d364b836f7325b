"""Fitting the marker rules to a cohort: as deep as its panel and its cells allow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.cell_types.drafts import DOUBLETS, UNASSIGNED, DraftType, DraftTypes, Sign
from vopo.cell_types.rules import NEGATIVE, Rule
from vopo.cell_types.scheme import NO_GATE, Centroids, Gate, Node, Scheme, Test, choose_gates, sort_centers
from vopo.cell_types.stains import Controls
from vopo.cell_types.synonyms import antigen, find_antigens
from vopo.cell_types.thresholds import Cut, cut_among_all, cut_within, is_dim, panel_scale
from vopo.cell_types.unnamed import divide_unnamed
from vopo.clustering.pool import Pool
from vopo.clustering.settings import Cohort
from vopo.errors import listed
from vopo.populations.profiles import center_shares

LEAST_SHARE = 0.001
"""Of all cells. A rarer type is given up, and its cells go to the others, unless it is _MANY of some sample's."""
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
    passed_over: frozenset[int] = frozenset()

    @property
    def name(self) -> str:
        return self.path[-1] if self.path else ""


def find_types(pool: Pool, cohort: Cohort, rules: Sequence[Rule], *, seed: int) -> DraftTypes:
    columns = [column for column in range(len(cohort.markers)) if column not in cohort.state]
    if not columns:
        only = DraftType(UNASSIGNED, [], [], "The panel has no type marker.")
        labels = np.zeros(len(pool.counts), dtype=np.intp)
        doubts = np.zeros(pool.centers.shape, bool)
        return DraftTypes(Scheme(Node(rest=0)), [only], labels, doubts, np.zeros(pool.means.shape, bool))
    fitter = _Fitter(pool, cohort, columns, rules, seed)
    if unspecific := fitter.unspecific_markers():
        fitter = _Fitter(pool, cohort, [column for column in columns if column not in unspecific], rules, seed)
    fitter.drop_silent_markers()
    controls = fitter.check_stains()
    root = fitter.fit(_Branch(fitter.drawn, [], []))
    labels = sort_centers(pool.centers, fitter.doubts, root)
    return DraftTypes(Scheme(root, controls), fitter.leaves, labels, fitter.doubts, fitter.has_failed)


class _Fitter:
    def __init__(self, pool: Pool, cohort: Cohort, columns: list[int], rules: Sequence[Rule], seed: int) -> None:
        self.pool = pool
        self.samples = cohort.samples
        self.markers = cohort.markers
        self.columns = columns
        self.seed = seed
        self.antigens = find_antigens(cohort.markers, columns)
        self.presumed = _presumed_lineage(rules, _usable(rules, self.antigens))
        self.rules = [*rules, Rule(self.presumed, "", [])] if self.presumed else rules
        self.silent: dict[str, int] = {}
        self.doubts = np.zeros(pool.centers.shape, bool)
        self.has_failed = np.zeros(pool.means.shape, bool)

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

    def drop_silent_markers(self) -> None:
        """Those that no cells have. They were gated out, or the stain failed, and no cell can say which."""
        everyone = _Branch(self.drawn, [], [])
        asked = _antigens_in(self.rules)
        for name, column in list(self.antigens.items()):
            values = self.pool.centers[self.drawn, column]
            if name in asked and self._is_rare(self.drawn[values > self._cut(everyone, column).threshold]):
                self.silent[name] = self.antigens.pop(name)

    def check_stains(self) -> Controls | None:
        """Of the markers whose absence names cells."""
        everyone = _Branch(self.drawn, [], [])
        lacked = sorted({column for rule in _usable(self.rules, self.antigens) for column in rule.must_lack})
        if not lacked:
            return None
        thresholds = {column: self._cut(everyone, column).threshold for column in lacked}
        controls = Controls.fit(self.pool, self.columns, thresholds, seed=self.seed)
        self.doubts = controls.doubts(self.pool)
        centers, columns = np.nonzero(self.doubts)
        self.has_failed[self.pool.owners[centers], columns] = True
        self.among_all = {column: cut for column, cut in self.among_all.items() if column not in columns}
        return controls

    def fit(self, branch: _Branch) -> Node:
        branch = self._without_dim_markers(branch)
        values = self._trusted(branch.rows)
        gates = self._common(self._gates(branch), branch.rows)
        chosen = choose_gates(values, gates)
        members = _members(chosen, gates)
        children = {}
        for name in sorted(members, key=lambda name: name.casefold() == DOUBLETS):
            rows = branch.rows[members[name]]
            usual = np.bincount(chosen[members[name]], self.weights[rows]).argmax()
            tests = [*branch.tests, *gates[usual].tests]
            passed_over = branch.passed_over | _columns_of(gates[:usual])
            children[name] = self.fit(_Branch(rows, [*branch.path, name], tests, branch.too_dim, passed_over))
        rest = replace(branch, rows=branch.rows[chosen == NO_GATE], passed_over=branch.passed_over | _columns_of(gates))
        if not branch.path:
            return Node(gates, children, self._unassigned(rest))
        if gates and self._is_rare(rest.rows):
            return Node(gates, children, None)
        if gates:
            rest = replace(rest, path=[*branch.path, f"other {branch.name}"])
        return Node(gates, children, self._add_leaf(rest, "No rule for a subset fits these." if gates else ""))

    def _common(self, gates: list[Gate], rows: Indices) -> list[Gate]:
        """Without the types that too few cells fit outright. The rarest goes first: its cells may save another."""
        values = self._trusted(rows)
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
        values, weights = self._stained(branch.rows, column)
        return len(values) > 0 and is_dim(values, weights, self.scale, self._cut(branch, column))

    def _trusted(self, rows: Indices) -> Matrix:
        return np.where(self.doubts[rows], np.nan, self.pool.centers[rows])

    def _stained(self, rows: Indices, column: int) -> tuple[Vector, Vector]:
        """One marker's values and their weights, in the samples where its stain worked."""
        rows = rows[~self.has_failed[self.pool.owners[rows], column]]
        return self.pool.centers[rows, column].astype(np.float64), self.weights[rows]

    def _rules(self, branch: _Branch) -> list[_Usable]:
        """For the branch's subsets."""
        antigens = {name: column for name, column in self.antigens.items() if column not in branch.too_dim}
        return _usable([rule for rule in self.rules if rule.parent == branch.name], antigens)

    def _gates(self, branch: _Branch) -> list[Gate]:
        rules = self._rules(branch)
        cuts = {column: self._cut(branch, column) for rule in rules for column, _ in rule.conditions}
        return [
            Gate(rule.cell_type, [Test(column, sign, cuts[column]) for column, sign in rule.conditions])
            for rule in rules
        ]

    def _cut(self, branch: _Branch, column: int) -> Cut:
        if column not in self.among_all:
            self.among_all[column] = cut_among_all(*self._stained(self.drawn, column), self.scale)
        among_all = self.among_all[column]
        if not branch.path:
            return among_all
        values, weights = self._stained(branch.rows, column)
        return cut_within(values, weights, self.scale, among_all) if len(values) else among_all

    def _is_rare(self, rows: Indices) -> bool:
        if len(rows) < _FEWEST_CENTERS:
            return True
        by_sample = np.bincount(self.pool.owners[rows], self.weights[rows])
        return bool(by_sample.sum() < LEAST_SHARE and by_sample.max() * len(self.samples) < _MANY)

    def _unassigned(self, branch: _Branch) -> int | Centroids | None:
        """However few they are, since the nearest lineage would be a guess."""
        if not len(branch.rows):
            return None
        branch = replace(branch, passed_over=frozenset(self.columns))
        remark = "No marker rule fits these cells."
        if self.weights[branch.rows].sum() > MOST_UNASSIGNED:
            centroids, names = divide_unnamed(self.pool, branch.rows, self.columns, self.markers, seed=self.seed)
            if len(names) > 1:
                first = len(self.leaves)
                remark += " They are clustered on the type markers, and named by those that tell them apart."
                self.leaves += [DraftType(f"{UNASSIGNED} {name}", [], [], remark, branch.passed_over) for name in names]
                return replace(centroids, leaves=first + centroids.leaves)
        return self._add_leaf(replace(branch, path=[UNASSIGNED]), remark)

    def _add_leaf(self, branch: _Branch, remark: str) -> int:
        if branch.path[0] == self.presumed:
            remark += f" The panel has no lineage marker, and its markers are those of {self.presumed}."
        if branch.too_dim:
            dim = ", ".join(self.markers[column] for column in sorted(branch.too_dim))
            remark += f" Too dim in these cells to tell subsets by: {dim}."
        remark += self._failures(branch)
        last = {test.column: test for test in branch.tests}
        signs = [self._sign(branch.rows, test) for test in last.values()]
        self.leaves.append(DraftType(branch.name, branch.path[:-1], signs, remark.strip(), branch.passed_over))
        return len(self.leaves) - 1

    def _failures(self, branch: _Branch) -> str:
        """Of the stains that its name rests on, or that might have given it another."""
        on_its_way = [rule for rule in self.rules if {rule.cell_type, rule.parent} & set(branch.path)]
        asked = _antigens_in(self.rules if branch.name == UNASSIGNED else on_its_way)
        silent = [self.markers[column] for name, column in self.silent.items() if name in asked]
        remark = f" On no cells, and so not used: {', '.join(silent)}." if silent else ""
        tested = {test.column for test in branch.tests}
        for column in np.flatnonzero(self.has_failed.any(axis=0)):
            if column in tested or (column in branch.passed_over and self.doubts[branch.rows, column].any()):
                samples = listed([self.samples[row] for row in np.flatnonzero(self.has_failed[:, column])])
                remark += f" {self.markers[column]} seems to have failed in {samples}."
        return remark

    def _sign(self, rows: Indices, test: Test) -> Sign:
        """Judged on real cells, which spread further than their centers."""
        is_above = self.pool.examples[rows, test.column] > test.cut.threshold
        agreement = np.average(is_above != (test.sign == NEGATIVE), weights=self.weights[rows])
        return Sign(test.column, test.sign, test.cut, float(agreement))


def _columns_of(gates: list[Gate]) -> set[int]:
    return {test.column for gate in gates for test in gate.tests}


def _members(chosen: Indices, gates: list[Gate]) -> dict[str, Mask]:
    """Each type's centers, through any of its gates."""
    members: dict[str, Mask] = {}
    for number, gate in enumerate(gates):
        members[gate.cell_type] = members.get(gate.cell_type, False) | (chosen == number)
    return members


def _antigens_in(rules: Sequence[Rule]) -> set[str]:
    return {antigen(each.marker) for rule in rules for term in rule.terms for each in term.alternatives}


def _usable(rules: Sequence[Rule], antigens: dict[str, int]) -> list[_Usable]:
    return [usable for rule in rules if (usable := _in_panel(rule, antigens))]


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
