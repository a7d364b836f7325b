"""The terms in which every type of outcome reports how well it was predicted."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Vector

Z95 = 1.959964
TRUTHS = np.arange(10001) / 10000
"""The true scores that an interval is sought among."""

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

    def moved_to(self, value: float) -> "Estimate":
        """Another value, with the same margins."""
        return Estimate(value, self.low + value - self.value, self.high + value - self.value)


@dataclass(frozen=True)
class Accuracy:
    """How often samples were called as their own class."""

    recall: dict[str, Estimate | None]
    """By class, in the classes' order. None for one that no sample has."""

    @property
    def balanced(self) -> float:
        return float(np.mean([share.value for share in self.recall.values() if share]))

    @property
    def of_two_classes(self) -> dict[str, Estimate | None]:
        """Sensitivity and specificity, if there are two classes."""
        if len(self.recall) != 2:
            return {}
        specificity, sensitivity = self.recall.values()
        return {"sensitivity": sensitivity, "specificity": specificity}

    @property
    def by_class(self) -> dict[str, Estimate]:
        """The recall of each class that has samples, unless sensitivity and specificity already give it."""
        return {} if self.of_two_classes else {name: share for name, share in self.recall.items() if share}


def wilson(share: float, count: float) -> Estimate:
    """A share of `count` trials, with Wilson's interval."""
    pull = Z95**2 / count
    centre = (share + pull / 2) / (1 + pull)
    margin = (pull * share * (1 - share) + pull**2 / 4) ** 0.5 / (1 + pull)
    return Estimate(share, max(min(centre - margin, share), 0.0), min(max(centre + margin, share), 1.0))


def plausible_truths(score: float, variances: Vector) -> tuple[float, float]:
    """The range of TRUTHS that the score lies within 1.96 of their deviations of. Like Wilson's, it has width at 1."""
    plausible = TRUTHS[(score - TRUTHS) ** 2 <= Z95**2 * variances]
    return float(plausible.min(initial=score)), float(plausible.max(initial=score))


def auc_variance(truth: float | Vector, cases: float | Vector, others: float | Vector) -> Vector:
    """Hanley and McNeil's, made symmetric in the two groups."""
    shape = 1 + ((cases + others) / 2 - 1) * ((1 - truth) / (2 - truth) + truth / (1 + truth))
    return np.asarray(truth * (1 - truth) * shape / (cases * others))


def effective_subjects(subjects: Indices) -> float:
    """Fewer than their number where some give more samples than others (Kish's effective size)."""
    return len(subjects) ** 2 / float((np.bincount(subjects) ** 2).sum())
