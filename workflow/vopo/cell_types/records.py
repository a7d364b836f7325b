"""What is learnt of a cohort's cell types."""

from dataclasses import dataclass

from vopo.arrays import Indices, Mask, Matrix


@dataclass(frozen=True)
class Scheme:
    """Sorts any sample's centers into leaves."""

    columns: Indices
    centroids: Matrix
    centroid_leaves: Indices


@dataclass(frozen=True)
class DraftTypes:
    """The leaves of a scheme, each with cells in the pool, before the user merges any."""

    scheme: Scheme
    labels: Indices
    names: list[str]
    lineages: list[str]
    is_named: Mask
    evidence: list[str]
    wanted: Matrix
    positive: Matrix
    """Leaves x markers: the share of cells above the threshold, or NaN where no rule looked at the marker."""
