"""Spillover matrices, from a file's keyword or the user's table, and the columns that they apply to."""

from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict

import numpy as np

from vopo.cells.header import Channel, Header
from vopo.cells.keywords import matrix_entries, whole_number
from vopo.cells.names import detector, fold, is_compensated, is_mass_cytometry, marker_of
from vopo.cells.spilled import Evidence, find_evidence
from vopo.errors import InputError, listed
from vopo.project.numbers import is_missing, is_number, parse_numbers

_NEGLIGIBLE = 1e-5  # instruments write 1e-6 for nothing
_WORST_CONDITION = 1e8
_OWN_MATRIX = "Give a matrix of your own as cells.compensate, or set that to none if the values are compensated."

Status = Literal["marked", "identity", "raw", "compensated", "unknown"]


class Spillover(TypedDict):
    """Row i is how the dye of channel i shows in each channel."""

    channels: list[str]
    matrix: list[list[float]]


class SpilloverPlan(NamedTuple):
    """The columns to compensate and their spillover matrix. Both are empty if there is nothing to do."""

    columns: list[int]
    matrix: list[list[float]]


def compensation_status(header: Header) -> Status:
    """By names and keywords: `marked` and `identity` count as compensated, `raw` has a matrix, `unknown` has none."""
    if _has_marked_channels(header.channels):
        return "marked"
    own = _own_spillover(header)
    if own is None:
        return "unknown"
    return "raw" if own["channels"] else "identity"


def plan_compensation(header: Header, spillover: str | Spillover) -> SpilloverPlan:
    """`spillover` is a matrix, or a rule for the file's own, which is never applied to marked channels:

    - `none`: never apply it.
    - `auto`: apply it.
    - `own`: apply it, and refuse a file that has none.
    - `like raw`: as `own`, unless the values plainly show that it has been applied.
    - `like compensated`: apply it only if the values plainly show that it has not been.
    - `by values`: as `auto`, unless the values plainly show that it has been applied.
    """
    chosen = _choose_matrix(header, spillover)
    if not chosen:
        return SpilloverPlan([], [])
    return SpilloverPlan(list(_columns(header.channels, tuple(chosen["channels"]))), chosen["matrix"])


def own_evidence(header: Header) -> Evidence:
    """What the values of a file that has a matrix say of it."""
    return find_evidence(header.store, *plan_compensation(header, "own"))


def _choose_matrix(header: Header, spillover: str | Spillover) -> Spillover | None:
    if spillover == "none":
        return None
    if not isinstance(spillover, str):
        if _has_marked_channels(header.channels):
            raise InputError(
                "its channel names say that it is compensated already, and your matrix would do it twice. "
                "Set cells.compensate to auto, or use the uncompensated files."
            )
        return spillover
    status = compensation_status(header)
    if spillover in ("own", "like raw") and status in ("identity", "unknown"):
        raise InputError(
            "it has no spillover to remove, where each of the cohort's files should. "
            "Export it with its matrix, or compensated and with Comp- before its channel names."
        )
    if status != "raw":
        return None
    if spillover in ("like raw", "by values") and own_evidence(header).is_plainly_compensated:
        return None
    if spillover == "like compensated" and not own_evidence(header).is_plainly_raw:
        return None
    return _own_spillover(header)


def read_spillover(path: Path) -> Spillover:
    """A square table of fractions or percentages below a row of channel names, with or without row names."""
    from vopo.project.grid import read_grid  # the jobs that read cells need no workbook reader

    grid = read_grid(path)
    rows = [row for row in grid.rows if not all(map(is_missing, row))]
    start = next((place for place, row in enumerate(rows) if place and _ends_in_numbers(row)), 0)
    body = rows[start:]
    size = len(body)
    names = [name for name in rows[start - 1] if name][-size:] if start else []
    if not start or len(names) != size or len(body[0]) - size not in (0, 1):
        raise InputError(f"{path} is not a square matrix of numbers below a row of channel names. Export it again.")
    numbers = parse_numbers([cell for row in body for cell in row[-size:]], str(path), grid.separator)
    matrix = np.array(numbers, dtype=float).reshape(size, size)
    channels = [_channel_in(name) for name in names]
    keys = list(map(fold, channels))
    row_keys = [fold(_channel_in(row[0])) for row in body]
    if sorted(row_keys) == sorted(keys):
        matrix = matrix[[row_keys.index(key) for key in keys]]
    if np.allclose(matrix.diagonal(), 100):
        matrix /= 100
    if not np.isfinite(matrix).all() or not np.allclose(matrix.diagonal(), 1, atol=1e-3):
        raise InputError(
            f"{path} is not a spillover matrix, which has a number in every cell and 1 (or 100) all along its "
            "diagonal. Export the spillover matrix, and not its inverse."
        )
    return _essential(channels, matrix, str(path))


