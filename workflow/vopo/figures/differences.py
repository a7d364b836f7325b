"""How the populations differ with the outcome: in frequency, and in their state markers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axis import Axis

from vopo.arrays import Vector
from vopo.figures.atlas import population_label
from vopo.figures.colours import ACCENT, ALERT, FAINT, INK, MUTED, SIGNED, colour_scale
from vopo.figures.dots import draw_dots
from vopo.figures.gallery import Gallery
from vopo.figures.layout import one_panel, panels
from vopo.figures.marks import name_columns, name_rows, rule_squares, shade
from vopo.figures.style import WIDTH
from vopo.labels import shorten
from vopo.outcomes.contrasts import EffectName
from vopo.populations.findings import FDR, Differences, SampleValues
from vopo.populations.records import FREQUENCY, STATE, PopulationNames, Populations
from vopo.populations.tables import effect_table, state_table
from vopo.project.design import Design

_MOST_GROUPS_IN_A_THIRD = 6


def draw_differences(
    gallery: Gallery, populations: Populations, names: PopulationNames, differences: Differences, design: Design
) -> None:
    _draw_effects(gallery, populations, names, differences)
    by_sample = {"population_frequencies": differences.leading_frequencies}
    if populations.state_markers:
        _draw_shifts(gallery, populations, names, differences)
        by_sample["state_marker_levels"] = differences.leading_levels
    for name, leading in by_sample.items():
        _draw_samples(gallery, name, leading, populations, names, differences, design)


def _draw_effects(gallery: Gallery, populations: Populations, names: PopulationNames, differences: Differences) -> None:
    ranked = (differences.order, FREQUENCY)
    kind = differences.frequency_effect
    effect = _about_zero(differences.effect[ranked], kind)
    low = _about_zero(differences.low[ranked], kind)
    high = _about_zero(differences.high[ranked], kind)
    passes = differences.passes[ranked]
    rows = np.arange(len(effect))
    colours = np.where(passes, np.where(effect > 0, ALERT, ACCENT), MUTED).tolist()
    ends = np.abs([low, effect, high])
    reach = 1.08 * np.max(ends, where=np.isfinite(ends), initial=0.5)

    figure, axes = one_panel(WIDTH, 0.85 + 0.16 * len(rows))
    axes.axvline(0, color=FAINT, linewidth=0.8, zorder=0)
    axes.hlines(rows, np.maximum(low, -reach), np.minimum(high, reach), colors=colours, linewidth=1)
    axes.scatter(effect, rows, s=16, c=np.where(passes, colours, "white"), edgecolors=colours, zorder=3)
    axes.set(xlim=(-reach, reach), ylim=(len(rows) - 0.4, -0.6))
    if kind.is_ratio:
        _mark_ratios(axes.xaxis, reach)
    axes.set_xlabel(f"{kind.axis}, with 95% interval\n{differences.comparison}")
    axes.set_title(f"Filled: false discovery rate ≤ {FDR}", size=7)
    axes.spines["left"].set_visible(False)

    notes = [f"FDR {rate:.2g}" for rate in differences.fdr[ranked]]
    if len(differences.group_medians) > 2:  # then the sign doesn't say which group stands out
        notes = [f"{note}, {shorten(way, 24)}" for note, way in zip(notes, differences.direction[ranked], strict=True)]
    name_rows(axes, [population_label(names, row) for row in differences.order])
    name_rows(axes, notes, right=True)
    gallery.add("population_effects", figure, effect_table(populations, names.names, differences))


def _draw_shifts(gallery: Gallery, populations: Populations, names: PopulationNames, differences: Differences) -> None:
    rows = populations.similarity_order
    shifts = _about_zero(differences.effect[rows, STATE], differences.level_effect)
    shifts = np.where(np.isfinite(shifts), shifts, np.nan)
    reach = np.nanmax(np.abs(shifts), initial=0.5)
    scale = colour_scale(SIGNED, -reach, reach)

    figure, axes = one_panel(4.4 + 0.18 * shifts.shape[1], max(1.2 + 0.16 * len(rows), 2.6))
    shade(axes, shifts, scale)
    rule_squares(axes, *shifts.shape)
    y, x = np.nonzero(differences.passes[rows, STATE])
    axes.scatter(x, y, s=7, color=INK, edgecolors="white", linewidths=0.4)
    name_columns(axes, [shorten(marker, 16) for marker in populations.state_markers], rotation=90)
    name_rows(axes, [population_label(names, row) for row in rows])
    axes.set_title(f"Dot: false discovery rate ≤ {FDR}\nBlank: no estimate", size=7)
    bar = figure.colorbar(scale, ax=axes, shrink=min(1, 12 / len(rows)), aspect=22)
    if differences.level_effect.is_ratio:
        _mark_ratios(bar.ax.yaxis, reach)
    bar.set_label(f"{differences.level_effect.axis}\n{differences.comparison}", size=7)
    gallery.add("state_markers", figure, state_table(populations, names.names, differences))


def _about_zero(effects: Vector, kind: EffectName) -> Vector:
    """A ratio is drawn as its log₂, so that half and double lie equally far from no effect."""
    return np.log2(effects) if kind.is_ratio else effects


def _mark_ratios(axis: Axis, reach: float) -> None:
    step = np.ceil(reach / 3.5) if reach >= 1 else 0.5
    powers = step * np.arange(-(reach // step), reach // step + 1)
    axis.set_ticks(powers, [f"{2**power:.3g}" for power in powers])


def _draw_samples(
    gallery: Gallery,
    name: str,
    leading: Sequence[SampleValues],
    populations: Populations,
    names: PopulationNames,
    differences: Differences,
    design: Design,
) -> None:
    """A panel for each population and measure, with a dot per sample."""
    measure_names = ["% of cells", *populations.state_markers]
    columns = 3 if len(differences.group_medians) <= _MOST_GROUPS_IN_A_THIRD else 2
    figure, grid = panels(len(leading), columns=columns, size=(WIDTH / columns, 2.3))
    tables = []
    for axes, shown in zip(grid, leading, strict=True):
        place = (shown.population, shown.measure)
        factor = 100 if shown.measure == FREQUENCY else 1
        values = factor * shown.values
        medians = {group: factor * each[place] for group, each in differences.group_medians.items()}
        draw_dots(axes, gallery.colouring(design.outcomes), design.outcomes, values, medians)
        if shown.measure == FREQUENCY and not differences.is_change:
            axes.set_ylim(bottom=-0.03 * values.max())

        p_value = differences.p_value[place]
        evidence = (
            "too few cells to test" if np.isnan(p_value) else f"p {p_value:.2g}, FDR {differences.fdr[place]:.2g}"
        )
        axes.set_title(f"{population_label(names, shown.population, 34)}\n{evidence}", size=7)
        axes.set_ylabel(shorten(measure_names[shown.measure], 20) + (", change" if differences.is_change else ""))
        table = {
            "population": populations.ids[shown.population],
            "name": names.names[shown.population],
            "measure": measure_names[shown.measure],
            "sample": design.samples,
            "subject": design.subjects,
            "outcome": design.outcomes.labels,
            "value": values,
        }
        tables.append(pd.DataFrame(table))
    gallery.add(name, figure, pd.concat(tables))
