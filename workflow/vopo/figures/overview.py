"""An analysis in one figure, for a paper: how well the cells predict, what they are, and which of them differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase
from textwrap import fill

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from vopo.arrays import Matrix
from vopo.evaluation.findings import Summary, Verdict
from vopo.features.rows import rows_of
from vopo.figures.canvas import BADGE_ROOM, EMBEDDINGS, Canvas, as_bytes, badge_places, numbered, paint
from vopo.figures.charts import draw_plot
from vopo.figures.colours import ACCENT, FAINT, INK, MUTED, SIGNED, colour_scale
from vopo.figures.dots import dot_places, draw_dots
from vopo.figures.evidence import draw_scores, draw_shuffled, predictors_of
from vopo.figures.gallery import Gallery
from vopo.figures.groups import Groups
from vopo.figures.headings import head_panel
from vopo.figures.layout import add_panels, blank_figure, moved_by
from vopo.figures.marks import BACKING, add_legend, legend_dots, name_rows
from vopo.figures.outcome_maps import level_reach, level_score_name, reach_of, signed_score_name
from vopo.figures.palettes import many_colours
from vopo.figures.style import WIDTH, points
from vopo.labels import class_label, shorten
from vopo.outcomes.charts import Band, Chart, Line, Mark, Plot
from vopo.populations.findings import Difference, Findings
from vopo.populations.records import FREQUENCY, STATE, Atlas, Differentiation, PopulationNames, Populations
from vopo.project.design import Design

MOST_FINDINGS = 3

# In inches.
_EVIDENCE_ROW = 2.45
_FINDINGS_ROW = 2.9
_MAP_SIDE = 2.3
_GROUP_ROW = 0.07
_MOST_TYPE_ROW = 0.22

Drawn = tuple[Axes, pd.DataFrame]
"""A panel, and the numbers that it shows."""


@dataclass(frozen=True)
class CellResults:
    """An analysis's findings, and the cells of the part that the first is in."""

    findings: Findings
    designs: Mapping[str, Design]
    """By part."""
    populations: Populations
    names: PopulationNames
    atlas: Atlas
    scores: Differentiation

    @property
    def part(self) -> str:
        return leading_part(self.findings)


def draw_overview(gallery: Gallery, chart: Chart, summary: Summary, design: Design, cells: CellResults | None) -> None:
    """Findings are drawn only for a signal, since a figure travels without the page's warnings."""
    shown = cells.findings.ranked[:MOST_FINDINGS] if cells and summary.verdict is Verdict.SIGNAL else []
    heights = [_EVIDENCE_ROW + 0.5 * any(isinstance(plot, Plot) and plot.tally is not None for plot in chart.plots)]
    if cells:
        type_row = min(_GROUP_ROW * max(len(_groups_of(gallery, design).levels), 2), _MOST_TYPE_ROW)
        heights.append(max(_MAP_SIDE + 0.4, 0.75 + type_row * len(cells.names.type_names)))
    if shown:
        heights.append(_FINDINGS_ROW)
    figure = blank_figure(WIDTH, sum(heights))
    rows = figure.subfigures(len(heights), squeeze=False, height_ratios=heights).ravel()

    panels = _draw_evidence(gallery, rows[0], chart, summary, design)
    if cells:
        canvas = Canvas(cells.atlas.coordinates, _MAP_SIDE)
        types, shares = add_panels(rows[1], columns=2, width_ratios=[1, 1.1])
        panels += [_draw_types(types, canvas, cells), _draw_shares(gallery, shares, cells)]
        if shown:
            panels += _draw_findings(gallery, rows[2], canvas, cells, shown)
    tables = {}
    for letter, (axes, table) in zip(ascii_lowercase, panels, strict=False):
        _write_letter(axes, letter)
        tables[letter] = table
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
    _entitle(grid[0], grid[0].get_title("left") + (", unadjusted" if summary.adjustment else ""))
    panels = [(grid[0], chart.table)]

    metric = summary.metric
    if significance:
        test = significance.test
        is_partial = significance.is_partial_correlation
        draw_shuffled(grid[1], test, -1 if is_partial else metric.lowest)
        allowing = f"\n(p allows for {shorten(summary.adjustment.words, 20)})" if summary.adjustment else ""
        grid[1].set_xlabel(f"{'Partial correlation' if is_partial else metric.title} of the quick model{allowing}")
        _entitle(grid[1], f"True outcomes (line) and shuffled\np = {test.p_value:.2g}: {summary.verdict}")
        panels.append((grid[1], pd.DataFrame({"shuffled_score": test.permuted, "true_score": test.observed})))

    predictors = list(predictors_of(summary, design))
    axes = grid[-1]
    draw_scores(axes, predictors, metric)
    axes.set(xlabel=f"{metric.title} with 95% interval", ylim=(len(predictors) - 0.6, -0.8))
    for place, (label, score, _) in enumerate(predictors):
        above = axes.get_yaxis_transform() + moved_by(axes, 0, 5.5)
        words = f"{shorten(label, 34)}: {score.value:.2f}"
        axes.text(0, place, words, transform=above, size=points(6.5), bbox=BACKING, in_layout=False, zorder=2)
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
    lines = (fill(line, 36, max_lines=2, placeholder="…", break_on_hyphens=False) for line in title.splitlines())
    axes.set_title("\n".join(lines), size=points(7), loc="left")


