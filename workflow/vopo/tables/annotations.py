"""Matching a table's rows to the sheet, and telling what is known of a sample from what was measured in it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np

from vopo.errors import InputError, listed, nearest_hint
from vopo.project.config import Settings
from vopo.project.grid import Grid, name_key, read_grids
from vopo.project.numbers import decimal_mark, is_missing, is_number, parse_number
from vopo.project.sheet import Sheet, file_folders, file_stem, label_key, names_of_files, without_suffix
from vopo.project.subjects import subject_like_columns
from vopo.tables.denominators import is_same_gate
from vopo.tables.headers import describes_sample, is_clinical, names_cells, says_it_is_a_gate
from vopo.tables.keys import with_names
from vopo.tables.layout import Layout, SampleFinder, wide_layout
from vopo.tables.long import spread_long_table
from vopo.tables.scales import Columns, header_scale, is_total
from vopo.workspaces.memo import Memo
from vopo.workspaces.table import workspace_layout
from vopo.workspaces.workspace import is_workspace

MOST_VARIABLES = 10_000
_MOST_CODES = 4

Texts = dict[str, list[str]]


@dataclass(frozen=True)
class Matched:
    """The samples that have values, in order of name."""

    path: Path
    layout: Layout
    sheet: Sheet
    """The sheet's rows for them, completed with the table's descriptive columns."""
    measured: Texts
    excluded: set[str]
    """Measured columns that are no variables, but that other counts may be out of."""
    included: set[str]
    """Measured columns that the user vouches for."""
    codes: dict[str, dict[str, str]]
    """By sample, the columns of just a few numbers, variables or not. One may be an event or a batch."""
    notes: list[str]
    is_joined: bool = False
    """Whether it is one of `with_tables`, which may hold anything that was measured and need not have every row."""

    @cached_property
    def numbers(self) -> Columns:
        """The measured columns that are not empty, with NaN for what is missing."""
        texts = dict.fromkeys(cell for cells in self.measured.values() for cell in cells)
        mark = decimal_mark(texts, str(self.path), self.layout.separator)
        parsed = {text: parse_number(text, mark) for text in texts}
        if None in parsed.values():
            strays = [
                f'"{cell}" ({sample}, {name})'
                for name, cells in self.measured.items()
                for sample, cell in zip(self.sheet.lines, cells, strict=True)
                if parsed[cell] is None
            ]
            raise InputError(f"{self.path}: not a number: {listed(strays, 3)}.\nCorrect it, or leave the cell blank.")
        columns = {name: np.array([parsed[cell] for cell in cells]) for name, cells in self.measured.items()}
        return {name: column for name, column in columns.items() if np.isfinite(column).any()}

    @cached_property
    def with_percent_signs(self) -> set[str]:
        return {name for name, cells in self.measured.items() if _has_percent_sign(cells)}


def match_table(
    path: Path,
    settings: Settings,
    sheet: Sheet | None,
    others: Iterable[Settings] = (),
    project: Path | None = None,
    *,
    key: Sequence[str] = (),
    is_joined: bool = False,
) -> Matched:
    """`others` are the project's other analyses, whose outcomes are no variables of this one either.

    `project` is the folder that remembers what was found in a workspace. `key` has the columns that together name a
    row of the sheet, if there are several.
    """
    sample_of = sample_finder(sheet) if sheet else None
    if is_workspace(path):
        layout = workspace_layout(path, sheet, sample_of, Memo(project))
    else:
        grid = _choose_grid(path, sample_of, partial(with_names, sheet=sheet, key=key) if sheet else None)
        layout = _read_layout(path, grid, settings, sample_of)
    if not (is_joined or settings.get("with_tables")):  # those are checked together
        check_listed_columns({path: layout}, settings)
    excluded = _listed_columns(layout, settings, "exclude")
    included = _listed_columns(layout, settings, "include") - excluded
    clinical = {name for name, cells in layout.columns.items() if is_clinical(name) and not _is_mostly_words(cells)}
    reserved = [name for each in [settings, *others] for name in _named_columns(each)]
    reserved += sheet.columns if sheet else []
    descriptive = _descriptive_columns(path, layout.columns, reserved, included | clinical if is_joined else included)
    measured = {name: cells for name, cells in layout.columns.items() if name not in descriptive}
    denominators = {name for name in measured if _is_named_denominator(name, settings)}
    unused = {name for name in excluded - denominators if header_scale(name) != "count"}
    measured = _without(measured, unused)
    sums = _sums_of_shares(measured, included | denominators)
    measured = _without(measured, sums)
    not_gates = [] if is_joined else _not_gates(measured, included | denominators)
    measured = _without(measured, not_gates)
    if len(measured) - len(set(layout.parents.values()) - layout.parents.keys()) > MOST_VARIABLES:
        raise InputError(f"{path} has {len(measured)} variables, and the limit is {MOST_VARIABLES}.")

    filled = [row for row in range(len(layout.names)) if not all(is_missing(c[row]) for c in measured.values())]
    if not filled:
        raise InputError(f"{path} has no numbers to analyse. Is it the table of gated populations?")
    samples = list(map(sample_of, layout.names)) if sample_of else _own_names(layout.names)
    rows = _rows_by_sample(path, samples, filled)
    joined = _join(path, sheet, rows, layout, descriptive)
    measured = {name: [cells[row] for row in rows.values()] for name, cells in measured.items()}
    copies = _copies_of_outcome(joined, settings, measured)

    empty_rows = sorted(set(range(len(layout.names))).difference(filled))
    strangers = [layout.names[row] for row in filled if not samples[row]]
    absent = _absent(path, sheet, settings, samples, strangers) if sheet and not is_joined else []
    lacking = sorted(set(sheet.samples).difference(samples)) if sheet and is_joined and strangers else []
    remarks = {
        "Left out, as they hold no values": [layout.names[row] for row in empty_rows],
        "Left out, as the sheet doesn't have them": strangers,
        "Left out, as only the sheet has them": absent,
        "In the sheet, but not in the table": lacking,
        "Not variables, as they describe the samples": list(descriptive),
        "Not variables, as the config excludes them": sorted(excluded),
        "Not variables, as they don't say that they are gates and the others do (see `include`)": not_gates,
        "Not variables, as they add up percentages": sums,
        "Not variables, as they repeat the outcome": copies,
    }
    return Matched(
        path=path,
        layout=layout,
        sheet=joined,
        measured=_without(measured, copies),
        excluded=excluded,
        included=included,
        codes={
            name: {sample: cells[row] for sample, row in rows.items()}
            for name, cells in _without(layout.columns, descriptive).items()
            if len(set(cells)) <= _MOST_CODES
        },
        notes=layout.notes + [f"{remark}: {listed(names, 12)}." for remark, names in remarks.items() if names],
        is_joined=is_joined,
    )


def match_columns(path: Path, layout: Layout, spellings: Mapping[str, str], sheet: Sheet | None) -> Matched:
    """Where it is known which columns were measured. `spellings` has the layout's name for each."""
    measured = {name: layout.columns[spelling] for name, spelling in spellings.items()}
    filled = [row for row in range(len(layout.names)) if not all(is_missing(c[row]) for c in measured.values())]
    if not filled:
        raise InputError(f"{path} has no values for {listed(measured, 3)}. Is it the table you meant?")
    samples = list(map(sample_finder(sheet), layout.names)) if sheet else _own_names(layout.names)
    rows = _rows_by_sample(path, samples, filled)
    remarks = {
        "they hold no values": [layout.names[row] for row in sorted(set(range(len(samples))).difference(filled))],
        "the sheet doesn't have them": [layout.names[row] for row in filled if not samples[row]],
    }
    return Matched(
        path=path,
        layout=layout,
        sheet=_join(path, sheet, rows, layout, _without(layout.columns, spellings.values())),
        measured={name: [cells[row] for row in rows.values()] for name, cells in measured.items()},
        excluded=set(),
        included=set(),
        codes={},
        notes=[f"Left out of {path}, as {why}: {listed(names, 12)}." for why, names in remarks.items() if names],
    )


