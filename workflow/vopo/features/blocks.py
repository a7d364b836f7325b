"""Values whose rows and columns say what they are, so that no reader works out a layout."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.features.rows import rows_of

NO_METACLUSTER = -1
PLAIN = "value"
"""The scale of a variable that needs no transform."""

_PER_COLUMN = ("names", "sources", "metaclusters", "markers", "scales")


@dataclass(frozen=True)
class Block:
    values: Matrix
    """Samples x variables, with NaN for what is missing."""
    samples: list[str]
    names: Vector
    """Like the fields below, it has an entry per variable."""
    sources: Vector
    """What was measured: the cells, or a table."""
    metaclusters: Indices
    """Counted through all solutions of the source; or NO_METACLUSTER."""
    markers: Vector
    """The state marker of a functional feature. Otherwise empty."""
    scales: Vector
    """`frequency` or `intensity` for cells; `proportion`, `count` or `concentration` for a table; or PLAIN."""

    @classmethod
    def of(
        cls, values: Matrix, samples: Sequence[str], names: Sequence[str], *, source: str, scales: Sequence[str] = ()
    ) -> Self:
        """Variables that belong to no metacluster. Without `scales` they are plain values."""
        count = len(names)
        return cls(
            values=values,
            samples=list(samples),
            names=np.array(names, dtype=str),
            sources=np.full(count, source),
            metaclusters=np.full(count, NO_METACLUSTER),
            markers=np.full(count, ""),
            scales=np.array(scales) if scales else np.full(count, PLAIN),
        )

    @classmethod
    def joined(cls, blocks: Sequence[Self]) -> Self:
        """Side by side, matched by sample. A sample that a block lacks has gaps there."""
        samples = list(dict.fromkeys(sample for block in blocks for sample in block.samples))
        columns = {field: np.concatenate([getattr(block, field) for block in blocks]) for field in _PER_COLUMN}
        return cls(np.hstack([block._padded(samples) for block in blocks]), samples, **columns)

    def rows(self, samples: Sequence[str]) -> Self:
        return replace(self, values=self.values[rows_of(samples, self.samples)], samples=list(samples))

    def analysed(self, samples: Sequence[str], baselines: Sequence[str]) -> Self:
        """The rows of these samples, less those of their baselines if they have any."""
        return self.rows(samples).change_since(self.rows(baselines)) if baselines else self.rows(samples)

    def columns(self, chosen: Indices | Mask) -> Self:
        columns = {field: getattr(self, field)[chosen] for field in _PER_COLUMN}
        return replace(self, values=self.values[:, chosen], **columns)

    def change_since(self, baselines: Self) -> Self:
        """Each row less the same row of `baselines`. A change may be negative, so it is a plain value."""
        return replace(self, values=self.values - baselines.values, scales=np.full(len(self.scales), PLAIN))

    def _padded(self, samples: list[str]) -> Matrix:
        if samples == self.samples:
            return self.values
        padded = np.full((len(samples), len(self.names)), np.nan, np.result_type(self.values, np.float32))
        padded[rows_of(self.samples, samples)] = self.values
        return padded
