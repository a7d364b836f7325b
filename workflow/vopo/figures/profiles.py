"""What the cell types and the populations are: heat maps of their median markers."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vopo.arrays import Matrix, Vector
from vopo.figures.colours import INK, SEQUENTIAL, colour_scale
from vopo.figures.gallery import Gallery
from vopo.figures.layout import add_panels, blank_figure
from vopo.figures.marks import lying_bars, name_columns, name_rows, rule_squares, shade
from vopo.figures.palettes import many_colours
from vopo.figures.style import WIDTH, points
from vopo.labels import shorten, shorten_all
from vopo.populations.keys import key_table, type_table
from vopo.populations.records import PopulationNames, Populations

_SIGNS = {1: "+", -1: "_"}


def draw_type_markers(gallery: Gallery, populations: Populations, names: PopulationNames) -> None:
    """The type markers, with a sign on each that a name rests on."""
    types = populations.types
    columns = np.setdiff1d(np.arange(len(populations.markers)), populations.state)
    if not len(columns):
        return
    markers = [populations.markers[column] for column in columns]
    figure, _ = _heat_map(
        types.profiles[:, columns], names.type_labels, markers, types.mean_frequency, types.wanted[:, columns]
    )
    gallery.add("cell_type_markers", figure, type_table(populations, names))


def draw_population_markers(gallery: Gallery, populations: Populations, names: PopulationNames) -> None:
    """With the state markers last."""
    is_state = np.isin(np.arange(len(populations.markers)), populations.state)
    columns = np.argsort(is_state, kind="stable")
    markers = [populations.markers[column] for column in columns]
    medians = populations.profiles[:, columns]
    figure, heat = _heat_map(medians, names.labels, markers, populations.mean_frequency, np.zeros_like(medians))
    if 0 < is_state.sum() < len(columns):
        heat.axvline(np.count_nonzero(~is_state) - 0.5, color="white", linewidth=3)
    gallery.add("population_markers", figure, key_table(populations, names))


def _heat_map(
    medians: Matrix, labels: list[str], markers: list[str], frequencies: Vector, signs: Matrix
) -> tuple[Figure, Axes]:
    figure = blank_figure(max(WIDTH, 3.6 + 0.115 * len(markers)), 1.45 + 0.17 * len(labels))
    heat, bars = add_panels(figure, columns=2, width_ratios=[7, 1], sharey=True)
    scale = colour_scale(SEQUENTIAL, medians.min(), np.quantile(medians, 0.99))
    shade(heat, medians, scale)
    rule_squares(heat, *medians.shape)
    name_columns(heat, shorten_all(markers, 16), rotation=90)
    name_rows(heat, [shorten(label, 48) for label in labels])
    inks = np.where(scale.to_rgba(medians)[..., :3].mean(axis=-1) < 0.5, "white", INK)
    for sign, shape in _SIGNS.items():
        rows, columns = np.nonzero(signs == sign)
        heat.scatter(columns, rows, s=16, marker=shape, c=inks[rows, columns].tolist(), linewidth=0.7)
    figure.colorbar(
        scale, ax=heat, location="top", shrink=0.35, aspect=22, pad=0.025, extend="max", label="Median, transformed"
    )
    _draw_frequencies(bars, 100 * frequencies)
    return figure, heat


def _draw_frequencies(axes: Axes, percents: Vector) -> None:
    """Each bar has its subset's colour on the atlas."""
    lying_bars(axes, percents, facecolor=many_colours(len(percents)))
    for row, percent in enumerate(percents):
        axes.text(percent, row, f" {percent:.2g}" if percent < 10 else f" {percent:.0f}", size=points(6), va="center")
    axes.set(xticks=[], xlim=(0, 1.4 * percents.max()), ylim=(len(percents) - 0.5, -0.5), xlabel="% of cells")
    axes.spines[:].set_visible(False)
