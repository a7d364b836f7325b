"""Finding the panel's markers among a file's channels, by name and never by position."""

import re
from collections.abc import Collection
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache

from vopo.cells.header import Channel
from vopo.cells.kinds import Kind, kind_of
from vopo.cells.names import detector, fold, folded, is_compensated, marker_of, tidy
from vopo.cells.pulses import pulse
from vopo.errors import InputError
from vopo.project.panel import Marker

Layout = tuple[Channel, ...]


@lru_cache
def match_markers(layout: Layout, markers: tuple[Marker, ...]) -> tuple[int, ...]:
    """The column of each marker."""
    owners: dict[int, Marker] = {}
    problems: list[str] = []
    for marker in markers:
        columns = find_marker(layout, marker)
        if len(columns) != 1:
            problems.append(_ambiguous(layout, marker, columns) if columns else _missing(layout, marker))
        elif other := owners.get(columns[0]):
            problems.append(
                f"the panel's {other.marker} and {marker.marker} are both its channel {layout[columns[0]].name}. "
                "Correct their names or aliases, or set the role of one to ignore."
            )
        else:
            owners[columns[0]] = marker
    if problems:
        raise InputError(*problems)
    return tuple(owners)


def find_marker(layout: Layout, marker: Marker) -> list[int]:
    """The columns that have the best claim to hold this marker. One is a match."""
    columns = _find_by_name(layout, marker)
    if not columns:
        columns = [column for column in _columns_named(layout, marker.channel) if _may_hold(layout[column], marker)]
    return _best_claims(layout, marker, columns)


def _find_by_name(layout: Layout, marker: Marker) -> list[int]:
    name = marker.marker.removesuffix(f" ({marker.channel})")
    # A gate on FSC-A must not fall back on FSC-H.
    bare = tidy(name, marker.channel) if kind_of(Channel(name, "")) is not Kind.SCATTER else ""
    wanted = folded([name, bare, *marker.aliases, *map(tidy, marker.aliases)])
    own = _columns_named(layout, marker.channel)
    # "CD8 (FL4-H)" is one of two stains for a marker, and only its channel tells it from the other.
    searched = range(len(layout)) if name == marker.marker else own
    spellings = _spellings(layout)
    columns = [column for column in searched if spellings[column] & wanted]
    return columns if columns or names_its_markers(layout) else own


def _may_hold(channel: Channel, marker: Marker) -> bool:
    """Whether the row names only this channel, or names its marker with some more of the label's words."""
    if _is_named_for_its_channel(marker):
        return True
    held = _words(marker_of(channel))
    names = (marker.marker.removesuffix(f" ({marker.channel})"), *marker.aliases)
    return any(held <= _words(name) <= _words(channel.label or channel.name) for name in names)


def _is_named_for_its_channel(marker: Marker) -> bool:
    return not marker.aliases and marker.marker == detector(marker.channel) and not tidy(marker.marker)


def _words(text: str) -> set[str]:
    return folded(re.split(r"[\W_]+", text))


def _best_claims(layout: Layout, marker: Marker, columns: list[int]) -> list[int]:
    own = _columns_named(layout, marker.channel)

    def claim(column: int) -> tuple[bool, ...]:
        name = layout[column].name
        has_same_measure = pulse(name).measure == pulse(marker.channel).measure
        return column in own, has_same_measure, is_compensated(name), name == marker.channel

    # Where an export has a channel both ways, the label may be on the raw one alone.
    twins = [twin for column in columns for twin in _columns_named(layout, layout[column].name, compensated=True)]
    candidates = sorted({*columns, *twins})
    best = max(map(claim, candidates), default=None)
    return [column for column in candidates if claim(column) == best]


def adopt_labels(panel: list[Marker], layouts: Collection[Layout]) -> tuple[list[Marker], list[str]]:
    """Follow the channel of each marker that no file names, if every file agrees on what that channel holds.

    Returns the panel with the files' own spellings as aliases, and the renamings, as `label as marker`.
    """
    adopted = []
    renamings = []
    for marker in panel:
        held = [layout[column] for layout in layouts for column in _columns_named(layout, marker.channel)[:1]]
        labels = [marker_of(channel) or detector(channel.name) for channel in held]
        if (
            len(folded(labels)) == 1
            and not any(_find_by_name(layout, marker) for layout in layouts)
            and not _different_antigens(labels[0], marker.marker)
        ):
            marker = replace(marker, aliases=(*marker.aliases, labels[0]))
            if marker.role != "ignore":
                renamings.append(f"{labels[0]} as {marker.marker}")
        elif len(folded(map(marker_of, held))) > 1 and _is_named_for_its_channel(marker):
            # The files disagree. With an alias the row no longer matches whatever its channel holds.
            marker = replace(marker, aliases=(next(filter(None, map(marker_of, held))),))
        adopted.append(marker)
    return adopted, renamings


@lru_cache
def names_its_markers(layout: Layout) -> bool:
    return any(marker_of(channel) and kind_of(channel) is Kind.STAIN for channel in layout)


@lru_cache
def _spellings(layout: Layout) -> list[set[str]]:
    """What each channel answers to. One that holds a named marker does not answer to its detector's name."""
    return [
        folded([marker_of(channel), channel.label, "" if tidy(channel.label, channel.name) else detector(channel.name)])
        for channel in layout
    ]


@lru_cache
def _detectors(layout: Layout) -> list[str]:
    return [fold(detector(channel.name)) for channel in layout]


def _columns_named(layout: Layout, name: str, *, compensated: bool = False) -> list[int]:
    key = fold(detector(name))
    columns = [column for column, other in enumerate(_detectors(layout)) if other == key]
    return [column for column in columns if is_compensated(layout[column].name)] if compensated else columns


def _different_antigens(label: str, name: str) -> bool:
    """Whether both are CD numbers and one is not just a longer name for the other, as CD8a is for CD8."""
    first, second = (re.match(r"cd(\d+)(.*)", fold(text)) for text in (label, name))
    if not (first and second):
        return False
    return first[1] != second[1] or not (first[2].startswith(second[2]) or second[2].startswith(first[2]))


def _missing(layout: Layout, marker: Marker) -> str:
    lacks = f"no channel holds the marker {marker.marker}"
    or_else = "as an alias in the panel; otherwise set the marker's role to ignore, or leave such files out."
    if own := _columns_named(layout, marker.channel):
        channel = layout[own[0]]
        if held := marker_of(channel):
            return f'{lacks}: {channel.name} holds "{held}" here. If they are the same, add "{held}" {or_else}'
        return f'{lacks}: {channel.name} has no label here. If it was stained, add "{channel.name}" {or_else}'
    by_marker = {fold(marker_of(channel)): channel for channel in layout}
    for nearest in get_close_matches(fold(marker.marker), by_marker, n=1):
        channel = by_marker[nearest]
        return f'{lacks}. The nearest is "{marker_of(channel)}" ({channel.name}). If it is the same, add it {or_else}'
    return f"{lacks}, and there is no channel {marker.channel}. If it has another name here, add that {or_else}"


def _ambiguous(layout: Layout, marker: Marker, columns: list[int]) -> str:
    names = " and ".join(layout[column].name for column in columns)
    return f"the channels {names} each hold {marker.marker}. Name the one to use in the panel's column channel."
