"""Sequences of gates, drawn as a cytometrist would."""

from collections.abc import Sequence
from math import log10

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.colors import to_rgb
from matplotlib.patches import Rectangle
from scipy.ndimage import convolve

from vopo.arrays import Matrix
from vopo.figures.colours import ALERT, INK, MUTED
from vopo.figures.gallery import Gallery
from vopo.figures.layout import add_panels, blank_figure
from vopo.figures.style import WIDTH
from vopo.labels import shorten
from vopo.sorting.records import Axis, Gate, Strategy
from vopo.sorting.tables import gate_table

MOST_DRAWN = 4

_COLUMNS = 4
_ROW_HEIGHT = 2.05
_PIXELS = 330
_DOT = np.ones((3, 3))
_OPACITY = 0.6
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def draw_gates(gallery: Gallery, strategies: Sequence[Strategy]) -> None:
    """A row for each of the first strategies, in which each panel shows the cells that the one before it kept."""
    drawn = [strategy for strategy in strategies if strategy.gates][:MOST_DRAWN]
    if not drawn:
        return
    figure = blank_figure(WIDTH, _ROW_HEIGHT * len(drawn))
    grid = add_panels(figure, len(drawn), _COLUMNS)
    for row, strategy in enumerate(drawn):
        line = grid[row * _COLUMNS : (row + 1) * _COLUMNS]
        for axes, gate in zip(line, strategy.gates, strict=False):
            _draw_gate(axes, gate)
        for spare in line[len(strategy.gates) :]:
            spare.remove()
        _head(line[0], strategy)
    gallery.add("population_gates", figure, gate_table(drawn))


def _head(axes: Axes, strategy: Strategy) -> None:
    heading = f"{shorten(strategy.label, 56)} ({100 * strategy.share:.2g}% of cells)"
    if strategy.inner_markers:
        heading += f": set apart by {shorten(strategy.inner_markers[0], 14)}, inside the cell"
    text = axes.annotate(heading, (0, 1), (0, 15), xycoords="axes fraction", textcoords="offset points", weight="bold")
    text.set_in_layout(False)  # it runs on over the whole row; the title's blank line makes room for it
    axes.set_title(f" \n \n{axes.get_title('left')}", size="small")


def _draw_gate(axes: Axes, gate: Gate) -> None:
    axes.imshow(_dots(gate), extent=(*gate.x.limits, *gate.y.limits), interpolation="none", aspect="auto")
    left, right = gate.x.gate
    bottom, top = gate.y.gate
    outline = Rectangle((left, bottom), right - left, top - bottom, fill=False, edgecolor=INK, linewidth=0.9, zorder=3)
    axes.add_patch(outline)
    axes.set(xlim=gate.x.limits, ylim=gate.y.limits)
    bounds = {bound.marker: str(bound) for bound in gate.bounds}
    for drawn, axis in ((axes.xaxis, gate.x), (axes.yaxis, gate.y)):
        _mark(drawn, axis, bounds.get(axis.marker, axis.marker))
    has_cells = gate.catch.purity >= 0
    measures = f"{gate.catch.purity:.0%} pure, {gate.catch.recovery:.0%} yield" if has_cells else "no cell passes"
    axes.set_title(measures, size="small")


def _dots(gate: Gate) -> Matrix:
    """As pixels, since Matplotlib would rasterise each panel's dots on a canvas as large as the figure."""
    counts = []
    for places in (gate.wanted, gate.others):
        grid = np.histogram2d(places[:, 0], places[:, 1], bins=_PIXELS, range=[gate.x.limits, gate.y.limits])[0]
        counts.append(convolve(grid, _DOT, mode="constant").T[::-1, :, None])
    wanted, others = counts
    colours = (wanted * to_rgb(ALERT) + others * to_rgb(MUTED)) / np.maximum(wanted + others, 1)
    cover = 1 - (1 - _OPACITY) ** (wanted + others)
    return np.rint(255 * (cover * colours + 1 - cover)).astype(np.uint8)


def _mark(drawn: DrawnAxis, axis: Axis, label: str) -> None:
    drawn.set_label_text(label.replace(axis.marker, shorten(axis.marker, 14)), size="small")
    if axis.ticks:
        drawn.set_ticks(list(axis.ticks.values()), [_tick_label(value) for value in axis.ticks])


def _tick_label(value: float) -> str:
    size = f"{abs(value):g}" if abs(value) < 1000 else "10" + f"{log10(abs(value)):.0f}".translate(_RAISED)
    return f"−{size}" if value < 0 else size
