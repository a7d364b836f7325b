"""Are the p-value and the interval honest? Many simulated cohorts, through the workflow's own statistics."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from vopo.evaluation.findings import Verdict
from vopo.evaluation.permutation import permute
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.significance import conclude_tests
from vopo.evaluation.validation import cross_validate, fit_splits
from vopo.evaluation.verdict import reach_verdict
from vopo.outcomes.scores import Estimate
from vopo.simulation.features import DESIGNS, Study

MODERATE_EFFECT = 1.0
FRESH_SUBJECTS = 400
PERMUTATIONS = 99


@dataclass(frozen=True)
class Trial:
    found: Estimate
    uninflated: Estimate
    truth: float
    signal: bool


def run_trial(design_name: str, subjects: int, effect: float, test: bool, seed: int) -> Trial:
    study = Study(design_name, effect, seed)
    design, variables = study.simulate(subjects)
    outcomes = design.outcomes
    settings = CrossValidation("forest", trees=100, splits=50, stratify=True, seed=seed)
    pooled = cross_validate(variables, outcomes, settings).pooled()

    truth = outcomes.metric.chance
    if effect or design.batches:
        fresh_design, fresh = study.simulate(FRESH_SUBJECTS, draw=1)
        by_split = [chain.predict(fresh.values) for _, chain in fit_splits(variables, outcomes, settings)]
        truth = fresh_design.outcomes.score(np.median(by_split, axis=0))
    signal = False
    if test:
        scores = permute(variables, outcomes, design.batches, settings.quick(len(outcomes)), range(PERMUTATIONS))
        significance = conclude_tests(design, [scores])
        signal = significance is not None and reach_verdict(significance) is Verdict.SIGNAL
    return Trial(outcomes.estimate(pooled), outcomes.estimate(pooled, inflation=1), truth, signal)


def summarise(design: str, subjects: int, effect: float, test: bool, trials: list[Trial]) -> dict[str, Any]:
    def coverage(intervals: list[Estimate]) -> str:
        covered = [each.low <= trial.truth <= each.high for each, trial in zip(intervals, trials, strict=True)]
        return f"{np.mean(covered):.1%}"

    return {
        "design": design,
        "subjects": subjects,
        "effect": effect,
        "cohorts": len(trials),
        "mean score": f"{np.mean([trial.found.value for trial in trials]):.3f}",
        "mean truth": f"{np.mean([trial.truth for trial in trials]):.3f}",
        "signal": f"{np.mean([trial.signal for trial in trials]):.1%}" if test else "",
        "coverage": coverage([trial.found for trial in trials]),
        "width": f"{np.mean([trial.found.high - trial.found.low for trial in trials]):.2f}",
        "coverage if not widened": coverage([trial.uninflated for trial in trials]),
    }


def measure(cohorts: int = 200) -> list[dict[str, Any]]:
    subjects = {
        design: 20 if design in ("unpaired", "paired", "repeated", "partly paired") else 30 for design in DESIGNS
    }
    cases = [(design, subjects[design], 0.0, True) for design in DESIGNS]
    cases += [(design, subjects[design], MODERATE_EFFECT, False) for design in DESIGNS[1:]]
    cases += [("unpaired", size, MODERATE_EFFECT, True) for size in (20, 40, 100)]
    with ProcessPoolExecutor() as pool:
        return [
            summarise(*case, list(pool.map(partial(run_trial, *case), range(1000 * number, 1000 * number + cohorts))))
            for number, case in enumerate(cases)
        ]
