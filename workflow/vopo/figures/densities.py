"""Each marker's density, in every sample and in every batch."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from vopo.arrays import Matrix
from vopo.clustering.settings import Cohort
from vopo.correction.findings import BatchDensities
from vopo.correction.settings import Grouping
from vopo.figures.board import Board, round_ticks
from vopo.figures.colours import INK, MUTED
from vopo.figures.gallery import Gallery
from vopo.figures.marks import BACKING, MOST_IN_LEGEND, add_legend
from vopo.figures.palettes import batch_colours
from vopo.figures.sample_map import furthest_outliers
from vopo.figures.style import WIDTH
from vopo.labels import shorten, shorten_all
from vopo.populations.quality import Quality

_MOST_LINES_AS_PATHS = 100
_PLOTS_IN_A_ROW = 6
_NAMES_IN_A_ROW = 4
# In inches.
_MARGIN = 0.25
_LEGEND_ROW = 0.16
_ROW = 0.95
_CURVE = 0.6
_GUTTER = 0.08
_BETWEEN_MARKERS = 0.12


class _Plots:
    """A small plot for each marker and stage, with a line for each sample or batch."""

    def __init__(self, markers: list[str], ranges: Matrix, stages: Mapping[str, Matrix], legend_rows: int) -> None:
        """Each stage has lines x markers x bins. A marker's stages share one scale."""
        head = 0.1 + _LEGEND_ROW * legend_rows
        columns = min(_PLOTS_IN_A_ROW // len(stages), max(len(markers), 3))
        pitch = (WIDTH - _MARGIN) / columns
        rows, places = np.divmod(np.arange(len(markers)), columns)
        self.width = (pitch - _BETWEEN_MARKERS + _GUTTER) / len(stages) - _GUTTER
        self.lefts = np.add.outer(np.arange(len(stages)) * (self.width + _GUTTER), _MARGIN + places * pitch)
        self.tops = head + rows * _ROW + 0.15
        self.board = board = Board(WIDTH, head + ceil(len(markers) / columns) * _ROW + _MARGIN)

        names = shorten_all(markers, 12 if len(stages) > 1 else 16)
        for marker, (name, top) in enumerate(zip(names, self.tops, strict=True)):
            board.write(self.lefts[0, marker], top - 0.03, name)
            ticks = round_ticks(*ranges[marker], most=3)
            for left, stage in zip(self.lefts[:, marker], stages, strict=True):
                board.rule(left, top + _CURVE, self.width, ticks, size=6)
                if len(stages) > 1:
                    board.write(left + self.width, top - 0.03, stage, size=6, color=MUTED, ha="right")
        board.write(board.width / 2, board.height - 0.08, "Transformed intensity", size=8, ha="center")
        board.write(0.05, board.height / 2, "√density", size=8, rotation=90, va="center")

        # square roots, or the peak at zero would flatten every positive population
        heights = np.sqrt(np.stack(list(stages.values()), axis=1))
        heights /= 1.05 * heights.max(axis=(0, 1, 3), keepdims=True)
        bins = heights.shape[-1]
        # lines x stages x markers x points x 2; a gap ends each curve, so that all of a line's are one path
        self.curves = np.full((*heights.shape[:-1], bins + 1, 2), np.nan)
        self.curves[..., :-1, 0] = self.lefts[..., None] + self.width * (np.arange(bins) + 0.5) / bins
        self.curves[..., :-1, 1] = self.tops[:, None] + _CURVE * (1 - heights)

    def draw(self, curves: Matrix, **style: Any) -> None:
        paths = [line.reshape(-1, 2) for line in curves]
        self.board.axes.add_collection(LineCollection(paths, **style), autolim=False)

    def write_over(self, marker: int, text: str) -> None:
        """At the top of that third of its plot where the curves are lowest."""
        thirds = np.array_split(self.curves[:, 0, marker, :-1, 1], 3, axis=1)
        third = int(np.argmax([depths.min() for depths in thirds]))
        x = self.lefts[0, marker] + third * self.width / 2
        side = ["left", "center", "right"][third]
        self.board.write(x, self.tops[marker] + 0.02, text, size=6, ha=side, va="top", weight="bold", bbox=BACKING)

    def name_batches(self, title: str, batches: Sequence[str]) -> None:
        if rows := _legend_rows(batches):
            handles = [Line2D([], [], color=colour) for colour in batch_colours(len(batches))]
            across = ceil(len(batches) / (rows - 1))
            add_legend(self.board.figure, handles, batches, loc="upper center", ncols=across, title=shorten(title))


def _legend_rows(batches: Sequence[str]) -> int:
    """With its title. Too many batches to tell apart have no legend."""
    return 1 + ceil(len(batches) / _NAMES_IN_A_ROW) if 0 < len(batches) <= MOST_IN_LEGEND else 0


def draw_marker_distributions(gallery: Gallery, quality: Quality, cohort: Cohort, batches: Grouping | None) -> None:
    """A line per sample, in its batch's colour. An outlier is named at its odd marker."""
    samples = len(cohort.samples)
    batch_names = sorted(set(batches.batch_of.values())) if batches else []
    batch_of = [batches.batch_of.get(sample, "") if batches else "" for sample in cohort.samples]
    colour_of = dict(zip(batch_names, batch_colours(len(batch_names)), strict=True))
    plots = _Plots(cohort.markers, quality.ranges, {"": quality.distributions}, _legend_rows(batch_names))
    plots.draw(
        plots.curves,
        colors=[colour_of.get(batch, MUTED) for batch in batch_of],
        linewidths=0.5,
        alpha=np.clip((4 if batches else 2) / samples**0.6, 0.03, 0.6),
        rasterized=samples > _MOST_LINES_AS_PATHS,
    )

    named = furthest_outliers(quality, np.arange(samples))
    odd_markers = quality.odd_markers[named]
    labels = np.array(shorten_all([cohort.samples[row] for row in named], 16))
    plots.draw(plots.curves[named, 0, odd_markers], colors=INK, linewidths=0.9)
    for marker in np.unique(odd_markers):
        plots.write_over(marker, "\n".join(labels[odd_markers == marker]))

    table = _table("sample", cohort.samples, cohort.markers, quality.ranges, quality.distributions)
    if batches:
        plots.name_batches(batches.name, batch_names)
        table["batch"] = np.repeat(batch_of, len(cohort.markers))
    gallery.add("marker_distributions", plots.board.figure, table)


def draw_batch_densities(gallery: Gallery, densities: BatchDensities) -> None:
    """A line per batch. With a correction, each marker has a pair of plots."""
    batches = densities.batches
    stages = {"before": densities.before}
    if densities.after is not None:
        stages["after"] = densities.after
    plots = _Plots(densities.markers, densities.ranges, stages, _legend_rows(batches))
    plots.draw(plots.curves, colors=batch_colours(len(batches)), linewidths=0.9 if len(batches) < 5 else 0.6)
    plots.name_batches(densities.grouping, batches)
    tables = {
        values: _table("batch", batches, densities.markers, densities.ranges, shares)
        for values, shares in zip(["uncorrected", "corrected"], stages.values(), strict=False)
    }
    gallery.add("batch_densities", plots.board.figure, pd.concat(tables, names=["values"]).reset_index("values"))


def _table(heading: str, lines: list[str], markers: list[str], ranges: Matrix, shares: Matrix) -> pd.DataFrame:
    table = pd.DataFrame({heading: np.repeat(lines, len(markers)), "marker": np.tile(markers, len(lines))})
    table[["from", "to"]] = np.tile(ranges, (len(lines), 1))
    in_bins = pd.DataFrame(shares.reshape(len(table), -1).round(4), columns=range(1, shares.shape[-1] + 1))
    return table.join(in_bins.add_prefix("share_in_bin_"))
