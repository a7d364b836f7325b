"""How files and their pooled centers are clustered. The planner imports this, so it imports no kernel."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Clustering:
    method: str
    centers: int
    standardise: bool
    seed: int
    medians: bool = False


@dataclass(frozen=True)
class Metaclustering:
    method: str
    clusters: int
    views: list[str]
    seed: int


@dataclass(frozen=True)
class Cohort:
    """The names of the pool's rows and columns."""

    samples: list[str]
    markers: list[str]
    state: list[int]
    """The positions of the state markers."""
