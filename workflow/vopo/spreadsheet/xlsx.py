"""Tables as an Excel workbook, in which text stays text and the same tables give the same bytes."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import pandas as pd
from xlsxwriter import Workbook

from vopo.files import atomically

MOST_COLUMNS = 16_384
ABOUT = "About"

_MOST_TITLE_LETTERS = 31
_CREATED = datetime(2000, 1, 1)
_WIDTH = 16
_HEADING_HEIGHT = 48


@dataclass(frozen=True)
class Worksheet:
    title: str
    meaning: str
    facts: pd.DataFrame
    """The first columns, which say what each row is."""
    values: pd.DataFrame
    """Numbers, in the same order of rows."""
    number_format: str = "General"


def write_workbook(path: Path, worksheets: Sequence[Worksheet], notes: Sequence[str]) -> None:
    """A last worksheet says what each of the others holds, and gives the notes."""
    fitting = [part for worksheet in worksheets for part in _within_limit(worksheet)]
    titles = _distinct_titles([worksheet.title for worksheet in fitting])
    with atomically(path) as partial, Workbook(partial, {"constant_memory": True, "use_zip64": True}) as workbook:
        workbook.set_properties({"created": _CREATED})
        for title, worksheet in zip(titles, fitting, strict=True):
            _add_table(workbook, title, worksheet)
        meanings = [(title, worksheet.meaning) for title, worksheet in zip(titles, fitting, strict=True)]
        _add_about(workbook, [("worksheet", "holds"), *meanings, *(("", note) for note in notes)])


def _within_limit(worksheet: Worksheet) -> Iterator[Worksheet]:
    """Columns beyond Excel's last go on in another worksheet."""
    room = MOST_COLUMNS - worksheet.facts.shape[1]
    for start in range(0, max(worksheet.values.shape[1], 1), room):
        yield replace(worksheet, values=worksheet.values.iloc[:, start : start + room])


def _distinct_titles(wanted: Sequence[str]) -> list[str]:
    """Excel's titles are short, lack some signs, and must differ in more than case. It keeps History for itself."""
    taken = {ABOUT.casefold(), "history"}
    titles = []
    for text in wanted:
        plain = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", text).strip()
        title = plain[:_MOST_TITLE_LETTERS]
        copy = 1
        while title.casefold() in taken:
            copy += 1
            title = f"{plain[: _MOST_TITLE_LETTERS - len(f' ({copy})')]} ({copy})"
        taken.add(title.casefold())
        titles.append(title)
    return titles


def _add_table(workbook: Workbook, title: str, worksheet: Worksheet) -> None:
    sheet = workbook.add_worksheet(title)
    headings = [*worksheet.facts.columns, *worksheet.values.columns]
    facts = worksheet.facts.shape[1]
    heading = workbook.add_format({"bold": True, "text_wrap": True, "valign": "top", "bottom": 1})
    number = workbook.add_format({"num_format": worksheet.number_format})
    sheet.set_column(0, len(headings) - 1, _WIDTH)
    sheet.set_row(0, _HEADING_HEIGHT)
    sheet.freeze_panes(1, 1)
    for column, text in enumerate(headings):
        sheet.write_string(0, column, text, heading)
    rows = zip(worksheet.facts.to_numpy(object).tolist(), worksheet.values.to_numpy(float).tolist(), strict=True)
    for row, (known, values) in enumerate(rows, start=1):
        for column, cell in enumerate([*known, *values]):
            if isinstance(cell, str):
                if cell:
                    sheet.write_string(row, column, cell)
            elif math.isfinite(cell):
                sheet.write_number(row, column, cell, number if column >= facts else None)


def _add_about(workbook: Workbook, rows: Sequence[tuple[str, str]]) -> None:
    sheet = workbook.add_worksheet(ABOUT)
    bold = workbook.add_format({"bold": True, "valign": "top"})
    wrapped = workbook.add_format({"text_wrap": True})
    sheet.set_column(0, 0, _MOST_TITLE_LETTERS)
    sheet.set_column(1, 1, 110)
    for row, (title, text) in enumerate(rows):
        sheet.write_string(row, 0, title, bold)
        sheet.write_string(row, 1, text, wrapped if row else bold)
