"""How well predictions match outcomes, and how sure that figure is."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.outcomes.outcomes import Outcomes

Z95 = 1.959964
RESAMPLES = 1000
CHANCE = {"auc": 0.5, "correlation": 0.0}

# In cross-validation two subjects each train the other's prediction, so a chance likeness between them counts twice.
# That doubles the variance of a score where there is no signal, and adds less where there is.
CROSS_VALIDATION_VARIANCE = 2.0


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def named(self, name: str) -> dict[str, Any]:
        return {name: self.value, f"{name}_ci": [self.low, self.high]}


def score(outcomes: Outcomes, predictions: Matrix) -> float:
    """The AUC (of more than two classes, the mean of each against the rest), or Pearson's correlation."""
    if not outcomes.classes:
        return correlation(outcomes.values, predictions[:, 0])
    return float(np.mean([auc(outcomes.values == label, predictions[:, label]) for label in _scored_classes(outcomes)]))


def auc(positive: Vector, probability: Vector) -> float:
    """The chance that a positive sample outranks a negative one, ties counting half."""
    negatives, positives = np.sort(probability[~positive]), probability[positive]
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(beaten.mean() / (2 * len(negatives)))


def correlation(values: Vector, predictions: Vector) -> float:
    return float(np.corrcoef(values, predictions)[0, 1]) if np.ptp(values) and np.ptp(predictions) else 0.0


def estimate(outcomes: Outcomes, predictions: Matrix, *, inflation: float = CROSS_VALIDATION_VARIANCE) -> Estimate:
    """The score with a 95% interval that counts subjects, not samples. A fixed model needs no `inflation`."""
    value = score(outcomes, predictions)
    if outcomes.classes:
        return Estimate(value, *_auc_interval(value, outcomes, inflation))
    centre = np.arctanh(np.clip(value, -0.9999, 0.9999))
    margin = Z95 * np.sqrt(inflation / max(_effective_subjects(outcomes.subjects) - 3, 0.5))
    return Estimate(value, min(value, float(np.tanh(centre - margin))), max(value, float(np.tanh(centre + margin))))


def estimate_difference(outcomes: Outcomes, first: Matrix, second: Matrix, *, seed: int) -> Estimate:
    """The first score less the second, from the same splits, with an interval from a bootstrap of subjects."""
    random, members = random_stream(seed, "difference"), outcomes.samples_by_subject()
    differences = []
    for drawn in random.integers(len(members), size=(RESAMPLES, len(members))):
        rows = np.concatenate([members[subject] for subject in drawn])
        resample = replace(outcomes, values=outcomes.values[rows])
        if np.ptp(resample.values):
            differences.append(score(resample, first[rows]) - score(resample, second[rows]))
    value = score(outcomes, first) - score(outcomes, second)
    # no narrower than one subject's share of the score, since two perfect scores never differ in any resample
    margin = max(Z95 * float(np.std(differences)) * CROSS_VALIDATION_VARIANCE**0.5, 1 / len(members))
    return Estimate(value, value - margin, value + margin)


def _scored_classes(outcomes: Outcomes) -> Indices:
    present = np.unique(outcomes.values)
    return present[1:] if outcomes.classes == 2 else present


def _auc_interval(observed: float, outcomes: Outcomes, inflation: float) -> tuple[float, float]:
    """Every true AUC that the observed one lies within 1.96 deviations of. Like Wilson's, it has width at 1."""
    truth = np.arange(10001) / 10000
    variances = []
    for label in _scored_classes(outcomes):
        cases = _effective_subjects(outcomes.subjects[outcomes.values == label])
        others = _effective_subjects(outcomes.subjects[outcomes.values != label])
        # Hanley and McNeil's variance, made symmetric in the two groups
        shape = 1 + ((cases + others) / 2 - 1) * ((1 - truth) / (2 - truth) + truth / (1 + truth))
        variances.append(truth * (1 - truth) * shape / (cases * others))
    plausible = truth[(observed - truth) ** 2 <= Z95**2 * inflation * np.mean(variances, axis=0)]
    return float(plausible.min(initial=observed)), float(plausible.max(initial=observed))


def _effective_subjects(subjects: Indices) -> float:
    """Fewer than their number where some give more samples than others (Kish's effective size)."""
    return len(subjects) ** 2 / float((np.bincount(subjects) ** 2).sum())
