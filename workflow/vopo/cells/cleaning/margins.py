"""Values that the detector could not measure: those at the top of its range, and those outside any range."""

import math

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.cells.fcs import FcsStore
from vopo.cells.header import Header

# More than this at the top of one channel is a population that was set off scale, as granulocytes often are.
_LARGEST_PILE = 0.1
_NEAR_TOP = 0.99
_SMALLEST_RANGE = 2.0**18
_ABSURD_RANGES = 20


class Margins:
    """Shown a file's events a block at a time, before compensation, it remembers only the few that are extreme."""

    def __init__(self, header: Header, columns: list[int], *, can_saturate: bool) -> None:
        self._columns = columns
        self._tops = np.full(len(header.channels), np.inf)
        self._tops[columns] = [_top(header, column) for column in columns]
        self._can_saturate = can_saturate
        self._range = 0.0
        self._highest = np.full(len(header.channels), -np.inf)
        self._piles: list[list[Indices]] = [[] for _ in header.channels]
        self._absurd: list[Indices] = []

    @np.errstate(all="ignore")
    def note(self, block: Matrix, first: int) -> None:
        """`first` numbers the block's first event."""
        self._range = self._range or self._full_range(block[:1_000, self._columns])
        limit = _ABSURD_RANGES * self._range
        highs = np.full(block.shape[1], np.inf, block.dtype)
        highs[self._columns] = np.minimum(_NEAR_TOP * self._tops[self._columns], limit) if self._can_saturate else limit
        is_extreme = block >= highs
        is_extreme |= block < -self._range
        events, columns = np.divmod(np.flatnonzero(is_extreme), block.shape[1])
        values = block[events, columns]
        is_absurd = (values < -self._range) | (values >= limit)
        self._absurd.append(first + events[is_absurd & np.isfinite(highs)[columns]])
        for column in np.flatnonzero(np.bincount(columns[~is_absurd])):
            is_near_top = (columns == column) & ~is_absurd
            highest = values[is_near_top].max()
            if highest > self._highest[column]:
                self._highest[column] = highest
                self._piles[column] = []
            self._piles[column].append(first + events[is_near_top & (values == self._highest[column])])

    def removed(self, is_candidate: Mask) -> Mask:
        is_removed = np.zeros(len(is_candidate), bool)
        for events in self._absurd:
            is_removed[events] = True
        for pile, highest, top in zip(self._piles, self._highest, self._tops, strict=True):
            # Floats may pass the stated range, which is then no ceiling.
            if pile and highest <= top / _NEAR_TOP:
                events = np.concatenate(pile)
                # A program may have taken the range from the one highest event. An instrument's is a power of two.
                is_ceiling = len(events) > 1 or math.log2(top + 1).is_integer()
                if is_ceiling and is_candidate[events].sum() <= _LARGEST_PILE * is_candidate.sum():
                    is_removed[events] = True
        return is_removed

    def _full_range(self, values: Matrix) -> float:
        """Files often understate their ranges, so the first events have a say."""
        some: Vector = np.sort(np.nan_to_num(np.abs(values), posinf=0), axis=0)
        bright = some[int(0.95 * len(some))].max()
        return float(max(_SMALLEST_RANGE, bright, self._tops.max(initial=0, where=np.isfinite(self._tops))))


def _top(header: Header, column: int) -> float:
    """The highest value that the channel is said to hold, on the scale on which it is read."""
    store = header.store
    stated = header.number(f"p{column + 1}r")
    if not isinstance(store, FcsStore) or not stated or not 255 <= stated <= 2**32:
        return np.inf
    if scale := store.logarithmic.get(column):
        return float(scale.at_zero * 10 ** (scale.decades * (scale.top - 1) / scale.top) / store.gains[column])
    return float((stated - 1) / store.gains[column])
