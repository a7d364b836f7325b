"""What is learnt of a cohort's cell types."""

from dataclasses import dataclass

import numpy as np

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

    def find_unknown(self, owners: Indices) -> Mask:
        """Samples x leaves: those whose names rest on a failed stain, and those that gained cells by it."""
        is_unknown = np.zeros((len(self.has_failed), len(self.leaves)), bool)
        for number, leaf in enumerate(self.leaves if self.has_failed.any() else []):
            is_unknown[:, number] = self.has_failed[:, [sign.column for sign in leaf.signs]].any(axis=1)
            is_gained = (self.labels == number) & self.doubts[:, list(leaf.passed_over)].any(axis=1)
            is_unknown[owners[is_gained], number] = True
        return is_unknown

    @property
    def names(self) -> list[str]:
        return [leaf.name for leaf in self.leaves]
