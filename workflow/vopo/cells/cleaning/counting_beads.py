"""Counting beads in flow cytometry. They shine in most detectors at once, and are far more alike than any cells."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.cells.cleaning.density import distances, spread

_FEWEST = 10
_MOST_KINDS = 4  # some kits mix two, and pairs of beads are a kind of their own
_LARGEST_SHARE = 0.9  # beyond which the beads are the sample
_EXAMPLES = 200
# On the arcsinh scale, where a small difference between bright values is a relative one.
_BRIGHT = 2.0
_REACH_PER_ROOT_OF_MARKERS = 0.09
_LONGEST_REACH = 0.22
_WIDEST_SCATTER = 0.12
_MOST_AROUND = 0.15


@dataclass(frozen=True)
class Beads:
    """One kind."""

    markers: Indices
    """Those in which it is bright. Compensation, which is made for other dyes, may have turned some negative."""
    profile: Vector

    def distance(self, cells: Matrix) -> Vector:
        """In reaches. The more markers are alike, the less alike each need be to rule out cells."""
        reach = min(_REACH_PER_ROOT_OF_MARKERS * np.sqrt(len(self.markers)), _LONGEST_REACH)
        return np.asarray(np.sqrt(np.square(cells[:, self.markers] - self.profile).mean(axis=1)) / reach)

    def holds(self, cells: Matrix) -> Mask:
        return self.distance(cells) < 2


def find_counting_beads(markers: Matrix, side_scatter: Vector) -> list[Beads]:
    """`markers` are the events' transformed stains."""
    fewest_markers = max(markers.shape[1] / 2, 2)
    brightness = np.abs(markers)
    ones = np.ones(markers.shape[1], np.float32)  # a product is several times as quick as a sum along short rows
    left = np.flatnonzero((brightness > _BRIGHT) @ ones >= fewest_markers)
    totals = brightness @ ones
    kinds: list[Beads] = []
    taken = 0
    while len(left) >= _FEWEST and len(kinds) < _MOST_KINDS:
        brightest = left[np.argsort(totals[left])[-_EXAMPLES:]]
        beads = _densest(markers[brightest])
        if len(beads.markers) < fewest_markers:
            break
        members = left[beads.holds(markers[left])]
        if len(members) < _FEWEST or spread(np.log(np.maximum(side_scatter[members], 1e-6))) > _WIDEST_SCATTER:
            break
        beads = Beads(beads.markers, np.median(markers[np.ix_(members, beads.markers)], axis=0))
        distance = beads.distance(markers[left])
        if np.sum((distance >= 1) & (distance < 2)) > _MOST_AROUND * np.sum(distance < 1):
            break
        kinds.append(beads)
        taken += int(np.sum(distance < 2))
        left = left[distance >= 2]
    return kinds if taken < _LARGEST_SHARE * len(markers) else []


def _densest(markers: Matrix) -> Beads:
    """The middle of the few events that lie closest together."""
    between = distances(markers, markers)
    densest = np.partition(between, _FEWEST - 1, axis=1)[:, _FEWEST - 1].argmin()
    profile = markers[np.argsort(between[densest])[:_FEWEST]].mean(axis=0)
    bright = np.flatnonzero(np.abs(profile) > _BRIGHT)
    return Beads(bright, profile[bright])
