"""Which variables the five methods choose, and how steadily."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.collections import PatchCollection
from matplotlib.patches import Rectangle

from vopo.arrays import Matrix
from vopo.figures.board import Board
from vopo.figures.colours import ACCENT, BLUES, DIVERGING, FAINT, INK, MUTED, colour_scale
from vopo.figures.gallery import Gallery
from vopo.figures.layout import one_panel, panels
from vopo.figures.marks import name_columns, name_rows, shade, square_pixels
from vopo.figures.style import WIDTH, points
from vopo.figures.table_look import variable_labels
from vopo.labels import class_label, shorten
from vopo.tables.records import METHOD_NAMES, Stability

MOST_VARIABLES = 25
_SIGNS = {"higher": 1, "lower": -1, "": 0}
_ARROWS = {1: "↑", -1: "↓", 0: " "}


def draw_choices(gallery: Gallery, stability: Stability, outcome: str) -> None:
    _draw_importance(gallery, stability.importance, positive=class_label(outcome, stability.classes[1]))
    _draw_coefficients(gallery, stability.coefficient_spread)
    _draw_model_sizes(gallery, stability.model_sizes)
    if len(stability.concordance):
        _draw_concordance(gallery, stability.concordance)
    if len(stability.selection_correlation):
        _draw_selection_correlation(gallery, stability.selection_correlation)


def _draw_importance(gallery: Gallery, table: pd.DataFrame, positive: str) -> None:
    shown = table.head(MOST_VARIABLES)
    columns = METHOD_NAMES | {"mean": "Mean"}
    shares = shown[list(columns)].to_numpy()
    signs = shown[[*(f"{method}_direction" for method in METHOD_NAMES), "direction"]].map(_SIGNS.get).to_numpy()
    figure, axes = one_panel(WIDTH, 0.8 + 0.19 * len(shown))
    shade(axes, shares * signs, colour_scale(DIVERGING, -1.2, 1.2))
    for (row, column), share in np.ndenumerate(shares):
        text = f"{share:.0%} {_ARROWS[signs[row, column]]}"
        colour = "white" if share > 0.65 else INK
        axes.text(column, row, text, ha="center", va="center", size=points(7), color=colour, in_layout=False)
    modal = np.argwhere(shown[[f"{method}_modal" for method in METHOD_NAMES]])
    outlines = [Rectangle((column - 0.46, row - 0.42), 0.92, 0.84) for row, column in modal]
    axes.add_collection(PatchCollection(outlines, facecolor="none", edgecolor=INK, linewidth=0.8), autolim=False)
    axes.set_xticks([])
    name_columns(axes, columns.values(), top=True)
    name_rows(axes, variable_labels(shown["variable"]))
    axes.spines[:].set_visible(False)
    figure.supxlabel(f"↑ higher, ↓ lower in {shorten(positive, 48)}. Outlined: in the method's modal model.")
    gallery.add("importance", figure, table)


def _draw_coefficients(gallery: Gallery, table: pd.DataFrame) -> None:
    places = {variable: place for place, variable in enumerate(table["variable"].unique())}
    figure, five = panels(5, columns=5, size=(WIDTH / 5, 1.0 + 0.17 * len(places)), sharey=True)
    for axes, (method, name) in zip(five, METHOD_NAMES.items(), strict=True):
        rows = table[table["method"] == method]
        heights = rows["variable"].map(places)
        axes.axvline(0, color=FAINT)
        axes.hlines(heights, rows["p5"], rows["p95"], color=ACCENT, linewidth=0.7)
        axes.hlines(heights, rows["p25"], rows["p75"], color=ACCENT, linewidth=3.5)
        axes.plot(rows["p50"], heights, "|", color=INK, markersize=7)
        axes.set(title=name, xlabel="Importance" if method == "forest" else "Coefficient")
        axes.locator_params(axis="x", nbins=3)
    name_rows(five[0], variable_labels(places, 36))
    five[0].invert_yaxis()
    gallery.add("coefficients", figure, table)


def _draw_model_sizes(gallery: Gallery, table: pd.DataFrame) -> None:
    figure, five = panels(5, columns=5, size=(WIDTH / 5, 1.8), sharex=True)
    for axes, (method, name) in zip(five, METHOD_NAMES.items(), strict=True):
        rows = table[table["method"] == method]
        sns.histplot(rows, x="variables", weights="resamples", discrete=True, element="step", color=ACCENT, ax=axes)
        axes.set(title=name, xlabel="", ylabel="")
        axes.locator_params(integer=True, nbins=4)
    five[0].set_ylabel("Resamples")
    figure.supxlabel("Variables in the model")
    gallery.add("model_sizes", figure, table)


def _draw_selection_correlation(gallery: Gallery, table: pd.DataFrame) -> None:
    """The variables are numbered, since five squares have no room for their names."""
    names = list(dict.fromkeys([*table["first"], *table["second"]]))
    scale = colour_scale(DIVERGING, -1, 1)
    side = 1.75
    middles = side * (np.arange(len(names)) + 0.5) / len(names)
    *corners, key = [(0.3 + column * 2.3, 0.25 + row * 2.2) for row, column in np.ndindex(2, 3)]
    board = Board(WIDTH, 5.0)
    for (left, top), (method, name) in zip(corners, METHOD_NAMES.items(), strict=True):
        square = table[table["method"] == method].pivot(index="second", columns="first", values="correlation")
        board.paste(square_pixels(square.reindex(index=names, columns=names), scale), left, top, side, side)
        board.axes.plot([left, left, left + side], [top, top + side, top + side], color=INK, linewidth=0.6)
        board.write(left, top - 0.06, name, size=9)
        for number, middle in enumerate(middles, start=1):
            board.write(left - 0.04, top + middle, str(number), size=6, ha="right", va="center")
            board.write(left + middle, top + side + 0.04, str(number), size=6, ha="center", va="top")
    legend = "\n".join(f"{number}  {name}" for number, name in enumerate(variable_labels(names, 38), start=1))
    board.write(key[0] - 0.1, key[1], legend, size=6.5, va="top", linespacing=1.6)
    board.colour_bar(scale, 0.5, "Correlation between being chosen")
    gallery.add("selection_correlation", board.figure, table)


def _draw_concordance(gallery: Gallery, table: pd.DataFrame) -> None:
    """A 2 x 2 table for each pair of methods, for the top variable. The numbers have the other top variables too."""
    variable = table["variable"].iloc[0]
    board = Board(WIDTH, 3.1)
    board.write(WIDTH / 2, 0.2, f"Resamples that chose {variable_labels([variable], 70)[0]}", size=10, ha="center")
    for place, pair in enumerate(table[table["variable"] == variable].itertuples()):
        row, column = divmod(place, 5)
        counts = np.array([[pair.both, pair.first_only], [pair.second_only, pair.neither]])
        _draw_two_by_two(board, 0.45 + column * WIDTH / 5.05, 0.38 + row * 1.36, counts, pair.first, pair.second)
    gallery.add("concordance", board.figure, table)


def _draw_two_by_two(board: Board, left: float, top: float, counts: Matrix, down: str, across: str) -> None:
    side = 0.92
    middles = [side / 4, 3 * side / 4]
    board.paste(square_pixels(counts, colour_scale(BLUES, 0, 1.2 * counts.sum())), left, top, side, side)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if count > 0.6 * counts.sum() else INK
        board.write(
            left + middles[column], top + middles[row], str(count), size=8, ha="center", va="center", color=colour
        )
    for answer, middle in zip(["yes", "no"], middles, strict=True):
        board.write(left - 0.04, top + middle, answer, ha="right", va="center", color=MUTED)
        board.write(left + middle, top + side + 0.03, answer, ha="center", va="top", color=MUTED)
    board.write(left - 0.26, top + side / 2, METHOD_NAMES[down], size=8, ha="right", va="center", rotation=90)
    board.write(left + side / 2, top + side + 0.17, METHOD_NAMES[across], size=8, ha="center", va="top")
