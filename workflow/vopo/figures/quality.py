"""What became of each sample's events."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from vopo.figures.colours import ACCENT, ALERT, FAINT, INK, PALE
from vopo.figures.gallery import Gallery
from vopo.figures.layout import panels
from vopo.figures.marks import lying_bars, name_rows
from vopo.figures.style import WIDTH
from vopo.labels import shorten_all
from vopo.populations.quality import EventCounts

MOST_BARS = 400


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
