"""Simulated feature tables, for studies of the statistics that need thousands of cohorts."""

from dataclasses import dataclass

import numpy as np

from vopo.arrays import Indices, Vector, random_stream
from vopo.features.blocks import Block
from vopo.outcomes.base import Outcomes
from vopo.outcomes.classes import Classes
from vopo.outcomes.quantity import Quantity
from vopo.project.design import Design

POPULATIONS = 25
FEATURES = 200
AFFECTED = 2
BATCHES = 4
DESIGNS = ["unpaired", "unbalanced", "paired", "repeated", "partly paired", "three classes", "continuous", "batches"]


@dataclass(frozen=True)
class Study:
    """Features are noisy mixtures of a few populations, as overlapping metaclusters are."""

    design: str
    effect: float
    """How far the outcome moves the affected populations, in deviations between samples."""
    seed: int

    def simulate(self, subjects: int, draw: int = 0) -> tuple[Design, Block]:
        """Each `draw` is a new cohort from the same world."""
        world = random_stream(self.seed, "simulated world")
        mixing = world.dirichlet(np.full(POPULATIONS, 0.05), FEATURES).T
        batch_effects = world.normal(0, 0.7, (BATCHES, POPULATIONS))

        random = random_stream(self.seed, "simulated cohort", draw)
        owners, values = map(np.array, zip(*self._samples(subjects, random), strict=True))
        # half of the variance lies between subjects, and half between a subject's samples
        sizes = random.normal(0, 0.5**0.5, (subjects, POPULATIONS))[owners]
        sizes += random.normal(0, 0.5**0.5, sizes.shape)
        sizes[:, :AFFECTED] += self.effect * values[:, None]
        batches = []
        if self.design == "batches":
            # four in five cases are measured in the later batches, and four in five controls in the earlier
            later = np.where(random.random(len(values)) < 0.8, values, 1 - values)
            numbers = 2 * later + random.integers(2, size=len(values))
            sizes += batch_effects[numbers]
            batches = [f"b{number}" for number in numbers]
        features = np.exp(0.5 * sizes) @ mixing * random.lognormal(0, 0.1, (len(values), FEATURES))

        samples = [f"s{row:05}" for row in range(len(values))]
        people = [f"p{owner}" for owner in owners]
        design = Design(samples, people, self._typed(values, owners), {"batch": batches} if batches else {})
        names = [f"feature {number}" for number in range(FEATURES)]
        return design, Block.of(features.astype(np.float32), samples, names, source="simulated")

    def _typed(self, values: Vector, subjects: Indices) -> Outcomes:
        if self.design == "continuous":
            return Quantity("outcome", values, subjects)
        classes = ["a", "b", "c"] if self.design == "three classes" else ["control", "case"]
        return Classes("outcome", values, subjects, classes)

    def _samples(self, subjects: int, random: np.random.Generator) -> list[tuple[int, float]]:
        return [(subject, value) for subject in range(subjects) for value in self._outcomes(subject, random)]

    def _outcomes(self, subject: int, random: np.random.Generator) -> list[float]:
        match self.design:
            case "unbalanced":
                return [int(subject % 5 == 0)]
            case "paired":
                return [0, 1]
            case "repeated":
                return [subject % 2] * int(random.integers(2, 5))
            case "partly paired":
                return [[0, 1], [0, 1], [0], [1]][subject % 4]  # type: ignore[return-value]
            case "three classes":
                return [subject % 3]
            case "continuous":
                return (random.normal(0, 0.35) + random.normal(0, 0.35, 2)).tolist()
        return [subject % 2]
