"""What the populations are: their markers, and where one would gate them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.patches import Rectangle

from vopo.figures.atlas import population_label
from vopo.figures.colours import ALERT, INK, MUTED, SEQUENTIAL, colour_scale, population_colours
from vopo.figures.gallery import Gallery
from vopo.figures.layout import add_panels, blank_figure, panels
from vopo.figures.marks import lying_bars, name_columns, name_rows, rule_squares, shade
from vopo.figures.style import WIDTH
from vopo.labels import shorten
from vopo.populations.keys import key_table
from vopo.populations.records import Atlas, PopulationNames, Populations, SuggestedGates

_MOST_OTHER_CELLS = 10_000
_DOTS: dict[str, Any] = {"linestyle": "", "marker": "o", "markeredgewidth": 0, "rasterized": True}


def draw_population_markers(gallery: Gallery, populations: Populations, names: PopulationNames) -> None:
    """The heat map, with like populations together and the state markers last."""
    is_state = np.isin(np.arange(len(populations.markers)), populations.state)
    rows = populations.similarity_order
    columns = np.argsort(is_state, kind="stable")
    figure = blank_figure(max(WIDTH, 3.6 + 0.115 * len(columns)), 1.45 + 0.16 * len(rows))
    heat, bars = add_panels(figure, columns=2, width_ratios=[7, 1], sharey=True)

    medians = populations.profiles[np.ix_(rows, columns)]
    scale = colour_scale(SEQUENTIAL, medians.min(), np.quantile(medians, 0.99))
    shade(heat, medians, scale)
    rule_squares(heat, *medians.shape)
    name_columns(heat, [shorten(populations.markers[column], 16) for column in columns], rotation=90)
    name_rows(heat, [population_label(names, row) for row in rows])
    if 0 < is_state.sum() < len(columns):
        heat.axvline(np.count_nonzero(~is_state) - 0.5, color="white", linewidth=3)
    figure.colorbar(
        scale, ax=heat, location="top", shrink=0.35, aspect=22, pad=0.01, extend="max", label="Median, transformed"
    )

    percents = 100 * populations.mean_frequency[rows]
    lying_bars(bars, percents, facecolor=np.array(population_colours(len(rows)))[rows])
    for row, percent in enumerate(percents):
        bars.text(percent, row, f" {percent:.2g}" if percent < 10 else f" {percent:.0f}", size=6, va="center")
    bars.set(xticks=[], xlim=(0, 1.4 * percents.max()), ylim=(len(rows) - 0.5, -0.5), xlabel="% of cells")
    bars.spines[:].set_visible(False)
    gallery.add("population_markers", figure, key_table(populations, names).iloc[rows])


def draw_suggested_gates(
    gallery: Gallery,
    populations: Populations,
    names: PopulationNames,
    gates: SuggestedGates,
    atlas: Atlas,
    chosen: Sequence[int],
) -> None:
    """Each chosen population over all other cells, in the two markers that best set it apart."""
    figure, grid = panels(len(chosen), columns=3, size=(WIDTH / 3, 2.45))
    members = populations.labels[atlas.centers]
    rows = []
    for axes, population in zip(grid, chosen, strict=True):
        pair = gates.markers[population]
        others = atlas.values[:, pair][members != population][:_MOST_OTHER_CELLS]
        own = np.unique(gates.cells[population][:, pair], axis=0)
        axes.plot(*others.T, markersize=1.2, color=MUTED, alpha=0.3, **_DOTS)
        axes.plot(*own.T, markersize=1.6, color=ALERT, alpha=0.7, **_DOTS)

        low = gates.low[population]
        high = gates.high[population]
        axes.add_patch(Rectangle(tuple(low), *(high - low), fill=False, edgecolor=INK, linewidth=0.8, zorder=3))
        x, y = (populations.markers[column] for column in pair)
        axes.set(xlabel=shorten(x), ylabel=shorten(y))
        purity = gates.purity[population]
        recovery = gates.recovery[population]
        title = f"{population_label(names, population, 34)}\ngate: {purity:.0%} pure, holds {recovery:.0%}"
        axes.set_title(title, size=7)
        rows.append(
            {
                "population": populations.ids[population],
                "name": names.names[population],
                "purity": purity,
                "recovery": recovery,
                "x": x,
                "x_low": low[0],
                "x_high": high[0],
                "y": y,
                "y_low": low[1],
                "y_high": high[1],
            }
        )
    gallery.add("population_gates", figure, pd.DataFrame(rows))
