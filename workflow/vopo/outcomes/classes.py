"""An outcome of two or more classes, scored by the area under the ROC curve."""

from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.outcomes.base import Outcomes, Shortage, TableColumns, middle_of_splits
from vopo.outcomes.levels import number_levels
from vopo.outcomes.matched import matched_auc
from vopo.outcomes.predictions import Predictions
from vopo.outcomes.scores import (
    TRUTHS,
    Accuracy,
    Estimate,
    Metric,
    auc_variance,
    effective_subjects,
    plausible_truths,
    wilson,
)

if TYPE_CHECKING:
    from vopo.outcomes.contrasts import Contrast
    from vopo.outcomes.portrayals import Portrayal

FEWEST_SUBJECTS_PER_CLASS = 2
POSITIVE = 1
# Cross-validated calls lean on each other, so a share of them varies more than one of independent trials.
_CROSS_VALIDATED_CALLS_VARIANCE = 1.5


@dataclass(frozen=True, eq=False)
class Classes(Outcomes):
    """Each value is a position in `classes`, and each output a class's probability."""

    classes: list[str]
    """Of two, the second is the positive one."""

    metric = Metric("auc", "AUC", chance=0.5, lowest=0.0)

    @property
    def labels(self) -> list[str]:
        return [self.classes[value] for value in self.values]

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2

    def targets(self) -> Matrix:
        return np.eye(len(self.classes))[self.values]

    def strata(self) -> Indices:
        """Subjects are grouped by the set of classes that they have."""
        has_class = np.zeros((self.subjects.max() + 1, len(self.classes)), dtype=bool)
        has_class[self.subjects, self.values] = True
        strata = number_levels(row.tobytes() for row in has_class)
        # subjects who are each alone in their stratum form one, or they would all land on the same side
        alone = np.bincount(strata)[strata] == 1
        return number_levels(np.where(alone, -1, strata).tolist())

    def score(self, predicted: Matrix) -> float:
        """Of more than two classes, the mean AUC of each against the rest."""
        return float(np.mean([auc(self.values == label, predicted[:, label]) for label in self._scored_classes()]))

    def interval(self, score: float, inflation: float) -> tuple[float, float]:
        return plausible_truths(score, inflation * self.auc_variance(TRUTHS))

    def auc_variance(self, truth: float | Vector, growth: float | Vector = 1) -> Vector:
        """Of the score, in a study with `growth` times these subjects."""
        variances = []
        for label in self._scored_classes():
            cases = effective_subjects(self.subjects[self.values == label])
            others = effective_subjects(self.subjects[self.values != label])
            variances.append(auc_variance(truth, growth * cases, growth * others))
        return np.mean(variances, axis=0)

    def adjusted_estimate(self, predictions: Predictions, nuisance: Matrix, strata: Indices) -> Estimate | None:
        """A class that the nuisance sets wholly apart from the others has no AUC, and does not count."""
        by_class = [
            matched_auc(self.values == label, predictions.values[..., label], self.subjects, nuisance, strata)
            for label in self._scored_classes()
        ]
        matched = [each for each in by_class if each]
        if not matched:
            return None
        return self.around(fmean(each.value for each in matched), widening=fmean(each.widening for each in matched))

    def class_sizes(self) -> dict[str, int]:
        return dict(zip(self.classes, np.bincount(self.values, minlength=len(self.classes)).tolist(), strict=True))

    def accuracy(self, predictions: Predictions) -> Accuracy:
        correct = call_classes(predictions) == self.values
        inflation = _CROSS_VALIDATED_CALLS_VARIANCE if predictions.training.any() else 1
        recall: dict[str, Estimate | None] = dict.fromkeys(self.classes)
        for label in np.unique(self.values):
            members = self.values == label
            share = float(correct[members].mean())
            recall[self.classes[label]] = wilson(share, effective_subjects(self.subjects[members]) / inflation)
        return Accuracy(recall)

    def validation_columns(self, predictions: Predictions) -> TableColumns:
        """The probability shown first is that of the positive class, or else of the sample's own."""
        shown = POSITIVE if self.is_binary else self.values
        probability = predictions.values[:, np.arange(len(self)), shown]
        return middle_of_splits("probability", probability) | self._call_columns(predictions)

    def prediction_columns(self, predictions: Predictions) -> TableColumns:
        """The probability shown first is that of the positive class, or else of the called one."""
        calls = call_classes(predictions)
        shown = POSITIVE if self.is_binary else calls
        return {"probability": predictions.pooled()[np.arange(len(calls)), shown]} | self._call_columns(predictions)

    def explain_prediction(self) -> str:
        return f"The probability is that {self.name} is {self.classes[POSITIVE]}." if self.is_binary else ""

    def describe(self) -> str:
        sizes = ", ".join(f"{name} ({size})" for name, size in self.class_sizes().items())
        positive = f"; positive: {self.classes[POSITIVE]}" if self.is_binary else ""
        return f"Outcome {self.name}: {sizes}{positive}"

    def shortage(self) -> Shortage | None:
        for label, name in enumerate(self.classes):
            members = np.flatnonzero(self.values == label)
            if len(np.unique(self.subjects[members])) < FEWEST_SUBJECTS_PER_CLASS:
                return Shortage(
                    f'Only one has "{name}" as its {self.name}, '
                    f"and each class needs at least {FEWEST_SUBJECTS_PER_CLASS}.\n"
                    "Correct it if it is a slip; otherwise add subjects, "
                    "or blank that outcome to leave the sample out.",
                    members,
                )
        return None

    def contrast(self) -> "Contrast":
        from vopo.outcomes.contrasts import ClassContrast

        return ClassContrast(self)

    def portrayal(self) -> "Portrayal":
        from vopo.outcomes.portrayals import ClassPortrayal

        return ClassPortrayal(self)

    def _scored_classes(self) -> Indices:
        return np.array([POSITIVE]) if self.is_binary else np.unique(self.values)

    def _call_columns(self, predictions: Predictions) -> TableColumns:
        columns = {"predicted": np.array(self.classes)[call_classes(predictions)]}
        if not self.is_binary:
            headings = [f"probability_{name}" for name in self.classes]
            columns |= zip(headings, predictions.pooled().T, strict=True)
        return columns


def auc(positive: Mask, probability: Vector) -> float:
    """The chance that a positive sample outranks a negative one, ties counting half."""
    negatives = np.sort(probability[~positive])
    positives = probability[positive]
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(beaten.mean() / (2 * len(negatives)))


def call_classes(predictions: Predictions) -> Indices:
    """The class whose probability most exceeds its share of the training samples, which gives a rare one its due."""
    shares = np.where(predictions.priors > 0, predictions.priors, np.inf)
    return np.nanmedian(predictions.values / shares[:, None], axis=0).argmax(axis=1)
