"""A copy of a sample's file with channels added, to take back to FlowJo or Cytobank."""

import math
import re
from array import array
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
from flowio import create_fcs

from vopo.arrays import Matrix, Vector
from vopo.cells.events import read_header
from vopo.cells.fcs import FcsStore
from vopo.cells.header import Header, distinct_channels
from vopo.cells.spillover import standard_keyword
from vopo.errors import InputError
from vopo.files import atomically

_NUMERIC = re.compile(r"timestep|vol|p\d+[grv]")
_PER_CHANNEL_TYPE = re.compile(r"p\d+datatype")


def copy_with_channels(
    source: Path, destination: Path, extra: dict[str, Vector], axes: Mapping[str, tuple[int, int]] | None = None
) -> None:
    """Write FCS 3.1 with the source's values and keywords, and the `extra` channels, each with a value per event.

    `axes` gives some of those the ends of a linear axis. A range alone would have it begin at zero.
    """
    if destination.exists() and destination.samefile(source):
        raise InputError(f"The copy of {source} would overwrite it. Choose another place for the copy.")
    header = read_header(source)
    channels = distinct_channels(
        [*(channel.name for channel in header.channels), *extra],
        [*(channel.label for channel in header.channels), *extra],
    )
    added = np.column_stack(list(extra.values()))
    flat = array("f", [0]) * (len(added) * len(channels))  # the one type that flowio writes without a copy
    values = np.frombuffer(flat, np.float32).reshape(len(added), len(channels))
    values[:, len(header.channels) :] = added
    _fill(values[:, : len(header.channels)], header)
    keywords = _keywords(header, values)
    for number, name in enumerate(extra, start=len(header.channels) + 1):
        if axes and name in axes:
            low, high = axes[name]
            keywords |= {f"p{number}r": str(high), f"p{number}d": f"Linear,{low},{high}"}
    keywords = {key.replace("/", " "): _padded(text) for key, text in keywords.items()}
    names = [_padded(channel.name) for channel in channels]
    labels = [_padded(channel.label) for channel in channels]
    with atomically(destination) as partial, partial.open("wb") as stream:
        create_fcs(stream, flat, names, labels, keywords)


def _fill(values: Matrix, header: Header) -> None:
    store = header.store
    if isinstance(store, FcsStore):
        store = replace(store, gains=np.ones(len(header.channels)))  # the copy keeps $PnG
    filled = 0
    for block in store.blocks():
        values[filled : filled + len(block)] = block[: max(len(values) - filled, 0)]
        filled += len(block)
    if filled != len(values):
        raise InputError(f"{header.path} has {filled:,} events, where it had {len(values):,}. Run vopo again.")


def _keywords(header: Header, values: Matrix) -> dict[str, str]:
    """The source's keywords, changed only where the copy's floats need it."""
    keywords = _standard_keywords(header) | {"datatype": "F", "originality": "Appended"}
    logarithmic = header.store.logarithmic if isinstance(header.store, FcsStore) else {}
    for column, channel in enumerate(values.T):
        prefix = f"p{column + 1}"
        keywords[f"{prefix}e"] = "0,0"
        if column >= len(header.channels):
            keywords[f"{prefix}g"] = "1"
        if column in logarithmic:
            decades, at_zero, _ = logarithmic[column]
            keywords[f"{prefix}r"] = str(math.ceil(at_zero * 10**decades))
            keywords[f"{prefix}d"] = f"Logarithmic,{decades:g},{at_zero:g}"
        elif column >= len(header.channels) or f"{prefix}r" not in keywords:
            keywords[f"{prefix}r"] = str(math.floor(channel.max(where=np.isfinite(channel), initial=0)) + 1)
    return keywords


def _standard_keywords(header: Header) -> dict[str, str]:
    """As readers of FCS 3.1 expect them: numbers with decimal points or left out, one data type, and a $DATE."""
    keywords = {}
    for key, text in header.keywords.items():
        if key in ("spillover", "spill"):
            keywords[key] = standard_keyword(text, header.channels)
        elif _NUMERIC.fullmatch(key):
            if header.number(key) is not None:
                keywords[key] = text.replace(",", ".")
        elif not _PER_CHANNEL_TYPE.fullmatch(key):
            keywords[key] = text
    with suppress(ValueError):
        day = date.fromisoformat(header.date)
        keywords.setdefault("date", f"{day:%d-%b-%Y}".upper())
    return keywords


def _padded(text: str) -> str:
    """FCS lets no value begin with the delimiter, which flowio makes a slash, and some readers none end with it."""
    return f" {text} " if "/" in (text[:1], text[-1:]) else text