def _read_layout(path: Path, grid: Grid, settings: Settings, sample_of: SampleFinder | None) -> Layout:
    long = spread_long_table(path, grid, sample_of, want_counts="denominator" in settings)
    return long or wide_layout(path, grid, sample_of, settings.get("outcome", ""))


def _choose_grid(path: Path, sample_of: SampleFinder | None, name_rows: Callable[[Grid], Grid] | None) -> Grid:
    """A workbook may begin with a page of notes."""
    passed_over = []
    for grid in map(name_rows, read_grids(path)) if name_rows else read_grids(path):
        is_table = len(grid.rows) > 1 and len(grid.rows[0]) > 1
        if is_table and (not sample_of or any(sample_of(cell) for row in grid.rows for cell in row)):
            return grid
        passed_over.append(grid)
    return passed_over[0]


def sample_finder(sheet: Sheet) -> SampleFinder:
    """A table may name a sample by its name or its file, with or without the extension and the folders."""
    spellings = [sheet.columns["sample"], sheet.columns.get("file", {})]
    exact = {name: sample for column in reversed(spellings) for sample, name in column.items() if name}
    pairs = {(label_key(file_stem(name)), sample) for name, sample in exact.items()}
    owners = Counter(key for key, _ in pairs)
    loose = {key: sample for key, sample in pairs if owners[key] == 1}

    @cache
    def sample_of(name: str) -> str | None:
        stem = file_stem(name)
        forms = [name, without_suffix(name), *(f"{folder}/{stem}" for folder in file_folders(name))]
        return next((exact[form] for form in forms if form in exact), None) or loose.get(label_key(stem))

    return sample_of


