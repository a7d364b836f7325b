"""Finding the file of each row of the sheet, whatever the letter case and with or without its extension."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from vopo.errors import listed, nearest_hint
from vopo.project.config import typed_path
from vopo.project.problems import Problems
from vopo.project.sheet import CELL_SUFFIXES, Sheet
from vopo.text import text_encoding

Listing = dict[str, list[Path]]

NUMBERED_SUFFIX = re.compile(r"\.(\d{3,4}|[A-P]\d\d)", re.IGNORECASE)
"""CellQuest ends a name with the tube's number or the well. That is part of the sample's name, if not always typed."""
_ANY_NUMBER = "./"  # no name holds a slash
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or f"%{byte:X}" for byte in range(128, 256)}


def locate_files(sheet: Sheet, problems: Problems) -> dict[str, Path]:
    """The absolute path of each sample's file. Those not found, or listed twice, are added to `problems`."""
    listing = cache(_listing)
    typed = {sample: typed_path(sheet.path.absolute().parent, file_text(sheet, sample)) for sample in sheet.samples}
    found = {sample: _candidates(path, (*CELL_SUFFIXES, _ANY_NUMBER), listing) for sample, path in typed.items()}
    found = {sample: [path for path in paths if path.is_file()] for sample, paths in found.items()}
    files = {sample: paths[0].parent.resolve() / paths[0].name for sample, paths in found.items() if len(paths) == 1}

    if missing := [sample for sample in found if not found[sample]]:
        first = typed[missing[0]]
        taken = {path.name for path in files.values()}
        unlisted = {path.name for paths in listing(first.parent).values() for path in paths} - taken
        problems.append(
            f"{sheet.place(missing)}: the file is missing: {listed(file_text(sheet, sample) for sample in missing)}.\n"
            f"A path starts from the sheet's folder, so {first.name} was looked for in {readable(first.parent)}. "
            f"Correct it in a column named file, or delete the row.{nearest_hint(first.name, map(readable, unlisted))}"
        )
    problems.extend(
        f"{sheet.place([sample])}: the file could be any of {listed(map(readable, paths))}. Give its exact name."
        for sample, paths in found.items()
        if len(paths) > 1
    )
    owners = defaultdict(list)
    for sample, path in files.items():
        owners[path.resolve()].append(sample)
    problems.extend(
        f"{sheet.place(samples)}: the same file, {readable(path.name)}, is listed twice. Correct or delete one row."
        for path, samples in owners.items()
        if len(samples) > 1
    )
    return {samples[0]: files[samples[0]] for samples in owners.values()}


def file_text(sheet: Sheet, sample: str) -> str:
    return sheet.columns.get("file", {}).get(sample) or sample


def readable(path: Path | str) -> str:
    """A path as text that can be written anywhere, though a name from an old disk or zip file may not be UTF-8.

    Sheets store this spelling, so it is fixed and no guess.
    """
    return str(path).translate(_STRAY_BYTES)


def spellings(name: str) -> set[str]:
    """How a sheet may spell a file's name."""
    if readable(name) == name:
        return {name}
    stored = os.fsencode(name)
    return {readable(name), stored.decode(text_encoding(stored) or "utf-8", errors="replace")}


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", readable(name)).casefold()


def _listing(folder: Path) -> Listing:
    by_key = defaultdict(list)
    with suppress(OSError):  # a folder that cannot be listed has no files to offer
        for path in sorted(folder.iterdir()):
            for name in set(map(_key, spellings(path.name))):
                by_key[name].append(path)
                if NUMBERED_SUFFIX.fullmatch(path.suffix):
                    by_key[Path(name).stem + _ANY_NUMBER].append(path)
    return dict(by_key)


def _candidates(path: Path, suffixes: Iterable[str], listing: Callable[[Path], Listing]) -> list[Path]:
    """What `path` may mean: itself, or else what differs from it only in case, encoding and an added extension."""
    if path.name in ("", ".."):
        return [path]
    folders = [path.parent] if listing(path.parent) else _candidates(path.parent, (), listing)
    for suffix in ("", *suffixes):
        found = [entry for folder in folders for entry in listing(folder).get(_key(path.name + suffix), [])]
        if found := [entry for entry in found if entry.is_file() == bool(suffixes)]:
            return [entry for entry in found if entry.name == path.name + suffix] or found
    return []
