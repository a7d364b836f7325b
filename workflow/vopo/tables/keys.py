"""Which of the sheet's columns a table names its rows by: the sample, the subject, or the subject and the visit."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from vopo.project.grid import MOST_TITLE_ROWS, Grid, name_key, read_grids
from vopo.project.joining import combined_labels, group_by, merged_sheet
from vopo.project.outcome import is_mostly_numbers
from vopo.project.sheet import Sheet, file_stem, label_key
from vopo.tables.layout import aligned_rows
from vopo.workspaces.workspace import is_workspace

BY_SAMPLE = ["sample"]


def choose_key(path: Path, sheet: Sheet, subject: str, specimen: Sequence[str]) -> list[str]:
    """The first that names the most of the table's rows. The sheet need not have the column `subject`."""
    if is_workspace(path):
        return BY_SAMPLE
    subject = sheet.find(subject) or ""
    grids = list(read_grids(path))
    headed = list(dict.fromkeys(column for grid in grids for column in _header(grid, sheet)[1]))
    within = [column for column in headed if subject and _varies_within(sheet, column, subject)]
    keys = [
        BY_SAMPLE,
        [subject],
        list(map(sheet.column, specimen)),
        *([column] for column in headed if _is_identifier(sheet, column, subject)),
    ]
    if subject in headed:
        keys[3:3] = [*([subject, column] for column in within), [subject, *within]]
    keys = [key for key in keys if key and all(key)]
    return max(keys, key=lambda key: max(_rows_named(grid, sheet, key, headed) for grid in grids))


def keyed_sheet(sheet: Sheet, key: list[str]) -> Sheet:
    """With a row for each value of the key."""
    if key == BY_SAMPLE:
        return sheet
    names = combined_labels(sheet, key)
    return merged_sheet(sheet, group_by([sample for sample in sheet.samples if names[sample]], names))


def with_names(grid: Grid, sheet: Sheet, key: Sequence[str]) -> Grid:
    """Where the table has a column for each part of the key, it gets a first one that holds them together."""
    start, places = _header(grid, sheet)
    if len(key) < 2 or not places.keys() >= set(key):
        return grid
    rows = aligned_rows(grid)
    names = [", ".join(filter(None, (row[places[column]] for column in key))) for row in rows]
    named = [["sample" if row == rows[start] else name, *row] for name, row in zip(names, rows, strict=True)]
    return replace(grid, rows=named[start:], lines=grid.lines[start:], widths=[len(row) for row in named[start:]])


def _header(grid: Grid, sheet: Sheet) -> tuple[int, dict[str, int]]:
    """The row that names the most of the sheet's columns, and their places in it."""
    known = {name_key(column): column for column in sheet.columns if column not in ("sample", "file")}
    found = [
        {known[name_key(cell)]: place for place, cell in enumerate(row) if name_key(cell) in known}
        for row in aligned_rows(grid)[:MOST_TITLE_ROWS]
    ]
    return max(enumerate(found), key=lambda pair: len(pair[1]))


def _is_identifier(sheet: Sheet, column: str, subject: str) -> bool:
    """An age or an outcome may be different for everyone too, and must not stand in for names that fail to match."""
    is_name = name_key(column).endswith("id") or not is_mostly_numbers(list(sheet.columns[column].values()))
    return is_name and not (subject and _varies_within(sheet, subject, column))


def _varies_within(sheet: Sheet, column: str, other: str) -> bool:
    """Whether samples that share a value of the other column differ in this one."""
    labels = sheet.labels(column)
    pairs = {(label, labels[sample]) for sample, label in sheet.labels(other).items() if label}
    return len(pairs) > len(dict(pairs))


def _rows_named(grid: Grid, sheet: Sheet, key: list[str], headed: list[str]) -> tuple[int, bool]:
    """Numbers may be subjects' names by chance, so of two keys the one that the table has a header for wins."""
    names = [
        *combined_labels(sheet, key).values(),
        *(sheet.columns.get("file", {}).values() if key == BY_SAMPLE else []),
    ]
    wanted = {label_key(file_stem(name)) for name in names if name}
    rows = with_names(grid, sheet, key).rows
    lines = [*rows[:MOST_TITLE_ROWS], *list(zip(*rows, strict=True))[:MOST_TITLE_ROWS]]
    found = max((wanted.intersection(label_key(file_stem(cell)) for cell in line) for line in lines), key=len)
    is_chance = all(name.isdigit() for name in found) and not set(key) <= set(headed) and key != BY_SAMPLE
    return len(found), not is_chance
