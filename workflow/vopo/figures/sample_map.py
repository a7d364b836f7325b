"""One analysis's samples on the cohort's map, by outcome and by batch."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from vopo.arrays import Indices, Matrix
from vopo.features.rows import rows_of
from vopo.figures.colours import FAINT, INK, MUTED, SEQUENTIAL
from vopo.figures.dots import scatter_groups
from vopo.figures.gallery import Gallery
from vopo.figures.groups import Groups
from vopo.figures.layout import panels
from vopo.figures.marks import MOST_IN_LEGEND, add_legend, legend_dots
from vopo.figures.palettes import batch_colours
from vopo.figures.style import HALF_WIDTH, SHAPES, points
from vopo.labels import shorten, shorten_all
from vopo.outcomes.charts import Scale
from vopo.populations.quality import Quality
from vopo.project.design import Design

MOST_OUTLIERS_NAMED = 6


def furthest_outliers(quality: Quality, rows: Indices) -> Indices:
    outliers = rows[quality.outliers[rows]]
    return outliers[np.argsort(-quality.remoteness[outliers], kind="stable")][:MOST_OUTLIERS_NAMED]


def draw_sample_map(gallery: Gallery, quality: Quality, samples: Sequence[str], design: Design) -> None:
    """The cohort's other samples, which shaped the map too, are grey."""
    rows = rows_of(design.samples, samples)
    others = np.setdiff1d(np.arange(len(samples)), rows)
    places = quality.coordinates[rows]
    unused = quality.coordinates[others]
    area = float(np.clip(2000 / len(samples), 4, 24))
    figure, grid = panels(2 if design.batches else 1, columns=2, size=(HALF_WIDTH, 3.7))
    match gallery.colouring(design.outcomes):
        case Groups() as groups:
            _draw_groups(grid[0], places, groups, area)
        case Scale() as scale:
            dots = grid[0].scatter(places[:, 0], places[:, 1], c=scale.values, cmap=SEQUENTIAL, s=area, linewidth=0)
            figure.colorbar(dots, location="bottom", shrink=0.6, aspect=25)
    if design.batches:
        names, codes = np.unique(design.batches, return_inverse=True)
        batches = Groups(design.batch_name, names.tolist(), codes, batch_colours(len(names)))
        _draw_groups(grid[1], places, batches, area)

    across, up = (f"Component {number} ({share:.0%})" for number, share in enumerate(quality.explained, start=1))
    named = np.concatenate([furthest_outliers(quality, rows), furthest_outliers(quality, others)])[:MOST_OUTLIERS_NAMED]
    labels = np.array(shorten_all(samples, 20))[named].tolist()
    for axes, title in zip(grid, [design.outcome, design.batch_name], strict=False):
        axes.scatter(unused[:, 0], unused[:, 1], s=area / 2, color=FAINT, linewidth=0, zorder=0)
        axes.set(title=f"By {shorten(title)}", xlabel=across, ylabel=up, xticks=[], yticks=[])
        axes.margins(0.08)
        _name_points(axes, quality.coordinates[named], labels, area)
    table = {
        "sample": design.samples,
        "outcome": design.outcomes.labels,
        "batch": design.batches or "",
        "component_1": places[:, 0],
        "component_2": places[:, 1],
        "remoteness": quality.remoteness[rows],
        "outlier": np.where(quality.outliers[rows], "yes", "no"),
    }
    gallery.add("sample_map", figure, pd.DataFrame(table))


def _draw_groups(axes: Axes, places: Matrix, groups: Groups, area: float) -> None:
    scatter_groups(axes, places, groups, area)
    if len(groups.levels) <= MOST_IN_LEGEND:
        names = shorten_all(groups.levels, 20)
        columns = int(np.clip(48 // (6 + max(map(len, names))), 2, 6))
        dots = legend_dots(groups.colours, SHAPES)
        add_legend(axes, dots, names, loc="upper center", bbox_to_anchor=(0.5, -0.07), ncols=columns, handletextpad=0)


def _name_points(axes: Axes, places: Matrix, names: Sequence[str], area: float) -> None:
    """Ring each point, and write its name towards the middle of the panel, clear of the names below it."""
    axes.autoscale_view()
    floor = 0.0
    for at in np.argsort(places[:, 1]):
        x, y = axes.transLimits.transform(places[at])
        floor = max(y, floor + 0.045)
        axes.annotate(
            names[at],
            places[at],
            (x + (0.06 if x < 0.5 else -0.06), floor),
            textcoords="axes fraction",
            ha="left" if x < 0.5 else "right",
            va="center",
            fontsize=points(6.5),
            arrowprops={"arrowstyle": "-", "color": MUTED, "linewidth": 0.5, "shrinkA": 0, "shrinkB": 4},
        )
    axes.scatter(places[:, 0], places[:, 1], s=area * 3, facecolor="none", edgecolor=INK, linewidth=0.6)
