"""What the cell types are, and which markers gave them their names."""

import numpy as np

from vopo.figures.colours import INK, SEQUENTIAL, colour_scale
from vopo.figures.gallery import Gallery
from vopo.figures.layout import add_panels, blank_figure
from vopo.figures.marks import frequency_bars, name_columns, name_rows, rule_squares, shade
from vopo.figures.style import WIDTH
from vopo.labels import shorten
from vopo.populations.keys import type_table
from vopo.populations.records import PopulationNames, Populations


def draw_type_markers(gallery: Gallery, populations: Populations, names: PopulationNames) -> None:
    """The heat map of the type markers, with a sign on each that a name rests on."""
    types = populations.types
    columns = np.setdiff1d(np.arange(len(populations.markers)), populations.state)
    if not len(columns):
        return
    medians = types.profiles[:, columns]
    figure = blank_figure(max(WIDTH, 3.6 + 0.115 * len(columns)), 1.45 + 0.18 * len(medians))
    heat, bars = add_panels(figure, columns=2, width_ratios=[7, 1], sharey=True)

    scale = colour_scale(SEQUENTIAL, medians.min(), np.quantile(medians, 0.99))
    shade(heat, medians, scale)
    rule_squares(heat, *medians.shape)
    name_columns(heat, [shorten(populations.markers[column], 16) for column in columns], rotation=90)
    name_rows(heat, [shorten(label, 48) for label in names.type_labels])
    is_dark = scale.to_rgba(medians)[..., :3].mean(axis=-1) < 0.5
    for sign, marker in {1: "+", -1: "_"}.items():
        rows, places = np.nonzero(types.wanted[:, columns] == sign)
        colours = np.where(is_dark[rows, places], "white", INK).tolist()
        heat.scatter(places, rows, s=16, marker=marker, c=colours, linewidth=0.7)
    figure.colorbar(
        scale, ax=heat, location="top", shrink=0.35, aspect=22, pad=0.01, extend="max", label="Median, transformed"
    )

    frequency_bars(bars, types.mean_frequency)
    gallery.add("cell_type_markers", figure, type_table(populations, names))