def _ends_in_numbers(row: list[str]) -> bool:
    return len(row) > 1 and all(map(is_number, row[1:]))


def _channel_in(name: str) -> str:
    """FlowJo heads a column `Comp-FITC-A :: CD3`."""
    return detector(name.partition("::")[0].strip())


@lru_cache
def _has_marked_channels(layout: tuple[Channel, ...]) -> bool:
    return any(is_compensated(channel.name) for channel in layout)


def _own_spillover(header: Header) -> Spillover | None:
    text = header.keywords.get("spillover") or header.keywords.get("spill")
    return _parse_keyword(text, header.channels) if text and not is_mass_cytometry(header.channels) else None


def standard_keyword(text: str, layout: tuple[Channel, ...]) -> str:
    """A spillover keyword in which commas only separate: its size, its channels, then its rows."""
    numbered = sorted(enumerate(layout, start=1), key=lambda pair: -len(pair[1].name))
    for n, channel in numbered:
        if "," in channel.name:  # such as PerCP-Cy5,5-A
            text = text.replace(f",{channel.name},", f",{n},")
    count, *fields = (field.strip() for field in text.rstrip(", ").split(","))
    size = whole_number(count) or 0
    return ",".join([count, *fields[:size], *matrix_entries(fields[size:], size)])


@lru_cache
def _parse_keyword(text: str, layout: tuple[Channel, ...]) -> Spillover | None:
    count, *fields = standard_keyword(text, layout).split(",")
    if not fields and is_missing(count):
        return None
    try:
        size = int(count)
        if len(fields) == size:  # MACSQuant lists the channels even where there is no matrix
            return None
        matrix = np.array(fields[size:], dtype=float).reshape(size, size)
    except ValueError:
        raise InputError(f"its spillover keyword is not a square matrix. {_OWN_MATRIX}") from None
    return _essential(fields[:size], matrix, "its spillover keyword")


def can_be_inverted(matrix: np.ndarray) -> bool:
    return bool(np.isfinite(matrix).all() and np.linalg.cond(matrix) < _WORST_CONDITION)


def _essential(channels: list[str], matrix: np.ndarray, where: str) -> Spillover:
    """Leave out the channels that neither give nor receive any spillover, and so need not be in the file."""
    spills = ~(np.abs(matrix - np.eye(len(matrix))) < _NEGLIGIBLE)
    kept = np.flatnonzero(spills.any(axis=0) | spills.any(axis=1))
    matrix = matrix[np.ix_(kept, kept)]
    if len(kept) and not can_be_inverted(matrix):
        raise InputError(f"{where} holds a matrix that cannot be inverted. {_OWN_MATRIX}")
    return {"channels": [channels[place] for place in kept], "matrix": matrix.tolist()}


@lru_cache
def _columns(layout: tuple[Channel, ...], names: tuple[str, ...]) -> tuple[int, ...]:
    """A matrix may call a channel by its name, its label, its marker or its number."""
    spellings = [(channel.name, channel.label, marker_of(channel), str(n)) for n, channel in enumerate(layout, start=1)]
    column_of: dict[str, int] = {}
    for kind in zip(*spellings, strict=True):
        keys = list(map(fold, kind))
        column_of = {key: column for column, key in enumerate(keys) if key and keys.count(key) == 1} | column_of
    if absent := [name for name in names if fold(name) not in column_of]:
        raise InputError(f"it has no channel {listed(absent)}, which the spillover matrix needs. {_OWN_MATRIX}")
    columns = tuple(column_of[fold(name)] for name in names)
    if len(set(columns)) < len(columns):
        raise InputError(f"the spillover matrix names one of its channels twice. {_OWN_MATRIX}")
    return columns
