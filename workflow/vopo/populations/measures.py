"""All that is measured of the cell types and of the populations within them, in one array."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector, random_stream
from vopo.populations.profiles import FEWEST_CELLS
from vopo.populations.records import Populations

SHARE = 0
OF_PARENT = 1
SHARES = slice(0, 2)
LEVELS = slice(2, None)


@dataclass(frozen=True)
class Measures:
    """The subsets are the types, and then the populations that are less than a whole type.

    Each has these measures: its SHARE of all cells, its share OF_PARENT, and the LEVELS of the state markers.
    """

    values: Matrix
    """Samples x subsets x measures, with NaN where a sample has too few cells, or a stain of theirs failed."""
    half_cell: Matrix
    """Subsets x SHARES: that of a typical sample. It keeps logarithms finite, and the samples in their order."""
    cells: Vector
    """Each sample's number."""
    types: Indices
    """The type that each subset is, or lies in."""
    populations: Indices
    """The population that each subset after the types is."""
    is_kin: Mask
    """Subsets x subsets: whether the column is part of the row's parent, and like the row a type or a population."""
    applies: Mask
    """Subsets x measures: false for a share that is always 1, or always that of all cells."""

    @classmethod
    def of(cls, found: Populations, most_cells: int | None = None) -> Self:
        """With `most_cells`, the shares are of so many random cells of each sample."""
        populations = np.flatnonzero(~found.is_whole_type)
        types = found.types
        shares = np.hstack([types.frequency, found.frequency[:, populations]]).astype(np.float64)
        parents = np.hstack([types.parent_frequency, found.parent_frequency[:, populations]]).astype(np.float64)
        levels = np.hstack([types.state_means, found.state_means[:, populations]])
        parent_cells = np.rint(parents * found.cells[:, None])
        cells = np.rint(shares * found.cells[:, None])
        totals = found.cells
        if most_cells:
            totals = totals.clip(max=most_cells)
            cells, parent_cells = _among_drawn(totals, cells, parent_cells, found.cells)
            shares = cells / totals[:, None]
        # from whole cells, so that equal shares are tied
        of_parent = cells / np.where(parent_cells >= FEWEST_CELLS, parent_cells, np.nan)
        typical = np.broadcast_arrays(np.median(totals), np.median(parent_cells, axis=0))

        applies = np.ones((shares.shape[1], LEVELS.start + levels.shape[2]), bool)
        applies[:, SHARE] = (cells < totals[:, None]).any(axis=0)
        applies[:, OF_PARENT] = (parent_cells < totals[:, None]).any(axis=0) & (cells < parent_cells).any(axis=0)
        of_subsets = np.concatenate([np.arange(len(types.ids)), found.population_types[populations]])
        is_population = np.arange(len(of_subsets)) >= len(types.ids)
        is_kin = (of_subsets[:, None] == of_subsets) & np.outer(is_population, is_population)
        is_kin[: len(types.ids), : len(types.ids)] = types.is_kin
        values = np.dstack([shares, of_parent, levels])
        values[np.hstack([types.is_unknown, found.is_unknown[:, populations]])] = np.nan
        return cls(
            values=values,
            half_cell=0.5 / np.maximum(np.column_stack(typical), FEWEST_CELLS),
            cells=totals,
            types=of_subsets,
            populations=populations,
            is_kin=is_kin,
            applies=applies,
        )

    @property
    def type_count(self) -> int:
        return len(self.types) - len(self.populations)

    @property
    def is_type(self) -> Mask:
        return np.arange(len(self.types)) < self.type_count

    @property
    def scaled(self) -> Matrix:
        """As they are tested: shares as their log₂."""
        return np.dstack([np.log2(self.values[..., SHARES] + self.half_cell), self.values[..., LEVELS]])

    def unscaled(self, scaled: Matrix) -> Matrix:
        """As they are shown: shares in percent."""
        shares = np.clip(np.round(2 ** scaled[..., SHARES] - self.half_cell, 12), 0, 1)
        return np.dstack([100 * shares, scaled[..., LEVELS]])

    @property
    def scaled_without(self) -> Matrix:
        """Like `scaled`, but of each subset's type without the subset. With few cells left, levels are the type's."""
        whole = self.values[:, self.types]
        own_cells = (self.values[..., SHARE] * self.cells[:, None])[..., None]
        left = np.maximum(whole[..., SHARE] - self.values[..., SHARE], 0)
        left_cells = (left * self.cells[:, None])[..., None]
        pull = np.nan_to_num(own_cells * (self.values - whole)[..., LEVELS]) / np.maximum(left_cells, 1)
        levels = whole[..., LEVELS] - np.where(left_cells >= FEWEST_CELLS, pull, 0)
        logged = np.log2(left + self.half_cell[:, SHARE])
        return np.dstack([logged, logged, levels])


def _among_drawn(drawn: Vector, cells: Matrix, parent_cells: Matrix, totals: Vector) -> tuple[Matrix, Matrix]:
    """How many of the cells that are drawn from each sample are of each subset, and of its parent."""
    random = random_stream(0, "equal cells")
    own = np.minimum(cells, totals[:, None]).astype(np.int64)
    others = totals[:, None] - own
    siblings = np.clip(parent_cells - own, 0, others).astype(np.int64)
    own_drawn = random.hypergeometric(own, others, drawn[:, None])
    return own_drawn, own_drawn + random.hypergeometric(siblings, others - siblings, drawn[:, None] - own_drawn)
