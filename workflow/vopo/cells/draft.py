"""A first panel for a cohort: markers, roles and cofactors, for the user to read and edit."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vopo.arrays import Matrix
from vopo.cells.cleaning.steps import ION_COFACTOR
from vopo.cells.cofactors import estimate_cofactor
from vopo.cells.compensation import settle_compensation
from vopo.cells.events import digest
from vopo.cells.header import Channel, Header
from vopo.cells.kinds import Kind, Kinds, channel_kinds, stains
from vopo.cells.load import compensated
from vopo.cells.matching import Layout, find_marker, names_its_markers
from vopo.cells.names import detector, fold, is_mass_cytometry, marker_of, without_pulse
from vopo.cells.problems import FileProblems
from vopo.cells.reading import Reading
from vopo.cells.roles import role_of
from vopo.cells.scales import FileScale, Scale, cohort_scale, judge_scale, looks_like_ion_counts, transformed_channels
from vopo.cells.spillover import Spillover, plan_compensation
from vopo.cells.survey import read_header_with_events
from vopo.cells.value_checks import FIRST_EVENTS
from vopo.cells.variation import kinds_by_values
from vopo.errors import InputError, listed
from vopo.project.panel import Marker, used_markers

_SAMPLED_FILES = 40
_SAMPLED_EVENTS = 5_000


@dataclass(frozen=True)
class Draft:
    panel: list[Marker]
    transform: str
    """`none` for transformed values. Otherwise `auto`, under which the check asks if they are unclear."""
    compensate: str
    kinds: Kinds
    notes: list[str]


@dataclass(frozen=True)
class _Sample:
    """A file's first events, and where the stains are among its channels."""

    header: Header
    events: Matrix
    column_of: dict[Channel, int]

    def columns(self, channels: list[Channel]) -> list[int]:
        return [self.column_of[channel] for channel in channels]


def draft_panel(files: list[Path]) -> Draft:
    """Narrow the channels down to the markers: by their names, by the other files, by their values, by their scale."""
    headers = _headers_by_content(files)
    counts = Counter(header.channels for header in headers)
    examples = {header.channels: header for header in headers}
    layout = max(counts, key=lambda each: (names_its_markers(each), counts[each]))
    kinds = channel_kinds(examples[layout])

    rows = _rows(kinds)
    found = {each: {channel: find_marker(each, rows[channel]) for channel in stains(kinds)} for each in examples}
    unmatched = {channel: note for channel in stains(kinds) if (note := _unmatched(rows, channel, headers, found))}
    warnings = [*unmatched.values(), *_markers_of_other_files(layout, examples)]
    kinds |= dict.fromkeys(unmatched, Kind.UNMATCHED)
    if not stains(kinds):
        raise _no_markers(files, kinds, warnings)

    samples = [
        _Sample(header, header.store.first(_SAMPLED_EVENTS), _only_columns(found[header.channels]))
        for header in headers[:_SAMPLED_FILES]
    ]
    candidates = stains(kinds)
    kinds |= kinds_by_values(candidates, [sample.events[:, sample.columns(candidates)] for sample in samples])
    if not stains(kinds):
        raise _no_markers(files, kinds, warnings)

    other_scale = _on_the_other_scale(samples, stains(kinds))
    kinds |= dict.fromkeys(other_scale, Kind.OTHER_SCALE)
    scale = cohort_scale(_judge(samples, stains(kinds)))
    is_transformed = scale in (Scale.TRANSFORMED, Scale.DISPLAY)
    # Compensation comes before any transform, so the matrix of a partly transformed file is a leftover.
    compensate = "none" if other_scale and not is_transformed else "auto"
    if is_transformed:
        cofactors: dict[Channel, float] = {}
        scale_note = f"The values are {scale} already, by their spread, so they are used as they are."
    else:
        cofactors, scale_note = _choose_cofactors(samples, stains(kinds), compensate)
    if other_scale:
        warnings.append(_partly_transformed(other_scale, is_transformed))

    panel = [replace(row, cofactor=cofactors.get(channel)) for channel, row in _rows(kinds).items()]
    notes = [*_describe(panel, kinds), scale_note, *warnings]
    return Draft(panel, "none" if is_transformed else "auto", compensate, kinds, notes)


def _headers_by_content(files: list[Path]) -> list[Header]:
    """In an order that renaming or reordering the files leaves alone."""
    problems = FileProblems()
    headers = []
    for path in files:
        with problems.noting(path):
            header = read_header_with_events(path)
            headers.append((digest(header.store.first(FIRST_EVENTS)), header))
    problems.raise_any()
    if not headers:
        raise InputError("There are no files to draft a panel from.")
    return [header for _, header in sorted(headers, key=lambda pair: pair[0])]


def _rows(kinds: Kinds) -> dict[Channel, Marker]:
    """A row per channel. Where names would repeat, the channel's name tells them apart."""
    names = {channel: marker_of(channel) or detector(channel.name) for channel in kinds}
    uses = Counter(map(fold, names.values()))
    stain_uses = Counter(fold(names[channel]) for channel in stains(kinds))
    rows = {}
    for channel, name in names.items():
        if kinds[channel] is Kind.STAIN:
            distinct = name if stain_uses[fold(name)] == 1 else f"{name} ({channel.name})"
            rows[channel] = Marker(channel.name, distinct, role_of(name))
        else:
            says_more = uses[fold(name)] == 1 and name != without_pulse(channel.name)
            rows[channel] = Marker(channel.name, name if says_more else channel.name, "ignore")
    return rows


