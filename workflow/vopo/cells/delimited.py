"""The events of a CSV file with a row per cell, as FlowJo and OMIQ export them."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress, pairwise, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vopo.arrays import Indices, Matrix
from vopo.cells.header import BLOCK_VALUES, MOST_CHANNELS, MOST_EVENTS, Channel, Header, check_limit, distinct_channels
from vopo.cells.problems import about
from vopo.errors import InputError
from vopo.project.numbers import decimal_mark, is_missing, is_number

_HEAD_BYTES = 2**20
_ENCODING_BYTES = 2**16
_SEPARATORS = "\t;,"


class _Names(NamedTuple):
    """The line that heads the table."""

    first_row: int
    """The line at which the numbers start."""
    separator: str
    cells: list[str]


@dataclass(frozen=True)
class CsvStore:
    path: Path
    encoding: str
    skipped_lines: int
    is_numeric: list[bool]
    """Per column of the file. Those of text, such as a sample's name, are not channels."""
    separator: str
    decimal: str

    def capacity(self) -> int:
        with about(self.path), self.path.open(encoding=self.encoding, errors="replace") as stream:
            return 1 + sum(text.count("\n") for text in iter(partial(stream.read, _HEAD_BYTES), ""))

    def first(self, count: int) -> Matrix:
        return np.concatenate([np.empty((0, sum(self.is_numeric)), np.float32), *self._parse(count)])

    def blocks(self, rows: Indices | None = None) -> Iterator[Matrix]:
        if rows is None:
            yield from self._parse(None)
        elif len(rows):
            picked = np.full((len(rows), sum(self.is_numeric)), np.nan, np.float32)
            start = 0
            for block in self._parse(int(rows.max()) + 1):
                inside = (start <= rows) & (rows < start + len(block))
                picked[inside] = block[rows[inside] - start]
                start += len(block)
            yield picked

    def _parse(self, count: int | None) -> Iterator[Matrix]:
        import pandas as pd

        types = {column: float if numeric else str for column, numeric in enumerate(self.is_numeric)}
        with about(self.path):
            try:
                with pd.read_csv(
                    self.path,
                    sep=self.separator,
                    decimal=self.decimal,
                    skiprows=self.skipped_lines,
                    skipinitialspace=True,
                    names=list(types),
                    dtype=types,
                    nrows=count,
                    chunksize=BLOCK_VALUES // len(types),
                    encoding=self.encoding,
                    encoding_errors="replace",  # only in columns of text, which are left out
                ) as tables:
                    yield from (_as_float32(table.loc[:, self.is_numeric].to_numpy()) for table in tables)
            except ValueError as error:
                raise InputError(
                    f"it is not a table of numbers ({str(error).strip()}). "
                    "Export it again, with plain numbers and no thousands separators."
                ) from None


def read_csv_header(path: Path) -> Header:
    from vopo.text import text_encoding  # slow to import, and FCS files need none of it

    with about(path), path.open("rb") as stream:
        size = path.stat().st_size
        head = stream.read(_HEAD_BYTES)
        encoding = text_encoding(head[:_ENCODING_BYTES]) or "utf-8"
        lines = _lines(head, encoding)
        first_row, separator, names = _find_names(lines)
        check_limit(len(names), MOST_CHANNELS, "channels")

        # The first bytes may hold the byte-order mark, and UTF-16's characters start at even ones.
        stream.seek(max(size - _HEAD_BYTES // 8, 0) // 2 * 2)
        tail = [line for line in _lines(head[:2] + stream.read(), encoding) if line.strip(" ")]
        if not tail or len(_split(tail[-1], separator)) < len(names):
            raise InputError("it is truncated: its last row is shorter than its header. Copy or export it again.")

        body = list(filter(_is_filled, lines[first_row:]))
        events = len(body) * size // len(head)
        check_limit(events, MOST_EVENTS, "events")
        columns = list(zip_longest(*(_split(line, separator) for line in body[:20]), fillvalue=""))[: len(names)]
        is_numeric = [any(map(is_number, cells)) or all(map(is_missing, cells)) for cells in columns]
        decimal = decimal_mark(chain(*compress(columns, is_numeric)), "it", separator)
    store = CsvStore(path, encoding, first_row, is_numeric, separator, decimal)
    return Header(path, events, _channels(list(compress(names, is_numeric))), {}, store)


def _channels(names: list[str]) -> tuple[Channel, ...]:
    """FlowJo joins a channel and its marker with ` :: `, and OMIQ with `___`."""
    parts = [[*re.split(r"\s*::\s*|___", name, maxsplit=1), ""] for name in names]
    channel_names = [part[0] or f"column {number}" for number, part in enumerate(parts, start=1)]
    return distinct_channels(channel_names, [part[1] for part in parts])


@np.errstate(over="ignore")
def _as_float32(values: Matrix) -> Matrix:
    return values.astype(np.float32, order="C")


def _lines(content: bytes, encoding: str) -> list[str]:
    return io.TextIOWrapper(io.BytesIO(content), encoding, errors="replace").read().split("\n")


def _is_filled(line: str) -> bool:
    """A row of dashes, as for units, is as good as empty."""
    return bool(line.strip(f" -{_SEPARATORS}"))


def _find_names(lines: list[str]) -> _Names:
    """The line above the first line that is mostly numbers."""
    filled = ((place, line) for place, line in enumerate(lines) if _is_filled(line))
    for (_, line), (place, below) in pairwise(filled):
        separator = max(_SEPARATORS, key=lambda mark: len(_split(line, mark)))
        names = _split(line, separator)
        values = _split(below, separator)
        if _mostly_numbers(values) and not _mostly_numbers(names) and len(values) == len(names):
            return _Names(place, separator, names)
    raise InputError(
        "it has no row of channel names with a row of as many numbers below it. "
        "Export the cells again as CSV, with a header."
    )


def _split(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:
        return []


def _mostly_numbers(cells: list[str]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_number, present)) > len(present)
