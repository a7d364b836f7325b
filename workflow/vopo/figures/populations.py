"""What the populations are: their markers."""

import numpy as np

from vopo.figures.atlas import population_label
from vopo.figures.colours import SEQUENTIAL, colour_scale
from vopo.figures.gallery import Gallery
from vopo.figures.layout import add_panels, blank_figure
from vopo.figures.marks import frequency_bars, name_columns, name_rows, rule_squares, shade
from vopo.figures.style import WIDTH
from vopo.labels import shorten
from vopo.populations.keys import key_table
from vopo.populations.records import PopulationNames, Populations


def draw_population_markers(gallery: Gallery, populations: Populations, names: PopulationNames) -> None:
    """The heat map, with like populations together and the state markers last."""
    is_state = np.isin(np.arange(len(populations.markers)), populations.state)
    rows = np.arange(len(populations.ids))
    columns = np.argsort(is_state, kind="stable")
    figure = blank_figure(max(WIDTH, 3.6 + 0.115 * len(columns)), 1.45 + 0.16 * len(rows))
    heat, bars = add_panels(figure, columns=2, width_ratios=[7, 1], sharey=True)

    medians = populations.profiles[:, columns]
    scale = colour_scale(SEQUENTIAL, medians.min(), np.quantile(medians, 0.99))
    shade(heat, medians, scale)
    rule_squares(heat, *medians.shape)
    name_columns(heat, [shorten(populations.markers[column], 16) for column in columns], rotation=90)
    name_rows(heat, [population_label(names, int(row)) for row in rows])
    if 0 < is_state.sum() < len(columns):
        heat.axvline(np.count_nonzero(~is_state) - 0.5, color="white", linewidth=3)
    figure.colorbar(
        scale, ax=heat, location="top", shrink=0.35, aspect=22, pad=0.01, extend="max", label="Median, transformed"
    )

    frequency_bars(bars, populations.mean_frequency)
    gallery.add("population_markers", figure, key_table(populations, names))
