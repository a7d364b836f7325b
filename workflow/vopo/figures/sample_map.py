"""One analysis's samples on the cohort's map, by outcome and by batch."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from vopo.arrays import Matrix
from vopo.features.rows import rows_of
from vopo.figures.colours import INK, MUTED, SEQUENTIAL
from vopo.figures.gallery import Gallery
from vopo.figures.groups import Groups, arrange
from vopo.figures.layout import panels
from vopo.figures.marks import add_legend
from vopo.figures.quality import furthest_outliers
from vopo.figures.style import HALF_WIDTH, SHAPES
from vopo.labels import shorten, shorten_all
from vopo.outcomes.charts import Levels, Scale
from vopo.populations.quality import Quality
from vopo.project.design import Design

MOST_IN_LEGEND = 24


def draw_sample_map(gallery: Gallery, quality: Quality, samples: Sequence[str], design: Design) -> None:
    rows = rows_of(design.samples, samples)
    points = quality.coordinates[rows]
    area = float(np.clip(2000 / len(rows), 4, 24))
    figure, grid = panels(2 if design.batches else 1, columns=2, size=(HALF_WIDTH, 3.7))
    match gallery.colouring(design.outcomes):
        case Groups() as groups:
            _scatter_levels(grid[0], points, groups, area)
        case Scale() as scale:
            dots = grid[0].scatter(points[:, 0], points[:, 1], c=scale.values, cmap=SEQUENTIAL, s=area, linewidth=0)
            figure.colorbar(dots, location="bottom", shrink=0.6, aspect=25)
    if design.batches:
        names, codes = np.unique(design.batches, return_inverse=True)
        batches = Levels(design.batch_name, names.tolist(), codes)
        _scatter_levels(grid[1], points, arrange(batches, gallery.style), area)

    across, up = (f"Component {number} ({share:.0%})" for number, share in enumerate(quality.explained, start=1))
    named = furthest_outliers(quality, rows)
    for axes, title in zip(grid, [design.outcome, design.batch_name], strict=False):
        axes.set(title=f"By {shorten(title)}", xlabel=across, ylabel=up, xticks=[], yticks=[])
        axes.margins(0.08)
        _name_points(axes, quality.coordinates[named], [samples[row] for row in named], area)
    table = {
        "sample": design.samples,
        "outcome": design.outcomes.labels,
        "batch": design.batches or "",
        "component_1": points[:, 0],
        "component_2": points[:, 1],
        "remoteness": quality.remoteness[rows],
        "outlier": np.where(quality.outliers[rows], "yes", "no"),
    }
    gallery.add("sample_map", figure, pd.DataFrame(table))


def _scatter_levels(axes: Axes, points: Matrix, groups: Groups, area: float) -> None:
    handles = []
    for code, colour in enumerate(groups.colours):
        x, y = points[groups.codes == code].T
        handles.append(axes.scatter(x, y, s=area, c=colour, marker=SHAPES[code % len(SHAPES)], lw=0))
    if len(handles) <= MOST_IN_LEGEND:
        names = shorten_all(groups.levels, 20)
        columns = int(np.clip(48 // (6 + max(map(len, names))), 2, 6))
        add_legend(
            axes, handles, names, loc="upper center", bbox_to_anchor=(0.5, -0.07), ncols=columns, handletextpad=0
        )


def _name_points(axes: Axes, points: Matrix, names: Sequence[str], area: float) -> None:
    """Ring each point, and write its name towards the middle of the panel, clear of the names below it."""
    axes.autoscale_view()
    floor = 0.0
    for at in np.argsort(points[:, 1]):
        x, y = axes.transLimits.transform(points[at])
        floor = max(y, floor + 0.045)
        axes.annotate(
            shorten(names[at], 20),
            points[at],
            (x + (0.06 if x < 0.5 else -0.06), floor),
            textcoords="axes fraction",
            ha="left" if x < 0.5 else "right",
            va="center",
            fontsize=6.5,
            arrowprops={"arrowstyle": "-", "color": MUTED, "linewidth": 0.5, "shrinkA": 0, "shrinkB": 4},
        )
    axes.scatter(points[:, 0], points[:, 1], s=area * 3, facecolor="none", edgecolor=INK, linewidth=0.6)
