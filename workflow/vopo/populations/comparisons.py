"""Every measure of every subset of cells, tested against one outcome."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from vopo.arrays import Indices, Mask, Matrix
from vopo.features.gaps import column_medians, fill_gaps
from vopo.outcomes.base import Outcomes
from vopo.outcomes.contrasts import ERROR, Contrast, no_nuisance
from vopo.outcomes.linear import orthonormal, slopes, unexplained
from vopo.populations.crowding import common_shifts
from vopo.populations.measures import SHARE, Measures

FEWEST_SAMPLES = 4


@dataclass(frozen=True)
class Comparisons:
    """Each field has an entry per measure that was compared, and is blank where too few samples have it."""

    p_value: Matrix
    unadjusted_p_value: Matrix
    effect: Matrix
    low: Matrix
    high: Matrix
    sign: Matrix
    group: Matrix
    """The class that the sign is about."""
    is_crowded: Mask
    """Whether it is a frequency that was also tested beside the rest."""

    @classmethod
    def blank(cls, shape: tuple[int, ...]) -> Self:
        return cls(
            p_value=np.full(shape, np.nan),
            unadjusted_p_value=np.full(shape, np.nan),
            effect=np.full(shape, np.nan),
            low=np.full(shape, np.nan),
            high=np.full(shape, np.nan),
            sign=np.zeros(shape),
            group=np.full(shape, "", dtype=object),
            is_crowded=np.zeros(shape, bool),
        )

    def put(self, places: Mask | tuple[Indices, ...], others: Self, chosen: Mask | slice = slice(None)) -> None:
        for field in fields(self):
            getattr(self, field.name)[places] = getattr(others, field.name)[chosen]


@dataclass(frozen=True)
class Inquiry:
    """Some samples' outcomes, and what to allow for. Values are those samples x subsets x measures."""

    outcomes: Outcomes
    nuisance: Matrix

    def take(self, rows: Indices | Mask) -> Self:
        return replace(self, outcomes=self.outcomes.take(rows), nuisance=self.nuisance[rows])

    def unless_confounded(self) -> Self:
        """Allowing for nothing, if the nuisance leaves nothing of the outcome. That describes, and tests nothing."""
        is_left = unexplained(self.outcomes.targets(), orthonormal(self.nuisance)).any()
        return self if is_left else replace(self, nuisance=no_nuisance(len(self.outcomes)))

    @property
    def can_be_asked(self) -> bool:
        return len(self.outcomes) >= FEWEST_SAMPLES and self.outcomes.can_be_scored()

    def by_presence(self, values: Matrix, wanted: Mask) -> Iterator[tuple[tuple[Indices, ...], Matrix, Self]]:
        """The wanted measures that have their gaps in the same samples: their places, values and inquiry."""
        alike = defaultdict(list)
        for place in np.argwhere(wanted):
            alike[np.isnan(values[:, *place]).tobytes()].append(place)
        for members in alike.values():
            places = tuple(np.transpose(members))
            columns = values[:, *places]
            present = ~np.isnan(columns[:, 0])
            if (inquiry := self.take(present)).can_be_asked:
                yield places, columns[present], inquiry

    def compare(self, values: Matrix, measures: Measures, error: float = ERROR) -> Comparisons:
        found = Comparisons.blank(measures.applies.shape)
        for places, columns, inquiry in self.by_presence(values, measures.applies):
            found.put(places, _compare(columns, inquiry.outcomes.contrast(), inquiry.nuisance, error))
        if self.can_be_asked:
            self._compare_beside_the_rest(found, values[..., SHARE], measures, error)
        return found

    def trends(self, values: Matrix) -> Matrix:
        """Subsets x measures x points of the outcome: the mean there, less that of all, by least squares.

        The points are the classes, or else a standard deviation either side of the middle.
        """
        columns = values.reshape(len(values), -1)
        columns = fill_gaps(columns, column_medians(columns))
        targets = self.outcomes.targets()
        if not self.outcomes.class_sizes():
            targets = targets / targets.std()
        means = slopes(targets, columns, self.unless_confounded().nuisance)
        return (means if len(means) > 1 else np.vstack([-means, means])).T.reshape(*values.shape[1:], -1)

    def _compare_beside_the_rest(self, found: Comparisons, logged: Matrix, measures: Measures, error: float) -> None:
        """A frequency must also differ less any shift that the types, or the populations, have in common."""
        contrast = self.outcomes.contrast()
        logged = fill_gaps(logged, column_medians(logged))
        is_divided = np.isin(np.arange(len(measures.types)), measures.types[~measures.is_type])
        divisions = [measures.is_type, ~is_divided] if is_divided.any() else [measures.is_type]
        for common in common_shifts((logged[:, members] for members in divisions), contrast, self.nuisance):
            beside = _compare(logged - common[:, None], contrast, self.nuisance, error)
            # a share may fall, and yet fall less than the rest
            disagrees = (beside.group == found.group[:, SHARE]) & (beside.sign != found.sign[:, SHARE])
            found.p_value[:, SHARE] = np.maximum(found.p_value[:, SHARE], np.where(disagrees, 1, beside.p_value))
            # the interval covers both, so that it holds no effect wherever the p-value is large
            found.low[:, SHARE] = np.minimum(found.low[:, SHARE], beside.low)
            found.high[:, SHARE] = np.maximum(found.high[:, SHARE], beside.high)
            found.is_crowded[:, SHARE] = True


def _compare(columns: Matrix, contrast: Contrast, nuisance: Matrix, error: float) -> Comparisons:
    p_values = contrast.p_values(columns, nuisance)
    effects = contrast.effects(columns, nuisance, error)
    is_adjusted = nuisance.shape[1] > 1
    return Comparisons(
        p_value=p_values,
        unadjusted_p_value=contrast.p_values(columns, no_nuisance(len(columns))) if is_adjusted else p_values,
        effect=effects.shifts.estimate,
        low=effects.shifts.low,
        high=effects.shifts.high,
        sign=effects.signs,
        group=effects.groups,
        is_crowded=np.zeros(len(p_values), bool),
    )
