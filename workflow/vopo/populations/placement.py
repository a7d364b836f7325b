"""Giving any sample's centers their populations, in a project or through a saved model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Matrix
from vopo.cell_types.scheme import Scheme
from vopo.clustering.pool import PooledCenters
from vopo.clustering.solutions import Solution
from vopo.populations.clusters import Ensemble, assign_groups
from vopo.populations.profiles import frequencies_and_means
from vopo.populations.records import Placement
from vopo.populations.recurrence import UNGROUPED


@dataclass(frozen=True)
class Sorter:
    placement: Placement
    profiles: Matrix
    """Metaclusters x markers, for the few centers that no recurring metacluster holds."""

    @property
    def count(self) -> int:
        """Of populations."""
        return int(self.placement.piece_populations.max()) + 1

    def place(self, sample: PooledCenters, solutions: Sequence[Solution]) -> Indices:
        placement = self.placement
        leaves = Scheme.from_text(placement.scheme).place(sample)
        groups = assign_groups(sample, Ensemble.placing(sample, solutions), placement.metacluster_groups, self.profiles)
        return placement.piece_populations[leaves, groups, placement.landmarks.nearest(sample.centers)]

    def measure(self, sample: PooledCenters, solutions: Sequence[Solution], state: Sequence[int]) -> Matrix:
        """The sample's row of `side_by_side`."""
        return side_by_side(*frequencies_and_means(sample, self.place(sample, solutions), state, self.count))

    def is_sound(self, metaclusters: int, markers: int) -> bool:
        pieces = self.placement.piece_populations
        groups = self.placement.metacluster_groups
        landmarks = self.placement.landmarks
        return bool(
            pieces.dtype.kind == groups.dtype.kind == "i"
            and all(array.dtype.kind == "f" for array in (self.profiles, *vars(landmarks).values()))
            and pieces.ndim == 3
            and 0 <= pieces.min() <= pieces.max() < pieces.size
            and (groups.shape, self.profiles.shape) == ((metaclusters,), (metaclusters, markers))
            and groups.min() >= UNGROUPED
            and 0 <= groups.max() < pieces.shape[1]
            and landmarks.medians.shape
            == (pieces.shape[2], markers)
            == landmarks.reaches.shape + landmarks.scales.shape
            and Scheme.from_text(self.placement.scheme).is_sound(markers, len(pieces))
        )


def side_by_side(frequency: Matrix, state_means: Matrix) -> Matrix:
    """A row per sample: for each population in turn, its share and then its state markers' means."""
    return np.dstack([frequency, state_means]).reshape(len(frequency), -1)
