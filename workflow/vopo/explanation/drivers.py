"""What an explanation speaks of: populations, their state markers, and a table's variables, in place of features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.features.blocks import Block
from vopo.features.logits import PROPORTION
from vopo.model.protocol import TablePlan
from vopo.outcomes.base import Outcomes

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


@dataclass(frozen=True)
class Drivers:
    """Named groups of a block's columns. Saved models hold these fields."""

    names: Vector
    units: Vector
    groups: Indices
    """Each column's driver."""
    places: Indices
    """Each driver's column among the measures: a table's variables, or the populations' shares and means."""
    factors: Vector
    """What brings each driver's measure to its unit."""

    @classmethod
    def of_table(cls, variables: Block, plan: TablePlan) -> Self:
        scales = plan.table.scales
        columns = [(scales[at] == PROPORTION, each.reads == "change") for each in plan.excerpts for at in each.columns]
        return cls(
            names=variables.names,
            units=np.array([_unit("%" if is_share else "", is_change) for is_share, is_change in columns]),
            groups=np.arange(len(columns)),
            places=np.arange(len(columns)),
            factors=np.array([100.0 if is_share else 1.0 for is_share, _ in columns]),
        )

    @classmethod
    def of_populations(
        cls, variables: Block, *, owners: Indices, names: Sequence[str], state_markers: Sequence[str], is_change: bool
    ) -> Self:
        """A metacluster speaks for its owner, the population that holds most of it."""
        keys = pd.MultiIndex.from_arrays([owners[variables.metaclusters], variables.markers])
        groups, distinct = keys.factorize(sort=True)
        measures = ["", *state_markers]
        return cls(
            names=np.array([f"{marker} in {names[owner]}" if marker else names[owner] for owner, marker in distinct]),
            units=np.array([_unit("mean level" if marker else "% of cells", is_change) for _, marker in distinct]),
            groups=groups,
            places=np.array([int(owner) * len(measures) + measures.index(marker) for owner, marker in distinct]),
            factors=np.array([1.0 if marker else 100.0 for _, marker in distinct]),
        )

    @classmethod
    def joined(cls, by_source: dict[str, Self], widths: Sequence[int]) -> Self:
        """Side by side, from each source's number of measures. Where there are several, a name ends with its source."""
        parts = list(by_source.values())
        if len(parts) == 1:
            return parts[0]
        firsts = np.cumsum([0, *(len(part.names) for part in parts[:-1])])
        starts = np.cumsum([0, *widths[:-1]])
        return cls(
            names=np.array([f"{name} ({source})" for source, part in by_source.items() for name in part.names]),
            units=np.concatenate([part.units for part in parts]),
            groups=np.concatenate([part.groups + first for part, first in zip(parts, firsts, strict=True)]),
            places=np.concatenate([part.places + start for part, start in zip(parts, starts, strict=True)]),
            factors=np.concatenate([part.factors for part in parts]),
        )

    def columns(self, chosen: Mask) -> Self:
        used, groups = np.unique(self.groups[chosen], return_inverse=True)
        return type(self)(self.names[used], self.units[used], groups, self.places[used], self.factors[used])

    def values(self, measures: Matrix) -> Matrix:
        """Samples x drivers."""
        return measures[:, self.places] * self.factors

    def spread(self, measures: Matrix, outcomes: Outcomes) -> Matrix:
        """Drivers x classes x QUANTILES, where an outcome without classes has one.

        They are quantiles of the midpoints between neighbours, so that a model holds no sample's own value.
        """
        values = self.values(measures)
        classes = [outcomes.values == label for label in range(len(outcomes.class_sizes()))]
        quantiles = []
        for members in classes or [np.ones(len(values), dtype=bool)]:
            ordered = np.sort(values[members], axis=0)
            quantiles.append(pd.DataFrame((ordered[1:] + ordered[:-1]) / 2).quantile(QUANTILES).to_numpy())
        return np.transpose(quantiles, (2, 0, 1))

    def is_sound(self, n_features: int, n_measures: int) -> bool:
        return (
            self.names.dtype.kind == self.units.dtype.kind == "U"
            and self.names.shape == self.units.shape == self.places.shape == self.factors.shape
            and self.groups.shape == (n_features,)
            and (self.groups.dtype.kind, self.places.dtype.kind, self.factors.dtype.kind) == ("i", "i", "f")
            and 0 <= self.places.min() <= self.places.max() < n_measures
            and np.array_equal(np.unique(self.groups), np.arange(len(self.names)))
        )


@dataclass(frozen=True)
class CohortDrivers:
    drivers: Drivers
    measures: Matrix
    """In the rows of the analysis's variables."""


def _unit(unit: str, is_change: bool) -> str:
    return f"{unit} less baseline".strip() if is_change else unit
