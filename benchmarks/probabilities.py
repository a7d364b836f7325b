"""Do a saved model's probabilities mean what they say, for fresh simulated subjects?"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from vopo.arrays import Indices, Matrix
from vopo.learners.choice import choose_learner
from vopo.learners.joined import fit_block
from vopo.model.calibration import calibrate
from vopo.project.design import Design
from vopo.simulation.features import Study

COHORTS = 40
FRESH_SUBJECTS = 300
FIRST_SEED = 1000  # the prior of the slope was chosen on lower ones


@dataclass(frozen=True)
class Case:
    design: str
    subjects: int
    effect: float
    classifier: str = "forest"


CASES = [
    Case("unpaired", 24, 1.6),
    Case("unpaired", 60, 1.6),
    Case("unpaired", 60, 0.8),
    Case("unbalanced", 60, 1.6),
    Case("paired", 20, 1.2),
    Case("repeated", 30, 1.6),
    Case("three classes", 24, 1.6),
    Case("three classes", 60, 1.6),
    Case("three classes", 60, 0.8),
    Case("batches", 60, 1.6),
    Case("unpaired", 60, 0.8, "elastic_net"),
    Case("unpaired", 60, 1.6, "elastic_net"),
    Case("three classes", 60, 1.6, "elastic_net"),
    Case("unpaired", 24, 0),
    Case("three classes", 60, 0),
    Case("batches", 60, 0),
    Case("unpaired", 60, 0, "elastic_net"),
]


def measure() -> list[dict[str, object]]:
    return list(map(_row, CASES))


def predict_fresh(case: Case, cohorts: int, trees: int) -> tuple[Matrix, Matrix, Indices]:
    """The probabilities before and after calibration, and the true classes, of all cohorts' fresh subjects."""
    learner = choose_learner(case.classifier, trees=trees)
    parts = []
    for seed in range(FIRST_SEED, FIRST_SEED + cohorts):
        study = Study(case.design, case.effect, seed)
        design, variables = study.simulate(case.subjects)
        fresh, fresh_variables = study.simulate(FRESH_SUBJECTS, draw=1)
        raw = fit_block(learner, variables, design.outcomes, seed).predict(fresh_variables.values)
        calibration = calibrate(variables, design, learner, seed).calibration
        rows = _balanced_in_batches(fresh) if fresh.batches else np.arange(len(raw))
        parts.append((raw[rows], calibration.apply(raw[rows]), fresh.outcomes.values[rows]))
    before, after, classes = map(np.concatenate, zip(*parts, strict=True))
    return before, after, classes


def _balanced_in_batches(design: Design) -> Indices:
    """As many cases as controls of each batch, so that a fresh subject's batch says nothing."""
    batches = np.array(design.batches)
    rows = []
    for batch in np.unique(batches):
        sides = [np.flatnonzero((batches == batch) & (design.outcomes.values == label)) for label in (0, 1)]
        rows += [side[: min(map(len, sides))] for side in sides]
    return np.concatenate(rows)


def calibration_slope(probabilities: Matrix, classes: Indices) -> float:
    """Of a logistic regression of the class on the log probabilities. Above 1 they are too timid."""
    logs = np.log(probabilities.clip(min=1e-4))

    def loss(terms: Matrix) -> float:
        return -log_softmax(terms[0] * logs + np.append(0, terms[1:]), axis=1)[np.arange(len(logs)), classes].mean()

    return float(minimize(loss, np.eye(logs.shape[1])[0]).x[0])


def _row(case: Case) -> dict[str, object]:
    before, after, classes = predict_fresh(case, COHORTS, trees=500)
    truth = np.eye(before.shape[1])[classes]
    both = (before, after)
    slopes = " to ".join(f"{calibration_slope(each, classes):.2f}" for each in both)
    return vars(case) | {
        "slope": slopes if case.effect else "",
        "Brier score": " to ".join(f"{np.square(each - truth).sum(axis=1).mean() / 2:.3f}" for each in both),
        "95% lie this near the shares": " to ".join(
            f"{np.quantile(np.abs(each - truth.mean(axis=0)).max(axis=1), 0.95):.2f}" for each in both
        ),
    }