def _draw_types(axes: Axes, canvas: Canvas, cells: CellResults) -> Drawn:
    members = cells.populations.types.labels[cells.atlas.centers]
    labels = cells.names.type_labels
    _show_map(axes, paint(as_bytes(many_colours(len(labels)))[members], canvas.top), cells.atlas)
    _entitle(axes, "Cell types" + (f" of {cells.part}" if len(cells.designs) > 1 else ""))
    for number, (x, y) in badge_places(canvas.places, numbered("C", members), room=BADGE_ROOM).items():
        axes.text(x, y, number, size=points(6), ha="center", va="center", bbox=BACKING, in_layout=False)
    return axes, pd.DataFrame({"cell_type": labels, "percent_of_cells": 100 * cells.populations.types.mean_frequency})


def _groups_of(gallery: Gallery, design: Design) -> Groups:
    """A quantity's samples are all one group."""
    colouring = gallery.colouring(design.outcomes)
    everyone = Groups(design.outcome, [""], np.zeros(len(design.samples), np.intp), [ACCENT])
    return colouring if isinstance(colouring, Groups) else everyone


def _draw_shares(gallery: Gallery, axes: Axes, cells: CellResults) -> Drawn:
    """A row for each type, whose name and colour are also the map's key."""
    design = cells.designs[cells.part]
    labels = cells.names.type_labels
    types = cells.populations.types
    known = np.where(types.is_unknown, np.nan, types.frequency)
    percents = 100 * known[rows_of(design.samples, cells.populations.samples)]
    groups = _groups_of(gallery, design)
    rows = np.arange(len(labels))
    lane = 0.8 / len(groups.levels)
    first_lanes = rows - 0.4 + lane / 2
    dots = pd.DataFrame(
        {
            "sample": np.repeat(design.samples, len(rows)),
            "outcome": np.repeat(design.outcomes.labels, len(rows)),
            "cell_type": np.tile(labels, len(percents)),
            "percent_of_cells": percents.ravel(),
        }
    )
    sns.scatterplot(
        x=percents.ravel(),
        y=np.add.outer(lane * dot_places(groups, design.outcomes), first_lanes).ravel(),
        hue=np.repeat(groups.codes, len(rows)),
        palette=dict(enumerate(groups.colours)),
        s=np.clip(200 / len(percents), 1.5, 6),
        alpha=0.7,
        linewidth=0,
        legend=False,
        ax=axes,
    )
    for code in np.unique(groups.codes):
        middles = first_lanes + lane * code
        medians = pd.DataFrame(percents[groups.codes == code]).median()
        axes.vlines(medians, middles - lane / 2, middles + lane / 2, color=INK, linewidth=0.9)
    axes.hlines(rows[1:] - 0.5, -1, 120, color=FAINT, linewidth=0.4, zorder=0)
    axes.set_xscale("symlog", linthresh=0.1, linscale=0.5)
    axes.set_xticks([0, 0.1, 1, 10, 100], ["0", "0.1", "1", "10", "100"])
    axes.set(xlabel="% of cells, with medians", xlim=(-0.05, 120), ylim=(len(rows) - 0.5, -0.5))
    axes.spines["left"].set_visible(False)
    name_rows(axes, [f"{shorten(label, 42)} " for label in labels], size=6.5)
    on_edge = axes.get_yaxis_transform()
    colours = many_colours(len(rows))
    axes.scatter(np.zeros(len(rows)), rows, s=22, c=colours, marker="s", lw=0, transform=on_edge, clip_on=False)
    if len(groups.levels) > 1:
        below = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 4, "handletextpad": 0}
        names = [class_label(groups.name, level) for level in groups.levels]
        add_legend(axes, legend_dots(groups.colours), names, most=24, ncols=2, fontsize=points(6.5), **below)
    _entitle(axes, "Each sample")
    return axes, dots


def _draw_scores_on_map(axes: Axes, canvas: Canvas, cells: CellResults, first: Difference) -> Drawn:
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
    bar = axes.figure.colorbar(scale, axes.inset_axes((0.15, -0.07, 0.7, 0.025)), orientation="horizontal")
    bar.set_label(f"{unit}\nabove 0: {shorten(scores.rising, 40)}", size=points(6))
    bar.ax.tick_params(labelsize=points(6), length=2, pad=1)
    members = np.array(cells.names.type_labels)[cells.populations.types.labels[cells.atlas.centers]]
    return axes, pd.DataFrame({"cell_type": members, "mean_score": values}).groupby("cell_type", as_index=False).mean()


def _show_map(axes: Axes, pixels: Matrix, atlas: Atlas) -> None:
    axes.imshow(pixels, interpolation="none")
    axes.set(xticks=[], yticks=[], anchor="N")
    axes.spines[:].set_visible(False)
    axes.text(0, 0, EMBEDDINGS[atlas.method], transform=axes.transAxes, size=points(6), color=MUTED)


def _draw_findings(
    gallery: Gallery, row: FigureBase, canvas: Canvas, cells: CellResults, shown: Sequence[Difference]
) -> list[Drawn]:
    """Where the first lies on the map, and then each one's dots."""
    columns = max(len(shown), 2)
    on_map, *grid = add_panels(row, columns=1 + columns, width_ratios=[0.65, *[1 / columns] * columns])
    for spare in grid[len(shown) :]:
        spare.remove()
    panels = [_draw_scores_on_map(on_map, canvas, cells, shown[0])]
    for axes, difference in zip(grid, shown, strict=False):
        differences = cells.findings.parts[difference.part]
        design = cells.designs[difference.part]
        values = differences.values_of(difference)
        draw_dots(axes, gallery.colouring(design.outcomes), design.outcomes, values, difference.medians)
        test = difference.headline
        of_what = "" if test is difference.test else " over visits"
        head_panel(axes, difference, f"FDR = {test.fdr:.2g}{of_what}", differences, letters=22)
        table = {"sample": design.samples, "outcome": design.outcomes.labels, "measure": difference.what}
        panels.append((axes, pd.DataFrame(table).assign(value=values)))
    return panels
