from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pytest

from designs import design_of
from vopo.clustering import settings as clustering
from vopo.clustering.centers import find_centers
from vopo.clustering.pool import Pool, pool_centers
from vopo.clustering.solutions import fit_solution
from vopo.features.matrices import assemble_features
from vopo.populations.consensus import find_populations
from vopo.populations.records import Populations
from vopo.project.design import Design
from vopo.simulation.blood import MARKERS, PLANTED, POPULATIONS, STATE_MARKERS, Scenario, simulate_sample

STATE = [MARKERS.index(marker) for marker in STATE_MARKERS]


@dataclass
class Cohort:
    """A simulated cohort taken as far as its populations, with the truth about each cell."""

    cells: np.ndarray
    owners: np.ndarray
    truth: np.ndarray
    centers: np.ndarray
    samples: list
    pool: Pool
    solutions: list
    populations: Populations
    design: Design

    @property
    def found(self):
        return self.populations.labels[self.centers]

    @property
    def is_planted(self):
        return self.truth == list(POPULATIONS).index(PLANTED)

    @property
    def planted(self):
        return np.bincount(self.found[self.is_planted]).argmax()

    def with_outcomes(self, values, classes=()):
        return design_of(values, classes, name="group", samples=self.design.samples)

    @property
    def features(self):
        return assemble_features(self.pool, self.solutions, STATE)


@cache
def _simulate(**changes):
    scenario = replace(Scenario(subjects=16, cells=3000, fold=4), **changes)
    cells, truth = zip(*(simulate_sample(scenario, subject) for subject in range(scenario.subjects)), strict=True)
    settings = {"method": "kmeans", "seed": scenario.seed}
    samples, labels = zip(
        *(find_centers(each, centers=250, standardise=False, **settings) for each in cells), strict=True
    )
    pool, names = pool_centers(samples), [f"s{number:02}" for number in range(scenario.subjects)]
    solutions = [
        fit_solution(pool, each, clusters=50, views=["absolute", "relative"], **settings) for each in range(16)
    ]
    owners = np.repeat(np.arange(len(cells)), [len(each) for each in cells])
    return Cohort(
        np.vstack(cells),
        owners,
        np.concatenate(truth),
        np.concatenate(labels) + np.searchsorted(pool.owners, owners),
        samples,
        pool,
        solutions,
        find_populations(pool, solutions, clustering.Cohort(names, MARKERS, STATE), seed=1),
        design_of(np.arange(len(names)) % 2, ["control", "case"], name="group", samples=names),
    )


@pytest.fixture
def simulate():
    return _simulate


@pytest.fixture
def cohort():
    return _simulate()
