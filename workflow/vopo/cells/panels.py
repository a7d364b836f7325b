"""Telling files of different panels from files of one panel in which a channel was renamed or left out."""

import re
from collections import defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from vopo.cells.header import Channel
from vopo.cells.kinds import channel_kinds, stains
from vopo.cells.matching import Layout, names_its_markers
from vopo.cells.names import detector, fold, marker_of
from vopo.cells.problems import FileProblems
from vopo.cells.survey import read_header_with_events

_SHARE_SWAPPED = 1 / 4
_FEW_FILES = 1 / 5
_LIKENESS_OF_NAMES = 0.75


@dataclass(frozen=True)
class PanelFiles:
    stains: dict[str, str]
    """By detector, the marker that it holds, or else its own name."""
    is_named: bool
    files: list[Path]

    def lacking_in(self, other: "PanelFiles") -> list[str]:
        """Its markers that the other has under no like name. Unless both name their markers, detectors are compared."""
        if not (self.is_named and other.is_named):
            return [marker for channel, marker in self.stains.items() if channel not in other.stains]
        theirs = set(map(fold, other.stains.values()))
        return [
            marker
            for channel, marker in self.stains.items()
            if fold(marker) not in theirs and not _is_respelt(marker, other.stains.get(channel, ""))
        ]


def files_by_layout(files: list[Path]) -> list[PanelFiles]:
    """Those that name their markers come first, and then those with the most files."""
    problems = FileProblems()
    members: dict[Layout, list[Path]] = defaultdict(list)
    stained: dict[Layout, list[Channel]] = {}
    for path in files:
        with problems.noting(path):
            header = read_header_with_events(path)
            members[header.channels].append(path)
            if header.channels not in stained:
                stained[header.channels] = stains(channel_kinds(header))
    problems.raise_any()
    groups = [
        PanelFiles(
            stains={fold(detector(each.name)): marker_of(each) or detector(each.name) for each in stained[layout]},
            is_named=names_its_markers(layout),
            files=own,
        )
        for layout, own in members.items()
    ]
    return sorted(groups, key=lambda group: (not group.is_named, -len(group.files), sorted(group.stains.items())))


def files_by_panel(layouts: list[PanelFiles]) -> list[PanelFiles]:
    """Each layout joins the panel that is most like it, unless it is another panel than all of them."""
    panels: list[PanelFiles] = []
    for layout in layouts:
        if alike := [panel for panel in panels if not _is_another_panel(layout, panel)]:
            nearest = min(alike, key=lambda panel: len(layout.lacking_in(panel)) + len(panel.lacking_in(layout)))
            nearest.files.extend(layout.files)
        else:
            panels.append(PanelFiles(layout.stains, layout.is_named, list(layout.files)))
    return panels


def _is_another_panel(layout: PanelFiles, panel: PanelFiles) -> bool:
    """Each must have several markers that the other lacks; and over half of them, where the files are few."""
    swapped = min(len(layout.lacking_in(panel)), len(panel.lacking_in(layout)))
    size = min(len(layout.stains), len(panel.stains))
    if len(layout.files) < _FEW_FILES * len(panel.files):
        return swapped > max(size / 2, 1)
    return swapped >= max(_SHARE_SWAPPED * size, 2)


def _is_respelt(marker: str, other: str) -> bool:
    """As CD8a is for CD8, and pErk1/2 for pERK. CD45RA and CD45RO, or CD3 and CD33, are two markers."""
    short, long = sorted([fold(marker), fold(other)], key=len)
    if len(short) < 3:
        return False
    if short in long:
        return not re.search(rf"{re.escape(short)}\d", long) or not short[-1].isdigit()
    return not re.search(r"\d", short + long) and SequenceMatcher(None, short, long).ratio() >= _LIKENESS_OF_NAMES
