"""Frequencies add up to one, so a large population that grows makes every other one smaller."""

from collections.abc import Iterable

import numpy as np

from vopo.arrays import Matrix, Vector
from vopo.outcomes.contrasts import ERROR, Contrast

FEWEST_SUBSETS = 5


def common_shifts(divisions: Iterable[Matrix], contrast: Contrast, nuisance: Matrix) -> list[Vector]:
    """The shifts that a sample's log frequencies have in common, where those go with the outcome.

    Each division is samples x subsets of log frequencies. Its shift is their median log ratio to the usual.
    """
    shifts = [np.median(each - each.mean(axis=0), axis=1) for each in divisions if each.shape[1] >= FEWEST_SUBSETS]
    return [shift for shift in shifts if contrast.p_values(shift[:, None], nuisance)[0] <= ERROR]
