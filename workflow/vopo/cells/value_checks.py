"""Checking that the values of a cohort's used channels vary, and are on the scale that the config expects.

Each file is judged by its first events. More are read only where those are suspect.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypedDict

import numpy as np

from vopo.arrays import Mask, Matrix
from vopo.cells.header import EVENTS_TO_BE_SURE, Header
from vopo.cells.kinds import Kind, kind_of
from vopo.cells.load import no_cells, select_cells
from vopo.cells.reading import Reading
from vopo.cells.scales import (
    DISPLAY_TOP,
    FEWEST_EVENTS,
    TRANSFORMED_TOP,
    FileScale,
    Scale,
    are_far_apart,
    cohort_scale,
    judge_scale,
    transformed_channels,
)
from vopo.cells.variation import constant_columns, files_without_variation
from vopo.errors import InputError, listed
from vopo.project.panel import Marker

FIRST_EVENTS = 200


class CohortScale(TypedDict):
    """What a saved model keeps, to know a new file that is unlike those it learnt from."""

    scale: str
    top: float


@dataclass(frozen=True)
class Glance:
    """What some of a file's events show of the used markers."""

    header: Header
    reading: Reading
    events: int
    is_constant: Mask
    scale: FileScale | None


def glance_at(header: Header, reading: Reading, first: Matrix) -> Glance:
    """Refuses a file in which no cell is left."""
    glance = _glance(header, reading, first)
    if len(select_cells(first, reading)[0]):
        return _closer(glance) if glance.is_constant.any() else glance
    more = header.store.first(EVENTS_TO_BE_SURE)
    _, finite, kept = select_cells(more, reading)
    if len(more) < EVENTS_TO_BE_SURE and not kept.any():
        raise no_cells(header.path, len(more), int((~finite).sum()))
    return _glance(header, reading, more)


def constant_markers(glances: list[Glance], used: list[Marker]) -> Iterator[str]:
    events = [glance.events for glance in glances]
    for marker, is_constant in zip(used, np.array([glance.is_constant for glance in glances]).T, strict=False):
        if is_constant.any() and (files := files_without_variation(is_constant, events)):
            names = listed((glances[file].header.path.name for file in files), 3)
            or_else = "" if is_constant.all() else ", or leave those files out"
            yield (
                f"{marker.marker} has the same value in every event of {names}. It would tell the files apart, "
                f"and not their cells. Set its role in the panel to ignore{or_else}."
            )


def check_scale(glances: list[Glance], used: list[Marker], setting: str) -> tuple[CohortScale, list[str]]:
    """The cohort's scale, and notes. Any `setting` but `auto` is obeyed, unless no one setting can suit all files."""
    glances = [glance for glance in glances if glance.scale]
    if not glances:
        return CohortScale(scale=Scale.UNCLEAR.value, top=0.0), []
    names = _stain_names(glances[0], used)
    is_strict = setting == "auto"
    # A rare marker shows its scale only in many events.
    largest = max(glances, key=lambda glance: glance.header.events)
    if is_strict and (
        _doubt(_scales(glances), names) or _doubt(_scales([_closer(largest)]), _stain_names(largest, used))
    ):
        glances = list(map(_closer, glances))
    scale = cohort_scale(_scales(glances))
    alike = [file.top for file in _scales(glances) if file.scale is scale]
    cohort = CohortScale(scale=scale.value, top=float(np.median(alike)))

    suspects = [_closer(glance) for glance in glances if _is_unlike(glance, cohort, is_strict=is_strict)]
    if odd := [glance for glance in suspects if _is_unlike(glance, cohort, is_strict=is_strict)]:
        raise InputError(
            f"The files are not on one scale: the values of {listed((each.header.path.name for each in odd), 3)} look "
            f"{_scales(odd)[0].scale}, and those of the others {scale}. Export them all alike."
            + (" If they are alike, set cells.transform to arcsinh (raw) or none (transformed)." if is_strict else "")
        )
    if is_strict and (doubt := _doubt(_scales(glances), names)):
        raise InputError(doubt)
    return cohort, list(_overruled(_scales(glances), names, setting))


def check_new_file(header: Header, reading: Reading, cohort: CohortScale | None) -> None:
    """`cohort` is None for a model of format 1, which keeps no scale."""
    first = header.store.first(FIRST_EVENTS)
    glance = glance_at(header, reading, first)
    if cohort is None:
        samples = (header.store.first(count) for count in (FIRST_EVENTS, EVENTS_TO_BE_SURE))
        if all(_format_1_refuses(header, reading, events) for events in samples):
            looks = "raw" if reading.transform == "none" else "already transformed"
            raise InputError(f"{header.path}: its values look {looks}, unlike the cohort's. Export it as they were.")
    elif _is_unlike(glance, cohort) and _is_unlike(glance := _closer(glance), cohort):
        raise InputError(
            f"{header.path}: its values look {_scales([glance])[0].scale}, and the cohort's were {cohort['scale']}. "
            "Export it as they were."
        )


