"""Can the samples be trusted? Their cells, and their markers."""

from collections.abc import Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from vopo.arrays import Indices, Matrix
from vopo.clustering.settings import Cohort
from vopo.correction.settings import Grouping
from vopo.figures.batches import add_batch_legend, legend_height
from vopo.figures.board import Board, round_ticks
from vopo.figures.colours import ACCENT, ALERT, FAINT, INK, MUTED, PALE
from vopo.figures.gallery import Gallery
from vopo.figures.layout import panels
from vopo.figures.marks import lying_bars, name_rows
from vopo.figures.palettes import batch_colours
from vopo.figures.style import WIDTH
from vopo.labels import shorten_all
from vopo.populations.quality import BINS, EventCounts, Quality

MOST_BARS = 400
MOST_OUTLIERS_NAMED = 6

_MOST_LINES_AS_PATHS = 100
_BACKING = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 0.6}
# The distributions' board, in inches.
_MARGIN = 0.25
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
    labels = pd.Series(shorten_all(samples, 72 // max(columns, 2)), samples.index)
    for axes, start in zip(grid, range(0, len(samples), rows), strict=True):
        names = labels[start : start + rows]
        for fate in reversed(fates):
            lying_bars(axes, ends[fate.column][names.index], width=0.75, facecolor=fate.colour, label=fate.label)
        name_rows(axes, names, size=6)
        axes.set(ylim=(rows - 0.4, -0.6), xlabel="Events")
        axes.locator_params(axis="x", nbins=8 // columns + 1)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(axis="x")
    return figure, grid


def draw_marker_distributions(gallery: Gallery, quality: Quality, cohort: Cohort, batches: Grouping | None) -> None:
    """A small plot per marker and a line per sample, in its batch's colour. An outlier is named at its odd marker."""
    samples = len(cohort.samples)
    batch_names = sorted(set(batches.batch_of.values())) if batches else []
    head = 0.1 + legend_height(batch_names)
    named = furthest_outliers(quality, np.arange(samples))
    labels = shorten_all([cohort.samples[row] for row in named], 16)
    columns = min(6, len(cohort.markers))
    pitch = (WIDTH - _MARGIN) / max(columns, 3)
    width = pitch - _GUTTER
    board = Board(_MARGIN + columns * pitch, head + ceil(len(cohort.markers) / columns) * _ROW + _MARGIN)
    curves = np.empty((len(cohort.markers), samples, BINS, 2))
    for marker, name in enumerate(shorten_all(cohort.markers, 16)):
        row, column = divmod(marker, columns)
        left = _MARGIN + column * pitch
        top = head + row * _ROW + 0.15
        # square roots, or the peak at zero would flatten every positive population
        heights = np.sqrt(quality.distributions[:, marker])
        curves[marker, ..., 0] = left + width * (np.arange(BINS) + 0.5) / BINS
        curves[marker, ..., 1] = top + _CURVE * (1 - heights / (1.05 * heights.max()))
        board.write(left, top - 0.03, name)
        odd = [label for row, label in zip(named, labels, strict=True) if quality.odd_markers[row] == marker]
        if odd:
            board.write(left + width, top, "\n".join(odd), size=6, ha="right", va="top", weight="bold", bbox=_BACKING)
        board.rule(left, top + _CURVE, width, round_ticks(*quality.ranges[marker], most=3), size=6)

    colour_of = dict(zip(batch_names, batch_colours(len(batch_names)), strict=True))
    batch_of = [batches.batch_of.get(sample, "") if batches else "" for sample in cohort.samples]
    colours = [colour_of.get(batch, MUTED) for batch in batch_of]
    faint = float(np.clip((4 if batches else 2) / samples**0.6, 0.03, 0.6))
    _add_curves(board, curves, colors=colours, lw=0.5, alpha=faint, rasterized=samples > _MOST_LINES_AS_PATHS)
    _add_curves(board, curves[quality.odd_markers[named], named], colors=INK, lw=0.9)
    if batches:
        add_batch_legend(board, batches.name, colour_of)
    board.write(board.width / 2, board.height - 0.08, "Transformed intensity", size=8, ha="center")
    board.write(0.05, board.height / 2, "√density", size=8, rotation=90, va="center")
    table = _distribution_table(quality, cohort)
    if batches:
        table["batch"] = np.repeat(batch_of, len(cohort.markers))
    gallery.add("marker_distributions", board.figure, table)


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