def _unmatched(
    rows: dict[Channel, Marker], channel: Channel, headers: list[Header], found: dict[Layout, dict[Channel, list[int]]]
) -> str:
    """Why this stain cannot be used in every file. Empty if it can."""
    for layout, columns_of in found.items():
        columns = columns_of[channel]
        if len(columns) == 1:
            continue
        alike = {each for each in found if len(found[each][channel]) == len(columns)}
        names = listed(sorted(header.path.name for header in headers if header.channels in alike), 3)
        if not columns:
            return f"{rows[channel].marker} is ignored: it is not in {names}."
        holders = " and ".join(layout[column].name for column in columns)
        return f"{rows[channel].marker} is ignored: {holders} each hold it in {names}. Name one as its channel."
    return ""


def _only_columns(columns_of: dict[Channel, list[int]]) -> dict[Channel, int]:
    return {channel: columns[0] for channel, columns in columns_of.items() if len(columns) == 1}


def _markers_of_other_files(layout: Layout, examples: dict[Layout, Header]) -> Iterator[str]:
    known = {"", *(fold(marker_of(channel)) for channel in layout)}
    markers = {marker_of(channel) for header in examples.values() for channel in stains(channel_kinds(header))}
    if others := sorted(marker for marker in markers if fold(marker) not in known):
        yield f"Only some files have {listed(others)}. Where that is a marker's other name, add it as an alias."


def _no_markers(files: list[Path], kinds: Kinds, warnings: list[str]) -> InputError:
    return InputError(
        f"No marker is measured in all of the files ({listed(path.name for path in files)}). "
        "Leave out controls. If these are tubes, say in the sheet which each is, in a column named tube.",
        *(warnings[:3] or _describe(list(_rows(kinds).values()), kinds)),
    )


def _judge(samples: list[_Sample], channels: list[Channel]) -> list[FileScale]:
    scales = (judge_scale(sample.header, sample.columns(channels), sample.events) for sample in samples)
    return [scale for scale in scales if scale]


def _on_the_other_scale(samples: list[_Sample], channels: list[Channel]) -> list[Channel]:
    """In partly transformed files, the group with fewer named markers. People transform the channels they use."""
    files = _judge(samples, channels)
    if not files:
        return []
    transformed = [channel for channel, is_so in zip(channels, transformed_channels(files), strict=True) if is_so]
    raw = [channel for channel in channels if channel not in transformed]
    if not raw or not transformed:
        return []
    named = [sum(bool(marker_of(channel)) for channel in group) for group in (raw, transformed)]
    return transformed if named[0] > named[1] or len(transformed) < min(2, len(raw)) else raw


def _partly_transformed(ignored: list[Channel], are_raw: bool) -> str:
    names = listed((marker_of(channel) or channel.name for channel in ignored), 20)
    return (
        f"The files are partly transformed. Unlike the markers, {names} look {'raw' if are_raw else 'transformed'}, "
        "and are ignored. To use them too, export all channels alike."
    )


def _choose_cofactors(
    samples: list[_Sample], channels: list[Channel], compensate: str
) -> tuple[dict[Channel, float], str]:
    """Each stain's cofactor, and the reason for them."""
    counting = [looks_like_ion_counts(each.header, each.columns(channels), each.events) for each in samples]
    if is_mass_cytometry(samples[0].header.channels) or np.mean(counting) > 0.5:
        return dict.fromkeys(channels, ION_COFACTOR), f"Mass cytometry: every cofactor is {ION_COFACTOR:g}."
    spillover: str | Spillover = "none"
    with suppress(InputError):  # the check reports it, once there is a config in which to mend it
        spillover = settle_compensation([sample.header for sample in samples], compensate).spillover
    pooled = np.concatenate([_compensated(sample, channels, spillover) for sample in samples])
    finite = (values[np.isfinite(values)] for values in pooled.T)
    cofactors = [estimate_cofactor(values) if len(values) else 1.0 for values in finite]
    note = "Fluorescence: each channel's cofactor is estimated from the spread of its unstained cells."
    return dict(zip(channels, cofactors, strict=True)), note


def _compensated(sample: _Sample, channels: list[Channel], spillover: str | Spillover) -> Matrix:
    reading = Reading(sample.columns(channels), [], "none")
    with suppress(InputError):
        columns, matrix = plan_compensation(sample.header, spillover)
        reading = replace(reading, spillover_columns=columns, spillover=matrix)
    return compensated(sample.events, reading.columns, reading)


def _describe(panel: list[Marker], kinds: Kinds) -> Iterator[str]:
    for role in ("type", "state"):
        if names := [marker.marker for marker in used_markers(panel) if marker.role == role]:
            yield f"{role.capitalize()} markers ({len(names)}): {listed(names, 50)}."
    ignored = defaultdict(list)
    for row, kind in zip(panel, kinds.values(), strict=True):
        if kind is not Kind.STAIN:
            ignored[kind].append(row.marker)
    if ignored:
        yield f"Ignored: {'; '.join(f'{kind} ({listed(names, 4)})' for kind, names in ignored.items())}."
