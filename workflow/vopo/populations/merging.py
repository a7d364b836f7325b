"""Merging the types, or the populations, that the user gave one name."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices


@dataclass(frozen=True)
class Merged:
    labels: Indices
    """Each unit's subset."""
    keys: list[str]
    names: list[str]
    known: dict[str, int]
    """The subset that each key now stands for."""


def merge(
    units: Indices,
    keys: Sequence[str],
    names: Sequence[str],
    merges: Sequence[Sequence[str]],
    places: Indices | None = None,
) -> Merged:
    """Relabel units, which are leaves of the types or pieces of the populations, and hold indices into `keys`.

    Subsets are ordered by the `places` of their first keys, and one without any unit is dropped.
    """
    present = np.unique(units).tolist()
    if places is not None:
        present.sort(key=places.__getitem__)
    leaders = np.arange(len(keys))
    for group in merges:
        members = [each for each in present if keys[each] in group]
        leaders[members] = members[:1]

    order = [each for each in present if leaders[each] == each]
    numbers = np.full(len(keys), -1)
    numbers[order] = np.arange(len(order))
    return Merged(
        labels=numbers[leaders[units]],
        keys=[keys[leader] for leader in order],
        names=[" + ".join(names[each] for each in present if leaders[each] == leader) for leader in order],
        known={keys[each]: int(numbers[leaders[each]]) for each in present},
    )
