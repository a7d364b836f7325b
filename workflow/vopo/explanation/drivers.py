"""What an explanation speaks of: populations, their state markers, and a table's variables, in place of features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.features.blocks import Block
from vopo.features.logits import PROPORTION
from vopo.features.rows import values_for
from vopo.model.protocol import TablePlan
from vopo.outcomes.base import Outcomes
from vopo.populations.records import Populations
from vopo.project.design import Design

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_SHARE = "% of cells"
_LEVEL = "mean level"


@dataclass(frozen=True)
class Drivers:
    """Named groups of a block's columns. Saved models hold these fields."""

    names: Vector
    units: Vector
    groups: Indices
    """Each column's driver."""
    weights: Vector
    """Each column's. A driver's value is the weighted sum of its columns."""

    @classmethod
    def of_table(cls, variables: Block, plan: TablePlan) -> Self:
        scales = plan.table.scales
        columns = [(scales[at] == PROPORTION, each.reads == "change") for each in plan.excerpts for at in each.columns]
        return cls(
            names=variables.names,
            units=np.array([_unit("%" if is_share else "", is_change) for is_share, is_change in columns]),
            groups=np.arange(len(columns)),
            weights=np.array([100.0 if is_share else 1.0 for is_share, _ in columns]),
        )

    @classmethod
    def of_populations(
        cls,
        variables: Block,
        *,
        owners: Indices,
        metacluster_shares: Vector,
        names: Sequence[str],
        shares: Vector,
        is_change: bool,
    ) -> Self:
        """A metacluster speaks for its owner, the population that holds most of it. Shares are the cohort's means.

        A population's share is estimated from its metaclusters, scaled so that the cohort's mean is right. A marker's
        level is their mean, weighted by size.
        """
        groups, distinct = _group_by_owner(variables, owners)
        sizes = metacluster_shares[variables.metaclusters].astype(float)
        amounts = np.where(variables.markers == "", 100 * shares[owners[variables.metaclusters]], sizes)
        return cls(
            names=np.array([f"{marker} in {names[owner]}" if marker else names[owner] for owner, marker in distinct]),
            units=np.array([_unit(_LEVEL if marker else _SHARE, is_change) for _, marker in distinct]),
            groups=groups,
            weights=amounts / np.bincount(groups, sizes)[groups],
        )

    @classmethod
    def joined(cls, by_source: dict[str, Self]) -> Self:
        """Side by side. Where there are several, a name ends with its source."""
        parts = list(by_source.values())
        if len(parts) == 1:
            return parts[0]
        firsts = np.cumsum([0, *(len(part.names) for part in parts[:-1])])
        return cls(
            names=np.array([f"{name} ({source})" for source, part in by_source.items() for name in part.names]),
            units=np.concatenate([part.units for part in parts]),
            groups=np.concatenate([part.groups + first for part, first in zip(parts, firsts, strict=True)]),
            weights=np.concatenate([part.weights for part in parts]),
        )

    @property
    def is_estimated(self) -> Mask:
        """Those of which `measure` gives only an estimate, since metaclusters cut across populations."""
        return np.array([unit.startswith((_SHARE, _LEVEL)) for unit in self.units], dtype=bool)

    def columns(self, chosen: Mask) -> Self:
        used, groups = np.unique(self.groups[chosen], return_inverse=True)
        return type(self)(self.names[used], self.units[used], groups, self.weights[chosen])

    def measure(self, values: Matrix) -> Matrix:
        """Samples x drivers, with NaN where all of one's columns are. Those that are present stand in for the rest."""
        totals, known = np.zeros((2, len(self.names), len(values)))
        np.add.at(totals, self.groups, (np.nan_to_num(values) * self.weights).T)
        np.add.at(known, self.groups, (~np.isnan(values) * self.weights).T)
        return (totals / np.where(known > 0, known, np.nan)).T * np.bincount(self.groups, self.weights)

    def is_sound(self, n_features: int) -> bool:
        return (
            self.names.dtype.kind == self.units.dtype.kind == "U"
            and self.names.shape == self.units.shape
            and self.groups.shape == self.weights.shape == (n_features,)
            and (self.groups.dtype.kind, self.weights.dtype.kind) == ("i", "f")
            and np.array_equal(np.unique(self.groups), np.arange(len(self.names)))
        )


def measure_populations(variables: Block, found: Populations, design: Design) -> Matrix:
    """The design's samples x the drivers of `Drivers.of_populations`: the values that the tables give."""
    _, distinct = _group_by_owner(variables, found.metacluster_populations)
    columns = [
        found.state_means[:, owner, found.state_markers.index(marker)] if marker else 100 * found.frequency[:, owner]
        for owner, marker in distinct
    ]
    return values_for(design, np.column_stack(columns), found.samples)


def spread_in_classes(measured: Matrix, outcomes: Outcomes) -> Matrix:
    """From samples x drivers to drivers x classes x QUANTILES, where an outcome without classes has one.

    They are quantiles of the midpoints between neighbours, so that a model holds no sample's own value.
    """
    classes = [outcomes.values == label for label in range(len(outcomes.class_sizes()))]
    quantiles = []
    for members in classes or [np.ones(len(measured), dtype=bool)]:
        ordered = np.sort(measured[members], axis=0)
        quantiles.append(pd.DataFrame((ordered[1:] + ordered[:-1]) / 2).quantile(QUANTILES).to_numpy())
    return np.transpose(quantiles, (2, 0, 1))


def _group_by_owner(variables: Block, owners: Indices) -> tuple[Indices, pd.Index]:
    """Each column's group, and each group's population and marker."""
    return pd.MultiIndex.from_arrays([owners[variables.metaclusters], variables.markers]).factorize(sort=True)


def _unit(unit: str, is_change: bool) -> str:
    return f"{unit} less baseline".strip() if is_change else unit
