"""Simulated feature tables in the designs that make noise look like a signal."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from vopo.arrays import Matrix, Vector, random_stream
from vopo.features.blocks import Block
from vopo.outcomes.base import Outcomes
from vopo.outcomes.classes import Classes
from vopo.outcomes.quantity import Quantity
from vopo.project.design import Design
from vopo.simulation.features import AFFECTED, POPULATIONS

FEATURES = 100
VISITS = 5
MOVED_BY_AGE = slice(AFFECTED, AFFECTED + 4)
SAMPLES_PER_SUBJECT = {"repeated": 2, "paired": 2, "partly paired": 2, "time": VISITS}
QUANTITIES = ("quantity", "skewed quantity", "time")


@dataclass(frozen=True)
class TrappedCohort:
    design: Design
    """With what a user would name, and nothing from the files."""
    variables: Block
    populations: Matrix
    """Samples x populations: the log sizes behind the variables."""
    dates: dict[str, str]
    instruments: dict[str, str]


@dataclass(frozen=True)
class _Handling:
    """How a trap moves the populations, and what the sheet and the files show of it."""

    shifts: Matrix | float = 0.0
    batches: Vector | None = None
    ages: Vector | None = None
    days: Vector | None = None
    instruments: Vector | None = None


@dataclass(frozen=True)
class TrappedStudy:
    trap: str
    """none, age, batches, split by batch, batch and instrument, drift, separate months, unrelated days, or blanks."""
    shape: str
    """two classes, three classes, unbalanced, or one of SAMPLES_PER_SUBJECT or QUANTITIES."""
    effect: float
    """How far the outcome moves the affected populations, in deviations between samples."""
    seed: int
    likeness: float = 0.5
    """The share of the variance that lies between subjects."""
    strays: int = 2
    """How many subjects are in the other class's batch, where a batch splits the classes."""

    def simulate(self, subjects: int, draw: int = 0) -> TrappedCohort:
        """Each `draw` is a new cohort from the same world."""
        world = random_stream(self.seed, "simulated world")
        mixing = world.dirichlet(np.full(POPULATIONS, 0.05), FEATURES).T
        random = random_stream(self.seed, "simulated cohort", draw)
        owners = np.arange(subjects).repeat(SAMPLES_PER_SUBJECT.get(self.shape, 1))
        if self.shape == "partly paired":  # every other subject lacks one of its samples
            owners = owners[~np.isin(np.arange(len(owners)) % 8, [2, 7])]
        outcomes, grades = self._outcomes(owners, random)
        handling = self._handling(grades, owners, world.normal(0, 0.7, (4, POPULATIONS)), random)

        sizes = self._noise(owners, random) + handling.shifts
        sizes[:, :AFFECTED] += self.effect * grades[:, None]
        features = np.exp(0.5 * sizes) @ mixing * random.lognormal(0, 0.1, (len(owners), FEATURES))
        if self.trap == "blanks":
            features[grades == 1, : FEATURES // 10] = np.nan

        samples = [f"s{row:05}" for row in range(len(owners))]
        design = Design(samples, [f"p{owner}" for owner in owners], outcomes)
        if handling.batches is not None:
            design = replace(design, batch_columns={"batch": [f"b{number}" for number in handling.batches]})
        if handling.ages is not None:
            design = replace(design, covariates={"age": handling.ages.tolist()})
        same = np.zeros(len(owners))
        days = same if handling.days is None else handling.days
        instruments = same if handling.instruments is None else handling.instruments
        names = [f"feature {number}" for number in range(FEATURES)]
        return TrappedCohort(
            design=design,
            variables=Block.of(features.astype(np.float32), samples, names, source="simulated"),
            populations=sizes,
            dates={
                sample: str(date(2020, 1, 1) + timedelta(int(day))) for sample, day in zip(samples, days, strict=True)
            },
            instruments={sample: f"i{number}" for sample, number in zip(samples, instruments, strict=True)},
        )

    def _outcomes(self, owners: Vector, random: np.random.Generator) -> tuple[Outcomes, Vector]:
        """With each sample's grade, which runs from about 0 to about 1."""
        visits = np.arange(len(owners)) - np.searchsorted(owners, owners)
        if self.shape == "time":
            return Quantity("outcome", visits.astype(np.float64), owners), visits / (VISITS - 1)
        if self.shape in QUANTITIES:
            normal = random.normal(size=len(owners))
            values = np.exp(1.5 * normal) if self.shape == "skewed quantity" else normal
            return Quantity("outcome", values, owners), (normal + 1) / 2
        classes = ["a", "b", "c"] if self.shape == "three classes" else ["control", "case"]
        match self.shape:
            case "paired":
                values = visits
            case "partly paired":
                values = visits + (owners % 4 == 1)
            case "unbalanced":
                values = (owners % 5 == 0).astype(np.intp)
            case _:
                values = owners % len(classes)
        return Classes("outcome", values, owners, classes), values / (len(classes) - 1)

    def _noise(self, owners: Vector, random: np.random.Generator) -> Matrix:
        """In a series, each visit is much like the one before."""
        own = random.normal(size=(len(owners), POPULATIONS))
        if self.shape == "time":
            for visit in range(1, VISITS):
                own[visit::VISITS] = 0.8 * own[visit - 1 :: VISITS] + 0.6 * own[visit::VISITS]
        of_subjects = random.normal(size=(owners.max() + 1, POPULATIONS))[owners]
        return self.likeness**0.5 * of_subjects + (1 - self.likeness) ** 0.5 * own

    def _handling(self, grades: Vector, owners: Vector, effects: Matrix, random: np.random.Generator) -> _Handling:
        def by_subject(draws: Vector) -> Vector:
            return draws[owners]

        def leaning(share: float) -> Vector:
            """1 for this share of the cases, and 0 for this share of the controls."""
            return (by_subject(random.random(count)) < 1 - share + (2 * share - 1) * grades).astype(int)

        count = len(grades)
        match self.trap:
            case "age":
                ages = grades + by_subject(random.normal(size=count))
                shifts = np.zeros((count, POPULATIONS))
                shifts[:, MOVED_BY_AGE] = ages[:, None]
                return _Handling(shifts, ages=50 + 10 * ages)
            case "batches":
                batches = 2 * leaning(0.8) + by_subject(random.integers(2, size=count))
                return _Handling(effects[batches], batches=batches)
            case "split by batch":
                batches = ((grades > 0.5) != (owners < self.strays)).astype(int)
                return _Handling(effects[batches], batches=batches)
            case "batch and instrument":
                batches = leaning(0.75)
                instruments = leaning(0.75)
                return _Handling(effects[batches] + effects[2 + instruments], batches=batches, instruments=instruments)
            case "drift":
                times = grades + by_subject(random.normal(size=count)) + random.normal(0, 0.2, count)
                return _Handling(np.outer(times, effects[0]), days=200 * times)
            case "separate months":
                months = (2 * grades).round().astype(int)
                times = months + random.random(count)
                return _Handling(np.outer(times, effects[3] / 2) + effects[months], days=200 * times)
            case "unrelated days":
                return _Handling(days=random.permutation(count) // 2)
            case "none" | "blanks":
                return _Handling()
        raise ValueError(f"There is no trap named {self.trap}.")
