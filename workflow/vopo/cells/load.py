"""From a file to its cells: compensate, drop what is not finite, gate, transform, clean."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.cells.cleaning.cleaner import Cleaner, no_cleaning
from vopo.cells.cleaning.views import GateViews
from vopo.cells.events import read_header
from vopo.cells.header import BLOCK_VALUES, Store
from vopo.cells.reading import Bounds, Reading
from vopo.errors import InputError

_LOGICLE_DECADES = 4.5
_LOGICLE_WIDTH = 0.5
_LOGICLE = {"t": 10 ** (_LOGICLE_DECADES - 2 * _LOGICLE_WIDTH), "m": _LOGICLE_DECADES, "w": _LOGICLE_WIDTH, "a": 0}


@dataclass(frozen=True)
class Cells:
    values: Matrix
    """Cells by used markers, as float32."""
    rows: Indices
    """Each cell's event number in the file, from 0."""
    events: int
    """How many were read: the cells, and those dropped for the reasons below."""
    outside_population: int
    non_finite: int
    gated_out: int
    removed: Vector
    """By each step of the clean-up."""
    views: GateViews


def load_cells(path: Path, reading: Reading, rows: Indices | None = None) -> Cells:
    """All of the file's cells. Only the result, and the few channels that the clean-up reads, are ever whole in memory.

    `rows` are events that an earlier call found to be cells. Just those are read, and they are not cleaned again.
    """
    header = read_header(path, amplify_floats=reading.amplify_floats)
    is_first_reading = rows is None
    outside = 0
    if is_first_reading and reading.population:
        is_member = reading.population.members(header)
        rows = np.flatnonzero(is_member)
        outside = len(is_member) - len(rows)
        if not len(rows):
            raise InputError(f"{path}: no event is in cells.population. Correct its gates, or leave the sample out.")
    capacity = header.store.capacity() if rows is None else len(rows)
    plan = reading.cleaning if is_first_reading else None
    is_as_stored = reading.transform == "none"
    cleaner = Cleaner(header, plan, reading.columns, capacity, may_be_transformed=is_as_stored) if plan else None
    values = np.empty((capacity, len(reading.columns)), np.float32)
    is_cell = np.zeros(capacity, bool)
    events = cells = non_finite = 0
    for block in _blocks(header.store, rows):
        linear, finite, kept = select_cells(block, reading)
        values[cells : cells + len(linear)] = transform(linear, reading)
        if cleaner:
            inside = block if len(linear) == len(block) else block[kept]
            cleaner.note(inside, compensated(inside, cleaner.columns, reading))
        is_cell[events : events + len(block)] = kept
        events += len(block)
        cells += len(linear)
        non_finite += int((~finite).sum())
    if is_first_reading and not cells:
        raise no_cells(path, events, non_finite)

    values = values[:cells]
    cleaning = cleaner.judge(values) if cleaner else no_cleaning(cells)
    del cleaner
    if cleaning.removed.any():
        if not cleaning.is_kept.any():
            raise InputError(
                f"{path}: the clean-up leaves no cell. Correct cells.clean_gates, which are on the linear scale and "
                "say what to keep; or leave the sample out."
            )
        is_cell[is_cell] = cleaning.is_kept
        values = _keep_in_place(values, cleaning.is_kept)
    numbers = np.flatnonzero(is_cell) if rows is None else rows[is_cell]
    return Cells(
        values=values,
        rows=numbers,
        events=events + outside,
        outside_population=outside,
        non_finite=non_finite,
        gated_out=events - cells - non_finite,
        removed=cleaning.removed,
        views=cleaning.views,
    )


def _blocks(store: Store, rows: Indices | None) -> Iterator[Matrix]:
    """Where the rows are many, passing over the others is quicker than seeking each."""
    if rows is None or len(rows) < store.capacity() / 20 or np.any(np.diff(rows) < 0):
        yield from store.blocks(rows)
        return
    first = 0
    for block in store.blocks():
        start, end = np.searchsorted(rows, [first, first + len(block)])
        yield block.take(rows[start:end] - first, axis=0)
        first += len(block)


