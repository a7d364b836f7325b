"""Finding the samples and the variables in an exported table, whichever way round it lies."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from vopo.errors import InputError, listed
from vopo.project.grid import MOST_TITLE_ROWS, Grid, name_key
from vopo.project.numbers import is_missing, is_number
from vopo.tables.summary_rows import is_summary_name, summary_rows

Lines = list[list[str]]
SampleFinder = Callable[[str], str | None]
"""The sheet's sample that a text names, if any."""

SAMPLE_HEADER = re.compile(r"(sample|specimen|(fcs)?file)(id|name)?:?|id|name")


@dataclass(frozen=True)
class Layout:
    """A table turned so that samples are rows, without its titles, summaries and row numbers."""

    names: list[str]
    places: list[int]
    """Each sample's row as the user sees it, or its column."""
    name_header: str
    columns: dict[str, list[str]]
    separator: str
    notes: list[str]
    parents: dict[str, str] = field(default_factory=dict)
    """The column that each count is out of, where the table itself says."""
    is_long: bool = False
    """Whether the file has a row per sample and gate."""


def wide_layout(path: Path, grid: Grid, sample_of: SampleFinder | None, outcome: str) -> Layout:
    """The sheet's names decide the orientation; without a sheet, the place of the outcome does."""
    rows = aligned_rows(grid)
    if len(rows) == 1:
        raise InputError(f"{path} has names but no values. Export the table again.")
    if sample_of:
        across = _best_match(rows, sample_of)
        down = _best_match(_turn(rows), sample_of)
        # a lone sample is found either way, but in the first row it can only head a column
        turned = across.samples > down.samples or (across.samples == down.samples == 1 and across.place == 0)
    else:
        turned = _names_run_down(rows, outcome)
    lines = _turn(_with_labels_first([row for row in rows if any(row[1:])])) if turned else rows
    numbers = list(range(1, len(lines) + 1)) if turned else grid.lines
    start, place = _locate_by_sheet(path, lines, sample_of) if sample_of else _locate_alone(lines)
    if place is None:
        place = 0
        lines = [[f"row {number}", *line] for number, line in zip(numbers, lines, strict=True)]
    header = lines[start]
    below = [row for row in range(start + 1, len(lines)) if lines[row][1:] != header[1:]]  # pasted tables repeat it
    summaries = summary_rows([lines[row] for row in below], place, lambda name: bool(sample_of and sample_of(name)))
    body = [row for position, row in enumerate(below) if position not in summaries]
    if not body:
        raise InputError(f"{path} has names but no values. Export the table again.")
    notes = [f"Samples are its {'columns' if turned else 'rows'}."]
    if summaries:
        names = dict.fromkeys(lines[below[position]][place] for position in sorted(summaries))
        notes.append(f"Left out, as they summarise the samples: {listed(names)}.")
    return Layout(
        names=[lines[row][place] for row in body],
        places=[numbers[row] for row in body],
        name_header=header[place],
        columns=_named_columns(path, header, {numbers[row]: lines[row] for row in body}, place),
        separator=grid.separator,
        notes=notes,
    )


def aligned_rows(grid: Grid) -> Lines:
    """R writes no header over its row names, so that its first row is one cell short."""
    if set(grid.widths[1:]) == {grid.widths[0] + 1} and grid.widths[0] > 1:
        return [["", *grid.rows[0][:-1]], *grid.rows[1:]]
    return grid.rows


def _turn(lines: Lines) -> Lines:
    return [list(line) for line in zip(*lines, strict=True)]


def _with_labels_first(rows: Lines) -> Lines:
    """Where samples are columns, the variables' names may stand after them."""
    first = [row[0] for row in rows[1:]]
    last = [row[-1] for row in rows[1:]]
    if 2 * _words(first) < len(first) < 2 * _words(last):
        return [[row[-1], *row[:-1]] for row in rows]
    return rows


