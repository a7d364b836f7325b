"""A design's outcomes as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from vopo.arrays import Indices, Vector
from vopo.project.design import Design


@dataclass(frozen=True)
class Outcomes:
    values: Vector
    """Each sample's class, counted from 0, or its quantity."""
    subjects: Indices
    """Each sample's subject, counted from 0."""
    classes: int
    """How many classes there are; 0 for a quantity."""

    @classmethod
    def of(cls, design: Design) -> Self:
        values = np.array(design.values, dtype=np.intp if design.classes else np.float64)
        return cls(values, number_levels(design.subjects), len(design.classes))

    @property
    def metric(self) -> str:
        return "auc" if self.classes else "correlation"

    def samples_by_subject(self) -> list[Indices]:
        return group_positions(self.subjects)


def number_levels(labels: Sequence[Any]) -> Indices:
    """Number distinct labels in order of first appearance, so that how they are spelled changes nothing."""
    numbers: dict[Any, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=np.intp)


def group_positions(levels: Indices) -> list[Indices]:
    """The positions that hold level 0, those that hold level 1, and so on."""
    return np.split(np.argsort(levels, kind="stable"), np.cumsum(np.bincount(levels))[:-1])
