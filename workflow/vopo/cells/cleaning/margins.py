"""Values that the detector could not measure: those at the top of its range, and those outside any range.

A kind of cell can lie wholly off scale, as eosinophils do in side scatter. Such a pile at the top stays.
"""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.cells.cleaning.density import distances, quantile
from vopo.cells.fcs import FcsStore
from vopo.cells.header import BLOCK_VALUES, Header

# No accident puts a larger share of the events at the top of one channel. Clumps can, in forward scatter.
_LARGEST_ACCIDENT = 0.03
_LARGEST_PILE = 0.1
_JUST_BELOW = 0.75
_FEWEST_OF_A_KIND = 8
_PILE_EXAMPLES = 200
_FILE_EXAMPLES = 1_000
_MIDDLES_TRIED = 40
_ENRICHED = 2
_SIGNIFICANT = 12  # the logarithm of the odds against chance
_WIDEST_KIND = 1.5
_NEAR_TOP = 0.99
_SMALLEST_RANGE = 2.0**18
_ABSURD_RANGES = 20


class OffScale(NamedTuple):
    is_removed: Mask
    is_spared: Mask
    """In a small pile that is a population."""


@dataclass
class _Pile:
    """The events that share a channel's highest value so far."""

    value: float
    events: list[Indices] = field(default_factory=list)
    examples: list[Matrix] = field(default_factory=list)


