"""The paper's experiments: the same question answered in several ways, many times over."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from vopo.arrays import Indices, random_stream
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.validation import cross_validate
from vopo.features.blocks import Block
from vopo.outcomes.base import Outcomes
from vopo.outcomes.levels import group_positions

TRIALS = 100
SPLITS = 20
TREES = 100


@dataclass(frozen=True)
class Trials:
    way: str
    scores: list[float]


def run_trials(
    variables: Block, solutions: Indices, outcomes: Outcomes, *, single: bool, stratify: bool, seed: int
) -> list[float]:
    """A score per trial, on the same splits for every way of answering. `solutions` gives each metacluster's.

    An ensemble draws its solutions with replacement, so that its spread too includes the luck of clustering.
    """
    by_solution = [columns for columns in group_positions(solutions[variables.metaclusters]) if len(columns)]
    count = len(by_solution)
    scores = []
    for trial in range(TRIALS):
        random = random_stream(seed, "trial", trial)
        settings = CrossValidation("forest", TREES, SPLITS, stratify, seed=int(random.integers(2**31)))
        drawn = [trial % count] if single else random.integers(count, size=count).tolist()
        chosen = variables.columns(np.concatenate([by_solution[solution] for solution in drawn]))
        scores.append(outcomes.score(cross_validate(chosen, outcomes, settings).pooled()))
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
