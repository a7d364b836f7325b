"""Merging the types, or the populations, that the user gave one name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Mask


@dataclass(frozen=True)
class Merged:
    labels: Indices
    """Each unit's subset."""
    keys: list[str]
    names: list[str]
    known: dict[str, int]
    """The subset that each key now stands for."""


def merge(
    drafted: Indices,
    keys: Sequence[str],
    names: Sequence[str],
    merges: Sequence[Sequence[str]],
    is_held: Mask,
    overlays: Mapping[str, tuple[str, Mask]] | None = None,
) -> Merged:
    """Relabel units, which are leaves of the types or pieces of the populations. Only those that `is_held` have cells.

    An overlay, with a name and units of its own, is first cut out of the drafted subsets if its key is in `merges`.
    """
    labels = drafted.copy()
    keys = list(keys)
    names = list(names)
    asked = {key for group in merges for key in group}
    for key, (name, units) in (overlays or {}).items():
        if key in asked:
            labels[units] = len(keys)
            keys.append(key)
            names.append(name)

    present = np.unique(labels[is_held]).tolist()
    leaders = np.arange(len(keys))
    for group in merges:
        members = [each for each in present if keys[each] in group]
        leaders[members] = members[:1]

    # a subset stands where the first of its drafted cells stood
    order = sorted(set(leaders[present]), key=lambda leader: drafted[is_held & (leaders[labels] == leader)].min())
    places = np.full(len(keys), -1)
    places[order] = np.arange(len(order))
    for emptied in np.setdiff1d(drafted, present):
        heirs = labels[is_held & (drafted == emptied)]
        leaders[emptied] = leaders[np.bincount(heirs).argmax()]
    return Merged(
        labels=places[leaders[labels]],
        keys=[keys[leader] for leader in order],
        names=[" + ".join(names[each] for each in present if leaders[each] == leader) for leader in order],
        known={key: int(places[leaders[each]]) if each in present else -1 for each, key in enumerate(keys)},
    )
