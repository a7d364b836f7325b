"""Matching a table's rows to the sheet."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np

from vopo.errors import InputError, listed, nearest_hint
from vopo.project.config import Settings
from vopo.project.grid import Grid, read_grids
from vopo.project.numbers import decimal_mark, is_missing, parse_number
from vopo.project.sheet import Sheet, file_folders, file_stem, label_key, names_of_files, without_suffix
from vopo.tables.columns import Texts, check_listed_columns, copies_of_outcome, has_percent_sign, sort_columns, without
from vopo.tables.keys import with_names
from vopo.tables.layout import Layout, SampleFinder, wide_layout
from vopo.tables.long import spread_long_table
from vopo.tables.scales import Columns
from vopo.workspaces.memo import Memo
from vopo.workspaces.table import workspace_layout
from vopo.workspaces.workspace import is_workspace

MOST_VARIABLES = 10_000
_MOST_CODES = 4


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
        return {name for name, cells in self.measured.items() if has_percent_sign(cells)}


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
    columns = sort_columns(path, layout, settings, sheet, others, is_joined=is_joined)
    measured = columns.measured
    if len(measured) - len(set(layout.parents.values()) - layout.parents.keys()) > MOST_VARIABLES:
        raise InputError(f"{path} has {len(measured)} variables, and the limit is {MOST_VARIABLES}.")

    filled, empty = _rows_with_and_without_values(layout, measured)
    if not filled:
        raise InputError(f"{path} has no numbers to analyse. Is it the table of gated populations?")
    samples = list(map(sample_of, layout.names)) if sample_of else _own_names(layout.names)
    rows = _rows_by_sample(path, samples, filled)
    joined = _join(path, sheet, rows, layout, columns.descriptive)
    measured = {name: [cells[row] for row in rows.values()] for name, cells in measured.items()}
    copies = copies_of_outcome(joined, settings, measured)

    strangers = [layout.names[row] for row in filled if not samples[row]]
    absent = _absent(path, sheet, settings, samples, strangers) if sheet and not is_joined else []
    lacking = sorted(set(sheet.samples).difference(samples)) if sheet and is_joined and strangers else []
    remarks = {
        "Left out, as they hold no values": [layout.names[row] for row in empty],
        "Left out, as the sheet doesn't have them": strangers,
        "Left out, as only the sheet has them": absent,
        "In the sheet, but not in the table": lacking,
        **columns.remarks,
        "Not variables, as they repeat the outcome": copies,
    }
    return Matched(
        path=path,
        layout=layout,
        sheet=joined,
        measured=without(measured, copies),
        excluded=columns.excluded,
        included=columns.included,
        codes={
            name: {sample: cells[row] for sample, row in rows.items()}
            for name, cells in without(layout.columns, columns.descriptive).items()
            if len(set(cells)) <= _MOST_CODES
        },
        notes=layout.notes + [f"{remark}: {listed(names, 12)}." for remark, names in remarks.items() if names],
        is_joined=is_joined,
    )


def match_columns(path: Path, layout: Layout, spellings: Mapping[str, str], sheet: Sheet | None) -> Matched:
    """Where it is known which columns were measured. `spellings` has the layout's name for each."""
    measured = {name: layout.columns[spelling] for name, spelling in spellings.items()}
    filled, empty = _rows_with_and_without_values(layout, measured)
    if not filled:
        raise InputError(f"{path} has no values for {listed(measured, 3)}. Is it the table you meant?")
    samples = list(map(sample_finder(sheet), layout.names)) if sheet else _own_names(layout.names)
    rows = _rows_by_sample(path, samples, filled)
    remarks = {
        "they hold no values": [layout.names[row] for row in empty],
        "the sheet doesn't have them": [layout.names[row] for row in filled if not samples[row]],
    }
    return Matched(
        path=path,
        layout=layout,
        sheet=_join(path, sheet, rows, layout, without(layout.columns, spellings.values())),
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


def _rows_with_and_without_values(layout: Layout, measured: Texts) -> tuple[list[int], list[int]]:
    rows = range(len(layout.names))
    is_empty = [all(is_missing(cells[row]) for cells in measured.values()) for row in rows]
    return [row for row in rows if not is_empty[row]], [row for row in rows if is_empty[row]]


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
