from pathlib import Path

from vopo.clustering.settings import Cohort
from vopo.evaluation.comparison import Trials, run_trials
from vopo.evaluation.settings import Way
from vopo.features.matrices import Features
from vopo.features.variables import select_variables
from vopo.files import load
from vopo.outcomes.base import Outcomes
from vopo.records import save_record


def main(
    features: Path,
    approach: Way,
    cohort: Cohort,
    samples: list[str],
    baselines: list[str],
    outcomes: Outcomes,
    stratify: bool,
    seed: int,
    scores: Path,
) -> None:
    found = load(features, Features)
    variables = select_variables(found, cohort, approach.features, samples, baselines)
    each = run_trials(variables, found.solutions, outcomes, single=approach.single, stratify=stratify, seed=seed)
    save_record(scores, Trials(approach.label, each))
