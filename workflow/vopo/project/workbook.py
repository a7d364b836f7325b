"""The cells of an Excel workbook, as the texts that Excel shows."""

import fnmatch
import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from vopo.errors import InputError

SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls"}
MOST_CELLS = 5_000_000
MOST_UNPACKED_MEGABYTES = 400
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, expat.ExpatError, ElementTree.ParseError, KeyError)
# The binary formats' records of a worksheet's dimensions: type, length, first and last row, first and last column.
_XLS_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00..\0\0(..[\0\1]\0).\0(.[\0\1])\0\0", re.DOTALL)
_XLSB_DIMENSIONS = re.compile(rb"\x94\x01\x10....(....)....(....)", re.DOTALL)


def read_workbook(path: Path, content: bytes) -> Iterator[Iterator[list[str]]]:
    """The rows of each visible worksheet."""
    try:
        archive = _open_archive(path, content)
        is_xlsx = archive is not None and "xl/workbook.bin" not in archive.namelist()
        if not is_xlsx:
            _measure_binary(f"{path}: a sheet", content, archive)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for worksheet in workbook.sheets_metadata:
            if worksheet.visible == SheetVisibleEnum.Visible:
                extent = _Extent(f"{path}: the sheet {worksheet.name}")
                if archive and is_xlsx:
                    with archive.open(_xlsx_part(archive, worksheet.name)) as stream:
                        _measure_xlsx(stream, extent)
                yield _rows(workbook.get_sheet_by_name(worksheet.name, load_merged_cells=True), extent)
    except _DAMAGE as error:
        raise InputError(f"{path} cannot be read as a workbook ({error}). Save it again, as xlsx or CSV.") from None


@dataclass
class _Extent:
    """The rectangle from A1 that holds a worksheet's values. Calamine allocates all of it, however empty."""

    where: str
    height: int = 0
    width: int = 0

    def reach(self, row: int, column: int) -> None:
        self.height = max(self.height, row)
        self.width = max(self.width, column)
        if self.height * self.width > MOST_CELLS:
            raise InputError(
                f"{self.where} reaches row {self.height} and column {self.width}, and the limit is "
                f"{MOST_CELLS:,} cells.\nDelete any stray cell there, or save the table as CSV."
            )


def _open_archive(path: Path, content: bytes) -> zipfile.ZipFile | None:
    """None for an xls file, which is no archive."""
    if not content.startswith(b"PK"):
        return None
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_MEGABYTES * 2**20:
        raise InputError(f"{path} unpacks to more than the limit of {MOST_UNPACKED_MEGABYTES} MB. Save it as CSV.")
    return archive


def _measure_binary(where: str, content: bytes, archive: zipfile.ZipFile | None) -> None:
    """By the dimensions that each worksheet declares: xls counts them from 1, and xlsb from 0."""
    if archive is None:
        for row, column in _XLS_DIMENSIONS.findall(content):
            _Extent(where).reach(int.from_bytes(row, "little"), int.from_bytes(column, "little"))
        return
    for part in fnmatch.filter(archive.namelist(), "xl/worksheets/*.bin"):
        with archive.open(part) as stream:
            for row, column in _XLSB_DIMENSIONS.findall(stream.read(1024))[:1]:
                _Extent(where).reach(int.from_bytes(row, "little") + 1, int.from_bytes(column, "little") + 1)


def _xlsx_part(archive: zipfile.ZipFile, name: str) -> str:
    worksheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    attributes = {worksheet.get("name"): worksheet.attrib for worksheet in worksheets}[name]
    link_id = next(value for key, value in attributes.items() if key.endswith("}id"))
    target = {link.get("Id"): link.attrib["Target"] for link in links}[link_id]
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _measure_xlsx(stream: IO[bytes], extent: _Extent) -> None:
    """The dimensions that a worksheet declares count cells that are only formatted, so the values are located."""
    row = column = 0

    def follow(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column
        match tag.rpartition(":")[2]:
            case "row":
                row = int(attributes.get("r", row + 1))
                column = 0
            case "c" if "r" in attributes:
                letters = attributes["r"].rstrip("0123456789")
                row = int(attributes["r"].removeprefix(letters))
                column = _column_number(letters)
            case "c":
                column += 1
            case "v" | "is" if row > extent.height or column > extent.width:
                extent.reach(row, column)

    parser = expat.ParserCreate()
    parser.StartElementHandler = follow
    parser.ParseFile(stream)


@cache
def _column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def _rows(worksheet: CalamineSheet, extent: _Extent) -> Iterator[list[str]]:
    last_row, last_column = worksheet.end or (0, 0)
    extent.reach(last_row + 1, last_column + 1)
    rows = worksheet.to_python(skip_empty_area=False)
    # A cell merged downwards, such as a patient's beside their visits, is stored in its top row alone.
    for (top, left), (bottom, _) in worksheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return ([_cell_text(cell) for cell in row] for row in rows)


def _cell_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)
