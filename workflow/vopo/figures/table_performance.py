"""How well the five methods classify."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from vopo.figures.colours import ACCENT, ALERT, FAINT, MUTED, SEQUENTIAL, colour_scale
from vopo.figures.dots import scatter_groups
from vopo.figures.gallery import Gallery
from vopo.figures.groups import arrange
from vopo.figures.layout import add_panels, blank_figure, panels
from vopo.figures.marks import add_legend, legend_dots, lying_bars, name_columns, name_rows, shade
from vopo.figures.style import HALF_WIDTH, SHAPES, WIDTH
from vopo.figures.table_look import variable_labels
from vopo.labels import shorten, shorten_all
from vopo.outcomes.charts import Levels
from vopo.tables.records import METHOD_NAMES, Stability

MOST_SPECIMENS = 45
_SHARES = (-0.04, 1.04)


class _Estimate(NamedTuple):
    key: str
    label: str
    colour: str
    shape: str
    offset: float


_ESTIMATES = [
    _Estimate("out_of_bag", "Out of bag", ACCENT, "o", -0.14),
    _Estimate("resubstitution", "Resubstitution", ALERT, "s", 0.14),
]


def draw_performance(gallery: Gallery, stability: Stability, outcome: str) -> None:
    _draw_means(gallery, stability.performance)
    _draw_resamples(gallery, stability.by_resample)
    _draw_specimens(gallery, stability.samples.join(stability.specimens))
    if stability.leading.shape[1] > 1:
        _draw_top_variables(gallery, stability, outcome)


def _draw_means(gallery: Gallery, table: pd.DataFrame) -> None:
    figure, three = panels(3, columns=3, size=(WIDTH / 3, 2.3), sharey=True)
    for axes, measure in zip(three, ["accuracy", "sensitivity", "specificity"], strict=True):
        for estimate in _ESTIMATES:
            rows = table[table["estimate"] == estimate.key]
            places = np.arange(len(rows)) + estimate.offset
            means = rows[measure].to_numpy()
            deviations = rows[f"{measure}_sd"].to_numpy()
            axes.hlines(places, means - deviations, means + deviations, color=estimate.colour)
            axes.plot(means, places, estimate.shape, color=estimate.colour, label=estimate.label)
        axes.set(xlabel=measure.capitalize(), xlim=_SHARES)
        axes.grid(axis="x")
    name_rows(three[0], METHOD_NAMES.values())
    three[0].invert_yaxis()
    figure.legend(*three[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    gallery.add("performance", figure, table)


def _draw_resamples(gallery: Gallery, by_resample: pd.DataFrame) -> None:
    """Resamples with the same result share a dot, whose area grows with their number."""
    figure, five = panels(5, columns=5, size=(WIDTH / 5, 2.1), sharex=True, sharey=True)
    results = by_resample.groupby(["method", "estimate"])[["specificity", "sensitivity"]]
    for axes, (method, name) in zip(five, METHOD_NAMES.items(), strict=True):
        for estimate in reversed(_ESTIMATES):
            measured = results.get_group((method, estimate.key)).dropna().to_numpy()
            places, counts = np.unique(measured, axis=0, return_counts=True)
            areas = 4 + 120 * counts / max(len(measured), 1)
            x, y = places.T
            axes.scatter(x, y, s=areas, color=estimate.colour, alpha=0.45, lw=0, label=estimate.label, clip_on=False)
        axes.plot([0, 1], [1, 0], color=FAINT, zorder=0)
        axes.set_xlabel("Specificity")
        axes.set_title(name, pad=8)
    five[0].set(xlim=_SHARES, ylim=_SHARES, xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], ylabel="Sensitivity")
    legend = figure.legend(*five[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    for handle in legend.legend_handles:
        handle.set_sizes([25])  # type: ignore[union-attr]
    gallery.add("scatter", figure, by_resample)


def _draw_specimens(gallery: Gallery, table: pd.DataFrame) -> None:
    hardest_first = table.sort_values("mean", kind="stable")
    shown = hardest_first.head(MOST_SPECIMENS)
    figure = blank_figure(WIDTH, 1.0 + 0.11 * max(len(shown), 10))
    shares, variation = add_panels(figure, columns=2, width_ratios=[3, 1], sharey=True)
    scale = colour_scale(SEQUENTIAL, 0, 1)
    shade(shares, shown[list(METHOD_NAMES)], scale)
    name_columns(shares, METHOD_NAMES.values())
    names = zip(shorten_all(shown["sample"], 44), shorten_all(shown["outcome"], 14), strict=True)
    name_rows(shares, [f"{sample} ({outcome})" for sample, outcome in names], size=6)
    if len(shown) < len(table):
        shares.set_title(f"The {len(shown)} hardest of {len(table)} specimens")
    lying_bars(variation, shown["coefficient_of_variation"], facecolor=MUTED)
    variation.set(xlabel="Coefficient of variation\nbetween methods", xlim=(0, None), ylim=(len(shown) - 0.5, -0.5))
    variation.locator_params(axis="x", nbins=3)
    figure.colorbar(scale, ax=variation, label="Correct when out of bag", aspect=30)
    gallery.add("specimens", figure, hardest_first)


def _draw_top_variables(gallery: Gallery, stability: Stability, outcome: str) -> None:
    figure, both = panels(2, columns=2, size=(HALF_WIDTH, 3.3))
    views = {
        "The top two variables, standardised": stability.leading,
        f"Principal components of the top {stability.leading.shape[1]}": stability.components,
    }
    codes = np.array([stability.classes.index(name) for name in stability.samples["outcome"]])
    groups = arrange(Levels(shorten(outcome), stability.classes, codes), gallery.style)
    for axes, (title, points) in zip(both, views.items(), strict=True):
        scatter_groups(axes, points.to_numpy()[:, :2], groups, area=18)
        across, up = variable_labels(points.columns[:2])
        axes.set(title=title, xlabel=across, ylabel=up)
    dots = legend_dots(groups.colours, SHAPES)
    add_legend(figure, dots, groups.levels, loc="outside lower center", ncols=2, title=groups.name)
    gallery.add("top_variables", figure, pd.concat([stability.samples, *views.values()], axis=1))
