"""How the populations differ with the outcome: in frequency, and in their state markers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from vopo.arrays import Vector, random_stream
from vopo.features.variables import values_for
from vopo.figures.atlas import SIGNED, label
from vopo.figures.style import ACCENT, ALERT, FAINT, FDR, INK, MUTED, WIDTH, group_colours, panels, save_figure, shorten
from vopo.outcomes.outcomes import Outcomes
from vopo.populations.records import FREQUENCY, STATE, Differences, Populations
from vopo.populations.tables import population_table, similarity_order, state_table
from vopo.project.design import Design

TOP = 6


def draw_effects(
    folder: Path, populations: Populations, names: Sequence[str], differences: Differences, design: Design
) -> None:
    table = population_table(populations, names, differences, design)
    effect, low, high, fdr = (
        each[differences.order, FREQUENCY]
        for each in (differences.effect, differences.low, differences.high, differences.fdr)
    )
    figure, [axes] = panels(1, columns=1, size=(WIDTH, 0.85 + 0.16 * len(table)))
    rows, colours = np.arange(len(table)), np.where(fdr <= FDR, np.where(effect > 0, ALERT, ACCENT), MUTED).tolist()
    ends = np.abs([low, effect, high])
    reach = 1.08 * np.max(ends, where=np.isfinite(ends), initial=0.5)
    axes.axvline(0, color=FAINT, linewidth=0.8, zorder=0)
    axes.hlines(rows, np.maximum(low, -reach), np.minimum(high, reach), colors=colours, linewidth=1)
    axes.scatter(effect, rows, s=16, c=np.where(fdr <= FDR, colours, "white"), edgecolors=colours, zorder=3)
    axes.set_yticks(rows, [label(names, row, 42) for row in differences.order])
    axes.set(xlim=(-reach, reach), ylim=(len(rows) - 0.4, -0.6))
    axes.set_xlabel(f"log₂ fold change in frequency, with 95% interval\n{_contrast(design)}")
    axes.set_title(f"Filled: false discovery rate ≤ {FDR}", size=7)
    notes = [f"FDR {rate:.2g}" for rate in fdr]
    if len(design.classes) > 2:
        notes = [f"{note}, {shorten(way, 24)}" for note, way in zip(notes, table["direction"], strict=True)]
    margin = axes.secondary_yaxis("right")
    margin.set_ticks(rows, notes)
    for each in (axes, margin):
        each.tick_params(axis="y", length=0)
        each.spines[["left", "right"]].set_visible(False)
    save_figure(figure, folder, "population_effects", table.iloc[:, : table.shape[1] - len(populations.markers)])


def draw_frequencies(
    folder: Path, populations: Populations, names: Sequence[str], differences: Differences, design: Design
) -> None:
    top = [(population, FREQUENCY) for population in differences.order[:TOP]]
    _draw_samples(folder, "population_frequencies", populations, names, differences, design, top)


def draw_state_markers(
    folder: Path, populations: Populations, names: Sequence[str], differences: Differences, design: Design
) -> None:
    """Every shift as a heat map, then the top ones sample by sample."""
    table, rows = state_table(populations, names, differences, design), similarity_order(populations.profiles)
    shifts, fdr = np.ma.masked_invalid(differences.effect[rows, STATE]), differences.fdr[rows, STATE]
    reach = np.max(np.abs(shifts.compressed()), initial=0.5)
    figure = Figure(figsize=(4.4 + 0.18 * shifts.shape[1], max(1.2 + 0.16 * len(rows), 2.6)))
    axes = figure.subplots()
    mesh = axes.pcolormesh(shifts, cmap=SIGNED, vmin=-reach, vmax=reach, edgecolors="white", linewidth=0.3)
    y, x = np.nonzero(fdr <= FDR)
    axes.scatter(x + 0.5, y + 0.5, s=7, color=INK, edgecolors="white", linewidths=0.4)
    axes.set_xticks(
        np.arange(shifts.shape[1]) + 0.5, [shorten(each, 16) for each in populations.state_markers], rotation=90
    )
    axes.set_yticks(np.arange(len(rows)) + 0.5, [label(names, row, 42) for row in rows])
    axes.set_ylim(len(rows), 0)
    axes.set_title(f"Dot: false discovery rate ≤ {FDR}\nBlank: no estimate", size=7)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    bar = figure.colorbar(mesh, shrink=min(1, 12 / len(rows)), aspect=22)
    bar.set_label(f"Shift in mean level\n{_contrast(design)}", size=7)
    save_figure(figure, folder, "state_markers", table)

    pairs = (divmod(row, len(populations.state)) for row in table.index[:TOP])
    top = [(population, STATE.start + marker) for population, marker in pairs]
    _draw_samples(folder, "state_marker_levels", populations, names, differences, design, top)


def _draw_samples(
    folder: Path,
    name: str,
    populations: Populations,
    names: Sequence[str],
    differences: Differences,
    design: Design,
    top: Sequence[tuple[int, int]],
) -> None:
    """A panel for each population and measure, with a dot per sample."""
    measures = ["% of cells", *populations.state_markers]
    values = values_for(design, np.dstack([100 * populations.frequency, populations.state_means]), populations.samples)
    columns = 3 if len(design.classes) < 7 else 2
    figure, grid = panels(len(top), columns=columns, size=(WIDTH / columns, 2.3))
    samples, tables = {"sample": design.samples, "subject": design.subjects, "outcome": design.labels}, []
    for axes, (population, measure) in zip(grid, top, strict=True):
        own = values[:, population, measure]
        _dots(axes, design, own)
        if measure == FREQUENCY and not design.baselines:
            axes.set_ylim(bottom=-0.03 * own.max())
        p_value, fdr = differences.p_value[population, measure], differences.fdr[population, measure]
        evidence = "too few cells to test" if np.isnan(p_value) else f"p {p_value:.2g}, FDR {fdr:.2g}"
        axes.set_title(f"{label(names, population, 34)}\n{evidence}", size=7)
        axes.set_ylabel(shorten(measures[measure], 20) + (", change" if design.baselines else ""))
        which = {"population": populations.ids[population], "name": names[population], "measure": measures[measure]}
        tables.append(pd.DataFrame(which | samples | {"value": own}))
    save_figure(figure, folder, name, pd.concat(tables))


def _dots(axes: Axes, design: Design, values: Vector) -> None:
    """Samples of one subject are joined where its outcome varies."""
    outcomes, colours = Outcomes.of(design), np.array(group_colours(len(design.classes)))
    places = outcomes.values.astype(np.float64)
    if design.classes:
        places += random_stream(0, "jitter").uniform(-0.17, 0.17, len(places))[outcomes.subjects]
        places += random_stream(0, "repeats").uniform(-0.03, 0.03, len(places))
        medians = pd.Series(values).groupby([outcomes.values, outcomes.subjects]).mean().groupby(level=0).median()
        axes.hlines(medians, medians.index - 0.3, medians.index + 0.3, color=INK, linewidth=1.2, zorder=4)
        labels = [shorten(name, 18) for name in design.classes]
        crowded = len(labels) * max(map(len, labels)) > 32
        axes.set_xticks(range(len(labels)), labels, rotation=40 * crowded, ha="right" if crowded else "center")
        axes.set_xlim(-0.6, len(labels) - 0.4)
    else:
        axes.set_xlabel(shorten(design.outcome))
    points = np.column_stack([places, values])
    series = [own[np.argsort(places[own])] for own in outcomes.samples_by_subject() if np.ptp(outcomes.values[own])]
    axes.add_collection(LineCollection([points[own] for own in series], colors=MUTED, linewidths=0.5, alpha=0.5))
    area = np.clip(700 / len(values), 4, 16)
    axes.scatter(
        places, values, s=area, c=colours[outcomes.values] if design.classes else ACCENT, alpha=0.85, lw=0, zorder=3
    )


def _contrast(design: Design) -> str:
    if not design.classes:
        return f"per standard deviation of {shorten(design.outcome, 20)}"
    if len(design.classes) > 2:
        return "the class that stands out, against the rest"
    return f"{shorten(design.classes[1], 18)} against {shorten(design.classes[0], 18)}"
