"""Which count each gate's count is a part of."""

import re

import numpy as np

from vopo.errors import InputError, listed, nearest_hint
from vopo.project.grid import name_key
from vopo.tables.scales import Columns, is_total

PARENT = "parent"
PARENT_COUNT = "Parent count"
"""The statistic of a column that exists only to divide its gate's count."""
FEW_EVENTS = 50


def choose_denominators(counts: list[str], denominator: str, where: str, stated: dict[str, str]) -> dict[str, str]:
    """The column that divides each count. A parent is the `stated` one, or the nearest gate above that has a count."""
    if denominator.casefold() == PARENT and denominator not in counts:
        if parents := _stated_parents(counts, stated) or _parents(counts):
            return parents
        raise InputError(
            f"{where}: `denominator: parent` needs counts named by their gate's path, such as Live/T cells beside "
            "Live, and there are none.\nName the column of totals instead."
        )
    alike = (name for name in counts if is_same_gate(name, denominator))
    total = denominator if denominator in counts else next(alike, None)
    if total is None:
        raise InputError(
            f'{where} has no counts named "{denominator}" to be the denominator.{nearest_hint(denominator, counts)}\n'
            f"Its counts are: {listed(counts) or 'none'}. Name one of them, or remove `denominator`."
        )
    return {name: total for name in counts if name != total and not is_parent_count(name)}


def evident_denominator(counts: list[str], stated: dict[str, str], *, only_counts: bool) -> str:
    """The denominator that the table leaves no doubt of, or an empty text."""
    if _stated_parents(counts, stated):
        return PARENT
    totals = list(filter(is_total, counts))
    if len(totals) == 1 and len(counts) > 1:
        return totals[0]
    return PARENT if only_counts and _parents(counts) else ""


def largest_count(counts: Columns) -> str:
    """The column that no other exceeds in any sample, or an empty text."""
    largest = np.fmax.reduce(list(counts.values()))
    return next((name for name, column in counts.items() if not (column < largest).any()), "")


def counted_bases(headers: list[str], counts: list[str]) -> dict[str, str]:
    """For FlowJo's `Freq. of Parent` or `Freq. of GATE`, the column that counts that gate, if it was exported."""
    count_of = {_path(name): name for name in reversed(counts)}
    bases = {}
    for header in headers:
        if base := re.search(r"\|\s*Freq\. of (.+?)\s*(?:\(%\))?$", header):
            path = _path(header)
            depths = {name: depth for depth, name in enumerate(path, 1)} | {"Parent": -1, "Grandparent": -2}
            if count := count_of.get(path[: depths.get(base[1], 0)]):
                bases[header] = count
    return bases


def is_parent_count(header: str) -> bool:
    return header.endswith(f"| {PARENT_COUNT}")


def is_same_gate(header: str, other: str) -> bool:
    return name_key(header) == name_key(other) or _path(header) == _path(other)


def _stated_parents(counts: list[str], stated: dict[str, str]) -> dict[str, str]:
    present = set(counts)
    return {name: parent for name, parent in stated.items() if name in present and parent in present}


def _parents(counts: list[str]) -> dict[str, str]:
    by_path = {_path(name): name for name in counts}
    # Shallow ancestors come first, so that the nearest is the one that stays.
    return {
        name: by_path[path[:depth]]
        for path, name in by_path.items()
        for depth in range(len(path))
        if path[:depth] in by_path
    }


def _path(header: str) -> tuple[str, ...]:
    gate = re.sub(r"(?i)(\||^|[\s_]+)[\s#]*(event ?)?(counts?|events)$", "", header).partition("|")[0]
    return tuple(part.strip() for part in gate.split("/") if part.strip())
