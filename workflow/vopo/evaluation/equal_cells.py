"""Where the number of cells goes with the outcome, the verdict rests on equal numbers.

A sample of few cells has coarser frequencies and noisier centers, and a learner can tell it by those alone.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from vopo.arrays import Matrix
from vopo.evaluation.leaning import SLIGHT_LEAN, Leaning
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.validation import cross_validate
from vopo.features.blocks import Block
from vopo.features.rows import rows_of
from vopo.outcomes.base import Outcomes
from vopo.outcomes.linear import normal_scores
from vopo.outcomes.predictions import Predictions
from vopo.project.design import Design

MOST_CELLS = 50_000
MOST_SPLITS = 100
_NO_LEAN = 0.2  # a p-value


@dataclass(frozen=True)
class Thinned:
    """One part's variables from equal numbers of cells. The limit is 0 where it has no need of them."""

    limit: int
    values: Matrix


@dataclass(frozen=True)
class EqualCells:
    """It is false, and empty, where the numbers of cells do not go with the outcome."""

    limit: int
    """The most cells that a sample gave."""
    values: Matrix
    """Of the analysis's variables, from those cells."""
    predictions: Predictions

    @classmethod
    def not_needed(cls) -> Self:
        return cls(0, np.empty(0), Predictions(np.empty(0), np.empty(0)))

    @classmethod
    def of(cls, limit: int, variables: Block, outcomes: Outcomes, settings: CrossValidation) -> Self:
        predictions = cross_validate(variables, outcomes, replace(settings, splits=min(settings.splits, MOST_SPLITS)))
        return cls(limit, variables.values, predictions)

    def __bool__(self) -> bool:
        return self.limit > 0


def with_thinned(variables: Block, parts: Sequence[Thinned], places: Mapping[str, Mapping[str, str]]) -> Block:
    """`places` has, for each part's label in turn, the row of each of its samples."""
    values = variables.values.copy()
    for part, (label, row_of) in zip(parts, places.items(), strict=True):
        if part.limit:
            values[np.ix_(rows_of(list(row_of.values()), variables.samples), variables.sources == label)] = part.values
    return replace(variables, values=values)


def cell_limit(design: Design, cells: Mapping[str, int]) -> int | None:
    """How many cells a sample may keep; None if their numbers do not go with the outcome.

    It is the highest that leaves no trace of the outcome, so that one tiny sample does not thin all the others.
    """
    counts = np.array([[cells[sample] for sample in side] for side in (design.samples, design.baselines) if side]).T
    leaning = Leaning.of(design.outcomes)
    if leaning.p_value(normal_scores(counts)) > SLIGHT_LEAN:
        return None
    limits = np.quantile(counts, np.linspace(0.5, 0, 11), method="lower").clip(max=MOST_CELLS).tolist()
    return next(limit for limit in limits if leaning.p_value(normal_scores(counts.clip(max=limit))) > _NO_LEAN)
