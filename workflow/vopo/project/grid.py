"""Tables as people save them (TSV, CSV or Excel), read as text so that no label is taken for a number."""

import csv
import io
import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from pathlib import Path

from vopo.errors import InputError, listed
from vopo.files import write_table
from vopo.project import workbook
from vopo.text import text_encoding

MOST_MEGABYTES = 200
MOST_CELLS = 25_000_000
MOST_TITLE_ROWS = 50
_SEPARATORS = "\t;,|"
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\x1a]")
_FORMULA_GUARDS = ("'=", "'@", "'+", "'-")


@dataclass(frozen=True)
class Grid:
    """A rectangle of stripped texts, without blank rows or columns."""

    rows: list[list[str]]
    lines: list[int]
    """Each row's number as the user sees it."""
    widths: list[int]
    """How many of the columns each row reached before it was padded."""
    separator: str
    """Empty for a workbook."""


@dataclass(frozen=True)
class Records:
    """The rows below a header, by column name."""

    columns: list[str]
    rows: list[dict[str, str]]
    lines: list[int]
    separator: str


def name_key(name: str) -> str:
    """What a column's name has in common with its other spellings: `Sample ID`, `sample_id`, `sample.id`."""
    return re.sub(r"[\s_.]", "", unicodedata.normalize("NFKC", name)).casefold()


def read_text(path: Path, most_megabytes: int = MOST_MEGABYTES) -> str:
    content = _read_bytes(path, most_megabytes)
    encoding = text_encoding(content)
    if encoding is None:
        raise InputError(f"{path} is not text that can be read. Save it again as UTF-8 text, or a table as xlsx.")
    return content.decode(encoding, errors="replace")


def without_code_fence(text: str) -> str:
    """Text copied from a web page may keep Markdown's fence. Its lines are left blank, so that numbers still hold."""
    return re.sub(r"(?m)^```\w*(?=\r?$)", "", text) if text.lstrip().startswith("```") else text


def read_grid(path: Path) -> Grid:
    """The file's table; of a workbook, its first sheet that is not empty."""
    return next(read_grids(path))


def read_records(path: Path, known: Iterable[str]) -> Records:
    """The table whose header, below any title rows, holds most of the `known` names. Those get the known spelling."""
    spelling = {name_key(name): name for name in known}

    def likeness(row: list[str]) -> tuple[int, bool]:
        return len(spelling.keys() & set(map(name_key, row))), sum(map(bool, row)) > max(1, len(row) / 2)

    starts = [(grid, start) for grid in read_grids(path) for start in range(len(grid.rows))[:MOST_TITLE_ROWS]]
    grid, start = max(starts, key=lambda place: likeness(place[0].rows[place[1]]))
    header = grid.rows[start]
    body = grid.rows[start + 1 :]
    lines = grid.lines[start + 1 :]
    if overlong := [line for line, row in zip(lines, body, strict=True) if any(row[grid.widths[start] :])]:
        raise InputError(
            f"{path}, row {listed(overlong)}: there are more cells than the header (row {grid.lines[start]}) has.\n"
            f"Give every column a name, and put quotes around any text that holds a {grid.separator!r}."
        )
    columns = {
        place: spelling.get(name_key(name), name or f"column {place + 1}")
        for place, name in enumerate(header)
        if name or any(row[place] for row in body)
    }
    if repeated := [name for name, count in Counter(columns.values()).items() if count > 1]:
        raise InputError(f"{path}: more than one column is named {listed(repeated)}. Rename all but one.")
    kept = {line: row for line, row in zip(lines, body, strict=True) if row != header}  # pasted tables repeat it
    rows = [{name: row[place] for place, name in columns.items()} for row in kept.values()]
    return Records(list(columns.values()), rows, list(kept), grid.separator)


def write_records(path: Path, columns: list[str], rows: list[dict[str, str]]) -> None:
    import pandas as pd

    write_table(path, pd.DataFrame(rows, columns=columns))


def _read_bytes(path: Path, most_megabytes: int = MOST_MEGABYTES) -> bytes:
    try:
        if path.stat().st_size > most_megabytes * 2**20:
            raise InputError(f"{path} is larger than the limit of {most_megabytes} MB. Is it the file you meant?")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check its path.") from None


def read_grids(path: Path) -> Iterator[Grid]:
    """The file's tables that are not empty, of which there is at least one."""
    grids: Iterable[Grid]
    if path.suffix.lower() in workbook.SUFFIXES:
        grids = (_tidy(path, rows, "") for rows in workbook.read_workbook(path, _read_bytes(path)))
    else:
        grids = [_text_grid(path)]
    filled = (grid for grid in grids if grid.rows)
    first = next(filled, None)
    if first is None:
        raise InputError(f"{path} is empty. It should hold a row of column names, then the table.")
    yield first
    yield from filled


def _text_grid(path: Path) -> Grid:
    utf8 = without_code_fence(_INVISIBLE.sub("", read_text(path))).encode()
    # Split by the wrong separator, a header of thousands of gates is one field.
    csv.field_size_limit(max(csv.field_size_limit(), len(utf8)))
    separator = max(_SEPARATORS, key=lambda candidate: _rows_split_in_a_run(utf8, candidate))
    return _tidy(path, _well_quoted_rows(path, utf8, separator), separator)


def _well_quoted_rows(path: Path, utf8: bytes, separator: str) -> Iterator[list[str]]:
    rows_read = 0
    try:
        for row in _split(utf8, separator, strict=True):
            rows_read += 1
            yield row
    except csv.Error:
        raise InputError(
            f"{path}, row {rows_read + 1}: a quotation mark is not closed, or text follows the closing one.\n"
            "Remove it, or save the table from a spreadsheet."
        ) from None


def _split(utf8: bytes, separator: str, *, strict: bool) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(utf8), encoding="utf-8")  # StringIO would take four bytes a letter
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _rows_split_in_a_run(utf8: bytes, separator: str) -> int:
    """The true separator splits the header and every row below it; a decimal comma misses the header."""
    rows = islice(filter(None, _split(utf8, separator, strict=False)), 4 * MOST_TITLE_ROWS)
    runs = groupby(len(row) > 1 for row in rows)
    return max((len(list(run)) for is_split, run in runs if is_split), default=0)


def _tidy(path: Path, raw_rows: Iterable[list[str]], separator: str) -> Grid:
    rows: dict[int, list[str]] = {}
    filled: set[int] = set()
    for line, raw in enumerate(raw_rows, start=1):
        if any(raw) and any(row := [_clean(cell) for cell in raw]):
            rows[line] = row
            filled.update(place for place, cell in enumerate(row) if cell)
            if len(rows) * len(filled) > MOST_CELLS:
                raise InputError(f"{path} has more than the limit of {MOST_CELLS:,} cells. Is it the file you meant?")
    places = sorted(filled)
    return Grid(
        rows=[[row[place] if place < len(row) else "" for place in places] for row in rows.values()],
        lines=list(rows),
        widths=[bisect_left(places, len(row)) for row in rows.values()],
        separator=separator,
    )


def _clean(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell))
    cell = cell.strip()
    return cell[1:] if cell.startswith(_FORMULA_GUARDS) else cell
