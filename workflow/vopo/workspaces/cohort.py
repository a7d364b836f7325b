"""`cells.workspace` and `cells.population`: for the cohort's files, and for new ones through a saved model."""

from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypedDict

from vopo.cells.header import Header
from vopo.cells.problems import FileProblems, about
from vopo.cells.reading import Reading
from vopo.cells.spillover import SpilloverPlan
from vopo.errors import InputError, listed
from vopo.project.config import typed_path
from vopo.workspaces.columns import Columns
from vopo.workspaces.counting import GatedFile, files_to_check, plan_gating
from vopo.workspaces.gating import Gating, dimensions_of
from vopo.workspaces.matching import Samples
from vopo.workspaces.memo import Memo
from vopo.workspaces.names import all_populations, find_population, short_names
from vopo.workspaces.population import GatedPopulation
from vopo.workspaces.records import OWN_MATRIX, GatedSample, Spectra, Workspace
from vopo.workspaces.workspace import open_workspace, require_flowkit


class Template(TypedDict):
    """What a file's gates would be on another file."""

    gating: Gating
    spectra: Spectra | None
    """The markers' compensation, where the workspace has its own."""


class SavedPopulation(TypedDict):
    """What a saved model keeps."""

    name: str
    compensates: bool
    """Whether a matrix that was made or edited in the workspace is also that of the markers."""
    template: Template | None
    """None unless all of the cohort's files had the same."""


@dataclass(frozen=True)
class Selection:
    """What the workspace changes in the reading of one file."""

    population: GatedPopulation
    compensation: SpilloverPlan | None

    def applied_to(self, reading: Reading) -> Reading:
        reading = replace(reading, population=self.population)
        if self.compensation is None:
            return reading
        return replace(reading, spillover_columns=self.compensation.columns, spillover=self.compensation.matrix)


@dataclass(frozen=True)
class GatedCohort:
    selections: dict[str, Selection] = field(default_factory=dict)
    saved: SavedPopulation | None = None
    notes: list[str] = field(default_factory=list)

    def compensates(self, sample: str) -> bool:
        return sample in self.selections and self.selections[sample].compensation is not None


def gate_cohort(headers: dict[str, Header], settings: dict, directory: Path) -> GatedCohort:
    """`settings` is the config's `cells`. Without a workspace, the result is empty."""
    if "workspace" not in settings:
        if "population" in settings:
            raise InputError("cells.population names a gate in a workspace. Add cells.workspace, or remove it.")
        return GatedCohort()
    memo = Memo(directory)
    path = typed_path(directory, settings["workspace"])
    samples = Samples(path, open_workspace(path, memo))
    if "population" not in settings:
        names = short_names(all_populations(samples.workspace)).values()
        raise InputError(f"Which cells of {path} are to be used? Set cells.population to one of {listed(names, 30)}.")
    name = settings["population"]
    compensates = settings["compensate"] == "auto" and settings["transform"] != "none"

    problems = FileProblems()
    files = {}
    selections = {}
    templates = []
    for sample, header in headers.items():
        with problems.noting(header.path), about(header.path):
            files[sample] = file = _gated_file(header, samples, name)
            spectra = _edited_matrix(file, samples.workspace) if compensates else None
            selections[sample] = _selection(header, file.population, spectra)
            templates.append(Template(gating=_for_any_file(file), spectra=spectra))
    checked = files_to_check(files)
    for sample in checked:
        with problems.noting(headers[sample].path):
            files[sample].checked_counts("population", memo)
    problems.raise_any()

    is_shared = bool(templates) and all(template == templates[0] for template in templates)
    saved = SavedPopulation(name=name, compensates=compensates, template=templates[0] if is_shared else None)
    return GatedCohort(selections, saved, _notes(samples, name, files, selections, checked))


def select_like_cohort(header: Header, saved: SavedPopulation, samples: Samples | None) -> Selection:
    """By the new file's own gates where `samples` are given, and otherwise by the cohort's."""
    require_flowkit()
    with about(header.path):
        if samples:
            file = _gated_file(header, samples, saved["name"])
            spectra = _edited_matrix(file, samples.workspace) if saved["compensates"] else None
            return _selection(header, file.population, spectra)
        if not (template := saved["template"]):
            raise InputError(
                f'the model takes the population "{saved["name"]}", for which the cohort\'s files had gates of their '
                "own.\nGate this file likewise, and name its workspace with --workspace."
            )
        population = GatedPopulation(template["gating"], Columns(header).mixtures(template["gating"]), stored={})
        return _selection(header, population, template["spectra"])


def open_samples(path: Path) -> Samples:
    return Samples(path, open_workspace(path, Memo()))


def _gated_file(header: Header, samples: Samples, name: str) -> GatedFile:
    sample = samples.of(header)
    return plan_gating(header, samples.workspace, sample, [find_population(sample["tree"], name)])


def _selection(header: Header, population: GatedPopulation, spectra: Spectra | None) -> Selection:
    return Selection(population, Columns(header).compensation(spectra) if spectra else None)


def _edited_matrix(file: GatedFile, workspace: Workspace) -> Spectra | None:
    """The sample's matrix in the workspace, unless that is just the file's own."""
    spectra = workspace["matrices"].get(file.sample["matrix"] or _only_matrix(file.sample))
    return None if spectra is None or Columns(file.header).is_own(spectra) else spectra


def _only_matrix(sample: GatedSample) -> str:
    """Gating-ML gives a matrix to each gate, and none to the sample."""
    shapes = filter(None, (named["gate"]["shape"] for named in sample["tree"]["gates"].values()))
    keys = {dimension["matrix"] for shape in shapes for dimension in shape["dimensions"].values()} - {""}
    return keys.pop() if len(keys) == 1 else ""


def _for_any_file(file: GatedFile) -> Gating:
    """Where the gates follow this file's own matrix, they are to follow another file's own."""
    gating = deepcopy(file.population.gating)
    own = [key for key, spectra in gating["matrices"].items() if Columns(file.header).is_own(spectra)]
    for dimension in dimensions_of(gating):
        if dimension["matrix"] in own:
            dimension["matrix"] = OWN_MATRIX
    for key in own:
        del gating["matrices"][key]
    return gating


def _notes(
    samples: Samples, name: str, files: dict[str, GatedFile], selections: dict[str, Selection], checked: list[str]
) -> list[str]:
    note = f'The cells are the population "{name}" of {samples.path.name}'
    if sizes := [size for file in files.values() if (size := file.population.size) is not None]:
        note += f", in which FlowJo counted {min(sizes):,} to {max(sizes):,} events a file."
        if len(sizes) == len(checked) == len(files):
            note += " The gates give the same counts here, but for events on their edges."
        else:
            note += " Each file is held to its counts as it is read."
    else:
        note += ", which holds no counts to check the gates against."
    notes = [note]
    if edited := [files[sample].header.path.name for sample, each in selections.items() if each.compensation]:
        notes.append(f"The workspace has a matrix of its own for {listed(edited, 3)}, which compensates their markers.")
    if samples.workspace["common"] and samples.workspace["samples"]:
        general = [file.header.path.name for file in files.values() if not samples.has_own_gates(file.header)]
        notes += [f"No gate is tailored to {listed(general, 3)}, so the general gates apply."] if general else []
    return notes
