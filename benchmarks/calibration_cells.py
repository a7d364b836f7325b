"""The calibration's cohorts that run from simulated cells through the real clustering."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from vopo.arrays import Matrix, random_stream
from vopo.clustering.centers import SampleCenters, find_centers
from vopo.clustering.pool import pool_centers
from vopo.clustering.settings import Cohort
from vopo.clustering.solutions import fit_solution
from vopo.clustering.thinning import choose_cells
from vopo.evaluation.acquisition import with_acquisition
from vopo.evaluation.equal_cells import cell_limit
from vopo.features.blocks import Block
from vopo.features.matrices import assemble_features
from vopo.features.recipe import Recipe
from vopo.features.settings import FeatureChoice
from vopo.features.variables import select_variables
from vopo.outcomes.classes import Classes
from vopo.project.design import Design
from vopo.simulation.blood import MARKERS, STATE_MARKERS, Scenario, simulate_sample

CELL_TRAPS = ["cells: none", "cells: unequal numbers", "cells: unequal numbers, functional", "cells: staining drift"]
SUBJECTS = 30
CELLS = 1000
FEW_CELLS = 150
CENTERS = 100
SOLUTIONS = 6
METACLUSTERS = 25


@dataclass(frozen=True)
class CellCohort:
    design: Design
    variables: Block
    equalised: Block | None = None
    limit: int = 0


def simulate_cells(trap: str, *, planted: bool, seed: int) -> CellCohort:
    """Where an effect is planted, a population of 2% is three times as large in cases."""
    scenario = Scenario(seed, SUBJECTS, cells=CELLS, planted_share=0.02, fold=3 if planted else 1)
    samples = [f"s{subject:02}" for subject in range(SUBJECTS)]
    is_case = np.array([scenario.is_case(subject) for subject in range(SUBJECTS)])
    design = Design(samples, samples, Classes("outcome", is_case.astype(np.intp), np.arange(SUBJECTS), ["a", "b"]))

    cells = {}
    for subject, sample in enumerate(samples):
        is_small = "unequal numbers" in trap and is_case[subject]
        cells[sample] = simulate_sample(replace(scenario, cells=FEW_CELLS) if is_small else scenario, subject)[0]
    if "drift" in trap:
        design = _with_drift(design, cells, seed)

    cohort = Cohort(samples, MARKERS, [MARKERS.index(marker) for marker in STATE_MARKERS])
    pool = pool_centers([_centers(each, seed) for each in cells.values()])
    solutions = [
        fit_solution(pool, number, method="kmeans", clusters=METACLUSTERS, views=["absolute", "relative"], seed=seed)
        for number in range(SOLUTIONS)
    ]
    choice = FeatureChoice(["functional" if "functional" in trap else "frequency"], keep=20, selection="both_ends")
    variables = select_variables(assemble_features(pool, solutions, cohort.state), cohort, choice, samples)

    limit = cell_limit(design, {sample: len(each) for sample, each in cells.items()})
    if not limit:
        return CellCohort(design, variables)
    thinned = {sample: _centers(each[choose_cells(len(each), limit, seed)], seed) for sample, each in cells.items()}
    return CellCohort(design, variables, Recipe.behind(variables, solutions, cohort).describe(thinned), limit)


def _with_drift(design: Design, cells: dict[str, Matrix], seed: int) -> Design:
    """Cases come later on average, and each marker's staining changes with time. This changes `cells`."""
    random = random_stream(seed, "simulated drift")
    times = 1.5 * design.outcomes.values + random.normal(size=SUBJECTS)
    slopes = random.normal(0, 0.08, len(MARKERS))
    dates = {}
    for sample, time in zip(design.samples, times, strict=True):
        cells[sample] *= np.exp(time * slopes).astype(np.float32)
        dates[sample] = str(date(2020, 1, 1) + timedelta(int(200 * time)))
    return with_acquisition(design, dates, dict.fromkeys(dates, ""))


def _centers(cells: Matrix, seed: int) -> SampleCenters:
    return find_centers(cells, method="kmeans", centers=CENTERS, standardise=False, seed=seed)[0]
