"""How the cell types and populations differ with the outcome: in frequency, and in their state markers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from vopo.arrays import Vector
from vopo.figures.colours import ACCENT, ALERT, FAINT, INK, MUTED, SIGNED, colour_scale
from vopo.figures.courses import draw_courses
from vopo.figures.dots import draw_dots
from vopo.figures.gallery import Gallery
from vopo.figures.headings import describe_evidence, head_panel, identify
from vopo.figures.layout import add_panels, blank_figure, one_panel, panels
from vopo.figures.marks import name_columns, name_rows, rule_squares, shade
from vopo.figures.style import WIDTH, points
from vopo.labels import shorten, shorten_all
from vopo.outcomes.contrasts import EffectName
from vopo.populations.findings import FDR, FREQUENCIES, Difference, Differences, Findings, Measure
from vopo.project.design import Design

_MOST_GROUPS_IN_A_THIRD = 6
_MOST_COURSES = 15
_ROW = 0.145


def draw_differences(gallery: Gallery, findings: Findings, part: str, design: Design) -> None:
    differences = findings.parts[part]
    subsets = sorted(differences.of_measure(Measure.SHARE), key=_nesting)
    _draw_effects(gallery, subsets, differences)
    by_sample: dict[str, Sequence[Measure]] = {"population_frequencies": FREQUENCIES}
    if differences.of_measure(Measure.STATE):
        _draw_shifts(gallery, subsets, differences)
        by_sample["state_marker_levels"] = (Measure.STATE,)
    for name, measures in by_sample.items():
        if leading := findings.leading_in(part, measures):
            _draw_samples(gallery, name, leading, differences, design)
    if followed := max([row for row in findings.ranked if row.part == part], findings.leading_in(part), key=len):
        draw_courses(gallery, followed[:_MOST_COURSES], differences)


def _nesting(row: Difference) -> tuple[int, int]:
    """Each type, and then its populations."""
    return row.cell_type, -1 if row.population is None else row.population


def _name_subsets(axes: Axes, subsets: Sequence[Difference]) -> None:
    """Types are bold, and unstable cells are grey. A population stands under its type, and doesn't repeat its name."""
    labels = [row.label.removesuffix(row.place).replace(f" {row.parent}, ", " ", 1) for row in subsets]
    name_rows(axes, [shorten(label, 46) for label in labels], size=6.5)
    for text, row in zip(axes.texts[-len(subsets) :], subsets, strict=True):
        text.set(weight="bold" if row.population is None else "normal", alpha=1 if row.is_stable else 0.5)


def _draw_effects(gallery: Gallery, subsets: Sequence[Difference], differences: Differences) -> None:
    places = {_nesting(row): at for at, row in enumerate(subsets)}
    shares = {measure: rows for measure in FREQUENCIES if (rows := differences.of_measure(measure))}
    every_row = sorted((row for rows in shares.values() for row in rows), key=_nesting)
    kind = differences.frequency_effect
    ends = np.abs(_about_zero(np.array([[row.test.low, row.test.effect, row.test.high] for row in every_row]), kind))
    # one wide interval must not squeeze all the others
    ends = np.nan_to_num(ends, posinf=0)
    reach = 1.08 * max(np.quantile(ends, 0.95), ends[:, 1].max(), 0.5)

    figure = blank_figure(WIDTH, 1.15 + _ROW * len(subsets))
    grid = add_panels(figure, columns=len(shares))
    for axes, (measure, rows) in zip(grid, shares.items(), strict=True):
        _draw_intervals(axes, rows, [places[_nesting(row)] for row in rows], kind, reach)
        starts = [at - 0.5 for at, row in enumerate(subsets) if at and row.population is None]
        axes.hlines(starts, -reach, reach, color=FAINT, linewidth=0.4, zorder=0)
        axes.set(xlim=(-reach, reach), ylim=(len(subsets) - 0.4, -0.6), yticks=[])
        axes.set_title(measure.value.capitalize(), size=points(8))
    _name_subsets(grid[0], subsets)
    key = f"Filled: false discovery rate ≤ {FDR}. Grey names: unstable"
    figure.supxlabel(f"{kind.axis}, with 95% interval; {differences.comparison}\n{key}", size=points(7))
    gallery.add("population_effects", figure, _numbers(every_row, kind))


