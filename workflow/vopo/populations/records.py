"""What the jobs of this stage store for the tables, the figures and the report."""

from dataclasses import dataclass

from vopo.arrays import Indices, Matrix, Vector

FREQUENCY = 0
STATE = slice(1, None)


@dataclass(frozen=True)
class Populations:
    """Found without outcomes, and numbered from the largest."""

    samples: list[str]
    markers: list[str]
    state: Indices
    """Which markers are state markers."""
    ids: list[str]
    """Like `P7-k3fa`: the number, and a digest of the drafted name, so that it never comes to mean other cells."""
    drafted_names: list[str]
    profiles: Matrix
    """Populations x markers: the median cell, on the transformed scale."""
    similarity_order: Indices
    """An order in which like populations are neighbours."""
    recurrence: Vector
    """The share of solutions that find the population."""
    cells: Vector
    """Each sample's number of cells."""
    frequency: Matrix
    """Samples x populations: the share of the sample's cells."""
    state_means: Matrix
    """Samples x populations x state markers, with NaN where a sample has too few of the population's cells."""
    labels: Indices
    """Each pooled center's population."""
    metacluster_populations: Indices
    """The population that holds most of each metacluster."""
    metacluster_profiles: Matrix
    metacluster_groups: Indices
    """Each metacluster's group of recurring ones, or -1. With `group_populations` it places any sample's centers."""
    group_populations: Indices

    @property
    def state_markers(self) -> list[str]:
        return [self.markers[column] for column in self.state]

    @property
    def mean_frequency(self) -> Vector:
        return self.frequency.mean(axis=0)


@dataclass(frozen=True)
class PopulationNames:
    names: list[str]
    """The user's name for each population, or else the drafted one."""

    @property
    def labels(self) -> list[str]:
        """With the numbers that figures and exports show."""
        return [f"P{number} {name}" for number, name in enumerate(self.names, start=1)]


@dataclass(frozen=True)
class SuggestedGates:
    """For each population, the rectangle in two markers that best sets it apart from all other cells."""

    cells: Matrix
    """Populations x draws x markers: real cells of each population."""
    markers: Indices
    """Populations x 2."""
    low: Matrix
    high: Matrix
    purity: Vector
    """The population's share of the cells in the rectangle."""
    recovery: Vector
    """The share of the population that is in the rectangle."""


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
    alpha: float
    weights: Matrix
    """Each metacluster's signed statistic."""
    unsigned: Matrix
    """Each atlas cell's score."""
    signed: Matrix
