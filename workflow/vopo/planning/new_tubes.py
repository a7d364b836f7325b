"""The tubes among a new project's files: their names, and which files are one specimen."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mode

from vopo.cells.panels import PanelFiles, files_by_layout, files_by_panel
from vopo.errors import listed
from vopo.project.grid import name_key
from vopo.project.handling import names_handling
from vopo.project.joining import columns_that_tell_apart, combined_labels, group_by
from vopo.project.sheet import Sheet, label_key
from vopo.project.summary import counted
from vopo.project.tubes import tube_name

_TUBE_HEADER = re.compile(r"(ab|antibody|flow|facs|staining)?(tube|panel|cocktail)(name|id|no|nr|number|type)?")
_STIMULATION_HEADER = re.compile(r".*stim.*|agonist|ligand|perturbation|antigen|peptide(pool)?")
_AGREEMENT = 0.9
_FEWEST_SHARED_MARKERS = 3


@dataclass(frozen=True)
class NewTubes:
    column: str
    files: dict[str, list[Path]]
    """By tube, those that its panel is drafted from."""
    new_columns: dict[str, dict[str, str]]
    """For the sheet, by sample."""
    decisions: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class NewRows:
    specimen: list[str]
    join: list[str]
    decisions: list[str]


def find_tubes(sheet: Sheet, files: Mapping[str, Path], subject: str | None) -> NewTubes | None:
    """None for one panel. `files` are by sample."""
    layouts = files_by_layout(sorted(set(files.values())))
    panels = files_by_panel(layouts)
    if len(panels) > 1 and subject and _is_changed_panel(panels, files, sheet.labels(subject)):
        return None
    column = (
        _column_of_tubes(sheet, files, panels) if len(panels) > 1 else _declared_tubes(sheet, files, layouts, subject)
    )
    if column:
        labels = sheet.labels(column)
        groups = [panel.files for panel in panels] if len(panels) > 1 else _files_by_label(files, labels)
        names = [tube_name(_commonest(labels, files, group)) for group in groups]
        if _are_usable(names):
            by_tube = dict(sorted(zip(names, groups, strict=True)))
            return NewTubes(column, by_tube, {}, [f"{_describe(by_tube)} The column {column} says which is which."])
    if len(panels) == 1:
        return None
    by_tube = dict(sorted(zip(_invented_names(panels), (panel.files for panel in panels), strict=True)))
    tube_of = {path: name for name, own in by_tube.items() for path in own}
    column = _free_name(sheet, "tube")
    labels = {sample: tube_of.get(files.get(sample, Path()), "") for sample in sheet.samples}
    return NewTubes(column, by_tube, {column: labels}, [f"{_describe(by_tube)} A column {column} was added for that."])


def specimens_from_names(sheet: Sheet, tubes: NewTubes, files: Mapping[str, Path]) -> dict[str, dict[str, str]]:
    """A new column of each sample's name without the words of its tube, if that pairs most of the samples."""
    stems: dict[str, str] = {}
    for own in tubes.files.values():
        words = {sample: _words(sample) for sample in samples_with(own, files)}
        others = [set(map(str.casefold, _words(sample))) for sample in files if sample not in words]
        of_tube = _shared_words(list(words)) - set.intersection(*others)
        stems |= {
            sample: "_".join(word for word in each if word.casefold() not in of_tube) for sample, each in words.items()
        }
    sizes = Counter(stems.values())
    are_paired = all(stems.values()) and 2 * sum(sizes[stem] > 1 for stem in stems.values()) > len(stems)
    return {_free_name(sheet, "specimen"): dict.fromkeys(sheet.samples, "") | stems} if are_paired else {}


def find_rows(sheet: Sheet, tube: str, specimen: list[str], outcome: str) -> NewRows:
    """What else tells a subject's files of one tube apart: a stimulation is joined, and a visit is a specimen."""
    join = [column for column in stimulation_columns(sheet, specimen) if column not in (tube, outcome)][:1]
    places = group_by(sheet.samples, combined_labels(sheet, [*specimen, tube, *join]))
    crowded = [samples for samples in places.values() if len(samples) > 1]
    telling = columns_that_tell_apart(sheet, crowded) if crowded else []
    # a visit's tubes share its label, whereas a well or a file's number is each one's own
    telling = [
        name for name in telling if not names_handling(name) and _is_shared_by_tubes(sheet, specimen, name, tube)
    ]
    specimen = [*specimen, *sorted(telling, key=lambda name: name == outcome)[:1]]
    decisions = [f"Files with the same {' and '.join(specimen)} are one specimen, and are joined into one row."]
    decisions += [f"So are its files under each {column}. For responses, name one as `baseline`." for column in join]
    return NewRows(specimen, join, decisions)


def stimulation_columns(sheet: Sheet, specimen: list[str]) -> list[str]:
    """Those that are headed like one, and vary within a specimen."""
    specimens = len(set(combined_labels(sheet, specimen).values()))
    return [
        column
        for column in sheet.columns
        if _STIMULATION_HEADER.fullmatch(name_key(column))
        and len(set(combined_labels(sheet, [*specimen, column]).values())) > specimens
    ]