class _Match(NamedTuple):
    samples: float
    place: int


def _best_match(lines: Lines, sample_of: SampleFinder) -> _Match:
    """The one of the first lines that names the most samples. Row numbers yield to real names."""
    counts = [
        len(set(map(sample_of, line)) - {None}) * (0.75 if is_row_numbers(line[1:]) and not line[0] else 1)
        for line in lines[:MOST_TITLE_ROWS]
    ]
    return _Match(max(counts), counts.index(max(counts)))


def _names_run_down(rows: Lines, outcome: str) -> bool:
    for row in rows:
        keys = [name_key(cell) for cell in row]
        if outcome and name_key(outcome) in keys:
            column = [other[keys.index(name_key(outcome))] for other in rows]
            return _words(column) / len(column) > _words(row) / len(row)
    return any(row[-1].lower().endswith(".fcs") for row in rows[:1])


def _locate_by_sheet(path: Path, lines: Lines, sample_of: SampleFinder) -> tuple[int, int]:
    """The header's line, and the place of the samples' names in each line."""
    matches, place = _best_match(_turn(lines), sample_of)
    if not matches:
        raise InputError(
            f"{path} names none of the sheet's samples. Its rows begin {listed(line[0] for line in lines[1:4])}, "
            f"and its columns {listed(lines[0][1:4])}.\nUse the table's names in the sheet's sample or file column."
        )
    first = next(number for number, line in enumerate(lines) if sample_of(line[place]))
    if first == 0:
        raise InputError(f"{path} does not name its variables. Add their names before the first sample.")
    return _header_line(lines[:first]), place


def _locate_alone(lines: Lines) -> tuple[int, int | None]:
    """The samples' names are all different, and are headed as names, or are words, or have no header."""
    start = _header_line(lines[:MOST_TITLE_ROWS])
    columns = _turn(lines[start:])

    def likeness(column: list[str]) -> tuple[bool, ...]:
        names = [name for name in column[1:] if name]
        plain = [name for name in names if not is_summary_name(name)]
        distinct = len(set(plain)) == len(plain) and len(names) > len(column) / 2 - 1
        signs = bool(SAMPLE_HEADER.fullmatch(name_key(column[0]))), 2 * _words(names) > len(names), not column[0]
        return signs if distinct else ()

    best = max(columns, key=likeness)
    # a name that is repeated under a sample's header is a slip, which is reported later
    headed = (place for place, column in enumerate(columns) if SAMPLE_HEADER.fullmatch(name_key(column[0])))
    return start, columns.index(best) if any(likeness(best)) else next(headed, None)


def _header_line(lines: Lines) -> int:
    return lines.index(max(lines, key=lambda line: (_words(line[1:]), sum(map(bool, line[1:])))))


def _named_columns(path: Path, header: list[str], body: dict[int, list[str]], names: int) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for place, (title, cells) in enumerate(zip(header, _turn(list(body.values())), strict=True)):
        if place == names or (place < 2 and is_row_numbers(cells)) or not (title or any(cells)):
            continue
        if not title and place > names:
            number, line = next((number, line) for number, line in body.items() if line[place])
            owner = line[names] or f"row {number}"
            raise InputError(
                f'{path}: the value "{line[place]}" of {owner} belongs to no named variable.\n'
                "Delete it if it is a stray. Otherwise name every variable, and quote text that holds the separator."
            )
        if title and columns.setdefault(title, cells) != cells:
            raise InputError(f'{path}: two different variables are named "{title}". Rename one.')
    return columns


def is_row_numbers(cells: Sequence[str]) -> bool:
    return len(cells) > 2 and any(
        all(cell == str(number) for number, cell in enumerate(cells, start)) for start in (0, 1)
    )


def _words(cells: Sequence[str]) -> int:
    """How many different texts there are, apart from numbers."""
    return sum(not (is_number(cell) or is_missing(cell)) for cell in set(cells))