def _glance(header: Header, reading: Reading, events: Matrix) -> Glance:
    scale = judge_scale(header, [reading.columns[place] for place in _stain_places(header, reading)], events)
    return Glance(header, reading, len(events), constant_columns(events[:, reading.columns]), scale)


def _closer(glance: Glance) -> Glance:
    if glance.events != FIRST_EVENTS:  # these were all, or it has been done
        return glance
    closer = _glance(glance.header, glance.reading, glance.header.store.first(EVENTS_TO_BE_SURE))
    return replace(closer, scale=closer.scale or glance.scale)


def _stain_places(header: Header, reading: Reading) -> list[int]:
    """The markers that show the scale. Scatter, for one, is linear in a transformed file too."""
    kinds = [kind_of(header.channels[column]) for column in reading.columns]
    return [place for place, kind in enumerate(kinds) if kind is Kind.STAIN] or list(range(len(kinds)))


def _stain_names(glance: Glance, used: list[Marker]) -> list[str]:
    return [used[place].marker for place in _stain_places(glance.header, glance.reading)]


def _scales(glances: list[Glance]) -> list[FileScale]:
    return [glance.scale for glance in glances if glance.scale]


def _is_unlike(glance: Glance, cohort: CohortScale, *, is_strict: bool = False) -> bool:
    file = glance.scale
    if not file or file.scale == cohort["scale"] or Scale.UNCLEAR in (file.scale, cohort["scale"]):
        return False
    return is_strict or are_far_apart(file.top, cohort["top"])


def _by_scale(files: list[FileScale], names: list[str]) -> tuple[list[str], list[str]]:
    """The raw markers, and the transformed ones."""
    is_transformed = transformed_channels([file for file in files if len(file.is_transformed) == len(names)])
    transformed = [name for name, is_so in zip(names, is_transformed, strict=True) if is_so]
    return [name for name in names if name not in transformed], transformed


def _doubt(files: list[FileScale], names: list[str]) -> str:
    """Why arcsinh may be wrong for these values. Empty if it is right."""
    scale = cohort_scale(files)
    raw, transformed = _by_scale(files, names)
    if scale is Scale.UNCLEAR:
        return (
            "Are the files' values raw, or transformed already? They could be either. In the config, write "
            "`cells: {transform: arcsinh}` if they are raw, as imaging's counts are, or `cells: {transform: none}`."
        )
    if raw and transformed:
        return (
            f"The files are partly transformed: {listed(transformed, 12)} look transformed already, and "
            f"{listed(raw, 12)} look raw.\nSet the role of one group to ignore, and cells.transform to none if the "
            "transformed ones remain. If all are raw, set it to arcsinh."
        )
    if transformed:
        return (
            f"The files' values look {'already transformed' if scale is Scale.TRANSFORMED else scale}. "
            "In the config, write `cells: {transform: none}`; or arcsinh in place of none, if they are raw after all."
        )
    return ""


def _overruled(files: list[FileScale], names: list[str], setting: str) -> Iterator[str]:
    raw, transformed = _by_scale(files, names)
    if cohort_scale(files) is Scale.UNCLEAR:
        return
    if setting == "none" and raw:
        yield f"The values of {listed(raw)} look raw, but are used as they are, because cells.transform is none."
    if setting != "none" and transformed:
        yield f"The values of {listed(transformed)} look transformed already, but get {setting}, as the config says."


def _format_1_refuses(header: Header, reading: Reading, events: Matrix) -> bool:
    """Such a model was trained on whatever passed this test, so it must go on accepting just that."""
    values = events[:, [reading.columns[place] for place in _stain_places(header, reading)]].astype(float)
    values = values[np.isfinite(values).all(axis=1)]
    wants_raw = reading.transform != "none"
    if header.keywords.get("datatype", "").upper() == "I":
        return not wants_raw
    if len(values) < FEWEST_EVENTS:
        return False
    lowest = values.min(axis=0)
    highest = values.max(axis=0)
    is_whole = bool((values == values.round()).all())
    if np.quantile(np.maximum(highest, -lowest), 0.8, method="higher") <= TRANSFORMED_TOP:
        return wants_raw and not is_whole
    if highest.max() > DISPLAY_TOP or np.mean(values <= lowest + 0.05 * (highest - lowest)) > 0.35:
        return not wants_raw
    return wants_raw and is_whole and not header.keywords and bool(lowest.min() >= 0 and highest.max() <= 1023)
