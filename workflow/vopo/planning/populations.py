"""The settings of the jobs that name populations, score cells and export them."""

from collections.abc import Mapping
from dataclasses import dataclass

from vopo.files import slug
from vopo.planning.check import CheckedProject
from vopo.planning.sources import PlannedFile


@dataclass(frozen=True)
class PlannedDifferentiation:
    samples: list[str]
    statistic: str
    alpha: float


@dataclass(frozen=True)
class PlannedPopulations:
    given_names: dict[str, str]
    """The user's, by id."""
    names_file: str
    differentiations: dict[str, PlannedDifferentiation]
    """By analysis."""
    exports: dict[str, str]
    """The file key behind each export, which is named for its sample."""


def plan_populations(project: CheckedProject, files: Mapping[str, PlannedFile]) -> PlannedPopulations:
    differentiations = {}
    for name, samples in project.differentiation_samples.items():
        chosen = project.config["analyses"][name]["differentiation"]
        differentiations[name] = PlannedDifferentiation(samples, chosen["statistic"], chosen["alpha"])
    return PlannedPopulations(
        given_names=project.population_names,
        names_file=project.config["populations"]["names"],
        differentiations=differentiations,
        exports={slug(file.sample): key for key, file in files.items()},
    )
