"""Labels as numbers from 0."""

from collections.abc import Hashable, Iterable

import numpy as np

from vopo.arrays import Indices


def number_levels(labels: Iterable[Hashable]) -> Indices:
    """Number distinct labels in order of first appearance, so that how they are spelled changes nothing."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=np.intp)


def group_positions(levels: Indices) -> list[Indices]:
    """The positions that hold level 0, those that hold level 1, and so on."""
    return np.split(np.argsort(levels, kind="stable"), np.cumsum(np.bincount(levels))[:-1])
