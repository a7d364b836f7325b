"""A few bounds on markers that together pick out some cells, and their order as gates.

The bounds make a box, as in Hypergate. Unlike a polygon, a box is the same on any scale that a sorter may display.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.sorting.records import Catch

MOST_GATES = 4
BETA = 0.5**0.5
"""Of the F score that is maximised. A sort is spoiled by strangers, so purity has twice the weight of yield."""
LEAST_YIELD = 0.4
"""Or cells that no marker sets apart would be gated to a sliver that is pure by chance."""

_LEAST_PRICE = 0.005  # of a limit, as a share of the score, so that nobody draws a gate for nothing
_MOST_PRICE = 0.1
_TIE = 0.001


class Span(NamedTuple):
    """The bins from `start` up to, but not including, `stop`."""

    start: int
    stop: int


Box = dict[int, Span]
"""By marker."""


@dataclass(frozen=True)
class BinnedCells:
    codes: Matrix
    """Markers x cells: how many of the marker's levels the cell reaches."""
    bins: int
    weights: Vector

    @classmethod
    def of(cls, values: Matrix, levels: Matrix, weights: Vector) -> Self:
        """`levels` has a rising row per marker, of the fewer than 256 places where a gate may end."""
        codes = [np.searchsorted(row, column, side="right") for row, column in zip(levels, values.T, strict=True)]
        return cls(np.array(codes, np.uint8), levels.shape[1] + 1, weights)

    def take(self, is_taken: Mask) -> Self:
        return type(self)(self.codes.compress(is_taken, axis=1), self.bins, self.weights[is_taken])

    def inside(self, box: Box) -> Mask:
        is_inside = np.ones(len(self.weights), bool)
        for marker, span in box.items():
            is_inside &= (self.codes[marker] >= span.start) & (self.codes[marker] < span.stop)
        return is_inside

    @np.errstate(invalid="ignore")
    def catch(self, is_inside: Mask, is_wanted: Mask) -> Catch:
        caught = self.weights[is_inside & is_wanted].sum()
        return Catch(float(caught / self.weights[is_inside].sum()), float(caught / self.weights[is_wanted].sum()))


def f_score(catch: Catch) -> float:
    if not catch.recovery > 0:
        return 0.0
    return (1 + BETA**2) * catch.purity * catch.recovery / (BETA**2 * catch.purity + catch.recovery)


def find_box(cells: BinnedCells, is_wanted: Mask, markers: Sequence[int]) -> Box:
    """Bounds on some of these markers, as many as fit in the gates. Empty if none enriches the wanted cells."""
    box: Box = {}
    if not is_wanted.any():
        return box
    for score in (_generous_score, _f_score):
        search = _Search(cells, is_wanted, score)
        box = search.refitted(box)
        for _ in range(2 * MOST_GATES - len(box)):
            grown = search.with_best(box, markers)
            if grown == box:
                break
            box = search.refitted(grown)
        for marker in list(box):  # an early choice may have been overtaken by the later ones
            box = search.with_best(without(box, marker), markers)
    return search.refitted(box, centred=True)


def in_sequence(box: Box, cells: BinnedCells, is_wanted: Mask) -> list[Box]:
    """The bounds as gates of two markers each, with the gate that enriches most first."""
    gates: list[Box] = []
    passed: Box = {}
    size = 2 if len(box) > 2 else 1
    while left := [marker for marker in box if marker not in passed]:
        choices = [{marker: box[marker] for marker in chosen} for chosen in combinations(left, min(size, len(left)))]
        gates.append(max(choices, key=lambda gate: f_score(cells.catch(cells.inside(gate), is_wanted))))
        passed |= gates[-1]
        is_inside = cells.inside(gates[-1])
        cells = cells.take(is_inside)
        is_wanted = is_wanted[is_inside]
    return gates


def without(box: Box, marker: int) -> Box:
    return {other: span for other, span in box.items() if other != marker}


def _f_score(caught: Matrix, gated: Matrix) -> Matrix:
    """Of the wanted cells in a gate and all cells in it, both in units of all the wanted cells."""
    return (caught >= LEAST_YIELD) * (1 + BETA**2) * caught / (BETA**2 + gated)


def _generous_score(caught: Matrix, gated: Matrix) -> Matrix:
    """For a first pass. While the wanted cells are rare, the best F score would go to a sliver with a few of them."""
    return _f_score(caught, gated) * caught**2


class _Search:
    """Coordinate ascent: each move gives one marker its best span, among the cells that pass the other bounds."""

    def __init__(self, cells: BinnedCells, is_wanted: Mask, score: Callable[[Matrix, Matrix], Matrix]) -> None:
        self.cells = cells
        self.is_wanted = is_wanted
        self.score = score
        self.wanted = cells.weights[is_wanted].sum()
        self.spans = np.transpose(np.triu_indices(cells.bins + 1, k=1))
        # Among few wanted cells, a limit must also gain more than chance would give it: about one cell's worth.
        one_cell = np.square(cells.weights[is_wanted]).sum() / self.wanted**2
        price = np.clip(one_cell, _LEAST_PRICE, _MOST_PRICE)
        self.prices = price * (self.spans != [0, cells.bins]).sum(axis=1)

    def with_best(self, box: Box, markers: Sequence[int], *, centred: bool = False) -> Box:
        """The box with one more of these markers, if any is worth its price."""
        free = [marker for marker in markers if marker not in box]
        if not free:
            return box
        scores = self._scores(box, free)
        place, best = np.unravel_index(scores.argmax(), scores.shape)
        if not self.prices[best]:
            return box
        start, stop = self._middle(scores[place]) if centred else self.spans[best]
        return box | {free[place]: Span(int(start), int(stop))}

    def refitted(self, box: Box, *, centred: bool = False) -> Box:
        for marker in list(box):
            box = self.with_best(without(box, marker), [marker], centred=centred)
        return box

    def _scores(self, box: Box, markers: list[int]) -> Matrix:
        """Markers x spans."""
        bins = self.cells.bins
        rows = np.flatnonzero(self.cells.inside(box))
        weights = self.cells.weights[rows]
        offsets = bins * self.is_wanted[rows]
        counts = [np.bincount(self.cells.codes[marker].take(rows) + offsets, weights, 2 * bins) for marker in markers]
        below = np.zeros((len(markers), 2, bins + 1))
        np.cumsum(np.reshape(counts, (-1, 2, bins)), axis=2, out=below[..., 1:])
        within = below.take(self.spans[:, 1], axis=2) - below.take(self.spans[:, 0], axis=2)
        others, caught = np.moveaxis(within / self.wanted, 1, 0)
        return self.score(caught, caught + others) * (1 - self.prices)

    def _middle(self, scores: Vector) -> Indices:
        """Of spans that do equally well, the one whose ends lie midway in the gaps, where drift matters least."""
        is_open = self.spans == [0, self.cells.bins]
        is_alike = (is_open == is_open[scores.argmax()]).all(axis=1)
        tied = self.spans[is_alike & (scores >= scores.max() * (1 - _TIE))]
        return tied[np.abs(tied - tied.mean(axis=0)).sum(axis=1).argmin()]
