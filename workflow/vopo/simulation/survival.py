"""Simulated feature tables of cohorts that enrol over time, and are followed until the study ends."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from vopo.arrays import Matrix, random_stream
from vopo.features.blocks import Block
from vopo.outcomes.survival import Survival
from vopo.project.design import Design
from vopo.simulation.features import AFFECTED, POPULATIONS

FEATURES = 100
MOVED_BY_AGE = slice(AFFECTED, AFFECTED + 4)
STUDY_DAYS = 2000


@dataclass(frozen=True)
class SurvivalCohort:
    design: Design
    variables: Block
    populations: Matrix
    """Samples x populations: the log sizes behind the variables."""


@dataclass(frozen=True)
class SurvivalStudy:
    seed: int
    effect: float = 0.0
    """The log hazard ratio of each affected population, per deviation."""
    censored: float = 0.4
    """The share that would be censored without any effect."""
    drift: float = 0.0
    """How far the populations move from the first subject's enrolment to the last one's, in deviations."""
    age_effect: float = 0.0
    """The log hazard ratio per deviation of age, which also moves four populations. The design names it, if not 0."""
    samples_per_subject: int = 1

    def simulate(self, subjects: int, draw: int = 0) -> SurvivalCohort:
        """Each `draw` is a new cohort from the same world."""
        world = random_stream(self.seed, "simulated world")
        mixing = world.dirichlet(np.full(POPULATIONS, 0.05), FEATURES).T
        drifts = self.drift * world.normal(size=POPULATIONS)

        random = random_stream(self.seed, "simulated cohort", draw)
        sizes = random.normal(size=(subjects, POPULATIONS))
        ages = random.normal(size=subjects)
        enrolled = random.random(subjects)
        log_hazards = self.effect * sizes[:, :AFFECTED].sum(axis=1) + self.age_effect * ages
        rate = brentq(lambda rate: -np.expm1(-rate) / rate - self.censored, 1e-6, 1e3)
        waits = random.exponential(np.exp(-log_hazards) / rate)
        followed = 1 - enrolled
        values = np.column_stack([np.ceil(STUDY_DAYS * np.minimum(waits, followed)), waits <= followed])

        sizes += np.outer(enrolled, drifts)
        if self.age_effect:
            sizes[:, MOVED_BY_AGE] += ages[:, None]
        owners = np.arange(subjects).repeat(self.samples_per_subject)
        sizes = sizes[owners]
        if self.samples_per_subject > 1:
            sizes += random.normal(0, 0.5, sizes.shape)
        features = np.exp(0.5 * sizes) @ mixing * random.lognormal(0, 0.1, (len(owners), FEATURES))

        samples = [f"s{row:05}" for row in range(len(owners))]
        design = Design(
            samples=samples,
            subjects=[f"p{owner}" for owner in owners],
            outcomes=Survival("days", values[owners], owners, "died is yes"),
            covariates={"age": (60 + 10 * ages[owners]).tolist()} if self.age_effect else {},
        )
        names = [f"feature {number}" for number in range(FEATURES)]
        return SurvivalCohort(design, Block.of(features.astype(np.float32), samples, names, source="simulated"), sizes)