def _draw_intervals(axes: Axes, rows: Sequence[Difference], places: list[int], kind: EffectName, reach: float) -> None:
    low, effect, high = _about_zero(np.array([[row.test.low, row.test.effect, row.test.high] for row in rows]), kind).T
    passes = [row.test.passes for row in rows]
    colours = np.where(passes, np.where(effect > 0, ALERT, ACCENT), MUTED).tolist()
    axes.axvline(0, color=FAINT, linewidth=0.8, zorder=0)
    axes.hlines(places, np.maximum(low, -reach), np.minimum(high, reach), colors=colours, linewidth=1)
    for edge, is_cut, arrow in ((-reach, low < -reach, "<"), (reach, high > reach, ">")):
        tips = np.compress(is_cut, places)
        inks = np.compress(is_cut, colours).tolist()
        axes.scatter(np.full(len(tips), edge), tips, s=12, c=inks, marker=arrow, linewidth=0, clip_on=False)
    axes.scatter(effect, places, s=14, c=np.where(passes, colours, "white"), edgecolors=colours, zorder=3)
    axes.spines["left"].set_visible(False)
    if kind.is_ratio:
        _mark_ratios(axes.xaxis, reach)
    if len(rows[0].medians) > 2:  # then the sign doesn't say which group stands out
        name_rows(
            axes,
            [shorten(row.test.wording, 26) if row.test.passes else "" for row in rows],
            places,
            right=True,
            size=5.5,
        )


def _draw_shifts(gallery: Gallery, subsets: Sequence[Difference], differences: Differences) -> None:
    rows = sorted(differences.of_measure(Measure.STATE), key=lambda row: (_nesting(row), row.column))
    markers = [row.marker for row in rows[: len(rows) // len(subsets)]]
    kind = differences.level_effect
    shifts = _about_zero(np.array([row.test.effect for row in rows]), kind).reshape(len(subsets), -1)
    shifts = np.where(np.isfinite(shifts), shifts, np.nan)
    reach = np.nanmax(np.abs(shifts), initial=0.5)
    scale = colour_scale(SIGNED, -reach, reach)

    figure, axes = one_panel(4.4 + 0.18 * len(markers), max(1.2 + _ROW * len(subsets), 2.6))
    shade(axes, shifts, scale)
    rule_squares(axes, *shifts.shape)
    y, x = np.nonzero(np.reshape([row.test.passes for row in rows], shifts.shape))
    axes.scatter(x, y, s=7, color=INK, edgecolors="white", linewidths=0.4)
    name_columns(axes, shorten_all(markers, 16), rotation=90)
    _name_subsets(axes, subsets)
    axes.set_title(f"Dot: false discovery rate ≤ {FDR}\nBlank: no estimate", size=points(7))
    bar = figure.colorbar(scale, ax=axes, shrink=min(1, 14 / len(subsets)), aspect=22)
    if kind.is_ratio:
        _mark_ratios(bar.ax.yaxis, reach)
    bar.set_label(f"{kind.axis}\n{differences.comparison}", size=points(7))
    gallery.add("state_markers", figure, _numbers(rows, kind))


def _numbers(rows: Sequence[Difference], kind: EffectName) -> pd.DataFrame:
    return pd.DataFrame(
        identify(row)
        | {"direction": row.test.direction, "p_value": row.test.p_value, "fdr": row.test.fdr}
        | {kind.key: row.test.effect, "ci_low": row.test.low, "ci_high": row.test.high}
        for row in rows
    )


def _about_zero(effects: Vector, kind: EffectName) -> Vector:
    """A ratio is drawn as its log₂, so that half and double lie equally far from no effect."""
    return np.log2(effects) if kind.is_ratio else effects


def _mark_ratios(axis: Axis, reach: float) -> None:
    step = np.ceil(reach / 2.5) if reach >= 1 else 0.5
    powers = step * np.arange(-(reach // step), reach // step + 1)
    axis.set_ticks(powers, [f"{2**power:.3g}" for power in powers])


def _draw_samples(
    gallery: Gallery, name: str, leading: Sequence[Difference], differences: Differences, design: Design
) -> None:
    """A panel for each, with a dot per sample."""
    columns = 3 if len(leading[0].medians) <= _MOST_GROUPS_IN_A_THIRD else 2
    figure, grid = panels(len(leading), columns=columns, size=(WIDTH / columns, 2.3))
    tables = []
    for axes, row in zip(grid, leading, strict=True):
        values = differences.values_of(row)
        draw_dots(axes, gallery.colouring(design.outcomes), design.outcomes, values, row.medians)
        if row.measure is not Measure.STATE and not differences.is_change:
            axes.set_ylim(bottom=-0.03 * np.nanmax(values))
        head_panel(axes, row, describe_evidence(row.test), differences)
        samples = {"sample": design.samples, "subject": design.subjects, "outcome": design.outcomes.labels}
        table = pd.DataFrame(identify(row) | samples | {"value": values})
        if differences.unadjusted_values is not None:
            table["unadjusted_value"] = differences.unadjusted_values[:, row.column]
        tables.append(table)
    if differences.allowed_for:
        figure.supxlabel(f"Adjusted for {shorten(differences.allowed_for, 80)}", size=points(7))
    gallery.add(name, figure, pd.concat(tables))
