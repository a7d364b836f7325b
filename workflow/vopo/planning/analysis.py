"""An analysis as its jobs see it: the planner's settings joined to its variables."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from vopo.arrays import Mask
from vopo.evaluation.exchanges import find_exchanges
from vopo.evaluation.permutation import QUICK_TREES, PermutationChunk, permuted_scores, quick_splits, quick_statistic
from vopo.evaluation.splits import draw_splits
from vopo.evaluation.validation import Validation, cross_validate
from vopo.features.variables import Variables
from vopo.files import load
from vopo.learners.learners import Learner, choose_learner
from vopo.outcomes.outcomes import Outcomes, number_levels
from vopo.project.design import Design
from vopo.tables.prepare import with_preparation


@dataclass(frozen=True)
class Analysis:
    design: Design
    variables: Variables
    classifier: str
    trees: int
    splits: int
    stratify: bool
    seed: int

    @property
    def outcomes(self) -> Outcomes:
        return Outcomes.of(self.design)

    def learner(self, trees: int) -> Learner:
        learner = choose_learner(self.classifier, classes=len(self.design.classes), trees=trees)
        # A forest depends on the order of values, which logits and logarithms keep.
        needs_logits = self.variables.scales and self.classifier != "forest"
        return with_preparation(learner, self.variables.scales) if needs_logits else learner

    def draw_splits(self) -> Mask:
        return draw_splits(self.outcomes, splits=self.splits, stratify=self.stratify, seed=self.seed)

    def validate(self) -> Validation:
        learner = self.learner(self.trees)
        return cross_validate(self.variables.values, self.outcomes, self.draw_splits(), learner, seed=self.seed)

    def permute(self, numbers: range) -> PermutationChunk:
        statistic = quick_statistic(
            self.variables.values,
            self.learner(min(self.trees, QUICK_TREES)),
            splits=min(self.splits, quick_splits(len(self.design.samples), self.classifier)),
            stratify=self.stratify,
            seed=self.seed,
        )
        observed = statistic(self.outcomes)
        freely = permuted_scores(statistic, find_exchanges(self.outcomes), observed, numbers, seed=self.seed)
        if not self.design.batches:
            return PermutationChunk(observed, freely, np.empty(0))
        within = find_exchanges(self.outcomes, number_levels(self.design.batches))
        return PermutationChunk(observed, freely, permuted_scores(statistic, within, observed, numbers, seed=self.seed))


def open_analysis(settings: dict[str, Any], variables: Path) -> Analysis:
    chosen = {key: settings[key] for key in ("classifier", "trees", "splits", "stratify", "seed")}
    return Analysis(Design(**settings["design"]), load(variables, Variables), **chosen)
