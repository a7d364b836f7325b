"""Finding the samples and the variables in an exported table, whichever way round it lies."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from vopo.errors import InputError, listed
from vopo.project.grid import Grid, name_key, read_grid
from vopo.project.numbers import is_missing, is_number

Lines = list[list[str]]

_MOST_TITLE_ROWS = 50
_FOOTERS = {"mean", "sd", "stdev", "median", "average", "sem", "cv", "total", "sum"}
_SAMPLE_HEADER = re.compile(r"(sample|specimen|(fcs)?file)(id|name)?:?|id|name")


@dataclass(frozen=True)
class Layout:
    """A table turned so that samples are rows, without its titles, footers and row numbers."""

    names: list[str]
    places: list[int]
    """Each sample's row as the user sees it, or its column."""
    name_header: str
    columns: dict[str, list[str]]
    turned: bool
    separator: str


def read_layout(path: Path, sample_of: Callable[[str], str | None] | None, outcome: str = "") -> Layout:
    """The sheet's names (`sample_of`) decide the orientation; without a sheet, the place of the outcome does."""
    grid = read_grid(path)
    rows = _aligned_rows(grid)
    if sample_of:
        turned = _best_match(rows, sample_of)[0] > _best_match(_turn(rows), sample_of)[0]
    else:
        turned = _names_run_down(rows, outcome)
    lines = _turn([row for row in rows if any(row[1:])]) if turned else rows
    numbers = list(range(1, len(lines) + 1)) if turned else grid.lines
    start, place = _locate_by_sheet(path, lines, sample_of) if sample_of else _locate_alone(lines)
    if place is None:
        place, lines = 0, [[f"row {number}", *line] for number, line in zip(numbers, lines, strict=True)]
    header = lines[start]
    body = {
        number: line
        for number, line in zip(numbers[start + 1 :], lines[start + 1 :], strict=True)
        if line[1:] != header[1:] and not _is_footer(line[place], sample_of)
    }
    if not body:
        raise InputError(f"{path} has names but no values. Export the table again.")
    columns = _named_columns(path, header, list(body.values()), place)
    return Layout([line[place] for line in body.values()], list(body), header[place], columns, turned, grid.separator)


def _aligned_rows(grid: Grid) -> Lines:
    """R writes no header over its row names, so that its first row is one cell short."""
    if set(grid.widths[1:]) == {grid.widths[0] + 1} and grid.widths[0] > 1:
        return [["", *grid.rows[0][:-1]], *grid.rows[1:]]
    return grid.rows


def _turn(lines: Lines) -> Lines:
    return [list(line) for line in zip(*lines, strict=True)]


def _best_match(lines: Lines, sample_of: Callable[[str], str | None]) -> tuple[float, int]:
    """How many samples the best of the first lines names, and its place. Row numbers yield to real names."""
    counts = [
        len({sample_of(cell) for cell in line} - {None}) * (0.75 if _counts_rows(line[1:]) and not line[0] else 1)
        for line in lines[:_MOST_TITLE_ROWS]
    ]
    return max(counts), counts.index(max(counts))


def _names_run_down(rows: Lines, outcome: str) -> bool:
    for row in rows:
        keys = [name_key(cell) for cell in row]
        if outcome and name_key(outcome) in keys:
            column = [other[keys.index(name_key(outcome))] for other in rows]
            return _words(column) / len(column) > _words(row) / len(row)
    return any(row[-1].lower().endswith(".fcs") for row in rows[:1])


def _locate_by_sheet(path: Path, lines: Lines, sample_of: Callable[[str], str | None]) -> tuple[int, int]:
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
    start = _header_line(lines[:_MOST_TITLE_ROWS])
    columns = _turn(lines[start:])

    def likeness(column: list[str]) -> tuple[bool, ...]:
        names = [name for name in column[1:] if name]
        distinct = len(set(names)) == len(names) > len(column) / 2 - 1
        signs = bool(_SAMPLE_HEADER.fullmatch(name_key(column[0]))), 2 * _words(names) > len(names), not column[0]
        return signs if distinct else ()

    best = max(columns, key=likeness)
    # a name that is repeated under a sample's header is a slip, which is reported later
    headed = (place for place, column in enumerate(columns) if _SAMPLE_HEADER.fullmatch(name_key(column[0])))
    return start, columns.index(best) if any(likeness(best)) else next(headed, None)


def _header_line(lines: Lines) -> int:
    return lines.index(max(lines, key=lambda line: (_words(line[1:]), sum(map(bool, line[1:])))))


def _named_columns(path: Path, header: list[str], body: Lines, names: int) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for place, (title, cells) in enumerate(zip(header, _turn(body), strict=True)):
        if place == names or (place < 2 and _counts_rows(cells)) or not (title or any(cells)):
            continue
        if not title and place > names:
            name, cell = next((line[names], line[place]) for line in body if line[place])
            raise InputError(
                f'{path}: the value "{cell}" of {name} belongs to no named variable.\n'
                "Name every variable, and put quotes around any text that holds the file's separator."
            )
        if title and columns.setdefault(title, cells) != cells:
            raise InputError(f'{path}: two different variables are named "{title}". Rename one.')
    return columns


def _is_footer(name: str, sample_of: Callable[[str], str | None] | None) -> bool:
    return name_key(name) in _FOOTERS and not (sample_of and sample_of(name))


def _counts_rows(cells: Sequence[str]) -> bool:
    return len(cells) > 2 and any(
        all(cell == str(number) for number, cell in enumerate(cells, start)) for start in (0, 1)
    )


def _words(cells: Sequence[str]) -> int:
    """How many different texts there are, apart from numbers."""
    return sum(not (is_number(cell) or is_missing(cell)) for cell in set(cells))
