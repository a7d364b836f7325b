"""The paper's experiments: the same question answered in several ways, many times over."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from vopo.arrays import Vector, random_stream
from vopo.evaluation.scores import score
from vopo.evaluation.splits import draw_splits
from vopo.evaluation.validation import cross_validate
from vopo.features.matrices import Features
from vopo.features.selection import select_metaclusters
from vopo.features.variables import rows_of, values_for
from vopo.learners.learners import forest_learner
from vopo.outcomes.outcomes import Outcomes
from vopo.project.design import Design

TRIALS = 100
SPLITS = 20
TREES = 100


def run_trials(
    features: Features,
    samples: Sequence[str],
    design: Design,
    *,
    single: bool,
    kinds: Sequence[str],
    keep: int,
    stratify: bool,
    seed: int,
) -> Vector:
    """A score per trial. Every way of answering gets the same splits in the same trial.

    An ensemble draws its solutions with replacement, so that its spread too includes the luck of clustering.
    """
    outcomes = Outcomes.of(design)
    learner = forest_learner(classes=outcomes.classes, trees=TREES)
    selected = select_metaclusters(features.frequency[rows_of(design.samples, samples)], features.solutions, keep=keep)
    blocks = [
        values_for(design, features.matrix(selected[features.solutions[selected] == solution], kinds), samples)
        for solution in np.unique(features.solutions[selected])
    ]
    scores = np.empty(TRIALS)
    for trial in range(TRIALS):
        random = random_stream(seed, "trial", trial)
        trial_seed = int(random.integers(2**31))
        drawn = [trial % len(blocks)] if single else random.integers(len(blocks), size=len(blocks)).tolist()
        splits = draw_splits(outcomes, splits=SPLITS, stratify=stratify, seed=trial_seed)
        values = np.hstack([blocks[solution] for solution in drawn])
        scores[trial] = score(outcomes, cross_validate(values, outcomes, splits, learner, seed=trial_seed).pooled())
    return scores


def tabulate_trials(trials: Mapping[str, Sequence[float]], metric: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row per trial and way, and a row per way. The first way is the one that the others are measured against."""
    scores = pd.DataFrame(trials).rename_axis(index="trial", columns="way").rename(index=lambda trial: trial + 1)
    summary = {
        "metric": metric,
        "median": scores.median(),
        "low": scores.quantile(0.05),
        "high": scores.quantile(0.95),
        "deviation": scores.std(),
        "mean_difference_from_ensemble": scores.sub(scores.iloc[:, 0], axis=0).mean(),
        "note": "Picking the best row and reporting its score is overfitting: report the analysis that you planned.",
    }
    return scores.stack().rename(metric).reset_index(), pd.DataFrame(summary).reset_index()
