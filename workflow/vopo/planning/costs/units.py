"""What costs are counted in."""

from dataclasses import dataclass
from math import prod

from vopo.planning.sources import PlannedSource


@dataclass(frozen=True)
class Cost:
    megabytes: float
    seconds: float
    """On a fast core."""


def megabytes(*shape: int) -> float:
    """Of a float32 array."""
    return 4e-6 * prod(shape)


def pool_megabytes(source: PlannedSource) -> float:
    return megabytes(source.centers, len(source.cohort.markers))


def label_megabytes(source: PlannedSource) -> float:
    return megabytes(source.centers, source.solutions)


def feature_megabytes(source: PlannedSource) -> float:
    return megabytes(len(source.pooled), source.metaclusters, 1 + len(source.cohort.state))
