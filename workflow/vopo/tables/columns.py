"""Which of a table's columns were measured in the cells, and which only describe the samples."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from vopo.errors import InputError, listed, nearest_hint
from vopo.project.config import Settings
from vopo.project.grid import name_key
from vopo.project.numbers import is_missing, is_number
from vopo.project.sheet import Sheet, label_key
from vopo.project.subjects import subject_like_columns
from vopo.tables.denominators import is_same_gate
from vopo.tables.headers import describes_sample, is_clinical, names_cells, says_it_is_a_gate
from vopo.tables.layout import Layout
from vopo.tables.scales import header_scale, is_total

Texts = dict[str, list[str]]


@dataclass(frozen=True)
class SortedColumns:
    descriptive: Texts
    measured: Texts
    excluded: set[str]
    included: set[str]
    remarks: dict[str, list[str]]
    """The columns that are no variables, by the reason."""


def sort_columns(
    path: Path, layout: Layout, settings: Settings, sheet: Sheet | None, others: Iterable[Settings], *, is_joined: bool
) -> SortedColumns:
    """The arguments are those of `match_table`."""
    excluded = _listed_columns(layout, settings, "exclude")
    included = _listed_columns(layout, settings, "include") - excluded
    clinical = {name for name, cells in layout.columns.items() if is_clinical(name) and not _is_mostly_words(cells)}
    reserved = [name for each in [settings, *others] for name in _named_columns(each)]
    reserved += sheet.columns if sheet else []
    descriptive = _descriptive_columns(path, layout.columns, reserved, included | clinical if is_joined else included)
    measured = {name: cells for name, cells in layout.columns.items() if name not in descriptive}
    denominators = {name for name in measured if _is_named_denominator(name, settings)}
    unused = {name for name in excluded - denominators if header_scale(name) != "count"}
    measured = without(measured, unused)
    sums = _sums_of_shares(measured, included | denominators)
    measured = without(measured, sums)
    not_gates = [] if is_joined else _not_gates(measured, included | denominators)
    measured = without(measured, not_gates)
    remarks = {
        "Not variables, as they describe the samples": list(descriptive),
        "Not variables, as the config excludes them": sorted(excluded),
        "Not variables, as they don't say that they are gates and the others do (see `include`)": not_gates,
        "Not variables, as they add up percentages": sums,
    }
    return SortedColumns(descriptive, measured, excluded, included, remarks)


def check_listed_columns(layouts: Mapping[Path, Layout], settings: Settings) -> None:
    """Each name under `exclude` and `include` is a column of one of the analysis's tables."""
    columns = [name for layout in layouts.values() for name in [layout.name_header, *layout.columns]]
    known = set().union(*map(_spellings, columns))
    for key in ("exclude", "include"):
        if unknown := [name for name in settings.get(key, []) if name_key(name) not in known]:
            hint = nearest_hint(unknown[0], columns) or " Correct the name, or remove it."
            have = "has" if len(layouts) == 1 else "have"
            raise InputError(f'{key}: {listed(layouts)} {have} no column named "{listed(unknown)}".{hint}')


def _listed_columns(layout: Layout, settings: Settings, key: str) -> set[str]:
    wanted = set(map(name_key, settings.get(key, [])))
    return {name for name in layout.columns if wanted and _spellings(name) & wanted}


def _spellings(column: str) -> set[str]:
    """A gate's name stands for all of its statistics."""
    return {name_key(column), name_key(column.partition("|")[0])}


def _named_columns(settings: Settings) -> list[str]:
    single = [settings[key] for key in ("outcome", "event", "subject") if key in settings]
    return [
        *single,
        *(name for key in ("batch", "covariates", "harmless", "where", "baseline") for name in settings.get(key, [])),
    ]


def _descriptive_columns(path: Path, columns: Texts, reserved: list[str], included: set[str]) -> Texts:
    """`reserved` are the names that the sheet or an analysis uses, which are never variables."""
    first_values = {name: {"": cells[0]} for name, cells in columns.items()}
    subjects = subject_like_columns(Sheet(path, first_values, {}))
    reserved_keys = set(map(name_key, [*reserved, *subjects]))
    return {
        name: cells
        for name, cells in columns.items()
        if name_key(name) in reserved_keys
        or (name not in included and (describes_sample(name) or _is_mostly_words(cells)))
    }


def _is_mostly_words(cells: list[str]) -> bool:
    numeric = [is_number(cell) or cell[0] in "<>" for cell in cells if not is_missing(cell)]
    return 2 * sum(numeric) < len(numeric)


def _is_named_denominator(name: str, settings: Settings) -> bool:
    return "denominator" in settings and is_same_gate(name, settings["denominator"])


def _sums_of_shares(measured: Texts, vouched_for: set[str]) -> list[str]:
    """A spreadsheet's Total is no count of events where it has decimals and stands beside percentages."""
    if not any(header_scale(name) in ("percent", "fraction", "share") for name in measured):
        return []
    totals = [name for name in measured if name_key(name) in ("total", "sum") and name not in vouched_for]
    return [name for name in totals if any(re.search(r"[.,](?!\d{3}$|0+$)\d+$", cell) for cell in measured[name])]


def _not_gates(measured: Texts, vouched_for: set[str]) -> list[str]:
    """Where gates say that they are, the columns that don't. Signalling values often outnumber labelled gates."""
    candidates = {name: cells for name, cells in measured.items() if name not in vouched_for and not is_total(name)}
    silent = [name for name, cells in candidates.items() if not (says_it_is_a_gate(name) or has_percent_sign(cells))]
    labelled = len(candidates) - len(silent)
    is_the_custom = labelled > len(silent) or (labelled > 1 and not any(map(names_cells, silent)))
    if not is_the_custom or len(silent) > 5 * labelled:
        return []
    # Live and Live/T belong with Live/T/CD4.
    tops = {name.partition("/")[0] for name in candidates if name.count("/") > 1 and "|" not in name}
    return [name for name in silent if name.partition("/")[0] not in tops]


def has_percent_sign(cells: list[str]) -> bool:
    return any(cell.endswith("%") for cell in cells)


def without(columns: Texts, names: Iterable[str]) -> Texts:
    unwanted = set(names)
    return {name: cells for name, cells in columns.items() if name not in unwanted}


def copies_of_outcome(sheet: Sheet, settings: Settings, measured: Texts) -> list[str]:
    """Columns that are the outcome under another name, blanks aside: the same numbers, or a code for each class."""
    columns = filter(None, (sheet.find(settings.get(key, "")) for key in ("outcome", "event")))
    originals = [list(map(label_key, sheet.labels(column).values())) for column in columns]
    return [name for name, cells in measured.items() if any(_is_copy(cells, labels) for labels in originals)]


def _is_copy(cells: list[str], labels: list[str]) -> bool:
    code_of: dict[str, str] = {}
    compared = 0
    for cell, label in zip(cells, labels, strict=True):
        if not (is_missing(cell) or is_missing(label)):
            compared += 1
            if code_of.setdefault(label, label_key(cell)) != label_key(cell):
                return False
    is_one_to_one = 1 < len(set(code_of.values())) == len(code_of)
    return is_one_to_one and (2 * len(code_of) <= compared or all(label == code for label, code in code_of.items()))
