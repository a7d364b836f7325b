"""Can the samples be trusted? Their cells, and their markers."""

from collections.abc import Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter

from vopo.arrays import Indices, Matrix
from vopo.clustering.settings import Cohort
from vopo.figures.board import Board, round_ticks
from vopo.figures.colours import ACCENT, ALERT, FAINT, INK, MUTED, PALE, group_colours
from vopo.figures.gallery import Gallery
from vopo.figures.layout import panels
from vopo.figures.marks import add_legend, lying_bars, name_rows
from vopo.figures.style import WIDTH
from vopo.labels import shorten
from vopo.populations.quality import BINS, EventCounts, Quality

MOST_BARS = 400
MOST_OUTLIERS_NAMED = 6

_MOST_LINES_AS_PATHS = 100
# The distributions' board, in inches.
_MARGIN = 0.25
_HEAD = 0.35
_ROW = 0.95
_CURVE = 0.6
_GUTTER = 0.12


class _Fate(NamedTuple):
    column: str
    label: str
    colour: str


_FATES = [
    _Fate("cells", "Analysed", ACCENT),
    _Fate("outside_population", "Outside the population", FAINT),
    _Fate("gated_out", "Gated out", PALE),
    _Fate("time", "Unstable time", "#332288"),
    _Fate("margins", "Off scale", "#cc79a7"),
    _Fate("beads", "Beads", "#56b4e9"),
    _Fate("debris", "Debris", "#e69f00"),
    _Fate("doublets", "Doublets", "#009e73"),
    _Fate("dead", "Dead", INK),
    _Fate("non_finite", "Not finite", ALERT),
]


def furthest_outliers(quality: Quality, rows: Indices) -> Indices:
    outliers = rows[quality.outliers[rows]]
    return outliers[np.argsort(-quality.remoteness[outliers], kind="stable")][:MOST_OUTLIERS_NAMED]


def draw_cell_counts(gallery: Gallery, counts: EventCounts) -> None:
    """A named bar per sample, fewest cells first; for more samples than can be named, one profile of them all."""
    table = counts.table().sort_values("cells", kind="stable", ignore_index=True)
    fates = [fate for fate in _FATES if table[fate.column].any()]
    ends = table[[fate.column for fate in fates]].cumsum(axis=1)
    if len(table) > MOST_BARS:
        figure, grid = _count_profile(ends, fates)
    else:
        figure, grid = _count_bars(table["sample"], ends, fates)
    if len(fates) > 1:
        figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper right", ncols=5, reverse=True)
    gallery.add("cell_counts", figure, table)


def _count_profile(ends: pd.DataFrame, fates: Sequence[_Fate]) -> tuple[Figure, list[Axes]]:
    figure, [axes] = panels(1, columns=1, size=(WIDTH, 2.8))
    for fate in reversed(fates):
        axes.stairs(ends[fate.column], fill=True, color=fate.colour, label=fate.label)
    axes.set(xlabel="Samples, fewest cells first", ylabel="Events", xlim=(0, len(ends)))
    axes.yaxis.set_major_formatter(EngFormatter(sep=""))
    return figure, [axes]


def _count_bars(samples: pd.Series, ends: pd.DataFrame, fates: Sequence[_Fate]) -> tuple[Figure, list[Axes]]:
    most_columns = 3 if len(samples) < 150 else 4
    rows = ceil(len(samples) / min(ceil(len(samples) / 16), most_columns))
    columns = ceil(len(samples) / rows)
    figure, grid = panels(columns, columns=columns, size=(WIDTH / columns, 0.8 + 0.11 * rows), sharex=True)
    for axes, start in zip(grid, range(0, len(samples), rows), strict=True):
        names = samples[start : start + rows]
        for fate in reversed(fates):
            lying_bars(axes, ends[fate.column][names.index], width=0.75, facecolor=fate.colour, label=fate.label)
        name_rows(axes, [shorten(name, 72 // max(columns, 2)) for name in names], size=6)
        axes.set(ylim=(rows - 0.4, -0.6), xlabel="Events")
        axes.locator_params(axis="x", nbins=8 // columns + 1)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(axis="x")
    return figure, grid


def draw_marker_distributions(gallery: Gallery, quality: Quality, cohort: Cohort) -> None:
    """A small plot per marker and a line per sample, with the furthest outliers in colour."""
    samples = len(cohort.samples)
    columns = min(6, len(cohort.markers))
    pitch = (WIDTH - _MARGIN) / max(columns, 3)
    width = pitch - _GUTTER
    board = Board(_MARGIN + columns * pitch, _HEAD + ceil(len(cohort.markers) / columns) * _ROW + _MARGIN)
    curves = np.empty((len(cohort.markers), samples, BINS, 2))
    for marker, name in enumerate(cohort.markers):
        row, column = divmod(marker, columns)
        left = _MARGIN + column * pitch
        top = _HEAD + row * _ROW + 0.15
        # square roots, or the peak at zero would flatten every positive population
        heights = np.sqrt(quality.distributions[:, marker])
        curves[marker, ..., 0] = left + width * (np.arange(BINS) + 0.5) / BINS
        curves[marker, ..., 1] = top + _CURVE * (1 - heights / (1.05 * heights.max()))
        board.write(left, top - 0.03, shorten(name, 16))
        board.rule(left, top + _CURVE, width, round_ticks(*quality.ranges[marker], most=3), size=6)

    faint = float(np.clip(2 / samples**0.6, 0.03, 0.5))
    _add_curves(board, curves, colors=MUTED, lw=0.5, alpha=faint, rasterized=samples > _MOST_LINES_AS_PATHS)
    named = furthest_outliers(quality, np.arange(samples))
    if len(named):
        colours = group_colours(len(named) + 1)[1:]
        _add_curves(board, curves[:, named], colors=colours, lw=0.8)
        handles = [Line2D([], [], color=colour) for colour in colours]
        add_legend(board.figure, handles, [cohort.samples[row] for row in named], loc="upper center", ncols=3)
    board.write(board.width / 2, board.height - 0.08, "Transformed intensity", size=8, ha="center")
    board.write(0.05, board.height / 2, "√density", size=8, rotation=90, va="center")
    gallery.add("marker_distributions", board.figure, _distribution_table(quality, cohort))


def _add_curves(board: Board, curves: Matrix, **style: Any) -> None:
    board.axes.add_collection(LineCollection(list(curves.reshape(-1, BINS, 2)), **style), autolim=False)


def _distribution_table(quality: Quality, cohort: Cohort) -> pd.DataFrame:
    samples = len(cohort.samples)
    table = pd.DataFrame(
        {"sample": np.repeat(cohort.samples, len(cohort.markers)), "marker": np.tile(cohort.markers, samples)}
    )
    table[["from", "to"]] = np.tile(quality.ranges, (samples, 1))
    bins = pd.DataFrame(quality.distributions.reshape(-1, BINS).round(4), columns=range(1, BINS + 1))
    return table.join(bins.add_prefix("share_in_bin_"))
