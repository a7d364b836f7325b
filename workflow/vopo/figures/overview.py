"""An analysis in one figure, for a paper: how well the cells predict, what they are, and which of them differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.lines import Line2D

from vopo.arrays import Matrix
from vopo.evaluation.findings import Summary, Verdict
from vopo.features.rows import rows_of
from vopo.figures.canvas import BADGE, BADGE_ROOM, METHOD_NAMES, Canvas, as_bytes, badge_places, paint
from vopo.figures.charts import draw_plot
from vopo.figures.colours import ACCENT, MUTED, SIGNED, colour_scale
from vopo.figures.dots import draw_dots
from vopo.figures.evidence import draw_scores, draw_shuffled, predictors_of
from vopo.figures.gallery import Gallery
from vopo.figures.groups import Groups
from vopo.figures.layout import add_panels, blank_figure, moved_by
from vopo.figures.marks import add_legend, name_columns
from vopo.figures.outcome_maps import level_reach, level_score_name, reach_of, signed_score_name
from vopo.figures.palettes import many_colours
from vopo.figures.style import WIDTH, points
from vopo.labels import shorten
from vopo.outcomes.charts import Band, Chart, Line, Mark, Plot
from vopo.populations.findings import Difference, Findings
from vopo.populations.records import FREQUENCY, STATE, Atlas, Differentiation, PopulationNames, Populations
from vopo.project.design import Design

MOST_DIFFERENCES = 4

# In inches.
_EVIDENCE_ROW = 2.45
_MAP_ROW = 3.1
_DOTS_ROW = 2.1
_MAP_SIDE = 2.3
_KEY_ROW = 0.115

Drawn = tuple[Axes, pd.DataFrame]
"""A panel, and the numbers that it shows."""


@dataclass(frozen=True)
class MappedCells:
    """Those of the part of an analysis that its first finding is in."""

    part: str
    populations: Populations
    names: PopulationNames
    atlas: Atlas
    scores: Differentiation


@dataclass(frozen=True)
class Explanation:
    findings: Findings
    cells: MappedCells
    designs: Mapping[str, Design]
    """By part."""


def draw_overview(
    gallery: Gallery, chart: Chart, summary: Summary, design: Design, explanation: Explanation | None
) -> None:
    """Differences are drawn only for a signal, since a figure travels without the page's warnings."""
    is_signal = summary.verdict is Verdict.SIGNAL
    shown = explanation.findings.ranked[:MOST_DIFFERENCES] if explanation and is_signal else []
    heights = [_EVIDENCE_ROW + 0.5 * any(isinstance(plot, Plot) and plot.tally is not None for plot in chart.plots)]
    if explanation:
        heights.append(
            max(_MAP_ROW if shown else _MAP_SIDE + 0.4, 0.3 + _KEY_ROW * len(explanation.cells.names.type_names))
        )
    if shown:
        heights.append(_DOTS_ROW)
    figure = blank_figure(WIDTH, sum(heights))
    rows = figure.subfigures(len(heights), squeeze=False, height_ratios=heights).ravel()

    panels = _draw_evidence(gallery, rows[0], chart, summary, design)
    if explanation:
        panels += _draw_maps(gallery, rows[1], explanation, shown)
    if explanation and shown:
        panels += _draw_differences(gallery, rows[2], explanation, shown)
    for letter, (axes, _) in zip(ascii_lowercase, panels, strict=False):
        _write_letter(axes, letter)
    tables = {letter: table for letter, (_, table) in zip(ascii_lowercase, panels, strict=False)}
    gallery.add("overview", figure, pd.concat(tables, names=["panel"]).reset_index("panel"))


def leading_part(findings: Findings) -> str:
    return findings.leads[0].part if findings.leads else next(iter(findings.parts))


def _write_letter(axes: Axes, letter: str) -> None:
    lines = axes.get_title("left").count("\n")
    corner = axes.transAxes + moved_by(axes, -5, 6 + lines * points(8.4))
    axes.text(0, 1, letter, transform=corner, size=points(10), weight="bold", ha="right")


