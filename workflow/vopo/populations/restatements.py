"""Which differences say again what another says better, so that one change in the cells makes one finding.

A change in a whole type shows in each of its populations, and a change in one population shows in its type and in its
siblings' shares. The level that explains most is kept.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from vopo.arrays import Indices, Matrix
from vopo.features.gaps import column_medians
from vopo.outcomes.contrasts import ERROR
from vopo.populations.measures import LEVELS, OF_PARENT, SHARE, Measures

Place = tuple[int, int]
"""A subset, and one of its measures."""
Restatement = tuple[Place, Place]
"""The first restates the second."""

CLEAR = 0.5
"""On the transformed scale: a gap that sets a population apart from the rest of its type, or a type's response."""
BROAD = 1 / 3
"""A type responds as a whole if at least this share of its cells pass from one population to another."""

_BOTH_SHARES = (SHARE, OF_PARENT)


def restatements(measures: Measures, p_values: Matrix, trends_of: Callable[[Matrix], Matrix]) -> list[Restatement]:
    """They form no cycle. `trends_of` says how values like `measures.scaled` go with the outcome."""
    changes = _Changes.of(measures, p_values, trends_of)
    found = [each for subset in range(len(measures.types)) for each in changes.between_shares(subset)]
    for cell_type in range(measures.type_count):
        members = np.flatnonzero((measures.types == cell_type) & ~measures.is_type)
        found += changes.between_levels(cell_type, members)
        for marker in range(LEVELS.start, p_values.shape[1]):
            found += changes.of_marker(cell_type, members, marker)
    return found


@dataclass(frozen=True)
class _Changes:
    measures: Measures
    p_values: Matrix
    trends: Matrix
    trends_without: Matrix
    gaps: Matrix
    """Subsets x measures: how far each lies above the rest of its type."""

    @classmethod
    def of(cls, measures: Measures, p_values: Matrix, trends_of: Callable[[Matrix], Matrix]) -> Self:
        scaled = measures.scaled
        without = measures.scaled_without
        gaps = column_medians((scaled - without).reshape(len(scaled), -1)).reshape(p_values.shape)
        # where the parent is all cells, the two shares are one
        p_values = p_values.copy()
        p_values[:, OF_PARENT] = np.where(measures.applies[:, OF_PARENT], p_values[:, OF_PARENT], p_values[:, SHARE])
        return cls(measures, p_values, trends_of(scaled), trends_of(without), gaps)

    def between_shares(self, subset: int) -> Iterator[Restatement]:
        """A subset's two shares are one finding, and a share of the parent may only mirror a sibling's change."""
        causes = self._mirrored(subset)
        yield from product([(subset, OF_PARENT)], product(causes, _BOTH_SHARES))
        if not causes and self.p_values[subset, OF_PARENT] < self.p_values[subset, SHARE]:
            yield (subset, SHARE), (subset, OF_PARENT)
        else:
            yield (subset, OF_PARENT), (subset, SHARE)

    def between_levels(self, cell_type: int, members: Indices) -> Iterator[Restatement]:
        """A population's frequency follows its type's, unless it also changes within the type."""
        for member in members.tolist():
            if not self._changes_within(member) or self._mirrored(member):
                if self._agreement((member, SHARE), (cell_type, SHARE)) > 0:
                    yield (member, SHARE), (cell_type, SHARE)
            elif self._carries(member, SHARE):
                yield from product(product([cell_type], _BOTH_SHARES), product([member], _BOTH_SHARES))

    def of_marker(self, cell_type: int, members: Indices, marker: int) -> Iterator[Restatement]:
        """A shift is the whole type's, unless a few of its cells make it: by shifting, or by growing in number."""
        whole = (cell_type, marker)
        size = np.ptp(self.trends[whole])
        movers = [
            member
            for member in members.tolist()
            if self._changes_within(member)
            and self.gaps[member, marker] * self._agreement((member, OF_PARENT), whole) > 0
        ]
        gaps = np.abs(self.gaps[:, marker])
        crossing = [member for member in movers if size >= CLEAR and CLEAR <= gaps[member] <= size / BROAD]
        yield from product(product(crossing, _BOTH_SHARES), [whole])
        for member in members.tolist():
            carries = not crossing and self._carries(member, marker)
            if carries and member in movers and gaps[member] > size:  # or no growth could make the shift
                yield from product([whole], product([member], _BOTH_SHARES))
            if carries and np.ptp(self.trends[member, marker]) > 2 * size:
                yield whole, (member, marker)
            else:
                yield (member, marker), whole

    def _changes_within(self, subset: int) -> bool:
        return bool(self.p_values[subset, OF_PARENT] <= ERROR)

    def _mirrored(self, subset: int) -> list[int]:
        """The siblings that move the other way within the parent, and further among all cells."""
        sizes = np.ptp(self.trends[:, SHARE], axis=1)
        siblings = np.flatnonzero(self.measures.is_kin[subset] & (sizes > sizes[subset]))
        return [
            sibling
            for sibling in siblings.tolist()
            if self._changes_within(sibling) and self._agreement((sibling, OF_PARENT), (subset, OF_PARENT)) < 0
        ]

    def _carries(self, member: int, measure: int) -> bool:
        """Whether less than half of its type's change is left without it."""
        whole = self.trends[self.measures.types[member], measure]
        return bool(self.trends_without[member, measure] @ whole < whole @ whole / 2)

    def _agreement(self, first: Place, second: Place) -> float:
        return float(self.trends[first] @ self.trends[second])
