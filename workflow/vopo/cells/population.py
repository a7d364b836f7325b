"""What reading a file needs of a population from the lab's own gates."""

from typing import Protocol

from vopo.arrays import Indices, Mask
from vopo.cells.header import Header


class Population(Protocol):
    """One file's. The code that gates comes with the object, so a job without a workspace does not depend on it."""

    @property
    def size(self) -> int | None:
        """About how many events it holds, where that is known without gating."""

    def members(self, header: Header, rows: Indices | None = None) -> Mask:
        """Which of the file's events, or of those in `rows`, belong to it."""
