"""The events of an FCS file, decoded a block at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vopo.arrays import Indices, Matrix, Vector
from vopo.cells.header import (
    BLOCK_VALUES,
    MOST_CHANNELS,
    MOST_EVENTS,
    Header,
    check_limit,
    data_type,
    distinct_channels,
)
from vopo.cells.keywords import number, number_pair, whole_number
from vopo.cells.problems import about
from vopo.cells.segments import EXPORT_AGAIN, DataSet, read_data_set
from vopo.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_EXPORT_AS_31 = "Export it as FCS 3.1."
_FLOAT_BYTES = {"F": 4, "D": 8}


def read_fcs(path: Path | str, data_set: int = 0) -> "pd.DataFrame":
    """Read the events of an FCS file, of version 2.0 to 3.2.

    Log amplification ($PnE) and gain ($PnG) are undone. Nothing is compensated, and time stays in the file's ticks.

    Parameters
    ----------
    path
        The file, under any name.
    data_set
        Which of the file's data sets to read, counted from 0.

    Returns
    -------
    A column per channel ($PnN) and a row per event. Values are float32, or float64 if the file holds doubles.

    Raises
    ------
    InputError
        If the file is damaged, or holds histograms or ASCII data.

    Examples
    --------
    >>> events = vopo.read_fcs("sample.fcs")
    >>> events["FSC-A"].median()
    """
    import pandas as pd

    header = read_fcs_header(Path(path), data_set)
    names = [channel.name for channel in header.channels]
    return pd.DataFrame(header.store.first(header.events), columns=names, copy=False)


class Field(NamedTuple):
    """How an event holds one channel."""

    width: int
    """In bytes."""
    mask: int | None
    """The bits that count in an integer. None for a float."""


class LogScale(NamedTuple):
    decades: float
    at_zero: float
    top: float


@dataclass(frozen=True)
class FcsStore:
    path: Path
    start: int
    events: int
    byte_order: str
    fields: list[Field]
    logarithmic: dict[int, LogScale]
    """By column."""
    gains: Vector

    @cached_property
    def float_widths(self) -> set[int]:
        return {field.width for field in self.fields if field.mask is None}

    @cached_property
    def event_bytes(self) -> int:
        return sum(field.width for field in self.fields)

    @property
    def dtype(self) -> type:
        return np.float64 if 8 in self.float_widths else np.float32

    def capacity(self) -> int:
        return self.events

    def first(self, count: int) -> Matrix:
        values: Matrix = np.empty((min(count, self.events), len(self.fields)), self.dtype)
        filled = 0
        for block in self._read_runs([(0, len(values))]):
            values[filled : filled + len(block)] = block
            filled += len(block)
        return values

    def blocks(self, rows: Indices | None = None) -> Iterator[Matrix]:
        if rows is None:
            yield from self._read_runs([(0, self.events)])
        elif len(rows):
            runs = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1)
            yield from self._read_runs([(int(run[0]), len(run)) for run in runs])

    def _read_runs(self, runs: list[tuple[int, int]]) -> Iterator[Matrix]:
        """Decode runs of consecutive events, each given by its first and its length."""
        event_bytes = self.event_bytes
        step = BLOCK_VALUES // len(self.fields)
        raw = bytearray()
        with about(self.path), self.path.open("rb") as stream:
            for first, length in runs:
                stream.seek(self.start + first * event_bytes)
                for done in range(0, length, step):
                    size = min(step, length - done) * event_bytes
                    if len(piece := stream.read(size)) < size:
                        raise InputError(f"it has become shorter since it was checked. {EXPORT_AGAIN}")
                    raw += piece
                    if len(raw) >= step * event_bytes:
                        yield self._decode(raw)
                        raw = bytearray()
        if raw:
            yield self._decode(raw)

    @np.errstate(all="ignore")  # whatever is not finite is dropped and counted later
    def _decode(self, raw: bytearray) -> Matrix:
        values = self._stored(raw)
        for column, (decades, at_zero, top) in self.logarithmic.items():
            values[:, column] = at_zero * 10 ** (decades * values[:, column].astype(float) / top)
        if (self.gains != 1).any():
            values /= self.gains.astype(self.dtype)
        return values

    def _stored(self, raw: bytearray) -> Matrix:
        """Floats are read all at once where the fields are alike in width, and the rest a channel at a time."""
        shape = (len(raw) // self.event_bytes, len(self.fields))
        at_once = bool(self.float_widths) and len({field.width for field in self.fields}) == 1
        if at_once:
            floats = np.frombuffer(raw, f"{self.byte_order}f{self.fields[0].width}")
            values: Matrix = floats.reshape(shape).astype(self.dtype, copy=False)
        else:
            values = np.empty(shape, self.dtype)
        left = [column for column, field in enumerate(self.fields) if field.mask is not None or not at_once]
        if left:
            padded = raw + bytes(8)
            starts = [0, *accumulate(field.width for field in self.fields)]
            for column in left:
                values[:, column] = self._channel(padded, starts[column], self.fields[column], len(values))
        return values

    def _channel(self, padded: bytearray, start: int, field: Field, events: int) -> Vector:
        """An integer is read as the eight bytes from its start, and cut down, so that all widths are alike."""
        kind = f"f{field.width}" if field.mask is None else "u8"
        words: Vector = np.ndarray(events, self.byte_order + kind, padded, start, (self.event_bytes,))
        if field.mask is None:
            return words
        return (words >> (64 - 8 * field.width) if self.byte_order == ">" else words) & field.mask


def read_fcs_header(path: Path, data_set: int = 0, *, amplify_floats: bool = False) -> Header:
    with about(path), path.open("rb") as stream:
        return _header(path, read_data_set(stream, data_set), amplify_floats)


def amplified_floats(header: Header) -> list[int]:
    """The columns that `amplify_floats` has changed."""
    store = header.store
    if not isinstance(store, FcsStore):
        return []
    return [column for column in store.logarithmic if store.fields[column].mask is None]


def _header(path: Path, data_set: DataSet, amplify_floats: bool) -> Header:
    keywords = data_set.keywords
    count = data_set.count("par")
    check_limit(count, MOST_CHANNELS, "channels")
    if count < 1:
        raise InputError(f"it has no channels. {EXPORT_AGAIN}")
    if keywords.get("mode", "L").upper() != "L":
        raise InputError(f"it holds histograms, not a list of events. {_EXPORT_AS_31}")
    numbers = range(1, count + 1)
    names = [_name(data_set, n) for n in numbers]
    labels = [keywords.get(f"p{n}s") or keywords.get(f"p{n}analyte", "") for n in numbers]
    fields = [_field(data_set, n) for n in numbers]
    start, events = data_set.locate_data(sum(field.width for field in fields))
    check_limit(events, MOST_EVENTS, "events")
    # Floats are always linear: their $PnE is left over from a display, or from the integers that they were made of.
    amplified = [column for column, field in enumerate(fields) if field.mask is not None or amplify_floats]
    store = FcsStore(
        path,
        start,
        events,
        _byte_order(data_set.required("byteord")),
        fields,
        logarithmic={column: scale for column in amplified if (scale := _log_scale(keywords, column + 1))},
        gains=np.array([_gain(keywords, n) for n in numbers]),
    )
    channels = distinct_channels(names, labels)
    return Header(path, events, channels, keywords, store, more_data_sets=data_set.next_origin is not None)


def _name(data_set: DataSet, n: int) -> str:
    if data_set.version == "2.0":  # where names are optional
        return data_set.keywords.get(f"p{n}n", f"P{n}")
    return data_set.required(f"p{n}n")


def _field(data_set: DataSet, n: int) -> Field:
    kind = data_type(data_set.keywords, n) or data_set.required("datatype")
    if kind in _FLOAT_BYTES:
        return Field(_FLOAT_BYTES[kind], mask=None)
    if kind != "I":
        raise InputError(f'its data type is "{kind}", and only integers and floats can be read. {_EXPORT_AS_31}')
    bits = data_set.count(f"p{n}b")
    if not 0 < bits <= 64:
        raise InputError(f"its integers ($PnB) are not all 1 to 64 bits wide. {_EXPORT_AS_31}")
    top = _range(data_set.keywords, n)
    # Bits above the channel's range hold the instrument's own flags.
    counted = min(bits, (int(top) - 1).bit_length()) if top > 1 else bits
    return Field(width=-(-bits // 8), mask=2**counted - 1)


def _range(keywords: dict[str, str], n: int) -> float:
    """0 where it is not known. The comma of 262,144 is no decimal mark, and taking it for one would cut off bits."""
    text = keywords.get(f"p{n}r", "")
    return (whole_number(text) if "," in text else number(text)) or 0


def _log_scale(keywords: dict[str, str], n: int) -> LogScale | None:
    text = keywords.get(f"p{n}e", "")
    if not re.search("[1-9]", text):
        return None
    pair = number_pair(text)
    if pair and pair[0] <= 0:
        return None
    if pair:
        scale = LogScale(decades=pair[0], at_zero=pair[1] or 1, top=_range(keywords, n))  # the standard reads 0 as 1
        if scale.decades < 30 and 0 < scale.at_zero < 1e6 and scale.top > 0:
            return scale
    raise InputError(f"the scale of a logarithmic channel ($P{n}E and $P{n}R) is impossible. {EXPORT_AGAIN}")


def _gain(keywords: dict[str, str], n: int) -> float:
    """Instruments give time a gain too, which means nothing."""
    is_time = "time" in (keywords.get(f"p{n}n", "").lower(), keywords.get(f"p{n}type", "").lower())
    return 1.0 if is_time else number(keywords.get(f"p{n}g", "")) or 1.0


def _byte_order(text: str) -> str:
    order = [place.strip() for place in text.split(",")]
    if all(map(str.isdecimal, order)):
        if order == sorted(order):
            return "<"
        if order == sorted(order, reverse=True):
            return ">"
    raise InputError(f"its byte order ({text}) is neither little- nor big-endian. {_EXPORT_AS_31}")
