"""Why the defaults are what they are: each beside its alternatives, on simulated cohorts."""

from dataclasses import replace

import numpy as np

from benchmarks.kernels import Row
from vopo import VoPo
from vopo.arrays import Matrix
from vopo.evaluation.scores import score
from vopo.evaluation.splits import draw_splits
from vopo.evaluation.validation import cross_validate
from vopo.features.selection import laplacian_scores
from vopo.learners.learners import forest_learner
from vopo.outcomes.outcomes import Outcomes
from vopo.simulation.blood import Scenario, simulate_sample
from vopo.simulation.features import Study

SEEDS = 3
SOLUTIONS, CLUSTERS, KEEP = 20, 50, 40
USUAL = Scenario(subjects=30, cells=5000)
SCENARIOS = {
    "One marker shifted in all cells of cases": replace(USUAL, fold=1, shift=0.4),
    "A 2% population doubles, under strong staining drift": replace(USUAL, planted_share=0.02, fold=2, drift=0.4),
    "A 0.3% population is four times as large": replace(USUAL, planted_share=0.003, fold=4),
    "A 7% population is four times as large": replace(USUAL, planted_share=0.07, fold=4),
}


def measure() -> list[list[Row]]:
    ways = []
    for name, scenario in SCENARIOS.items():
        aucs = [compare_ways(replace(scenario, seed=seed)) for seed in range(SEEDS)]
        ways.append({"AUC": name} | {way: f"{np.mean([each[way] for each in aucs]):.2f}" for way in aucs[0]})
    return [ways, [score_noise(subjects) for subjects in (20, 40)]]


def compare_ways(scenario: Scenario) -> dict[str, float]:
    samples = [simulate_sample(scenario, subject)[0] for subject in range(scenario.subjects)]
    transformer = VoPo(solutions=SOLUTIONS, clusters=CLUSTERS, keep=CLUSTERS)
    frequencies = transformer.fit_transform(samples)
    solutions = [frequencies[:, transformer.selected_ // CLUSTERS == number] for number in range(SOLUTIONS)]
    ranked = [block[:, np.argsort(laplacian_scores(block))] for block in solutions]
    largest = [block[:, -KEEP:] for block in ranked]
    ways = {
        "defaults": largest,
        "absolute view": largest[0::2],
        "relative view": largest[1::2],
        "smallest scores": [block[:, :KEEP] for block in ranked],
        "no selection": ranked,
    }
    return {way: auc_of_alternating_classes(np.hstack(blocks)) for way, blocks in ways.items()}


def score_noise(subjects: int) -> Row:
    noise = [Study("unpaired", 0, seed).simulate(subjects)[1] for seed in range(100)]
    return {"subjects": subjects} | {
        name: f"{np.mean([auc_of_alternating_classes(features, stratify=stratify) for features in noise]):.2f}"
        for name, stratify in (("stratified", True), ("unstratified", False))
    }


def auc_of_alternating_classes(features: Matrix, *, stratify: bool = True) -> float:
    outcomes = Outcomes(np.arange(len(features)) % 2, np.arange(len(features)), 2)
    splits = draw_splits(outcomes, splits=100, stratify=stratify, seed=1)
    return score(
        outcomes, cross_validate(features, outcomes, splits, forest_learner(classes=2, trees=200), seed=1).pooled()
    )
