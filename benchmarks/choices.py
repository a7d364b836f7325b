"""Why the defaults are what they are: each beside its alternatives, on simulated cohorts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from benchmarks.kernels import Row
from vopo import VoPo
from vopo.arrays import Indices, Matrix
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.validation import cross_validate
from vopo.features.blocks import Block
from vopo.features.selection import select_metaclusters
from vopo.outcomes.classes import Classes
from vopo.simulation.blood import Scenario, simulate_sample
from vopo.simulation.features import Study
from vopo.simulation.frequencies import simulate_frequencies

SEEDS = 2
CLUSTERS = 50
KEEP = 40
USUAL = Scenario(subjects=30, cells=5000)
VIEW_SCENARIOS = {
    "One marker shifted in all cells of cases": replace(USUAL, fold=1, shift=0.4),
    "A 2% population doubles, under strong staining drift": replace(USUAL, planted_share=0.02, fold=2, drift=0.4),
}
PLANTED_SHARES = (0.003, 0.01, 0.03, 0.07, 0.15, 0.3)
CLUSTERED_SHARES = (0.003, 0.03, 0.07, 0.3)
FOLDS = (2, 3)


@dataclass(frozen=True)
class Clustered:
    frequency: Matrix
    solutions: Indices

    @classmethod
    def of(cls, scenario: Scenario) -> Self:
        samples = [simulate_sample(scenario, subject)[0] for subject in range(scenario.subjects)]
        transformer = VoPo(clusters=CLUSTERS, keep=CLUSTERS)
        return cls(transformer.fit_transform(samples), transformer.recipe_.selected // CLUSTERS)

    @classmethod
    def without_cells(cls, scenario: Scenario) -> Self:
        is_case = np.arange(scenario.subjects) % 2
        share = scenario.planted_share
        found = simulate_frequencies(is_case, share=share, fold=scenario.fold, solutions=50, seed=scenario.seed)
        return cls(found.frequency, found.solutions)

    def auc(self, selection: str = "both_ends", keep: int = KEEP, views: tuple[int, ...] = (0, 1)) -> float:
        selected = select_metaclusters(self.frequency, self.solutions, keep=keep, selection=selection)
        in_views = selected[np.isin(self.solutions[selected] % 2, views)]
        return auc_of_alternating_classes(self.frequency[:, in_views], splits=200, trees=500)


def measure() -> list[list[Row]]:
    return [
        [compare_views(name, scenario) for name, scenario in VIEW_SCENARIOS.items()],
        [compare_selections(share, Clustered.of) for share in CLUSTERED_SHARES],
        [compare_selections(share, Clustered.without_cells) for share in PLANTED_SHARES],
        [score_noise(subjects) for subjects in (20, 40)],
    ]


def compare_views(name: str, scenario: Scenario) -> Row:
    cohorts = [Clustered.of(replace(scenario, seed=seed)) for seed in range(SEEDS)]
    views = {"both views": (0, 1), "absolute view": (0,), "relative view": (1,)}
    means = {way: np.mean([cohort.auc(views=chosen) for cohort in cohorts]) for way, chosen in views.items()}
    return {"AUC": name} | {way: f"{mean:.2f}" for way, mean in means.items()}


def compare_selections(share: float, simulate: Callable[[Scenario], Clustered]) -> Row:
    """Mean AUCs, and how far each way fell behind no selection in the cohort where it did worst."""
    scenarios = [replace(USUAL, planted_share=share, fold=fold, seed=seed) for fold in FOLDS for seed in range(SEEDS)]
    cohorts = [simulate(scenario) for scenario in scenarios]
    unselected = np.array([cohort.auc(keep=CLUSTERS) for cohort in cohorts])
    row = {"population": f"{100 * share:g}%", "no selection": f"{unselected.mean():.2f}"}
    for selection in ("both_ends", "largest"):
        aucs = np.array([cohort.auc(selection) for cohort in cohorts])
        row[selection] = f"{aucs.mean():.2f}"
        row[f"{selection}, at worst"] = f"{(aucs - unselected).min():+.3f}"
    return row


def score_noise(subjects: int) -> Row:
    noise = [Study("unpaired", 0, seed).simulate(subjects)[1].values for seed in range(100)]
    row: Row = {"subjects": subjects}
    for name, stratify in (("stratified", True), ("unstratified", False)):
        aucs = [auc_of_alternating_classes(features, splits=100, trees=200, stratify=stratify) for features in noise]
        row[name] = f"{np.mean(aucs):.2f}"
    return row


def auc_of_alternating_classes(features: Matrix, *, splits: int, trees: int, stratify: bool = True) -> float:
    rows = np.arange(len(features))
    outcomes = Classes("group", rows % 2, rows, ["control", "case"])
    names = [str(column) for column in range(features.shape[1])]
    variables = Block.of(features, [str(row) for row in rows], names, source="simulated")
    settings = CrossValidation("forest", trees, splits, stratify, seed=1)
    return outcomes.score(cross_validate(variables, outcomes, settings).pooled())
