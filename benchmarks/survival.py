"""Are the verdict, the interval and the hazard ratios honest for censored survival? As in `calibration`.

`python -m benchmarks.survival [ROW ...]` prints each row, or those with these numbers, as it ends.
"""

import sys
from dataclasses import dataclass, replace
from time import process_time

import numpy as np
from scipy.stats import false_discovery_control

from vopo.evaluation.adjustment import adjust
from vopo.evaluation.nuisance import Nuisance
from vopo.evaluation.permutation import permute
from vopo.evaluation.settings import CrossValidation
from vopo.evaluation.significance import conclude_tests
from vopo.evaluation.validation import cross_validate, fit_splits
from vopo.evaluation.verdict import LEVEL
from vopo.features.blocks import Block
from vopo.outcomes.predictions import Predictions
from vopo.outcomes.quantity import Quantity
from vopo.outcomes.scores import Estimate
from vopo.project.design import Design
from vopo.simulation.survival import SurvivalCohort, SurvivalStudy

EFFECT = 0.8
FRESH_SUBJECTS = 400
PERMUTATIONS = 19
"""The fewest with which p can be 0.05. The first that does as well settles the verdict, and the test stops there."""

Row = dict[str, object]


@dataclass(frozen=True)
class Case:
    name: str
    study: SurvivalStudy
    subjects: int = 60
    cohorts: int = 200
    in_full: bool = True
    """Whether to measure more than the false signals."""


PLAIN = SurvivalStudy(seed=0)
CASES = [
    Case("40% censored", PLAIN),
    Case("40% censored, drift", replace(PLAIN, drift=2)),
    Case("75% censored", replace(PLAIN, censored=0.75)),
    Case("75% censored, drift", replace(PLAIN, censored=0.75, drift=2)),
    Case("age", replace(PLAIN, age_effect=1)),
    Case("two samples each", replace(PLAIN, samples_per_subject=2), subjects=30),
    Case("75% censored", replace(PLAIN, censored=0.75), cohorts=2000, in_full=False),
    Case("40% censored, drift", replace(PLAIN, drift=2), cohorts=1000, in_full=False),
]


def is_signal(design: Design, variables: Block, seed: int) -> bool:
    quick = CrossValidation("forest", trees=30, splits=6, stratify=True, seed=seed)
    significance = conclude_tests(design, [permute(variables, design, quick, range(PERMUTATIONS), enough=1)])
    return significance is not None and significance.test.p_value <= LEVEL


def is_signal_by_shortcut(cohort: SurvivalCohort, seed: int) -> bool:
    """With the time as a plain quantity, and nothing allowed for."""
    outcomes = cohort.design.outcomes
    design = replace(cohort.design, outcomes=Quantity("days", outcomes.values[:, 0], outcomes.subjects), covariates={})
    return is_signal(design, cohort.variables, seed)


def leading_score(design: Design, predictions: Predictions) -> Estimate:
    adjustment = adjust(design, predictions, None)
    return adjustment.score if adjustment and adjustment.score else design.outcomes.estimate(predictions.pooled())


def score_and_truth(study: SurvivalStudy, cohort: SurvivalCohort) -> tuple[Estimate, float]:
    """The truth is what the same models score on many more subjects."""
    design = cohort.design
    settings = CrossValidation("forest", trees=30, splits=16, stratify=True, seed=study.seed)
    found = leading_score(design, cross_validate(cohort.variables, design.outcomes, settings))
    if not study.effect:
        return found, design.outcomes.metric.chance
    fresh = study.simulate(FRESH_SUBJECTS, draw=1)
    fits = fit_splits(cohort.variables, design.outcomes, settings)
    by_split = np.array([chain.predict(fresh.variables.values) for _, chain in fits])
    return found, leading_score(fresh.design, Predictions(by_split, np.zeros((len(by_split), 1)))).value


def trial(case: Case, effect: float, seed: int) -> dict[str, float]:
    study = replace(case.study, effect=effect, seed=seed)
    cohort = study.simulate(case.subjects)
    signal = is_signal(cohort.design, cohort.variables, seed)
    if not case.in_full:
        return {"false signal": 100 * signal}
    found, truth = score_and_truth(study, cohort)
    covered = found.low <= truth <= found.high
    if effect:
        return {"power": 100 * signal, "score": found.value, "truth": truth, "coverage": 100 * covered}

    contrast = cohort.design.outcomes.contrast()
    nuisance = Nuisance.of(cohort.design).matrix
    ratios = contrast.effects(cohort.populations[:, :5], nuisance).shifts
    return {
        "false signal": 100 * signal,
        "false signal of time as a quantity": 100 * is_signal_by_shortcut(cohort, seed),
        "false population": 100
        * (false_discovery_control(contrast.p_values(cohort.populations, nuisance)).min() <= LEVEL),
        "score on noise": found.value,
        "coverage on noise": 100 * covered,
        "coverage of a hazard ratio of 1": 100 * float(np.mean((ratios.low <= 1) & (ratios.high >= 1))),
    }


def summarise(number: int) -> Row:
    start = process_time()
    case = CASES[number]
    row: Row = {"row": number, "design": case.name, "subjects": case.subjects, "cohorts": case.cohorts}
    for effect in (0.0, EFFECT) if case.in_full else (0.0,):
        trials = [trial(case, effect, 10_000 * number + cohort) for cohort in range(case.cohorts)]
        row |= {key: f"{np.mean([each[key] for each in trials]):.3g}" for key in trials[0]}
    return row | {"seconds": round(process_time() - start)}


def measure() -> list[list[Row]]:
    rows = [summarise(number) for number in range(len(CASES))]
    return [[row for row, case in zip(rows, CASES, strict=True) if case.in_full is full] for full in (True, False)]


if __name__ == "__main__":
    for row in map(summarise, [int(argument) for argument in sys.argv[1:]] or range(len(CASES))):
        print(*(f"{key}: {value}" for key, value in row.items()), sep="; ", flush=True)