def samples_with(paths: list[Path], files: Mapping[str, Path]) -> list[str]:
    wanted = set(paths)
    return [sample for sample, path in files.items() if path in wanted]


def _is_shared_by_tubes(sheet: Sheet, specimen: list[str], column: str, tube: str) -> bool:
    rows = group_by(sheet.samples, combined_labels(sheet, [*specimen, column]))
    tubes = sheet.labels(tube)
    return 2 * sum(len(group_by(samples, tubes)) > 1 for samples in rows.values()) > len(rows)


def _is_changed_panel(panels: list[PanelFiles], files: Mapping[str, Path], subjects: Mapping[str, str]) -> bool:
    """Where hardly a subject has both, the panel was changed midway, and the markers that stayed serve everyone."""
    who = [{subjects[sample] for sample in samples_with(panel.files, files)} - {""} for panel in panels]
    uses = Counter(subject for own in who for subject in own)
    are_apart = bool(uses) and sum(count > 1 for count in uses.values()) < (1 - _AGREEMENT) * min(map(len, who))
    lost = {marker for panel in panels for marker in panels[0].lacking_in(panel)}
    return are_apart and len(panels[0].stains) - len(lost) >= _FEWEST_SHARED_MARKERS


def _column_of_tubes(sheet: Sheet, files: Mapping[str, Path], panels: list[PanelFiles]) -> str | None:
    """It has a label for each panel. A few rows may be wrong, and the check will name them."""
    panel_of = {path: number for number, panel in enumerate(panels) for path in panel.files}
    for column in sorted(sheet.columns, key=lambda name: not _TUBE_HEADER.fullmatch(name_key(name))):
        labels = sheet.labels(column)
        own = [_commonest(labels, files, panel.files) for panel in panels]
        agreeing = sum(labels[sample] == own[panel_of[path]] for sample, path in files.items())
        needed = _AGREEMENT if _TUBE_HEADER.fullmatch(name_key(column)) else 1
        if len(set(own) - {""}) == len(panels) and agreeing >= needed * len(files):
            return column
    return None


def _declared_tubes(
    sheet: Sheet, files: Mapping[str, Path], layouts: list[PanelFiles], subject: str | None
) -> str | None:
    """Panels that differ in little, or that name no markers, are taken for tubes where the sheet calls them so."""
    layout_of = {path: number for number, layout in enumerate(layouts) for path in layout.files}
    for column in filter(lambda name: _TUBE_HEADER.fullmatch(name_key(name)), sheet.columns):
        labels = sheet.labels(column)
        groups = _files_by_label(files, labels)
        if not subject or not _is_shared_by_tubes(sheet, [], subject, column) or 3 * len(groups) > len(files):
            continue
        usual = [layouts[mode(layout_of[path] for path in group)] for group in groups]
        pairs = [(one, other) for place, one in enumerate(usual) for other in usual[:place]]
        if all(one.lacking_in(other) or other.lacking_in(one) or not one.is_named for one, other in pairs):
            return column
    return None


def _files_by_label(files: Mapping[str, Path], labels: Mapping[str, str]) -> list[list[Path]]:
    return [[files[sample] for sample in samples] for samples in group_by(sorted(files), labels).values()]


def _commonest(labels: Mapping[str, str], files: Mapping[str, Path], group: list[Path]) -> str:
    return mode(labels[sample] for sample in samples_with(group, files))


def _invented_names(panels: list[PanelFiles]) -> list[str]:
    """From the words that only one tube's files, or their folders, have; failing that, from its own markers."""
    shared = [_shared_words([f"{path.parent.name}/{path.stem}" for path in panel.files]) for panel in panels]
    everywhere = set.intersection(*shared)
    by_words = []
    for panel, own in zip(panels, shared, strict=True):
        words = _words(f"{panel.files[0].parent.name}/{panel.files[0].stem}")
        by_words.append("_".join(dict.fromkeys(word for word in words if word.casefold() in own - everywhere)))
    by_markers = ["_".join(_own_markers(panel, panels)[:2]) for panel in panels]
    numbered = [f"tube{number + 1}" for number in range(len(panels))]
    return next(names for each in (by_words, by_markers, numbered) if _are_usable(names := list(map(tube_name, each))))


def _own_markers(panel: PanelFiles, panels: list[PanelFiles]) -> list[str]:
    lacking = [set(panel.lacking_in(other)) for other in panels if other is not panel]
    return [marker for marker in panel.stains.values() if all(marker in each for each in lacking)]


def _are_usable(names: list[str]) -> bool:
    return all(names) and len({label_key(name).replace("_", "") for name in names}) == len(names)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name)


def _shared_words(names: list[str]) -> set[str]:
    return set.intersection(*(set(map(str.casefold, _words(name))) for name in names))


def _free_name(sheet: Sheet, name: str) -> str:
    return f"{name}_found" if sheet.find(name) else name


def _describe(files: Mapping[str, list[Path]]) -> str:
    tubes = listed((f"{name} ({counted(len(own), 'file')})" for name, own in files.items()), 20)
    return f"The files are of {len(files)} tubes, each with its own panel: {tubes}."
