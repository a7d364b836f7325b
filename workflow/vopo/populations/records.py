"""What the jobs of this stage store for the tables, the figures and the report."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector

FREQUENCY = 0
STATE = slice(1, None)


@dataclass(frozen=True)
class Subsets:
    """A division of all cells, found without outcomes: into cell types, or into populations."""

    ids: list[str]
    """Like `P7-a1b2c3`: the number, and a digest of the drafted name, so that it never comes to mean other cells."""
    drafted_names: list[str]
    profiles: Matrix
    """Subsets x markers: the median cell, on the transformed scale."""
    recurrence: Vector
    """The share of redrawn gates that find a type, or of solutions that set a population apart within its type."""
    frequency: Matrix
    """Samples x subsets: the share of the sample's cells."""
    parent_frequency: Matrix
    """Likewise, of each one's parent: a population's type, or a type's lineage. 1 for a whole lineage."""
    state_means: Matrix
    """Samples x subsets x state markers, with NaN where a sample has too few of the subset's cells."""
    is_unknown: Mask
    """Samples x subsets: where a failed stain took cells from the subset, or left others in it."""
    labels: Indices
    """Each pooled center's subset."""

    @property
    def mean_frequency(self) -> Vector:
        return self.frequency.mean(axis=0)


@dataclass(frozen=True)
class CellTypes(Subsets):
    """From the type markers alone, in the order of the marker rules."""

    lineages: list[str]
    is_kin: Mask
    """Types x types: whether the column's type is part of the row's parent."""
    is_named: Mask
    """False for unassigned cells and likely doublets."""
    evidence: list[str]
    """For each name, in a sentence or two."""
    wanted: Matrix
    """Types x markers: 1 where the name needs the marker, -1 where it needs its absence, and otherwise 0."""
    agreement: Matrix
    """Types x markers: the share of the type's cells that are on the wanted side of the threshold, or NaN."""
    rests_on: Mask
    """Types x markers: those that name any part of it."""
    passed_over: Mask
    """Types x markers: those of the gates that its cells missed on their way."""


@dataclass(frozen=True)
class Landmarks:
    """The populations of vopo 0.1.0, where the user named some. Otherwise a single one holds all cells."""

    medians: Matrix
    scales: Vector
    """What each marker is multiplied by."""
    reaches: Vector
    """What is taken off the squared distance to each."""

    @classmethod
    def single(cls, markers: int) -> Self:
        return cls(np.zeros((1, markers)), np.zeros(markers), np.zeros(1))

    def nearest(self, points: Matrix) -> Indices:
        scaled = self.medians * self.scales
        closeness = 2 * np.einsum("pm,lm->pl", points, scaled * self.scales) - (scaled**2).sum(axis=1)
        return (closeness + self.reaches).argmax(axis=1)


@dataclass(frozen=True)
class Placement:
    """What it takes to give any sample's centers their types and populations."""

    scheme: str
    """The gating scheme: a `cell_types.scheme.Scheme`, as text."""
    leaf_types: Indices
    """The type of each of the scheme's leaves."""
    metacluster_groups: Indices
    """Each metacluster's group of recurring ones, or -1."""
    landmarks: Landmarks
    piece_populations: Matrix
    """Leaves x groups x landmarks: the population of the centers that are in all three."""


@dataclass(frozen=True)
class Populations(Subsets):
    """Nested in the types, in their order and then from the largest. Those that the user gave one name are merged."""

    samples: list[str]
    markers: list[str]
    state: Indices
    """Which markers are state markers."""
    cells: Vector
    """Each sample's number of cells."""
    types: CellTypes
    population_types: Indices
    """Each population's type. Where the user merged across types, the one that holds most of it."""
    holds: Mask
    """Types x populations: whether they have cells in common."""
    metacluster_populations: Indices
    """The population that holds most of each metacluster."""
    metacluster_types: Indices
    metacluster_profiles: Matrix
    placement: Placement
    known_ids: list[str]
    """The digest of every id that a name can be given to, whether or not it has been merged."""
    known_subsets: Indices
    """The type or population that each of those is, or is part of."""
    lost_ids: list[str]
    """The digest of each named population of vopo 0.1.0 that cannot be told from its neighbours."""
    nearest_ids: list[str]
    """The population or type that is most like each of those."""

    @property
    def state_markers(self) -> list[str]:
        return [self.markers[column] for column in self.state]

    @property
    def is_whole_type(self) -> Mask:
        """Which populations are the very cells of their type."""
        return (self.holds.sum(axis=0) == 1) & (self.holds.sum(axis=1)[self.population_types] == 1)


@dataclass(frozen=True)
class PopulationNames:
    """The user's name for each population and type, or else the drafted one."""

    names: list[str]
    type_names: list[str]
    types_of_populations: list[str]
    """The name of each population's type, or types."""
    earlier: list[str]
    """What became of each name that was given under vopo 0.1.0, in a sentence."""

    @property
    def labels(self) -> list[str]:
        """With the numbers that figures and exports show."""
        return [f"P{number} {name}" for number, name in enumerate(self.names, start=1)]

    @property
    def type_labels(self) -> list[str]:
        return [f"C{number} {name}" for number, name in enumerate(self.type_names, start=1)]


@dataclass(frozen=True)
class Atlas:
    """Cells drawn evenly across samples, in random order."""

    method: str
    coordinates: Matrix
    values: Matrix
    """Cells x markers, on the transformed scale."""
    owners: Indices
    """Each cell's sample."""
    centers: Indices
    """Each cell's row in the pool, so its population is `populations.labels[atlas.centers]`."""


@dataclass(frozen=True)
class Differentiation:
    """One analysis's differentiation scores. Matrices have a column per measure: FREQUENCY, then STATE markers."""

    statistic: str
    rising: str
    """What a positive signed score means, such as "higher in responder"."""
    level_unit: str
    """What the STATE scores are, where they are the effect in each cell's type. Empty where they are the statistic."""
    alpha: float
    weights: Matrix
    """Each metacluster's signed statistic, of its frequency."""
    unsigned: Matrix
    """Each atlas cell's score. Like the weights, it is of the FREQUENCY alone."""
    signed: Matrix