def _draw_evidence(gallery: Gallery, row: FigureBase, chart: Chart, summary: Summary, design: Design) -> list[Drawn]:
    significance = summary.significance
    grid = add_panels(row, columns=3 if significance else 2)
    draw_plot(grid[0], _as_one_plot(gallery, chart), gallery.style.colours(chart.groups))
    _entitle(grid[0], grid[0].get_title("left"))
    panels = [(grid[0], chart.table)]

    metric = summary.metric
    if significance:
        test = significance.test
        is_partial = significance.is_partial_correlation
        draw_shuffled(grid[1], test, -1 if is_partial else metric.lowest)
        grid[1].set_xlabel(f"{'Partial correlation' if is_partial else metric.title} of the quick model")
        _entitle(grid[1], f"True outcomes (line) and shuffled\np = {test.p_value:.2g}: {summary.verdict}")
        panels.append((grid[1], pd.DataFrame({"shuffled_score": test.permuted, "true_score": test.observed})))

    predictors = list(predictors_of(summary, design))
    axes = grid[-1]
    draw_scores(axes, predictors, metric)
    axes.set(xlabel=f"{metric.title} with 95% interval", ylim=(len(predictors) - 0.6, -0.8))
    for place, (label, score, _) in enumerate(predictors):
        above = axes.get_yaxis_transform() + moved_by(axes, 0, 5.5)
        words = f"{shorten(label, 34)}: {score.value:.2f}"
        axes.text(0, place, words, transform=above, size=points(6.5), bbox=BADGE, in_layout=False, zorder=2)
    _entitle(axes, f"{summary.headcount.samples:,} samples\nfrom {summary.headcount.subjects:,} subjects")
    return [*panels, (axes, pd.DataFrame({"predictor": label} | vars(score) for label, score, _ in predictors))]


def _as_one_plot(gallery: Gallery, chart: Chart) -> Plot:
    """A plot for each class becomes a line for each, without its band."""
    plots = [plot for plot in chart.plots if isinstance(plot, Plot)]
    if len(plots) == 1:
        return replace(plots[0], same_scales=False)
    order = gallery.style.order(chart.groups)
    marks: list[Mark] = [
        replace(mark, label=chart.groups[mark.colour]) if isinstance(mark, Line) else mark
        for plot in sorted(plots, key=lambda plot: order.index(plot.group or 0))
        for mark in plot.marks
        if not isinstance(mark, Band)
    ]
    return replace(plots[0], marks=marks, title="Each class\nagainst the rest", same_scales=False)


def _entitle(axes: Axes, title: str) -> None:
    axes.set_title("\n".join(shorten(line, 38) for line in title.splitlines()), size=points(7), loc="left")


def _draw_maps(gallery: Gallery, row: FigureBase, explanation: Explanation, shown: Sequence[Difference]) -> list[Drawn]:
    """The cell types with their key, and where the first finding lies or else how common each type is."""
    cells = explanation.cells
    types, key, last = add_panels(row, columns=3, width_ratios=[_MAP_SIDE, 2.1, _MAP_SIDE])
    canvas = Canvas(cells.atlas.coordinates, _MAP_SIDE)
    members = cells.populations.types.labels[cells.atlas.centers]
    labels = cells.names.type_labels
    colours = many_colours(len(labels))
    _show_map(types, paint(as_bytes(colours)[members], canvas.top), cells.atlas)
    _entitle(types, "Cell types" + (f" of {cells.part}" if len(explanation.designs) > 1 else ""))
    for subset, (x, y) in badge_places(canvas.places, members, range(len(labels)), room=1.3 * BADGE_ROOM).items():
        types.text(x, y, f"C{subset + 1}", size=points(6), ha="center", va="center", bbox=BADGE, in_layout=False)
    key.set_axis_off()
    dots = [Line2D([], [], linestyle="", marker="o", color=colour) for colour in colours]
    spacing = {"handletextpad": 0, "labelspacing": 0.3, "borderaxespad": 0, "borderpad": 0}
    add_legend(key, dots, labels, most=40, loc="upper left", fontsize=points(6), **spacing)
    shares = {"cell_type": labels, "percent_of_cells": 100 * cells.populations.types.mean_frequency}
    beside = _draw_scores_on_map(last, canvas, cells, shown[0]) if shown else _draw_shares(gallery, last, explanation)
    return [(types, pd.DataFrame(shares)), beside]