class Margins:
    """Shown a file's events a block at a time, before compensation, it remembers only the few that are extreme."""

    def __init__(
        self, header: Header, columns: list[int], forward: list[int], events: int, *, can_saturate: bool
    ) -> None:
        """`forward` are the columns that measure a particle's size."""
        self._columns = columns
        self._forward = forward
        self._blocks = events * len(header.channels) // BLOCK_VALUES + 1
        self._tops = np.full(len(header.channels), np.inf)
        self._tops[columns] = [_top(header, column) for column in columns]
        self._can_saturate = can_saturate
        self._range = 0.0
        self._piles: dict[int, _Pile] = {}
        self._examples: list[Matrix] = []
        self._absurd: list[Indices] = []

    @np.errstate(all="ignore")
    def note(self, block: Matrix, first: int) -> None:
        """`first` numbers the block's first event."""
        self._range = self._range or self._full_range(block[:1_000, self._columns])
        limit = _ABSURD_RANGES * self._range
        highs = np.full(block.shape[1], np.inf, block.dtype)
        highs[self._columns] = np.minimum(_NEAR_TOP * self._tops[self._columns], limit) if self._can_saturate else limit
        is_extreme = block >= highs
        if not block.min() >= -self._range:  # seldom, and this test is the quicker
            is_extreme |= block < -self._range
        events, columns = np.divmod(np.flatnonzero(is_extreme), block.shape[1])
        values = block[events, columns]
        is_absurd = (values < -self._range) | (values >= limit)
        self._absurd.append(first + events[is_absurd & np.isfinite(highs)[columns]])
        if self._can_saturate:
            self._examples.append(block[:: len(block) * self._blocks // _FILE_EXAMPLES + 1].copy())
        for column in np.flatnonzero(np.bincount(columns[~is_absurd])).tolist():
            is_near_top = (columns == column) & ~is_absurd
            highest = values[is_near_top].max()
            if column not in self._piles or highest > self._piles[column].value:
                self._piles[column] = _Pile(highest)
            pile = self._piles[column]
            piled = events[is_near_top & (values == pile.value)]
            pile.events.append(first + piled)
            if sum(map(len, pile.examples)) < _PILE_EXAMPLES:
                pile.examples.append(block[piled[:_PILE_EXAMPLES]])

    def judge(self, is_candidate: Mask) -> OffScale:
        is_removed = np.zeros(len(is_candidate), bool)
        is_spared = np.zeros(len(is_candidate), bool)
        for events in self._absurd:
            is_removed[events] = True
        candidates = np.count_nonzero(is_candidate)
        for column, pile in self._piles.items():
            events = np.concatenate(pile.events)
            top = self._tops[column]
            # Floats may pass the stated range, which is then no ceiling. And a program may have taken the range from
            # the one highest event, where an instrument's is a power of two.
            is_ceiling = pile.value <= top / _NEAR_TOP and (len(events) > 1 or math.log2(top + 1).is_integer())
            share = is_candidate[events].sum() / candidates
            if is_ceiling and share <= _LARGEST_PILE:
                (is_spared if self._is_population(column, share) else is_removed)[events] = True
        return OffScale(is_removed, is_spared)

    def _is_population(self, column: int, share: float) -> bool:
        is_size = column in self._forward
        if share > _LARGEST_ACCIDENT and not is_size:
            return True
        piled = np.concatenate(self._piles[column].examples)[:_PILE_EXAMPLES]
        if len(piled) < _FEWEST_OF_A_KIND:
            return False
        if is_size:
            # Clumps come in all sizes, so many lie just below the top too.
            heights = np.concatenate(self._examples)[:, column] / self._piles[column].value
            if np.mean((heights > _JUST_BELOW) & (heights < 1)) > share / 5:
                return False
        others = [other for other in self._columns if other not in (self._forward if is_size else [column])]
        noise, events = self._yardstick
        return _are_one_kind(_bent(piled, noise).take(others, axis=1), events.take(others, axis=1))

    @cached_property
    def _yardstick(self) -> tuple[Vector, Matrix]:
        """Each channel's noise, and the examples on its scale.

        They are not compensated, since that would carry a false top value into the other channels.
        """
        events = np.concatenate(self._examples)
        noise = 3 * quantile(np.abs(events[::4]), 0.25) + 1e-6
        return noise, _bent(events, noise)

    def _full_range(self, values: Matrix) -> float:
        """Files often understate their ranges, so the first events have a say."""
        some: Vector = np.sort(np.nan_to_num(np.abs(values), posinf=0), axis=0)
        bright = some[int(0.95 * len(some))].max()
        return float(max(_SMALLEST_RANGE, bright, self._tops.max(initial=0, where=np.isfinite(self._tops))))


def _bent(values: Matrix, noise: Vector) -> Matrix:
    return np.asarray(np.arcsinh(np.fmin(np.fmax(values / noise, -1e9), 1e9)))


def _are_one_kind(piled: Matrix, events: Matrix) -> bool:
    """Whether much of a pile lies as close together as cells of one kind do, in a place that holds few other events.

    Accidents strike all kinds of cell alike.
    """
    close = max(len(piled) // 3, _FEWEST_OF_A_KIND - 2)
    share = close / len(piled)
    middles = piled[:_MIDDLES_TRIED]
    radii = np.sort(distances(middles, piled), axis=1)[:, close - 1]
    by_chance = (np.sum(distances(events, middles[[radii.argmin()]]) <= radii.min()) + 1) / (len(events) + 2)
    # Chernoff's bound for a binomial count.
    surprise = len(piled) * (share * np.log(share / by_chance) + (1 - share) * np.log((1 - share) / (1 - by_chance)))
    if share < _ENRICHED * by_chance or surprise < _SIGNIFICANT + np.log(len(middles)):
        return False
    return bool(radii.min() <= _WIDEST_KIND * np.median(quantile(distances(events[::5], events[::20]), share)))


def _top(header: Header, column: int) -> float:
    """The highest value that the channel is said to hold, on the scale on which it is read."""
    store = header.store
    stated = header.number(f"p{column + 1}r")
    if not isinstance(store, FcsStore) or not stated or not 255 <= stated <= 2**32:
        return np.inf
    if scale := store.logarithmic.get(column):
        return float(scale.at_zero * 10 ** (scale.decades * (scale.top - 1) / scale.top) / store.gains[column])
    return float((stated - 1) / store.gains[column])
