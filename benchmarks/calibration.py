"""Are the verdict and the interval honest? Many simulated cohorts, through the workflow's own statistics.

`python -m benchmarks.calibration noise:0 effect:3` prints just those rows, each as it ends. `again:15` repeats a row of
noise on 1,000 other cohorts, to tell a real excess from chance.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from time import process_time

import numpy as np
from scipy.stats import false_discovery_control

from benchmarks.calibration_cells import CELL_TRAPS, SUBJECTS, simulate_cells
from vopo.arrays import Matrix
from vopo.evaluation.acquisition import with_acquisition
from vopo.evaluation.adjustment import adjust
from vopo.evaluation.equal_cells import EqualCells
from vopo.evaluation.findings import Significance, Verdict
from vopo.evaluation.nuisance import Nuisance
from vopo.evaluation.permutation import permute
from vopo.evaluation.settings import QUICK_TREES, CrossValidation
from vopo.evaluation.significance import conclude_tests
from vopo.evaluation.validation import cross_validate, fit_splits
from vopo.evaluation.verdict import LEVEL, reach_verdict
from vopo.features.blocks import Block
from vopo.outcomes.predictions import Predictions
from vopo.outcomes.scores import Estimate
from vopo.project.design import Design
from vopo.simulation.traps import SAMPLES_PER_SUBJECT, TrappedCohort, TrappedStudy

COHORTS = 200
COHORTS_OF_CELLS = 50
COHORTS_AGAIN = 1000
EFFECT = 1.5
FRESH_SUBJECTS = 300
MANY_FRESH_SUBJECTS = 1000
INTERVAL_CASES = [(30, 0.75), (40, 1.5), (40, 2.5)]
"""Subjects, and the effect."""
PERMUTATIONS = 19
"""The fewest with which p can be 0.05. The first that does as well settles the verdict, and the test stops there."""

Row = dict[str, object]


@dataclass(frozen=True)
class Case:
    trap: str
    shape: str = "two classes"
    subjects: int = 0
    """By default, as many as give 60 samples."""
    splits: int = 6
    trees: int = 30
    """With `splits`, the size of the permutation test's cross-validation."""
    with_effect: bool = True
    likeness: float = 0.5

    @property
    def size(self) -> int:
        return self.subjects or 60 // SAMPLES_PER_SUBJECT.get(self.shape, 1)


@dataclass(frozen=True)
class Found:
    verdict: Verdict
    unadjusted_signal: bool
    plain: float
    leading: Estimate | None
    """The adjusted score where there is anything to allow for; None where that leaves nothing to compare."""


@dataclass(frozen=True)
class Trial:
    found: Found
    truth: float | None = None
    has_population: bool | None = None
    """Whether any population differs at a false discovery rate of 0.05."""


CONFOUNDING = ["age", "batches", "batch and instrument", "drift", "separate months", "split by batch"]
TRAPS = [*CONFOUNDING, "unrelated days", "blanks", "none"]
SHAPES = ["two classes", "repeated", "three classes"]
CASES = [
    *(Case(trap, shape, with_effect=trap != "separate months") for shape in SHAPES for trap in TRAPS),
    *(Case(trap, subjects=SUBJECTS) for trap in CELL_TRAPS),
    Case("age", "quantity", 40),
    Case("none", "quantity", 40),
    Case("none", "skewed quantity", 40),
    Case("none", "time"),
    Case("none", "paired", 20),
    Case("drift", "paired", 20),
    Case("none", "unbalanced", 30),
    Case("none", "partly paired", 20),
    Case("none", subjects=20),
    Case("age", subjects=20),
    Case("age", subjects=200, with_effect=False),
    Case("age", splits=20, trees=QUICK_TREES, with_effect=False),
    Case("drift", splits=20, trees=QUICK_TREES, with_effect=False),
    Case("drift", "paired", 20, likeness=0.9, with_effect=False),
    Case("drift", "partly paired", 20, with_effect=False),
    Case("drift", "time", with_effect=False),
]


