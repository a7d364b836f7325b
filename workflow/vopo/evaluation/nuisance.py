"""All that a study knows beside the cells and the outcome, as one matrix."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from math import comb
from typing import Self

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.outcomes.base import Outcomes
from vopo.outcomes.levels import group_positions, number_levels
from vopo.outcomes.linear import orthonormal
from vopo.project.design import Design

SUBJECTS_PER_SPLINE = 12
"""A study with fewer for each of its numbers cannot spare three degrees of freedom, and fits straight lines."""
SUBJECTS_PER_CROSSING = 10
"""How many it takes to afford each degree of freedom that crossing labels costs, beyond adding them up."""
_KNOTS = (0.05, 0.35, 0.65, 0.95)
_UNLIKELY_STRETCH = 0.025


@dataclass(frozen=True)
class Term:
    """One batch column, covariate or order of acquisition."""

    name: str
    columns: Matrix
    """Of a number, the first is the number itself."""
    levels: Indices | None
    """None for a number."""

    @classmethod
    def of_labels(cls, name: str, labels: Sequence[object]) -> Self:
        levels = number_levels(labels)
        return cls(name, np.eye(levels.max() + 1)[levels], levels)

    @classmethod
    def of_numbers(cls, name: str, entries: Sequence[object], outcomes: Outcomes, *, curved: bool) -> Self:
        numbers = np.array(entries, dtype=np.float64)
        blank = np.isnan(numbers)
        known = numbers[~blank]
        standard = np.where(blank, 0, (numbers - known.mean()) / known.std())
        curves = _natural_spline(standard, np.quantile(standard[~blank], _KNOTS)) if curved else []
        return cls(name, np.column_stack([standard, *curves, blank, *_stretches(numbers, outcomes)]), None)


@dataclass(frozen=True)
class Nuisance:
    terms: list[Term]
    subjects: Indices

    @classmethod
    def of(cls, design: Design) -> Self:
        columns: dict[str, Sequence[object]] = {**design.batch_columns, **design.covariates, **design.orders}
        numeric = [name for name, entries in columns.items() if _is_number(entries)]
        curved = len(set(design.subjects)) >= SUBJECTS_PER_SPLINE * len(numeric)
        terms = [
            Term.of_numbers(name, entries, design.outcomes, curved=curved)
            if name in numeric
            else Term.of_labels(name, entries)
            for name, entries in columns.items()
        ]
        return cls(terms, design.outcomes.subjects)

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    @cached_property
    def matrix(self) -> Matrix:
        """Samples x columns, the first of which is constant. Some may be sums of others."""
        return np.column_stack([np.ones(len(self.subjects)), *(term.columns for term in self.terms)])

    @cached_property
    def basis(self) -> Matrix:
        return orthonormal(self.matrix)

    @property
    def is_strata(self) -> bool:
        """Whether samples of one stratum are alike in every term, so that a test within strata is exact."""
        return all(term.levels is not None for term in self.terms) and self._can_cross

    @cached_property
    def strata(self) -> Indices:
        """Each sample's combination of labels; or one stratum for all, where that would leave too few to compare."""
        return self._crossed if self._can_cross else np.zeros_like(self.subjects)

    @cached_property
    def _crossed(self) -> Indices:
        levels = [term.levels for term in self.terms if term.levels is not None]
        return number_levels(zip(np.zeros_like(self.subjects), *levels, strict=True))

    @cached_property
    def _can_cross(self) -> bool:
        labelled = Nuisance([term for term in self.terms if term.levels is not None], self.subjects)
        cost = self._crossed.max() + 1 - labelled.basis.shape[1]
        return bool(cost * SUBJECTS_PER_CROSSING <= self.subjects.max() + 1)


def _is_number(entries: Sequence[object]) -> bool:
    """One with two values, such as 0 and 1, is as good as a label."""
    known = set(entries) - {None}
    return len(known) > 2 and not any(isinstance(entry, str) for entry in known)


def _natural_spline(numbers: Vector, knots: Vector) -> list[Vector]:
    """The columns that, with the numbers themselves, span the cubic splines that are straight beyond the end knots."""
    knots = np.unique(knots)

    def cube_from(knot: float) -> Vector:
        return (np.maximum(numbers - knot, 0) ** 3 - np.maximum(numbers - knots[-1], 0) ** 3) / (knots[-1] - knot)

    return [cube_from(knot) - cube_from(knots[-2]) for knot in knots[:-2]]


def _stretches(numbers: Vector, outcomes: Outcomes) -> Iterator[Mask]:
    """The ranges that one class has to itself, such as a month of cases alone, if chance would seldom give them.

    No other class can be compared with it there, and a smooth curve would miss a step at the edge. So each is a batch.
    """
    if not outcomes.class_sizes():
        return
    classes = outcomes.levels()
    units = number_levels(zip(outcomes.subjects.tolist(), classes.tolist(), strict=True))
    known = np.flatnonzero(~np.isnan(numbers))
    by_number = [known[places] for places in group_positions(np.unique(numbers[known], return_inverse=True)[1])]
    sizes = Counter(classes[known][np.unique(units[known], return_index=True)[1]].tolist())
    everyone = sizes.total()
    for present, run in groupby(by_number, key=lambda samples: set(classes[samples].tolist())):
        if len(present) > 1:
            continue
        samples = np.concatenate(list(run))
        length = len(set(units[samples].tolist()))
        alike = sizes[classes[samples[0]]]
        expected_by_chance = (everyone - alike + 1) * comb(alike, length) / comb(everyone, length)
        if expected_by_chance <= _UNLIKELY_STRETCH:
            yield np.isin(np.arange(len(numbers)), samples)
