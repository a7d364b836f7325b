"""Each marker's density in each batch, before any correction and after."""

from collections.abc import Mapping, Sized
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from vopo.arrays import Matrix
from vopo.correction.findings import BatchDensities
from vopo.figures.board import Board, round_ticks
from vopo.figures.colours import MUTED
from vopo.figures.gallery import Gallery
from vopo.figures.marks import add_legend
from vopo.figures.palettes import batch_colours
from vopo.figures.style import WIDTH
from vopo.labels import shorten, shorten_all

MOST_BATCHES_NAMED = 24

_PLOTS_IN_A_ROW = 6
_NAMES_IN_A_ROW = 4
# In inches.
_MARGIN = 0.25
_LEGEND_ROW = 0.16
_ROW = 0.95
_CURVE = 0.6
_GUTTER = 0.08
_BETWEEN_MARKERS = 0.12


def draw_batch_densities(gallery: Gallery, densities: BatchDensities) -> None:
    """A line per batch. With a correction, each marker has a pair of plots on one scale."""
    stages = {"before": densities.before}
    if densities.after is not None:
        stages["after"] = densities.after
    batches, markers, bins = densities.before.shape
    head = 0.1 + legend_height(densities.batches)
    columns = _PLOTS_IN_A_ROW // len(stages)
    pitch = (WIDTH - _MARGIN) / columns
    width = (pitch - _BETWEEN_MARKERS + _GUTTER) / len(stages) - _GUTTER
    board = Board(WIDTH, head + ceil(markers / columns) * _ROW + _MARGIN)

    # square roots, or the peak at zero would flatten every positive population
    heights = np.sqrt(np.stack(list(stages.values())))
    heights /= 1.05 * heights.max(axis=(0, 1, 3), keepdims=True)
    curves = np.empty((markers, len(stages), batches, bins, 2))
    for marker, name in enumerate(shorten_all(densities.markers, 12 if len(stages) > 1 else 16)):
        row, column = divmod(marker, columns)
        top = head + row * _ROW + 0.15
        board.write(_MARGIN + column * pitch, top - 0.03, name)
        ticks = round_ticks(*densities.ranges[marker], most=3)
        for place, stage in enumerate(stages):
            left = _MARGIN + column * pitch + place * (width + _GUTTER)
            curves[marker, place, ..., 0] = left + width * (np.arange(bins) + 0.5) / bins
            curves[marker, place, ..., 1] = top + _CURVE * (1 - heights[place, :, marker])
            board.rule(left, top + _CURVE, width, ticks, size=6)
            if len(stages) > 1:
                board.write(left + width, top - 0.03, stage, size=6, color=MUTED, ha="right")

    colours = batch_colours(len(densities.batches))
    lines = LineCollection(list(curves.reshape(-1, bins, 2)), colors=colours, linewidths=0.9 if batches < 5 else 0.6)
    board.axes.add_collection(lines, autolim=False)
    add_batch_legend(board, densities.grouping, dict(zip(densities.batches, colours, strict=True)))
    board.write(board.width / 2, board.height - 0.08, "Transformed intensity", size=8, ha="center")
    board.write(0.05, board.height / 2, "√density", size=8, rotation=90, va="center")
    table = pd.concat([_table(densities, stage, shares) for stage, shares in stages.items()], ignore_index=True)
    gallery.add("batch_densities", board.figure, table)


def legend_height(batches: Sized) -> float:
    """In inches. Too many to tell apart have no legend."""
    return _LEGEND_ROW * (1 + ceil(len(batches) / _NAMES_IN_A_ROW)) if 0 < len(batches) <= MOST_BATCHES_NAMED else 0


def add_batch_legend(board: Board, title: str, colours: Mapping[str, str]) -> None:
    if legend_height(colours):
        handles = [Line2D([], [], color=colour) for colour in colours.values()]
        across = ceil(len(colours) / ceil(len(colours) / _NAMES_IN_A_ROW))
        add_legend(board.figure, handles, list(colours), loc="upper center", ncols=across, title=shorten(title))


def _table(densities: BatchDensities, stage: str, shares: Matrix) -> pd.DataFrame:
    batches, markers, bins = shares.shape
    table = pd.DataFrame(
        {
            "values": "corrected" if stage == "after" else "uncorrected",
            "batch": np.repeat(densities.batches, markers),
            "marker": np.tile(densities.markers, batches),
        }
    )
    table[["from", "to"]] = np.tile(densities.ranges, (batches, 1))
    in_bins = pd.DataFrame(shares.reshape(-1, bins).round(4), columns=range(1, bins + 1))
    return table.join(in_bins.add_prefix("share_in_bin_"))
