"""All that splitting, learning, scoring, permuting and reporting need to know of an outcome."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.outcomes.levels import group_positions, number_levels
from vopo.outcomes.linear import orthonormal, unexplained, unitless
from vopo.outcomes.predictions import Predictions
from vopo.outcomes.scores import CROSS_VALIDATION_VARIANCE, Accuracy, Estimate, Metric

if TYPE_CHECKING:
    from vopo.outcomes.contrasts import Contrast
    from vopo.outcomes.portrayals import Portrayal

SUBJECTS_PER_QUANTILE = 4
_NARROWINGS = 8

TableColumns = dict[str, Vector]
"""Columns of a table by heading, with a row per sample."""


@dataclass(frozen=True)
class Shortage:
    """Why there are too few subjects to split in halves."""

    reason: str
    rows: Indices
    """The samples to look at, if some stand out."""


@dataclass(frozen=True, eq=False)
class Outcomes(ABC):
    """Some samples' outcomes. Only a subclass knows what a row of `values` means: all else moves whole rows."""

    name: str
    """The sheet's column."""
    values: NDArray[Any]
    """A row per sample, which is one number or several."""
    subjects: Indices
    """Each sample's subject, counted from 0."""

    metric: ClassVar[Metric]

    # What every type of outcome defines.

    @property
    @abstractmethod
    def labels(self) -> list[str]:
        """Each sample's outcome as text."""

    @abstractmethod
    def targets(self) -> Matrix:
        """Samples x outputs: what a learner is fitted to. It is asked of the training samples alone."""

    @abstractmethod
    def score(self, predicted: Matrix) -> float:
        """The metric, for samples x outputs."""

    @abstractmethod
    def interval(self, score: float, inflation: float) -> tuple[float, float]:
        """The 95% interval of a score, counting subjects and not samples, with its variance times `inflation`."""

    @abstractmethod
    def describe(self) -> str:
        """A line that shows the user how the column was understood."""

    @abstractmethod
    def shortage(self) -> Shortage | None:
        """None if there are enough subjects to cross-validate."""

    # These two are imported where they are made, since the planner has no use for SciPy and pandas.

    @abstractmethod
    def contrast(self) -> "Contrast":
        """How a population is tested against the outcome."""

    @abstractmethod
    def portrayal(self) -> "Portrayal":
        """How the outcome is shown in figures and in the report."""

    # What suits an outcome that is predicted as one number, and is replaced for others.

    def strata(self) -> Indices:
        """Each subject's stratum, which every split divides evenly: here, the quantile of its mean target."""
        means = np.bincount(self.subjects, self.targets()[:, 0]) / np.bincount(self.subjects)
        ranks = means.argsort(kind="stable").argsort()
        last = max(len(means) // SUBJECTS_PER_QUANTILE - 1, 0)
        return np.minimum(ranks // SUBJECTS_PER_QUANTILE, last)

    @property
    def is_binary(self) -> bool:
        """Whether there are just two classes, which could swap names and leave the score as it is."""
        return False

    def ranked(self) -> Self:
        """As a test takes it: in the same order, but with no extreme value that could outweigh the others."""
        return self

    def adjusted_estimate(self, predictions: Predictions, nuisance: Matrix, strata: Indices) -> Estimate | None:
        """The score among subjects who are alike in the nuisance (samples x columns), if there are any.

        Here it is the score of what the nuisance leaves of the predictions.
        """
        basis = orthonormal(nuisance)
        if self.is_explained_by(basis):
            return None
        score = self.score_beyond(predictions.beyond(nuisance), basis)
        subjects = self.subjects.max() + 1
        return self.around(score, widening=subjects / max(subjects - basis.shape[1] + 1, 1))

    def score_beyond(self, predicted: Matrix, basis: Matrix) -> float:
        """The metric, for predictions from which the nuisance that has this orthonormal basis was removed."""
        return self.score(predicted)

    def class_sizes(self) -> dict[str, int]:
        """How many samples each class has, in the classes' order."""
        return {}

    def accuracy(self, predictions: Predictions) -> Accuracy | None:
        """Of the calls, if predictions lead to any."""
        return None

    def validation_columns(self, predictions: Predictions) -> TableColumns:
        """What predictions.tsv says of these samples."""
        return middle_of_splits("prediction", predictions.values[..., 0])

    def prediction_columns(self, predictions: Predictions) -> TableColumns:
        """What a table says of new samples, whose outcomes play no part."""
        return {"prediction": predictions.pooled()[:, 0]}

    def explain_prediction(self) -> str:
        """A sentence on what `prediction_columns` mean, if their headings leave it open."""
        return ""

    # What is the same for all.

    def __len__(self) -> int:
        return len(self.values)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            np.array_equal(getattr(self, field.name), getattr(other, field.name)) for field in fields(self)
        )

    def take(self, rows: Indices | Mask) -> Self:
        """These samples alone, with their subjects counted from 0 again."""
        return replace(self, values=self.values[rows], subjects=number_levels(self.subjects[rows].tolist()))

    def permuted(self, donors: Indices) -> Self:
        """Each sample keeps its subject, and gets its donor's outcome."""
        return replace(self, values=self.values[donors])

    def levels(self) -> Indices:
        """A number per sample, which is the same for the same outcome."""
        return np.unique(self.values, axis=0, return_inverse=True)[1].ravel()

    def can_be_scored(self) -> bool:
        return bool((self.values != self.values[:1]).any())

    def samples_by_subject(self) -> list[Indices]:
        return group_positions(self.subjects)

    def deal(self, folds: int, random: np.random.Generator) -> Indices:
        """Each sample's fold, which is its subject's. Each stratum is dealt evenly among them."""
        strata = self.strata()
        return ((strata + random.random(len(strata))).argsort().argsort() % folds)[self.subjects]

    def first_samples(self) -> Indices:
        """Each subject's first."""
        return np.unique(self.subjects, return_index=True)[1]

    def changes_within_subjects(self, values: Matrix) -> bool:
        """Whether two samples of any subject differ in these, which have a row per sample."""
        return bool((values != values[self.first_samples()][self.subjects]).any())

    def is_explained_by(self, basis: Matrix) -> bool:
        """Whether a nuisance with this orthonormal basis leaves nothing to predict."""
        return not unexplained(unitless(self.targets()), basis).any()

    def estimate(self, predicted: Matrix, *, inflation: float = CROSS_VALIDATION_VARIANCE) -> Estimate:
        """The score with its interval. A model that is fixed, and not cross-validated, has an `inflation` of 1."""
        return self.around(self.score(predicted), inflation=inflation)

    def around(self, score: float, *, inflation: float = CROSS_VALIDATION_VARIANCE, widening: float = 1) -> Estimate:
        """A score with its interval. `widening` multiplies the variance, for information lost to an adjustment.

        The inflation is needed in full only near chance. So for the low end it fades as that end rises, and is gone
        halfway to a perfect score.
        """
        low, high = self.interval(score, inflation * widening)
        chance = self.metric.chance
        for _ in range(_NARROWINGS):
            needed = np.interp(low, [chance, (chance + 1) / 2], [inflation, 1])
            low, _ = self.interval(score, float(needed) * widening)
        return Estimate(score, min(low, score), max(high, score))


def middle_of_splits(heading: str, predicted: Matrix) -> TableColumns:
    """From splits x samples: each sample's median, and the range that holds the middle 90% of its splits."""
    low, high = np.nanquantile(predicted, [0.05, 0.95], axis=0)
    return {heading: np.nanmedian(predicted, axis=0), "low": low, "high": high}
