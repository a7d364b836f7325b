"""The terms in which every type of outcome reports how well it was predicted."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices

Z95 = 1.959964

# In cross-validation two subjects each train the other's prediction, so a chance likeness between them counts twice.
# That doubles the variance of a score where there is no signal, and adds less where there is.
CROSS_VALIDATION_VARIANCE = 2.0


@dataclass(frozen=True)
class Metric:
    """A score that is 1 at best."""

    key: str
    """Its name in summary.json and in tables."""
    label: str
    """Its name in a sentence."""
    chance: float
    lowest: float

    @property
    def title(self) -> str:
        return self.label[0].upper() + self.label[1:]

    def describe(self, score: "Estimate") -> str:
        return f"{self.label} {score.value:.2f}, 95% interval {score.low:.2f} to {score.high:.2f}"

    def beats_chance(self, score: "Estimate") -> bool:
        return score.low > self.chance


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Accuracy:
    """How often samples were called as their own class."""

    recall: dict[str, float | None]
    """By class, in the classes' order. None for one that no sample has."""

    @property
    def figures(self) -> dict[str, float | None]:
        """Sensitivity and specificity where there are two classes, and the mean recall."""
        balanced = float(np.mean([share for share in self.recall.values() if share is not None]))
        if len(self.recall) != 2:
            return {"balanced_accuracy": balanced}
        specificity, sensitivity = self.recall.values()
        return {"sensitivity": sensitivity, "specificity": specificity, "balanced_accuracy": balanced}

    @property
    def by_class(self) -> dict[str, float]:
        """The recall of each class that has samples, unless sensitivity and specificity already give it."""
        if len(self.recall) == 2:
            return {}
        return {name: share for name, share in self.recall.items() if share is not None}


def effective_subjects(subjects: Indices) -> float:
    """Fewer than their number where some give more samples than others (Kish's effective size)."""
    return len(subjects) ** 2 / float((np.bincount(subjects) ** 2).sum())
