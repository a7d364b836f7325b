"""Sequences of gates, drawn as a cytometrist would."""

from collections.abc import Sequence
from math import log10

import numpy as np
from matplotlib.colors import to_rgb

from vopo.arrays import Matrix, Vector
from vopo.figures.board import Board, Square, round_ticks
from vopo.figures.colours import ALERT, INK, MUTED
from vopo.figures.gallery import Gallery
from vopo.figures.style import DPI, WIDTH
from vopo.labels import shorten
from vopo.sorting.records import Axis, SortingGate, Strategy
from vopo.sorting.tables import gate_table

MOST_DRAWN = 4

_DOT = 3  # pixels across
_OPACITY = 0.6
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# In inches.
_PITCH = WIDTH / 4
_SIDE = 1.25
_LEFT = 0.47
_ABOVE = 0.42
_ROW = 2.08


def draw_gates(gallery: Gallery, strategies: Sequence[Strategy]) -> None:
    """A row for each of the first strategies, in which each plot shows the cells that the one before it kept."""
    drawn = [strategy for strategy in strategies if strategy.gates][:MOST_DRAWN]
    if not drawn:
        return
    # a heading needs the width of three plots, or of four with an intracellular marker
    columns = max(max(len(strategy.gates), 4 if strategy.inner_markers else 3) for strategy in drawn)
    board = Board(_PITCH * columns, _ROW * len(drawn))
    for row, strategy in enumerate(drawn):
        top = row * _ROW + _ABOVE
        heading = f"{shorten(strategy.label, 44)} ({100 * strategy.share:.2g}% of cells)"
        if strategy.inner_markers:
            heading += f": set apart by intracellular {shorten(strategy.inner_markers[0], 12)}"
        board.write(0.04, top - 0.22, heading, size=7.5, weight="bold")
        for column, gate in enumerate(strategy.gates):
            _draw_gate(board, Square(column * _PITCH + _LEFT, top, _SIDE), gate)
    gallery.add("population_gates", board.figure, gate_table(drawn))


def _draw_gate(board: Board, square: Square, gate: SortingGate) -> None:
    board.fill(square, _dots(gate))
    across = _shares(gate.x, gate.x.gate)[[0, 1, 1, 0, 0]]
    up = _shares(gate.y, gate.y.gate)[[0, 0, 1, 1, 0]]
    board.trace(square, across, up, color=INK, linewidth=0.9)
    bounds = {bound.marker: str(bound) for bound in gate.bounds}
    x_label, y_label = (
        bounds.get(axis.marker, axis.marker).replace(axis.marker, shorten(axis.marker, 16)) for axis in (gate.x, gate.y)
    )
    board.frame(square, _ticks(gate.x), _ticks(gate.y), x_label, y_label, size=6.5)
    has_cells = gate.catch.purity >= 0
    measures = f"{gate.catch.purity:.0%} pure, {gate.catch.recovery:.0%} yield" if has_cells else "no cell passes"
    board.write(square.left, square.top - 0.05, measures)


def _shares(axis: Axis, places: Vector) -> Vector:
    return np.asarray((places - axis.limits[0]) / np.ptp(axis.limits))


def _dots(gate: SortingGate) -> Matrix:
    """Where dots overlap their colours mix, so that neither kind hides the other."""
    side = round(_SIDE * DPI)
    wanted, others = (_cover(gate, places, side) for places in (gate.wanted, gate.others))
    covered = np.flatnonzero(wanted + others)
    counts = np.column_stack([wanted[covered], others[covered]])
    total = counts.sum(axis=1, keepdims=True)
    colours = counts @ np.array([to_rgb(ALERT), to_rgb(MUTED)]) / total
    clear = (1 - _OPACITY) ** total
    pixels = np.full((side**2, 3), 255, np.uint8)
    pixels[covered] = np.rint(255 * ((1 - clear) * colours + clear))
    return pixels.reshape(side, side, 3)


def _cover(gate: SortingGate, places: Matrix, side: int) -> Vector:
    """How many dots lie on each pixel. Cells beyond the plot are left out."""
    shares = np.column_stack([1 - _shares(gate.y, places[:, 1]), _shares(gate.x, places[:, 0])])
    inside = shares[((shares >= 0) & (shares <= 1)).all(axis=1)]
    corners = np.clip(np.rint(inside * side - _DOT / 2), 0, side - _DOT).astype(np.intp) @ [side, 1]
    dot = np.add.outer(side * np.arange(_DOT), np.arange(_DOT))
    return np.bincount(np.add.outer(corners, dot).ravel(), minlength=side**2)


def _ticks(axis: Axis) -> dict[float, str]:
    if not axis.ticks:
        return round_ticks(*axis.limits, most=3)
    shares = _shares(axis, np.array(list(axis.ticks.values())))
    return {share: _tick_label(value) for share, value in zip(shares, axis.ticks, strict=True) if 0 <= share <= 1}


def _tick_label(value: float) -> str:
    size = f"{abs(value):g}" if abs(value) < 1000 else "10" + f"{log10(abs(value)):.0f}".translate(_RAISED)
    return f"−{size}" if value < 0 else size
