"""Which type and population each of a file's cells is in."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from vopo.arrays import Indices, Mask
from vopo.clustering.centers import DROPPED, ClusteredFile
from vopo.clustering.pool import pool_centers
from vopo.clustering.solutions import Solution
from vopo.files import load
from vopo.populations.consensus import find_unknown, place_sample, place_types
from vopo.populations.records import Populations


class Membership(NamedTuple):
    """Of each of a file's events, with DROPPED for one that is no cell."""

    types: Indices
    populations: Indices

    @property
    def cell_rows(self) -> Indices:
        return np.flatnonzero(self.types != DROPPED)


@dataclass(frozen=True)
class _Owners:
    """A part of the `Pool`, read without the rest."""

    owners: Indices


@dataclass(frozen=True)
class Placer:
    populations: Populations
    owners: Indices
    """Each pooled center's sample."""
    solutions: Sequence[Solution]

    @classmethod
    def of(cls, populations: Path, pool: Path, solutions: Sequence[Path]) -> Self:
        fitted = [load(path, Solution) for path in solutions]
        return cls(load(populations, Populations), load(pool, _Owners).owners, fitted)

    def place(self, sample: str, clustered: ClusteredFile) -> Membership:
        """A pooled sample's cells are where the tests counted them. Any other's are placed by the same rule."""
        found = self.populations
        if sample in found.samples:
            is_own = self.owners == found.samples.index(sample)
            of_centers = found.types.labels[is_own], found.labels[is_own]
        else:
            centers = pool_centers([clustered])
            of_centers = place_types(centers, found), place_sample(centers, self.solutions, found)
        is_cell = clustered.labels != DROPPED
        return Membership(*(np.where(is_cell, each.astype(np.int16)[clustered.labels], DROPPED) for each in of_centers))

    def unknown(self, sample: str, clustered: ClusteredFile) -> tuple[Mask, Mask]:
        """The types, and the populations, whose shares a failed stain has spoilt."""
        found = self.populations
        if sample not in found.samples:
            return find_unknown(pool_centers([clustered]), found)
        row = found.samples.index(sample)
        return found.types.is_unknown[row], found.is_unknown[row]
