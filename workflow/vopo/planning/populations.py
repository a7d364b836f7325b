"""The settings of the jobs that name populations and export cells."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from vopo.cell_types.rules import Rule
from vopo.files import slug
from vopo.planning.checked import CheckedProject
from vopo.planning.files import PlannedFile
from vopo.populations.ids import id_prefixes, merges_in, prefix_of
from vopo.project.earlier_populations import EarlierPopulations, find_earlier_populations


@dataclass(frozen=True)
class GivenNames:
    """The user's, for one source."""

    prefix: str
    """What begins that source's ids."""
    by_id: dict[str, str]
    earlier: EarlierPopulations | None

    @property
    def merges(self) -> list[list[str]]:
        return merges_in(self.by_id)


@dataclass(frozen=True)
class PlannedPopulations:
    rules: list[Rule]
    given_names: dict[str, GivenNames]
    """By source."""
    names_file: str
    exports: dict[str, str]
    """The file key behind each export, which is named for its sample."""


def plan_populations(project: CheckedProject, files: Mapping[str, PlannedFile]) -> PlannedPopulations:
    return PlannedPopulations(
        rules=project.marker_rules,
        given_names={name: _given_names(project, prefix) for name, prefix in id_prefixes(project.tubes).items()},
        names_file=project.config["populations"]["names"],
        exports={slug(file.sample): key for key, file in files.items()},
    )


def _given_names(project: CheckedProject, prefix: str) -> GivenNames:
    own = {each: name for each, name in project.population_names.items() if not prefix or prefix_of(each) == prefix}
    return GivenNames(prefix, own, find_earlier_populations(Path(), own))