def _own_names(names: list[str]) -> list[str | None]:
    """Without a sheet, a sample is named as in the table; but a file's path is shortened."""
    by_file = names_of_files(names)
    return [short if _is_file(name) else name for name, short in zip(names, by_file, strict=True)]


def _is_file(name: str) -> bool:
    return without_suffix(name) != name or name.startswith(("/", "~/", "\\")) or name[1:3] in (":/", ":\\")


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
    silent = [name for name, cells in candidates.items() if not (says_it_is_a_gate(name) or _has_percent_sign(cells))]
    labelled = len(candidates) - len(silent)
    is_the_custom = labelled > len(silent) or (labelled > 1 and not any(map(names_cells, silent)))
    if not is_the_custom or len(silent) > 5 * labelled:
        return []
    # Live and Live/T belong with Live/T/CD4.
    tops = {name.partition("/")[0] for name in candidates if name.count("/") > 1 and "|" not in name}
    return [name for name in silent if name.partition("/")[0] not in tops]


def _has_percent_sign(cells: list[str]) -> bool:
    return any(cell.endswith("%") for cell in cells)


def _without(columns: Texts, names: Iterable[str]) -> Texts:
    unwanted = set(names)
    return {name: cells for name, cells in columns.items() if name not in unwanted}


def _rows_by_sample(path: Path, samples: list[str | None], filled: list[int]) -> dict[str, int]:
    named = sorted((sample, row) for row in filled if (sample := samples[row]))
    if repeated := [sample for sample, count in Counter(sample for sample, _ in named).items() if count > 1]:
        raise InputError(
            f"{path} has the sample {listed(repeated)} more than once.\nIf these are different samples, give each "
            "its own name. If there is a row per sample and gate, head the column of gates `population`."
        )
    if not named:
        raise InputError(f"{path} has no values for any of the sheet's samples. Is it the table you meant?")
    return dict(named)


def _join(path: Path, sheet: Sheet | None, rows: dict[str, int], layout: Layout, descriptive: Texts) -> Sheet:
    extra = dict(descriptive)
    if layout.name_header:
        extra[layout.name_header] = layout.names
    own = {name: {sample: cells[row] for sample, row in rows.items()} for name, cells in extra.items()}
    if not sheet:
        lines = {sample: layout.places[row] for sample, row in rows.items()}
        return Sheet(path, own | {"sample": {sample: sample for sample in rows}}, lines, layout.separator)
    columns = {name: {sample: texts[sample] for sample in rows} for name, texts in sheet.columns.items()}
    columns |= {name: texts for name, texts in own.items() if not sheet.find(name)}
    return Sheet(sheet.path, columns, {sample: sheet.lines[sample] for sample in rows}, sheet.separator)


def _copies_of_outcome(sheet: Sheet, settings: Settings, measured: Texts) -> list[str]:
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


def _absent(path: Path, sheet: Sheet, settings: Settings, found: list[str | None], strangers: list[str]) -> list[str]:
    """The sheet's samples that the analysis wants and the table lacks. Beside strangers, they suggest a slip."""
    conditions = {name: values for name, values in settings.get("where", {}).items() if sheet.find(name)}
    outcomes = sheet.columns[sheet.find(settings.get("outcome", "")) or "sample"]
    present = set(found)
    absent = [sample for sample in sheet.matching(conditions, "where") if outcomes[sample] and sample not in present]
    if absent and strangers:
        raise InputError(
            f"{sheet.place(absent)}: {listed(absent)} is not in {path}, which has {listed(strangers)} that the sheet "
            f"lacks.{nearest_hint(absent[0], strangers)}\n"
            "Spell each name alike in both, or blank the outcome of a sample that was not gated."
        )
    return absent
