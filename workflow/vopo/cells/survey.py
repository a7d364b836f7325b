"""Checking a cohort's files against the panel and each other, from their headers and first events."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NotRequired, TypedDict

from vopo.arrays import Matrix
from vopo.cells.cleaning.plan import chosen_steps, cleaning_notes
from vopo.cells.compensation import Compensation, settle_compensation
from vopo.cells.counting import share_passing
from vopo.cells.events import digest, digest_all_events, read_header
from vopo.cells.header import Header
from vopo.cells.matching import adopt_labels, match_markers, names_its_markers
from vopo.cells.names import detector, fold, is_mass_cytometry
from vopo.cells.problems import FileProblems
from vopo.cells.reading import Bounds, Reading, applied_transform, gated_markers, plan_reading
from vopo.cells.scales import looks_like_ion_counts
from vopo.cells.spillover import Spillover, read_spillover
from vopo.cells.value_checks import (
    FIRST_EVENTS,
    CohortScale,
    Glance,
    check_new_file,
    check_scale,
    constant_markers,
    glance_at,
)
from vopo.errors import InputError, listed
from vopo.project.panel import Marker, used_markers
from vopo.workspaces.cohort import GatedCohort, SavedPopulation, gate_cohort, select_like_cohort
from vopo.workspaces.matching import Samples


@dataclass(frozen=True)
class SurveyedFile:
    reading: Reading
    atlas_reading: Reading
    events: int
    passing: float
    """The share of the first events that are finite and within `cells.gates`, on the low side."""
    date: str
    instrument: str


class CellSettings(TypedDict):
    """What `read_like_cohort` needs beside the panel. A saved model keeps it as JSON."""

    transform: str
    gates: dict
    spillover: str | Spillover
    scale: CohortScale
    clean: list[str]
    clean_gates: dict
    population: NotRequired[SavedPopulation]
    is_format_1: NotRequired[bool]


@dataclass(frozen=True)
class Survey:
    files: dict[str, SurveyedFile]
    settings: CellSettings
    notes: list[str]
    panel: list[Marker]
    """The panel, with the files' own names as aliases of the markers that it renames. New files are read with it."""


def survey_cohort(
    files: dict[str, Path], panel: list[Marker], cells_settings: dict, atlas_gates: dict, directory: Path
) -> Survey:
    problems = FileProblems()
    transform = cells_settings["transform"]
    compensate = _compensation_setting(cells_settings, directory, problems)
    gates = _valid_gates(panel, cells_settings["gates"], problems)
    atlas_gates = _valid_gates(panel, atlas_gates, problems)
    clean_gates = cells_settings["clean_gates"]
    clean = []
    with problems.noting():
        clean = chosen_steps(cells_settings["clean"])

    headers = {}
    for sample, path in files.items():
        with problems.noting(path):
            headers[sample] = read_header_with_events(path)
    panel, renamings = adopt_labels(panel, dict.fromkeys(header.channels for header in headers.values()))
    gated = GatedCohort()  # these two stay after a problem, so that the other checks go on
    compensation = Compensation("none", "none", {})
    with problems.noting():
        gated = gate_cohort(headers, cells_settings, directory)
    with problems.noting():
        unsettled = [header for sample, header in headers.items() if not gated.compensates(sample)]
        compensation = settle_compensation(unsettled, compensate)

    surveyed = {}
    digests = {}
    glances = []
    for sample, header in headers.items():
        with problems.noting(header.path):
            first = header.store.first(FIRST_EVENTS)
            digests[sample] = digest(first)
            spillover = "none" if gated.compensates(sample) else compensation.spillover
            plan = partial(plan_reading, header, panel, transform=transform, spillover=spillover)
            reading = plan(gates=gates, clean=clean, clean_gates=clean_gates)
            if sample in gated.selections:
                reading = gated.selections[sample].applied_to(reading)
            glances.append(glance_at(header, reading, first))
            hiding = plan(gates=atlas_gates).gates if atlas_gates else []
            surveyed[sample] = _record(header, reading, hiding, first)
    with problems.noting():
        problems.add(*_twins(headers, digests))
    problems.add(*constant_markers(glances, used_markers(panel)))
    with problems.noting():
        scale, scale_notes = check_scale(glances, used_markers(panel), transform)
    problems.raise_any()

    notes = [
        *_matching_notes(headers.values(), panel),
        *gated.notes,
        *_compensation_notes(compensation, glances[0]),
        *scale_notes,
        *_data_set_notes(headers.values()),
        *cleaning_notes(list(headers.values()), [file.reading.cleaning for file in surveyed.values()]),
    ]
    if renamings:
        notes.append(f"Matched by channel, under the panel's name: {listed(renamings)}.")
    settings = CellSettings(
        transform=applied_transform(transform),
        gates=gates,
        spillover=compensation.for_new_files,
        scale=scale,
        clean=clean,
        clean_gates=clean_gates,
    )
    if gated.saved:
        settings["population"] = gated.saved
    return Survey(surveyed, settings, notes, panel)