def _draw_shares(gallery: Gallery, axes: Axes, explanation: Explanation) -> Drawn:
    found = explanation.cells.populations
    design = explanation.designs[explanation.cells.part]
    numbers = [f"C{number}" for number in range(1, len(found.types.ids) + 1)]
    percents = pd.DataFrame(100 * found.types.frequency[rows_of(design.samples, found.samples)], columns=numbers)
    table = percents.assign(sample=design.samples, outcome=design.outcomes.labels)
    table = table.melt(["sample", "outcome"], var_name="cell_type", value_name="percent_of_cells")
    colouring = gallery.colouring(design.outcomes)
    colours: dict[str, Any] = {"color": ACCENT}
    if isinstance(colouring, Groups):
        colours = {"hue": np.tile(colouring.codes, len(numbers)), "palette": dict(enumerate(colouring.colours))}
        dots = [Line2D([], [], linestyle="", marker="o", color=colour) for colour in colouring.colours]
        below = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.1), "ncols": 2, "handletextpad": 0}
        add_legend(axes, dots, colouring.levels, most=18, fontsize=points(6), **below)
    marks = {"dodge": True, "jitter": False, "size": 2.2, "alpha": 0.7, "legend": False}
    sns.stripplot(table, x="cell_type", y="percent_of_cells", ax=axes, **marks, **colours)
    axes.set_yscale("symlog", linthresh=0.1, linscale=0.5)
    axes.set_yticks([0, 0.1, 1, 10, 100], ["0", "0.1", "1", "10", "100"])
    axes.set(xlabel="", ylabel="% of cells", ylim=(-0.02, 110))
    name_columns(axes, numbers, size=6, rotation=90)
    _entitle(axes, f"Each sample, by {design.outcome}" if isinstance(colouring, Groups) else "Each sample")
    return axes, table


def _draw_scores_on_map(axes: Axes, canvas: Canvas, cells: MappedCells, first: Difference) -> Drawn:
    scores = cells.scores
    if first.marker:
        values = scores.signed[:, STATE][:, cells.populations.state_markers.index(first.marker)]
        reach, unit = level_reach(scores), level_score_name(scores)
    else:
        values = scores.signed[:, FREQUENCY]
        reach, unit = reach_of(values, scores), signed_score_name(scores)
    scale = colour_scale(SIGNED, -reach, reach)
    _show_map(axes, paint(scale.to_rgba(values, bytes=True), canvas.top), cells.atlas)
    _entitle(axes, f"Difference in {first.marker or 'frequency'}")
    bar = axes.figure.colorbar(scale, axes.inset_axes((0.2, -0.04, 0.7, 0.025)), orientation="horizontal")
    bar.set_label(f"{unit}\nabove 0: {shorten(scores.rising, 40)}", size=points(6))
    bar.ax.tick_params(labelsize=points(6), length=2, pad=1)
    members = np.array(cells.names.type_labels)[cells.populations.types.labels[cells.atlas.centers]]
    return axes, pd.DataFrame({"cell_type": members, "mean_score": values}).groupby("cell_type", as_index=False).mean()


def _show_map(axes: Axes, pixels: Matrix, atlas: Atlas) -> None:
    axes.imshow(pixels, interpolation="none")
    axes.set(xticks=[], yticks=[], anchor="N")
    axes.spines[:].set_visible(False)
    axes.text(0, 0, METHOD_NAMES[atlas.method], transform=axes.transAxes, size=points(6), color=MUTED)


def _draw_differences(
    gallery: Gallery, row: FigureBase, explanation: Explanation, shown: Sequence[Difference]
) -> list[Drawn]:
    """Where there are few, the cell types' shares fill the row."""
    widths = [1] * len(shown)
    if len(shown) < MOST_DIFFERENCES - 1:
        widths.append(MOST_DIFFERENCES - len(shown))
    grid = add_panels(row, columns=len(widths), width_ratios=widths)
    panels = []
    for axes, difference in zip(grid, shown, strict=False):
        differences = explanation.findings.parts[difference.part]
        design = explanation.designs[difference.part]
        values = differences.values_of(difference)
        draw_dots(axes, gallery.colouring(design.outcomes), design.outcomes, values, difference.medians)
        test = difference.headline
        of_what = "" if test is difference.test else " over visits"
        name = fill(shorten(difference.label, 66), 24)
        axes.set_title(f"{name}\nFDR {test.fdr:.2g}{of_what}", size=points(7), loc="left")
        change = ", change" if differences.is_change else ""
        adjusted = ", adjusted" if differences.allowed_for else ""
        axes.set_ylabel(fill(f"{shorten(difference.unit, 40)}{change}{adjusted}", 26), size=points(7))
        table = {"sample": design.samples, "outcome": design.outcomes.labels, "measure": difference.what}
        panels.append((axes, pd.DataFrame(table).assign(value=values)))
    return panels + [_draw_shares(gallery, axes, explanation) for axes in grid[len(shown) :]]
