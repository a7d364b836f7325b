"""A first look at a gated table."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from vopo.arrays import Indices
from vopo.figures.colours import ACCENT, ALERT, DIVERGING, FAINT, MUTED, SEQUENTIAL, colour_scale
from vopo.figures.gallery import Gallery
from vopo.figures.groups import Groups
from vopo.figures.layout import add_panels, blank_figure, one_panel, panels
from vopo.figures.marks import add_legend, name_rows, shade
from vopo.figures.style import HALF_WIDTH, WIDTH
from vopo.labels import class_label, shorten, shorten_all
from vopo.outcomes.charts import Scale
from vopo.populations.findings import FDR
from vopo.tables.records import HeatMap, Look, Tree

MOST_LABELS = 90


def variable_labels(variables: Iterable[str], most: int = 44) -> list[str]:
    """FlowJo's paths differ in their last gates and their statistic, so those are kept where they tell all apart."""
    paths = list(variables)
    endings = list(map(_ending, paths))
    return shorten_all(endings if len(set(endings)) == len(set(paths)) else paths, most)


def _ending(variable: str) -> str:
    path, bar, statistic = variable.partition(" | ")
    return f"{'/'.join(path.split('/')[-2:])} | {re.sub(r'[(].*:: ', '(', statistic)}" if bar else variable


def draw_look(gallery: Gallery, look: Look, outcome: str) -> None:
    gallery.add_table("variables", look.variables)
    gallery.add_table("few_events", look.few_events)
    if look.correlations is not None:
        _draw_correlations(gallery, look.correlations)
    if look.within_subjects is not None:
        _draw_within_subjects(gallery, look.within_subjects)
    if look.screen is not None:
        _draw_screen(gallery, look.screen, [class_label(outcome, name) for name in look.screened_classes])


def draw_heat_map(gallery: Gallery, heat_map: HeatMap, colouring: Groups | Scale) -> None:
    """Variables by specimens, each in the order of its dendrogram."""
    specimens, variables = heat_map.values.shape
    is_labelled = variables <= MOST_LABELS
    height = max(2.0, 0.085 * variables) if is_labelled else 5.0
    figure = blank_figure(WIDTH, height + 1.4)
    figure.set_layout_engine("constrained", h_pad=0.02, w_pad=0.02, hspace=0, wspace=0)
    grid = add_panels(figure, rows=3, columns=2, width_ratios=[1, 7], height_ratios=[0.7, 0.12, height])
    corner, above, spare, strip, beside, heat = grid
    spare.remove()
    for axes in (corner, above, strip, beside):
        axes.set_axis_off()

    scale = colour_scale(DIVERGING, -3, 3)
    shade(heat, heat_map.values.T, scale, missing=MUTED)
    heat.set(xticks=[], yticks=[], ylim=(-0.5, variables - 0.5), xlabel=f"{specimens} specimens")
    heat.spines[:].set_visible(False)
    if is_labelled:
        name_rows(heat, variable_labels(heat_map.values.columns), right=True, size=5.5)
    _draw_tree(above, heat_map.specimen_tree, upright=True)
    _draw_tree(beside, heat_map.variable_tree, upright=False)
    _draw_outcome_strip(figure, strip, heat, colouring, heat_map.specimen_tree.leaves)
    bar = corner.inset_axes((0.05, 0.6, 0.8, 0.12))
    figure.colorbar(scale, bar, orientation="horizontal", label="SDs", ticks=[-3, 0, 3])
    gallery.add("heat_map", figure, pd.concat([heat_map.specimens, heat_map.values], axis=1))


def _draw_correlations(gallery: Gallery, histogram: pd.DataFrame) -> None:
    figure, axes = one_panel(HALF_WIDTH, 2.4)
    axes.stairs(histogram["pairs"], [*histogram["low"], 1], fill=True, color=ACCENT)
    axes.set(xlabel="Correlation between two variables", ylabel="Pairs of variables", xlim=(-1, 1))
    gallery.add("correlations", figure, histogram)


def _draw_within_subjects(gallery: Gallery, table: pd.DataFrame) -> None:
    figure, axes = one_panel(HALF_WIDTH, 2.4)
    sns.histplot(
        x=table["correlation"].clip(-1, 1),
        bins=20,
        binrange=(-1, 1),
        element="step",
        color=ACCENT,
        alpha=1,
        lw=0,
        ax=axes,
    )
    axes.set(xlabel="Correlation between a subject's two specimens", ylabel="Variables", xlim=(-1, 1))
    axes.locator_params(axis="y", integer=True)
    gallery.add("within_subjects", figure, table)


def _draw_screen(gallery: Gallery, table: pd.DataFrame, classes: Sequence[str]) -> None:
    figure, both = panels(2, columns=2, size=(HALF_WIDTH, 2.8), sharex=True)
    titles = table["tests"].iloc[0].split(", ")
    for axes, test, title in zip(both, ["t", "rank"], titles, strict=True):
        passes = table[f"{test}_fdr"] <= FDR
        heights = -np.log10(table[f"{test}_p_value"].clip(lower=1e-300))
        axes.scatter(table["difference"], heights, s=10, c=np.where(passes, ALERT, MUTED), linewidths=0, alpha=0.7)
        axes.axvline(0, color=FAINT, zorder=0)
        axes.set_title(f"{title[0].upper()}{title[1:]} test: {passes.sum()} at {FDR:.0%} FDR")
        axes.set_ylabel("−log10 p")
    figure.supxlabel(f"Difference in standard deviations: “{shorten(classes[1], 40)}” less “{shorten(classes[0], 40)}”")
    gallery.add("screen", figure, table)


def _draw_tree(axes: Axes, tree: Tree, *, upright: bool) -> None:
    leaves = (-0.5, len(tree.leaves) - 0.5)
    height = 1.05 * tree.links[..., 1].max(initial=1e-9)
    links = tree.links if upright else tree.links[..., ::-1]
    axes.add_collection(LineCollection(list(links), colors=MUTED, linewidths=0.4))
    if upright:
        axes.set(xlim=leaves, ylim=(0, height))
    else:
        axes.set(xlim=(height, 0), ylim=leaves)


def _draw_outcome_strip(figure: Figure, strip: Axes, heat: Axes, colouring: Groups | Scale, order: Indices) -> None:
    name = shorten(colouring.name)
    match colouring:
        case Groups():
            colours = colouring.colours
            shade(strip, [colouring.codes[order]], colour_scale(ListedColormap(colours), -0.5, len(colours) - 0.5))
            patches = [Patch(color=colour) for colour in colours]
            add_legend(figure, patches, colouring.levels, loc="outside lower center", ncols=5, title=name)
        case Scale():
            scale = colour_scale(SEQUENTIAL, colouring.values.min(), colouring.values.max())
            shade(strip, [colouring.values[order]], scale)
            figure.colorbar(scale, ax=heat, location="bottom", shrink=0.3, label=name)
