"""The settings of cross-validation, apart from the code that follows them, which is slow to import."""

from dataclasses import dataclass, replace
from typing import Self

from vopo.features.settings import FeatureChoice

USUAL_SPLITS = 500
FEWEST_SPLITS = 40
MOST_SUBJECTS_FOR_USUAL_SPLITS = 500
QUICK_TREES = 50


@dataclass(frozen=True)
class CrossValidation:
    classifier: str
    trees: int
    splits: int
    stratify: bool
    seed: int

    @property
    def is_forest(self) -> bool:
        return self.classifier in ("forest", "r_forest")

    def quick(self, samples: int) -> Self:
        """The cheaper kind that the permutation test repeats.

        Many samples need fewer splits for a steady score, and other classifiers are far slower than the forest.
        """
        most_pairs = 10 if self.is_forest else 3
        pairs = min(max(1200 // samples, 2), most_pairs)
        return replace(self, trees=min(self.trees, QUICK_TREES), splits=min(self.splits, 2 * pairs))


@dataclass(frozen=True)
class Way:
    """A way of answering the question, among those that the paper compares."""

    label: str
    features: FeatureChoice
    single: bool = False
    clusterer: str = ""
    """Where it is not the project's own."""


def splits_needed(subjects: int) -> int:
    """A score averages the luck of the splits over all subjects, so more subjects need fewer splits for the same luck.

    The number is even, because each half takes a turn on both sides.
    """
    pairs = USUAL_SPLITS * MOST_SUBJECTS_FOR_USUAL_SPLITS // subjects // 2
    return min(max(2 * pairs, FEWEST_SPLITS), USUAL_SPLITS)
