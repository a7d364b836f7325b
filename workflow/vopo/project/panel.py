"""The panel: which marker each channel holds, and what it is used for."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from vopo.errors import InputError, listed, nearest_hint
from vopo.project.grid import read_records, write_records
from vopo.project.numbers import parse_numbers

ROLES = ("type", "state", "ignore")
_REQUIRED = ["channel", "marker", "role"]
_COLUMNS = [*_REQUIRED, "cofactor", "aliases"]


@dataclass(frozen=True)
class Marker:
    channel: str
    marker: str
    role: str
    cofactor: float | None = None
    aliases: tuple[str, ...] = ()


def used_markers(panel: list[Marker]) -> list[Marker]:
    return [marker for marker in panel if marker.role != "ignore"]


def state_columns(panel: list[Marker]) -> list[int]:
    """Where the state markers are among the used ones."""
    return [column for column, marker in enumerate(used_markers(panel)) if marker.role == "state"]


def read_panel(path: Path) -> list[Marker]:
    if not path.exists():
        raise InputError(f"There is no panel at {path}. `vopo init NEW_FOLDER --fcs FOLDER` drafts one.")
    records = read_records(path, _COLUMNS)
    if absent := [column for column in _REQUIRED if column not in records.columns]:
        raise InputError(
            f"{path} has no column named {listed(absent)}; it has {listed(records.columns)}.\n"
            "A panel has the columns channel, marker and role, and optionally cofactor and aliases."
        )
    for column in set(records.columns) - set(_COLUMNS):
        if hint := nearest_hint(column, set(_COLUMNS) - set(records.columns)):
            raise InputError(f'{path}: the column "{column}" would not be read.{hint}')
    cofactors = parse_numbers([row.get("cofactor", "") for row in records.rows], str(path), records.separator)
    panel = []
    problems = []
    for line, row, cofactor in zip(records.lines, records.rows, cofactors, strict=True):
        try:
            panel.append(_marker(row, cofactor))
        except InputError as error:
            problems.append(f"{path}, row {line}: {error}")
    if problems := problems or [f"{path}: {problem}" for problem in _conflicts(panel)]:
        raise InputError(*problems)
    return panel


def write_panel(path: Path, markers: list[Marker]) -> None:
    rows = [
        {
            "channel": marker.channel,
            "marker": marker.marker,
            "role": marker.role,
            "cofactor": "" if marker.cofactor is None else f"{marker.cofactor:.10g}",
            "aliases": "; ".join(marker.aliases),
        }
        for marker in markers
    ]
    write_records(path, _COLUMNS, rows)


def _marker(row: dict[str, str], cofactor: float | None) -> Marker:
    name = row["marker"] or row["channel"]
    role = row["role"].casefold()
    if not name:
        raise InputError("there is neither a channel nor a marker. Fill one in, or delete the row.")
    if role not in ROLES:
        raise InputError(
            f'the role of {name} is "{row["role"]}". Use type, state or ignore.{nearest_hint(role, ROLES)}'
        )
    if cofactor is None or cofactor <= 0:
        raise InputError(f'the cofactor of {name} is "{row["cofactor"]}". Give a number above 0, or leave it blank.')
    aliases = tuple(filter(None, map(str.strip, re.split("[;,|]", row.get("aliases", "")))))
    return Marker(row["channel"], name, role, None if math.isnan(cofactor) else cofactor, aliases)


def _conflicts(panel: list[Marker]) -> list[str]:
    used = used_markers(panel)
    if not used:
        return ["no marker is used. Set the role of those to cluster on to type or state."]
    counts = Counter(marker.marker.casefold() for marker in used)
    repeated = {marker.marker.casefold(): marker.marker for marker in used if counts[marker.marker.casefold()] > 1}
    return [
        f"{name} is used in more than one row. Rename one, or set its role to ignore." for name in repeated.values()
    ]
