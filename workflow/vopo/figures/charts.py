"""Drawing the charts that a type of outcome describes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vopo.figures.gallery import Gallery
from vopo.figures.layout import moved_by, panels
from vopo.figures.marks import GUIDE, ROUND_TICKS, add_legend, name_columns, name_rows
from vopo.figures.style import HALF_WIDTH, WIDTH, points
from vopo.labels import shorten_all
from vopo.outcomes.charts import Band, Chart, CountTable, Dots, Guide, Line, Lineup, Mark, Notches, Plot

MOST_NAMED = 70

_TALLY_DROP = 36  # points below the panel, which clears its ticks and label
_TALLY_ROW = 10


def draw_chart(gallery: Gallery, chart: Chart) -> None:
    figure, grid = _panels(chart)
    order = gallery.style.order(chart.groups)
    colours = gallery.style.colours(chart.groups)
    plots = sorted(chart.plots, key=lambda plot: order.index(getattr(plot, "group", None) or 0))
    for axes, plot in zip(grid, plots, strict=True):
        if isinstance(plot, Lineup):
            _draw_lineup(axes, plot, order, colours)
        else:
            draw_plot(axes, plot, colours)
    gallery.add(chart.name, figure, chart.table)


def _panels(chart: Chart) -> tuple[Figure, list[Axes]]:
    count = len(chart.plots)
    if chart.wide:
        names = [name for plot in chart.plots if isinstance(plot, Lineup) for name in _names_of(plot)]
        return panels(count, columns=1, size=(WIDTH, 2.6 + 0.05 * max(map(len, names), default=4)))
    side = HALF_WIDTH if count == 1 else WIDTH / 3
    return panels(count, columns=4, size=(side, side))


def _names_of(lineup: Lineup) -> list[str]:
    return shorten_all(lineup.names, 24) if len(lineup.names) <= MOST_NAMED else []


def _draw_lineup(axes: Axes, lineup: Lineup, order: Sequence[int], colours: Sequence[str]) -> None:
    groups = lineup.dots.colours
    ranks = np.argsort(order)[groups]
    places = np.argsort(np.lexsort([lineup.dots.x, ranks])) + ranks * max(1, len(groups) / 30)
    margin = 0.015 * places.max()
    _draw_mark(axes, replace(lineup.dots, x=places), colours)
    if lineup.guide is not None:
        axes.axhline(lineup.guide, **GUIDE)
    axes.set(xlim=(-margin, places.max() + margin), ylabel=lineup.y.label, ylim=lineup.y.limits)
    if names := _names_of(lineup):
        name_columns(axes, names, places, size=6, rotation=90)
    else:
        axes.set(xlabel="Samples", xticks=[])
    present, sizes = np.unique(groups, return_counts=True)
    headings = shorten_all([lineup.headings[group] for group in present], 30)
    name_columns(
        axes,
        [f"{heading} ({size})" for heading, size in zip(headings, sizes, strict=True)],
        [places[groups == group].mean() for group in present],
        top=True,
        size=8,
        rotation=90 if len(present) > 4 else 0,
    )


def draw_plot(axes: Axes, plot: Plot, colours: Sequence[str]) -> None:
    for mark in plot.marks:
        _draw_mark(axes, mark, colours)
    axes.set(title=plot.title, xlabel=plot.x.label, ylabel=plot.y.label, xlim=plot.x.limits, ylim=plot.y.limits)
    if plot.x.limits and plot.x.limits == plot.y.limits:  # equal axes get equal ticks
        axes.locator_params(**ROUND_TICKS)
    if ticks := plot.x.ticks:
        name_columns(axes, ticks.labels, ticks.places)
    if ticks := plot.y.ticks:
        name_rows(axes, ticks.labels, ticks.places)
    if plot.tally:
        _draw_tally(axes, plot.tally, colours)
    if plot.same_scales:
        axes.set_aspect(1)
    if named := [line for line in axes.lines if line.get_gid()]:
        add_legend(axes, named, [line.get_gid() or "" for line in named], frameon=True, edgecolor="none")


def _draw_tally(axes: Axes, tally: CountTable, colours: Sequence[str]) -> None:
    def write(text: str, place: float, row: int, **style: Any) -> None:
        below = axes.get_xaxis_transform() + moved_by(axes, 0, -_TALLY_DROP - row * _TALLY_ROW)
        axes.text(place, 0, text, transform=below, size=points(7), va="center", **style)

    axes.set_xticks(tally.places)
    left, right = axes.get_xlim()
    write(tally.title, left, 0, ha="left")
    for row, counts in enumerate(tally.rows, start=1):
        write(counts.label, left - 0.02 * (right - left), row, ha="right", color=colours[counts.colour])
        for place, number in zip(tally.places, counts.numbers, strict=True):
            write(str(number), place, row, ha="center", color=colours[counts.colour])


def _draw_mark(axes: Axes, mark: Mark, colours: Sequence[str]) -> None:
    match mark:
        case Guide():
            axes.plot(mark.x, mark.y, **GUIDE)
        case Line():
            axes.plot(mark.x, mark.y, color=colours[mark.colour], linewidth=1.6, gid=mark.label)
        case Band():
            axes.fill_between(mark.x, mark.low, mark.high, color=colours[mark.colour], alpha=0.16, linewidth=0)
        case Notches():
            axes.scatter(mark.x, mark.y, s=26, marker="|", color=colours[mark.colour], linewidth=0.8, zorder=3)
        case Dots():
            own = [colours[colour] for colour in mark.colours]
            axes.vlines(mark.x, mark.low, mark.high, colors=own, alpha=0.4, linewidth=min(1.6, 200 / len(own)))
            axes.scatter(mark.x, mark.y, s=np.clip(1500 / len(own), 3, 18), color=own, linewidth=0, zorder=3)
