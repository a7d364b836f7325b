"""The settings of the jobs that name populations and export cells."""

from collections.abc import Mapping
from dataclasses import dataclass

from vopo.files import slug
from vopo.planning.check import CheckedProject
from vopo.planning.files import PlannedFile


@dataclass(frozen=True)
class PlannedPopulations:
    given_names: dict[str, str]
    """The user's, by id."""
    names_file: str
    exports: dict[str, str]
    """The file key behind each export, which is named for its sample."""


def plan_populations(project: CheckedProject, files: Mapping[str, PlannedFile]) -> PlannedPopulations:
    return PlannedPopulations(
        given_names=project.population_names,
        names_file=project.config["populations"]["names"],
        exports={slug(file.sample): key for key, file in files.items()},
    )