def _keep_in_place(values: Matrix, is_kept: Mask) -> Matrix:
    step = BLOCK_VALUES // values.shape[1]
    filled = 0
    for start in range(0, len(values), step):
        kept = values[start : start + step].compress(is_kept[start : start + step], axis=0)
        values[filled : filled + len(kept)] = kept
        filled += len(kept)
    return values[:filled]


def select_cells(events: Matrix, reading: Reading) -> tuple[Matrix, Mask, Mask]:
    """The cells' markers on the linear scale; which events are finite; which are also within the gates."""
    markers = len(reading.columns)
    linear = compensated(events, reading.columns + [gate["column"] for gate in reading.gates], reading)
    finite = _finite_rows(linear)
    kept = finite & _within(reading.gates, linear[:, markers:])
    return linear[slice(None) if kept.all() else kept, :markers], finite, kept


def no_cells(path: Path, events: int, non_finite: int) -> InputError:
    if non_finite == events:
        return InputError(
            f"{path}: no event has a finite value for every marker. Ignore the marker, or export it again."
        )
    return InputError(
        f"{path}: no cell is within cells.gates, which are on the linear scale, before the transform. "
        "Correct them, or leave the sample out."
    )


@np.errstate(all="ignore")
def compensated(events: Matrix, columns: list[int], reading: Reading) -> Matrix:
    """These columns, after removing the spillover from all of the matrix's channels."""
    linear = events.take(columns, axis=1).astype(np.float32, copy=False)
    if spilled := [place for place, column in enumerate(columns) if column in reading.spillover_columns]:
        unmixing = np.linalg.inv(reading.spillover)[:, [reading.spillover_columns.index(columns[at]) for at in spilled]]
        linear[:, spilled] = events.take(reading.spillover_columns, axis=1) @ unmixing
    return linear


def transform(linear: Matrix, reading: Reading) -> Matrix:
    if reading.transform == "none":
        return linear
    with np.errstate(over="ignore"):
        scaled = np.clip(linear / np.array(reading.cofactors, np.float32), -1e30, 1e30)
    if reading.transform == "logicle":
        return _logicle(scaled)
    if reading.numpy_arcsinh:
        return np.arcsinh(scaled, out=scaled)
    from vopo.cells.arcsinh import arcsinh  # the check must not wait for Numba

    return arcsinh(scaled)


def untransform(values: Matrix, reading: Reading) -> Matrix:
    """Back to the linear scale."""
    if reading.transform == "none":
        return values
    scaled = np.sinh(values) if reading.transform == "arcsinh" else _inverse_logicle(values)
    return scaled * np.array(reading.cofactors, np.float32)


def _logicle(scaled: Matrix) -> Matrix:
    """Logicle with its lower end at minus one cofactor, in arcsinh's units: 0 at 0, and about 2.3 a decade."""
    from flowutils.transforms import logicle

    unit = logicle(scaled.ravel(), None, **_LOGICLE).reshape(scaled.shape)
    return (unit * _LOGICLE_DECADES - _LOGICLE_WIDTH) * np.log(10)


def _inverse_logicle(values: Matrix) -> Matrix:
    from flowutils.transforms import logicle_inverse

    unit = (values / np.log(10) + _LOGICLE_WIDTH) / _LOGICLE_DECADES
    return logicle_inverse(unit.ravel(), None, **_LOGICLE).reshape(values.shape)


def _finite_rows(values: Matrix) -> Mask:
    finite = np.isfinite(values)
    return np.ones(len(values), bool) if finite.all() else np.asarray(finite.all(axis=1))  # the first is quicker


def _within(gates: list[Bounds], values: Matrix) -> Mask:
    inside = np.ones(len(values), bool)
    for gate, gated in zip(gates, values.T, strict=True):
        if gate["above"] is not None:
            inside &= gated > gate["above"]
        if gate["below"] is not None:
            inside &= gated < gate["below"]
    return inside
