"""How any sample's centers become the features that a cohort chose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from vopo.arrays import Indices
from vopo.clustering.centers import SampleCenters
from vopo.clustering.pool import pool_centers
from vopo.clustering.settings import Cohort
from vopo.clustering.solutions import Solution
from vopo.features.blocks import Block
from vopo.features.matrices import assemble_features


@dataclass(frozen=True)
class Recipe:
    solutions: list[Solution]
    selected: Indices
    """The metaclusters that were kept, counted through all solutions."""
    kinds: list[str]
    markers: list[str]
    state: list[int]
    """The state markers' positions in `markers`."""

    @classmethod
    def behind(cls, variables: Block, solutions: Sequence[Solution], cohort: Cohort) -> Self:
        """The recipe for the columns of `variables`, which were selected among these solutions' metaclusters."""
        is_frequency = variables.markers == ""
        present = {"frequency": is_frequency.any(), "functional": not is_frequency.all()}
        kinds = [kind for kind, is_present in present.items() if is_present]
        # without the labels of any pool that they were fitted to, so that they place new centers
        placing = [Solution(each.view, each.location, each.scale, each.centers) for each in solutions]
        return cls(placing, np.unique(variables.metaclusters), kinds, cohort.markers, cohort.state)

    def describe(self, samples: Mapping[str, SampleCenters]) -> Block:
        """A row per sample, which does not depend on the others. A training sample gets its training row."""
        features = assemble_features(pool_centers(list(samples.values())), self.solutions, self.state)
        return features.block(Cohort(list(samples), self.markers, self.state), self.kinds, self.selected)
