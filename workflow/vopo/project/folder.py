"""The cell files in a folder, and which row of a sheet each belongs to, however stale the sheet's paths are."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from os.path import commonpath
from pathlib import Path

from vopo.errors import InputError, listed
from vopo.project.problems import Problems
from vopo.project.sample_files import NUMBERED_SUFFIX, file_text, locate_files, readable, spellings
from vopo.project.sheet import CELL_SUFFIXES, Sheet, file_stem, label_key, names_of_files

_FCS_SUFFIXES = (".fcs", ".lmd")


def cell_files(folder: Path, sheet_path: Path | None) -> list[Path]:
    """The FCS files in and below a folder; where there are none, its tables of cells."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give --fcs the folder that holds the FCS files.")
    folder = folder.resolve()
    sheet_path = sheet_path and sheet_path.resolve()
    visible = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and path != sheet_path and not re.search(r"(^|/)\.", path.relative_to(folder).as_posix())
    ]
    if files := _fcs_files(visible):
        return files
    for suffix in CELL_SUFFIXES:
        if files := [path for path in visible if path.suffix.lower() == suffix]:
            return files
    raise InputError(f"{folder} holds no FCS files, nor CSV files of cells. Is it the folder you meant?")


def _fcs_files(paths: list[Path]) -> list[Path]:
    """Beside files with the usual names, one with any other is a leftover, such as a.fcs.bak."""
    named = {path for path in paths if path.suffix.lower() in _FCS_SUFFIXES}
    renamed = {path.with_suffix("") for path in named}  # s1.001.fcs is a copy of s1.001
    others = [path for path in paths if path not in named and path not in renamed]
    numbered = {path for path in others if NUMBERED_SUFFIX.fullmatch(path.suffix) and _begins_as_fcs(path)}
    return sorted(named | numbered) or list(filter(_begins_as_fcs, others))


def _begins_as_fcs(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as stream:
        return bool(re.fullmatch(rb"FCS\d\.\d", stream.read(6)))
    return False


def name_files(files: list[Path]) -> dict[str, Path]:
    """A sample name for each file: its own, with its folders and then its extension where that is not distinct."""
    top = commonpath([path.parent for path in files])
    names = names_of_files([readable(path.relative_to(top)) for path in files])
    uses = Counter(map(str.casefold, names))
    names = [
        name if uses[name.casefold()] == 1 else name + path.suffix for name, path in zip(names, files, strict=True)
    ]
    if alike := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"Two files are named {listed(alike)}, in different encodings. Rename one.")
    return dict(zip(names, files, strict=True))


def match_files(sheet: Sheet, files: list[Path]) -> dict[str, Path]:
    """The file of each sample that has one. The folder's files come before any elsewhere that the sheet points to."""
    by_stem = defaultdict(list)
    without_number = defaultdict(list)
    for path in files:
        for name in spellings(path.name):
            by_stem[label_key(file_stem(name))].append(path)
            if NUMBERED_SUFFIX.fullmatch(path.suffix):
                without_number[label_key(Path(name).stem)].append(path)
    folders = {label_key(readable(path.parent.name)) for path in files}
    matched = locate_files(sheet, Problems())
    offered = set(files)
    problems = Problems()
    for sample in sheet.samples:
        text = file_text(sheet, sample)
        key = label_key(file_stem(text))
        candidates = _closest(text, by_stem[key] or without_number[key], folders)
        if matched.get(sample) in offered or not candidates:
            continue
        if len(candidates) > 1:
            problems.append(
                f"{sheet.place([sample])}: {text} could be any of {listed(map(readable, candidates))}. "
                "Give its folder and its whole name."
            )
        matched[sample] = candidates[0]
    problems.raise_any()
    if "file" not in sheet.columns:
        unused = offered - set(matched.values())
        matched |= _named_within([sample for sample in sheet.samples if sample not in matched], sorted(unused))
    return matched


def _closest(text: str, candidates: list[Path], folders: set[str]) -> list[Path]:
    """Those whose folders end most like the text. While there is a folder day1, day2/A.fcs is no day1/A.fcs."""
    wanted = _folders_backwards(text)
    required = folders.intersection(wanted.parts[1:2])
    paths = {path: _folders_backwards(readable(path)) for path in candidates}
    shared = {path: len(commonpath([wanted, own])) for path, own in paths.items() if required <= set(own.parts)}
    return [path for path in shared if shared[path] == max(shared.values())]


def _folders_backwards(path: str) -> Path:
    return Path("/", *map(label_key, reversed(re.split(r"[/\\]", path)[:-1])))


def _named_within(samples: list[str], files: list[Path]) -> dict[str, Path]:
    """Instruments wrap a tube's name, as in Specimen_001_P07_012.fcs. A bare number could be either counter."""

    def words(text: str) -> str:
        return re.sub(r"[\s_.()-]+", " ", f" {text.casefold()} ")

    names = {sample: words(sample) for sample in samples if re.search("[A-Za-z]", sample)}
    stems = {path: words(file_stem(readable(path.name))) for path in files}
    pairs = [(sample, path) for sample, name in names.items() for path, stem in stems.items() if name in stem]
    uses = Counter(side for pair in pairs for side in pair)
    return {sample: path for sample, path in pairs if uses[sample] == uses[path] == 1}
