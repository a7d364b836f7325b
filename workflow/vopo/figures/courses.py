"""Each finding's course over the visits, by group."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from vopo.figures.gallery import Gallery
from vopo.figures.groups import Groups, arrange
from vopo.figures.headings import describe_evidence, head_panel, identify
from vopo.figures.layout import panels
from vopo.figures.marks import add_legend, name_columns
from vopo.figures.style import WIDTH
from vopo.labels import class_label, shorten, shorten_all
from vopo.populations.findings import Courses, Difference, Differences

_MOST_LINES = 100


def draw_courses(gallery: Gallery, leading: Sequence[Difference], differences: Differences) -> None:
    if not (courses := differences.courses):
        return
    groups = arrange(courses.groups, gallery.style)
    figure, grid = panels(len(leading), columns=3, size=(WIDTH / 3, 2.5))
    tables = []
    for axes, row in zip(grid, leading, strict=True):
        _draw_course(axes, courses, groups, row.column)
        evidence = f"change by group: {describe_evidence(row.course)}" if row.course else describe_evidence(row.test)
        head_panel(axes, row, evidence, differences)
        series, visits = np.nonzero(~np.isnan(courses.values[..., row.column]))
        numbers = {
            "subject": np.array(courses.subjects)[series],
            "group": np.array(groups.levels)[groups.codes[series]],
            "visit": np.array(courses.visits)[visits],
            "value": courses.values[series, visits, row.column],
        }
        tables.append(pd.DataFrame(identify(row) | numbers))
    keys = [Line2D([], [], color=colour, marker="o", markersize=3) for colour in groups.colours]
    labels = [class_label(groups.name, level) for level in groups.levels]
    add_legend(figure, keys, labels, loc="outside upper center", ncols=min(len(labels), len(grid), 3))
    gallery.add("courses", figure, pd.concat(tables))


def _draw_course(axes: Axes, courses: Courses, groups: Groups, column: int) -> None:
    """A thin line per subject, under each group's median and quartiles."""
    places = np.arange(len(courses.visits))
    if len(courses.values) <= _MOST_LINES:
        lines = [np.column_stack([places, own])[~np.isnan(own)] for own in courses.values[..., column]]
        colours = [groups.colours[code] for code in groups.codes]
        axes.add_collection(LineCollection(lines, colors=colours, linewidths=0.4, alpha=0.3))
    for name, colour in zip(groups.levels, groups.colours, strict=True):
        place = np.s_[courses.groups.levels.index(name), :, column]
        axes.fill_between(places, courses.low[place], courses.high[place], color=colour, alpha=0.15, linewidth=0)
        axes.plot(places, courses.median[place], color=colour, marker="o", markersize=3, linewidth=1.5, zorder=3)
    labels = shorten_all(courses.visits, 14)
    name_columns(axes, labels, rotation=40 if len(labels) * max(map(len, labels)) > 30 else 0)
    axes.set(xlim=(-0.25, len(places) - 0.75), xlabel=shorten(courses.column))