def run_trial(case: Case, effect: float, seed: int) -> Trial:
    study = TrappedStudy(case.trap, case.shape, effect, seed, case.likeness)
    cohort = study.simulate(case.size)
    design = with_acquisition(cohort.design, cohort.dates, cohort.instruments)
    found = _analyse(design, cohort.variables, case, seed)
    if not effect:
        return Trial(found, design.outcomes.metric.chance, has_population=_has_population(design, cohort.populations))

    subjects = FRESH_SUBJECTS // SAMPLES_PER_SUBJECT.get(case.shape, 1)
    # the truth is a score within batches, which two strays would leave as uncertain as the estimate
    fresh = replace(study, strays=subjects // 2).simulate(subjects, draw=1)
    informed = fresh.design
    if case.trap in CONFOUNDING:
        informed = with_acquisition(informed, fresh.dates, fresh.instruments)
    predictions = _predict_fresh(cohort, fresh, seed)
    nuisance = Nuisance.of(informed)
    truth: float | None = informed.outcomes.score(predictions.pooled())
    if nuisance.terms:
        adjusted = informed.outcomes.adjusted_estimate(predictions, nuisance.matrix, nuisance.strata)
        truth = adjusted.value if adjusted else None
    return Trial(found, truth)


def run_trial_from_cells(case: Case, effect: float, seed: int) -> Trial:
    cohort = simulate_cells(case.trap, planted=effect > 0, seed=seed)
    found = _analyse(cohort.design, cohort.variables, case, seed, cohort.equalised, cohort.limit)
    return Trial(found, None if effect else cohort.design.outcomes.metric.chance)


def _validation(seed: int) -> CrossValidation:
    return CrossValidation("forest", trees=30, splits=16, stratify=True, seed=seed)


def _predict_fresh(cohort: TrappedCohort, fresh: TrappedCohort, seed: int) -> Predictions:
    """By the models of the cohort's cross-validation."""
    outcomes = cohort.design.outcomes
    fits = list(fit_splits(cohort.variables, outcomes, _validation(seed)))
    return Predictions(
        values=np.array([chain.predict(fresh.variables.values) for _, chain in fits]),
        priors=np.array([outcomes.targets()[split.training].mean(axis=0) for split, _ in fits]),
    )


def _analyse(
    design: Design, variables: Block, case: Case, seed: int, equalised: Block | None = None, limit: int = 0
) -> Found:
    outcomes = design.outcomes
    predictions = cross_validate(variables, outcomes, _validation(seed))
    equal = EqualCells.of(limit, equalised, outcomes, _validation(seed)) if equalised else None
    adjustment = adjust(design, predictions, equal)
    significance = _test(design, variables, case, seed, equalised)
    return Found(
        verdict=reach_verdict(significance, adjustment),
        unadjusted_signal=(significance.unadjusted or significance.test).p_value <= LEVEL,
        plain=outcomes.score(predictions.pooled()),
        leading=adjustment.score if adjustment else outcomes.estimate(predictions.pooled()),
    )


def _test(design: Design, variables: Block, case: Case, seed: int, equalised: Block | None = None) -> Significance:
    quick = CrossValidation("forest", case.trees, case.splits, stratify=True, seed=seed)
    scores = permute(variables, design, quick, range(PERMUTATIONS), equalised=equalised, enough=1)
    significance = conclude_tests(design, [scores])
    assert significance
    return significance


def _has_population(design: Design, populations: Matrix) -> bool:
    p_values = design.outcomes.contrast().p_values(populations, Nuisance.of(design).matrix)
    return bool(false_discovery_control(p_values).min() <= LEVEL)


def _share(flags: list[bool]) -> str:
    return f"{100 * np.mean(flags):.1f}" if flags else ""


def _mean(scores: list[float]) -> str:
    return f"{np.mean(scores):.2f}" if scores else ""


def _coverage(trials: list[Trial]) -> str:
    pairs = [(trial.found.leading, trial.truth) for trial in trials]
    return _share([found.low <= truth <= found.high for found, truth in pairs if found and truth is not None])


def _trials(number: int, effect: float) -> list[Trial]:
    case = CASES[number]
    if case.trap in CELL_TRAPS:
        return [run_trial_from_cells(case, effect, 1000 * number + cohort) for cohort in range(COHORTS_OF_CELLS)]
    return [run_trial(case, effect, 1000 * number + cohort) for cohort in range(COHORTS)]


def _shared_columns(number: int, trials: list[Trial]) -> Row:
    case = CASES[number]
    return {
        "row": number,
        "trap": case.trap,
        "outcome": case.shape,
        "subjects": case.size,
        "cohorts": len(trials),
        "signal": _share([trial.found.verdict is Verdict.SIGNAL for trial in trials]),
        "unadjusted signal": _share([trial.found.unadjusted_signal for trial in trials]),
        "confounded": _share([trial.found.verdict is Verdict.CONFOUNDED for trial in trials]),
        "score": _mean([trial.found.leading.value for trial in trials if trial.found.leading]),
        "unadjusted score": _mean([trial.found.plain for trial in trials]),
        "coverage": _coverage(trials),
    }


def noise_row(number: int) -> Row:
    trials = _trials(number, effect=0)
    populations = [trial.has_population for trial in trials if trial.has_population is not None]
    return _shared_columns(number, trials) | {"false population": _share(populations)}


def again_row(number: int) -> Row:
    case = CASES[number]
    signals = []
    populations = []
    for seed in range(1_000_000 * (number + 1), 1_000_000 * (number + 1) + COHORTS_AGAIN):
        cohort = TrappedStudy(case.trap, case.shape, 0, seed, case.likeness).simulate(case.size)
        design = with_acquisition(cohort.design, cohort.dates, cohort.instruments)
        signals.append(_test(design, cohort.variables, case, seed).test.p_value <= LEVEL)
        populations.append(_has_population(design, cohort.populations))
    return {"row": number, "cohorts": COHORTS_AGAIN, "signal": _share(signals), "false population": _share(populations)}


def effect_row(number: int) -> Row:
    trials = _trials(number, EFFECT)
    truths = [trial.truth for trial in trials if trial.truth is not None]
    return _shared_columns(number, trials) | {"truth": _mean(truths)}


def interval_row(number: int) -> Row:
    """Coverage alone, at weak and strong effects, against a truth from many more subjects."""
    subjects, effect = INTERVAL_CASES[number]
    scores = []
    covered = []
    recall_covered = []
    for seed in range(100_000, 100_000 + COHORTS):
        study = TrappedStudy("none", "two classes", effect, seed)
        cohort = study.simulate(subjects)
        fresh = study.simulate(MANY_FRESH_SUBJECTS, draw=1)
        found = cross_validate(cohort.variables, cohort.design.outcomes, _validation(seed))
        true = _predict_fresh(cohort, fresh, seed)
        score = cohort.design.outcomes.estimate(found.pooled())
        scores.append(score.value)
        covered.append(score.low <= fresh.design.outcomes.score(true.pooled()) <= score.high)
        pairs = zip(_recalls(cohort, found), _recalls(fresh, true), strict=True)
        recall_covered += [recall.low <= truth.value <= recall.high for recall, truth in pairs]
    shares = {"coverage": _share(covered), "coverage of recall": _share(recall_covered)}
    return {"row": number, "subjects": subjects, "effect": effect, "score": _mean(scores)} | shares


def _recalls(cohort: TrappedCohort, predictions: Predictions) -> list[Estimate]:
    accuracy = cohort.design.outcomes.accuracy(predictions)
    assert accuracy
    return list(filter(None, accuracy.recall.values()))


def measure() -> Iterator[list[Row]]:
    yield [noise_row(number) for number in range(len(CASES))]
    yield [effect_row(number) for number, case in enumerate(CASES) if case.with_effect]
    yield [interval_row(number) for number in range(len(INTERVAL_CASES))]


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        kind, number = argument.split(":")
        start = process_time()
        row = {"noise": noise_row, "again": again_row, "effect": effect_row, "interval": interval_row}[kind](
            int(number)
        )
        print(json.dumps({"kind": kind, **row, "seconds": round(process_time() - start)}), flush=True)
