"""Does a correction from the batches' own samples invent a signal, where batch and class go together?"""

from dataclasses import dataclass, replace

import numpy as np

from vopo.clustering.centers import SampleCenters, find_centers
from vopo.clustering.pool import pool_centers
from vopo.clustering.solutions import fit_solution
from vopo.correction.alignment import Yardstick, fit_correction
from vopo.correction.samples import correct_centers
from vopo.evaluation.adjustment import adjust
from vopo.evaluation.findings import Verdict
from vopo.evaluation.permutation import permute
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.significance import conclude_tests
from vopo.evaluation.validation import cross_validate
from vopo.evaluation.verdict import reach_verdict
from vopo.features.blocks import Block
from vopo.features.matrices import assemble_features
from vopo.outcomes.classes import Classes
from vopo.project.design import Design
from vopo.simulation.batches import in_batch
from vopo.simulation.blood import MARKERS, STATE_MARKERS, TYPE_MARKERS, Scenario, simulate_sample

SUBJECTS = np.arange(32)
CLASSES = SUBJECTS % 2
BATCHES = np.where(SUBJECTS < 8, 1 - CLASSES, CLASSES)  # each batch is three quarters one class
NO_EFFECT = Scenario(cells=500, fold=1)
EFFECT = replace(NO_EFFECT, planted_share=0.02, fold=2)

_NAMES = [f"s{subject:02}" for subject in SUBJECTS]
_DESIGN = Design(
    samples=_NAMES,
    subjects=_NAMES,
    outcomes=Classes("group", CLASSES, SUBJECTS, ["control", "case"]),
    batch_columns={"run": list(map(str, BATCHES))},
)
_VALIDATION = CrossValidation("forest", trees=30, splits=8, stratify=True, seed=0)


@dataclass(frozen=True)
class Judged:
    is_signal: bool
    auc: float
    """Without allowing for the batch."""


def clustered(scenario: Scenario, strength: float = 1.0) -> tuple[list[SampleCenters], list[SampleCenters]]:
    """Each sample's centers, before and after a correction by the batches' own samples."""
    cells = [
        in_batch(*simulate_sample(scenario, subject), batch, strength=strength, seed=scenario.seed)
        for subject, batch in enumerate(BATCHES)
    ]
    members = {str(batch): SUBJECTS[batch == BATCHES] for batch in (0, 1)}
    yardsticks = {batch: Yardstick.of([cells[row] for row in rows], seed=0) for batch, rows in members.items()}
    correction = fit_correction(yardsticks, from_references=False, defining=range(len(TYPE_MARKERS)), seed=0)
    found = [find_centers(own, method="kmeans", centers=40, standardise=False, seed=0) for own in cells]
    after = [
        correct_centers(centers, own, labels, correction.alignments[str(batch)])
        for (centers, labels), own, batch in zip(found, cells, BATCHES, strict=True)
    ]
    return [centers for centers, _ in found], after


def judge(samples: list[SampleCenters]) -> Judged:
    """From frequencies, and from the state markers' means, which a correction moves most directly."""
    pool = pool_centers(samples)
    solutions = [
        fit_solution(pool, number, method="kmeans", clusters=20, views=["absolute"], seed=0) for number in range(3)
    ]
    means = pool.means[:, [MARKERS.index(marker) for marker in STATE_MARKERS]]
    values = np.hstack([assemble_features(pool, solutions, state=[]).frequency, means])
    variables = Block.of(values, _NAMES, list(map(str, range(values.shape[1]))), source="cells")
    predictions = cross_validate(variables, _DESIGN.outcomes, _VALIDATION)
    significance = conclude_tests(_DESIGN, [permute(variables, _DESIGN, _VALIDATION, range(19), enough=1)])
    assert significance
    verdict = reach_verdict(significance, adjust(_DESIGN, predictions, None))
    return Judged(verdict is Verdict.SIGNAL, _DESIGN.outcomes.score(predictions.pooled()))


def measure() -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for name, scenario, cohorts in (("none", NO_EFFECT, 200), ("a 2% population doubles", EFFECT, 50)):
        pairs = [list(map(judge, clustered(replace(scenario, seed=seed)))) for seed in range(cohorts)]
        for correction, results in zip(("none", "own samples"), zip(*pairs, strict=True), strict=True):
            signals = np.mean([result.is_signal for result in results])
            auc = np.mean([result.auc for result in results])
            facts = {"true effect": name, "cohorts": cohorts, "correction": correction}
            rows.append(facts | {"signal": f"{signals:.1%}", "unadjusted AUC": f"{auc:.2f}"})
    return rows
