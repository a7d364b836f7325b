"""What is learnt of a cohort's cell types."""

from dataclasses import dataclass

from vopo.arrays import Indices, Mask
from vopo.cell_types.scheme import Scheme
from vopo.cell_types.thresholds import Cut

UNASSIGNED = "unassigned"
DOUBLETS = "likely doublets"


@dataclass(frozen=True)
class Sign:
    """One marker's part in a name."""

    column: int
    sign: str
    cut: Cut
    agreement: float
    """The share of the type's cells that are on that side of the threshold."""


@dataclass(frozen=True)
class DraftType:
    name: str
    ancestors: list[str]
    """From its lineage down."""
    signs: list[Sign]
    remark: str = ""
    passed_over: frozenset[int] = frozenset()
    """The markers of the gates that its cells missed on their way here."""

    @property
    def is_named(self) -> bool:
        return self.name.casefold() not in (UNASSIGNED, DOUBLETS)


@dataclass(frozen=True)
class DraftTypes:
    """Before the user merges any."""

    scheme: Scheme
    leaves: list[DraftType]
    """Each has cells in the pool."""
    labels: Indices
    """Each pooled center's leaf."""
    doubts: Mask
    """Pooled centers x markers: the values that a failed stain leaves in doubt."""
    has_failed: Mask
    """Samples x markers."""

    @property
    def names(self) -> list[str]:
        return [leaf.name for leaf in self.leaves]
