"""The block that one analysis of cells predicts from."""

from collections.abc import Sequence

import numpy as np

from vopo.arrays import Vector
from vopo.clustering.settings import Cohort
from vopo.errors import InputError
from vopo.features.blocks import Block
from vopo.features.matrices import CELLS, Features, Frequencies
from vopo.features.rows import rows_of
from vopo.features.selection import select_metaclusters
from vopo.features.settings import FeatureChoice


def select_variables(
    features: Features, cohort: Cohort, choice: FeatureChoice, samples: Sequence[str], baselines: Sequence[str] = ()
) -> Block:
    """The rows of `samples`, less those of any `baselines`, for the metaclusters that are selected among them."""
    frequency = features.frequency[rows_of(samples, cohort.samples)]
    selected = select_metaclusters(frequency, features.solutions, keep=choice.keep, selection=choice.selection)
    if not len(selected):
        raise InputError(
            "No metacluster's frequency differs between the samples analysed, so there is nothing to predict from.\n"
            "Check that the markers in the panel vary, and that the gates leave cells."
        )
    return features.block(cohort, choice.kinds, selected).analysed(samples, baselines)


def handling_variables(features: Frequencies, cohort: Cohort, share_removed: Vector) -> Block:
    """What tells of how the samples were handled, and not of their biology. Each column gets a null model."""
    log_counts = np.log1p(features.cells, dtype=np.float64)
    values = np.column_stack([log_counts, share_removed])
    return Block.of(values, cohort.samples, ["cell_count", "share_removed"], source=CELLS)