def read_like_cohort(
    path: Path,
    panel: list[Marker],
    *,
    transform: str,
    gates: dict,
    spillover: str | Spillover,
    scale: CohortScale | None = None,
    clean: Sequence[str] = (),
    clean_gates: dict | None = None,
    population: SavedPopulation | None = None,
    is_format_1: bool = False,
    workspace: Samples | None = None,
) -> Reading:
    """How to read one more file, if it is like the cohort's. The panel and the settings are the survey's.

    The defaults are for a model of format 1, which keeps no scale and was trained on cells that were not cleaned.
    `workspace` has this file's own gates for the population.
    """
    header = read_header_with_events(path, amplify_floats=is_format_1)
    selection = select_like_cohort(header, population, workspace) if population else None
    if selection and selection.compensation:
        spillover = "none"
    reading = plan_reading(
        header, panel, transform=transform, gates=gates, spillover=spillover, clean=clean, clean_gates=clean_gates
    )
    if selection:
        reading = selection.applied_to(reading)
    check_new_file(header, reading, scale)
    return replace(reading, amplify_floats=is_format_1, numpy_arcsinh=is_format_1)


def read_header_with_events(path: Path, *, amplify_floats: bool = False) -> Header:
    header = read_header(path, amplify_floats=amplify_floats)
    if not header.events:
        raise InputError(f"{path}: it has no events. Leave it out, or export it again.")
    return header


def _compensation_setting(cells_settings: dict, directory: Path, problems: FileProblems) -> str | Spillover:
    """`none` after a problem, so that the other checks go on."""
    choice = cells_settings["compensate"]
    is_linear = cells_settings["transform"] != "none"
    if choice in ("auto", "none"):
        return choice if is_linear else "none"  # a transformed file's matrix is a leftover
    with problems.noting():
        if not is_linear:
            raise InputError("Transformed values cannot be compensated. Remove cells.compensate, or use raw files.")
        return choice if choice == "own" else read_spillover(directory / choice)
    return "none"


def _valid_gates(panel: list[Marker], gates: dict, problems: FileProblems) -> dict:
    with problems.noting():
        gated_markers(panel, gates)
        return gates
    return {}


def _record(header: Header, reading: Reading, atlas_gates: list[Bounds], first: Matrix) -> SurveyedFile:
    atlas_reading = replace(reading, gates=reading.gates + atlas_gates)
    passing = share_passing(first, reading)
    return SurveyedFile(reading, atlas_reading, header.events, passing, header.date, header.instrument)


def _twins(headers: dict[str, Header], digests: dict[str, str]) -> Iterator[str]:
    for suspects in _groups_of_several(digests, digests.__getitem__):
        for twins in _groups_of_several(suspects, lambda sample: digest_all_events(headers[sample])):
            paths = list(dict.fromkeys(headers[sample].path for sample in twins))
            what = "are the same file" if len(paths) == 1 else "hold identical events"
            yield (
                f"The samples {listed(twins)} {what} ({listed(paths)}). "
                "A copy among the training samples would give its twin away: keep one, or correct the files."
            )


def _groups_of_several(samples: Iterable[str], key: Callable[[str], Hashable]) -> list[list[str]]:
    groups = defaultdict(list)
    for sample in samples:
        groups[key(sample)].append(sample)
    return [group for group in groups.values() if len(group) > 1]


def _compensation_notes(compensation: Compensation, example: Glance) -> Iterator[str]:
    files = compensation.files
    if not isinstance(compensation.spillover, str):
        yield f"Every file is compensated with your matrix of {len(compensation.spillover['channels'])} channels."
    elif "compensated" in files:
        yield (
            "The files' values show that they are compensated already, so their spillover matrices are not applied. "
            "cells.compensate: own would apply them."
        )
    elif "raw" in files and compensation.spillover == "none":
        yield "The files' spillover matrices are not applied, because cells.compensate or cells.transform is none."
    elif "raw" in files:
        yield "Each file is compensated with its own spillover matrix."
    elif "unknown" in files and _is_linear_fluorescence(example):
        yield (
            f"Nothing is compensated: there is no spillover matrix in {listed(files['unknown'], 3)}. That is right for "
            "compensated or unmixed values; otherwise give your matrix as cells.compensate."
        )
    elif "identity" in files:
        yield (
            "Nothing is compensated: the files' spillover matrix is the identity. That is right for compensated or "
            "unmixed values; otherwise give your matrix as cells.compensate."
        )
    elif "marked" in files:
        yield "The files are taken as compensated already, by their channel names."


def _is_linear_fluorescence(file: Glance) -> bool:
    if file.reading.transform == "none" or is_mass_cytometry(file.header.channels):
        return False
    return not looks_like_ion_counts(file.header, file.reading.columns, file.header.store.first(FIRST_EVENTS))


def _data_set_notes(headers: Iterable[Header]) -> Iterator[str]:
    if names := [header.path.name for header in headers if header.more_data_sets]:
        yield (
            f"Only the first data set is read of {listed(names, 3)}. If the others are further samples, "
            "export each as a file of its own."
        )


def _matching_notes(headers: Iterable[Header], panel: list[Marker]) -> Iterator[str]:
    files_by_layout = defaultdict(list)
    for header in headers:
        files_by_layout[header.channels].append(header.path.name)
    used = tuple(used_markers(panel))
    for layout, names in files_by_layout.items():
        found = [layout[column].name for column in match_markers(layout, used)]
        if moves := [
            f"{marker.marker} from {marker.channel} to {channel}"
            for marker, channel in zip(used, found, strict=True)
            if marker.channel and fold(detector(channel)) != fold(detector(marker.channel))
        ]:
            yield f"Markers that moved to another channel are followed in {listed(names, 3)}: {listed(moves)}."
        if not names_its_markers(layout) and any(marker.marker != marker.channel for marker in used):
            yield f"No markers are named in {listed(names, 3)}, so the panel's channels are taken on trust."
