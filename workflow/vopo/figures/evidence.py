"""Does it predict? The ROC curve, the permutations, the baselines and each sample's prediction."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vopo.evaluation.curves import BAND_AT, RocCurve
from vopo.evaluation.scores import CHANCE
from vopo.figures.style import (
    ACCENT,
    ALERT,
    FAINT,
    HALF_WIDTH,
    INK,
    MUTED,
    WIDTH,
    group_colours,
    panels,
    save_figure,
    shorten,
)
from vopo.project.design import Design

Summary = Mapping[str, Any]

MOST_NAMED = 70
METRIC_NAMES = {"auc": "AUC", "correlation": "Correlation"}
_GUIDE: dict[str, Any] = {"color": MUTED, "linestyle": (0, (3, 3)), "linewidth": 0.7, "zorder": 1}


def metric_of(summary: Summary) -> str:
    return "auc" if "auc" in summary else "correlation"


def with_interval(scored: Summary, key: str) -> str:
    low, high = scored[f"{key}_ci"]
    return f"{scored[key]:.2f} ({low:.2f} to {high:.2f})"


def draw_roc(folder: Path, design: Design, summary: Summary, curves: Mapping[int, RocCurve]) -> None:
    side = HALF_WIDTH if len(curves) == 1 else WIDTH / 3
    figure, grid = panels(len(curves), columns=4 if len(curves) > 3 else 3, size=(side, side))
    colours, tables = group_colours(len(design.classes)), []
    for axes, (label, curve) in zip(grid, curves.items(), strict=True):
        name, colour = design.classes[label], ACCENT if len(curves) == 1 else colours[label]
        axes.plot([0, 1], [0, 1], **_GUIDE)
        axes.fill_between(BAND_AT, curve.low, curve.high, color=colour, alpha=0.16, linewidth=0)
        axes.plot(curve.false_positive, curve.true_positive, color=colour, linewidth=1.6)
        axes.set(xlabel="1 − specificity", ylabel="Sensitivity", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect=1)
        if len(curves) == 1:
            axes.set_title(
                f"{shorten(name, 18)} against {shorten(design.classes[0], 18)}\nAUC {with_interval(summary, 'auc')}"
            )
        else:
            axes.set_title(f"{shorten(name, 24)}\nAUC {curve.auc:.2f} against the rest")
        parts = {
            "curve": (curve.false_positive, curve.true_positive),
            "low": (BAND_AT, curve.low),
            "high": (BAND_AT, curve.high),
        }
        tables += [
            pd.DataFrame({"class": name, "line": line, "false_positive_rate": x, "true_positive_rate": y})
            for line, (x, y) in parts.items()
        ]
    save_figure(figure, folder, "roc", pd.concat(tables))


def draw_predicted_against_observed(folder: Path, design: Design, summary: Summary, predictions: pd.DataFrame) -> None:
    figure, [axes] = panels(1, columns=1, size=(HALF_WIDTH, HALF_WIDTH))
    span = [min(design.values), max(design.values)]
    axes.plot(span, span, **_GUIDE)
    axes.vlines(design.values, predictions["low"], predictions["high"], color=ACCENT, alpha=0.25, linewidth=0.6)
    axes.scatter(design.values, predictions["prediction"], s=_dot_area(len(predictions)), color=ACCENT, linewidth=0)
    outcome = shorten(design.outcome)
    axes.set(xlabel=f"Observed {outcome}", ylabel=f"Predicted {outcome}")
    axes.set_title(f"Correlation {with_interval(summary, 'correlation')}")
    save_figure(figure, folder, "predictions", predictions)


def draw_probabilities(folder: Path, design: Design, predictions: pd.DataFrame) -> None:
    """Samples by class, and within each in order of probability."""
    named = len(predictions) <= MOST_NAMED
    figure = Figure(figsize=(WIDTH, 3.3 if named else 2.8))
    axes = figure.subplots()
    order = np.lexsort([predictions["probability"], design.values])
    table, labels = predictions.iloc[order], np.array(design.values, dtype=np.intp)[order]
    places = np.arange(len(table)) + labels * max(1, len(table) / 30)
    colours = np.array(group_colours(len(design.classes)))[labels]
    axes.vlines(
        places, table["low"], table["high"], colors=list(colours), alpha=0.4, linewidth=min(1.6, 200 / len(table))
    )
    axes.scatter(places, table["probability"], s=_dot_area(len(table)), color=colours, linewidth=0, zorder=3)
    if len(design.classes) == 2:
        axes.axhline(labels.mean(), **_GUIDE)
    shown = shorten(design.classes[1], 20) if len(design.classes) == 2 else "own class"
    axes.set(ylim=(-0.02, 1.02), ylabel=f"Probability of {shown}")
    axes.margins(x=0.015)
    if named:
        axes.set_xticks(places, [shorten(name, 20) for name in table["sample"]], rotation=90, fontsize=6)
    else:
        axes.set(xticks=[], xlabel="Samples")
    _head_groups(axes, {design.classes[label]: places[labels == label] for label in np.unique(labels)})
    save_figure(figure, folder, "predictions", table)


def _head_groups(axes: Axes, places: Mapping[str, np.ndarray]) -> None:
    top, crowded = axes.secondary_xaxis("top"), len(places) > 4
    names = [f"{shorten(name, 20)} ({len(at)})" for name, at in places.items()]
    top.set_xticks([at.mean() for at in places.values()], names, fontsize=8, rotation=90 if crowded else 0)
    top.tick_params(length=0)
    top.spines["top"].set_visible(False)


def _dot_area(samples: int) -> float:
    return float(np.clip(1500 / samples, 3, 18))


def draw_permutations(folder: Path, summary: Summary, permutations: pd.DataFrame) -> None:
    """A panel per test, the deciding one first. Permutation 0 is the true outcomes."""
    tests = {"all": ("Outcomes shuffled", summary["p_value"])}
    if "batch" in summary:
        tests = {
            "within_batches": (f"Shuffled within each {shorten(summary['batch'], 18)}", summary["p_value"]),
            "all": ("Shuffled ignoring batches", summary["p_value_ignoring_batches"]),
        }
    metric = metric_of(summary)
    edges = np.linspace(0 if metric == "auc" else -1, 1, 41)
    figure = Figure(figsize=(HALF_WIDTH, HALF_WIDTH))
    grid = figure.subplots(len(tests), squeeze=False, sharex=True)[:, 0]
    for axes, (scheme, (title, p_value)) in zip(grid, tests.items(), strict=True):
        observed, *permuted = permutations.loc[permutations["scheme"] == scheme, "score"]
        axes.hist(np.clip(permuted, edges[0], 1), edges, color="#a9b2bd", edgecolor="white", linewidth=0.3)
        axes.axvline(observed, color=ALERT, linewidth=1.6, label=f"True outcomes: {observed:.2f}")
        axes.set(title=f"{title}\np = {p_value:.2g} from {len(permuted):,} permutations", ylabel="Permutations")
        axes.locator_params(axis="y", integer=True, nbins=4)
    grid[-1].set_xlabel(f"{METRIC_NAMES[metric]} of the quick model")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower right")
    save_figure(figure, folder, "permutations", permutations)


def compared_scores(design: Design, summary: Summary) -> dict[str, tuple[str, Summary]]:
    """The cells' score and all that it is compared with, each under its label."""
    covariates = shorten(", ".join(design.covariates), 30)
    labels = {
        "cells": "The cells",
        "holdout": "The cells, on holdout samples",
        "batch": f"Batch alone ({shorten(design.batch_name, 30)})",
        "cell_count": "Number of cells alone",
        "covariates": f"Covariates alone ({covariates})",
        "cells_and_covariates": "Cells and covariates",
    }
    scored = {"cells": summary, "holdout": summary.get("holdout", {}), **summary["baselines"]}
    return {key: (label, scored[key]) for key, label in labels.items() if metric_of(summary) in scored.get(key, {})}


def draw_baselines(folder: Path, design: Design, summary: Summary) -> None:
    metric, compared = metric_of(summary), compared_scores(design, summary)
    if len(compared) == 1:
        return
    rows = [(label, scored[metric], *scored[f"{metric}_ci"]) for label, scored in compared.values()]
    table = pd.DataFrame(rows, columns=["predictor", metric, "low", "high"])
    figure, [axes] = panels(1, columns=1, size=(WIDTH, 0.6 + 0.28 * len(table)))
    colours = [INK if key in ("batch", "cell_count", "covariates") else ACCENT for key in compared]
    axes.axvline(CHANCE[metric], **_GUIDE)
    axes.hlines(table.index, table["low"], table["high"], colors=colours, linewidth=1.4)
    axes.scatter(table[metric], table.index, color=colours, s=26, zorder=3, clip_on=False)
    axes.set_yticks(table.index, table["predictor"], fontsize=8)
    figures = axes.secondary_yaxis("right")
    figures.set_yticks(table.index, [with_interval(scored, metric) for _, scored in compared.values()], fontsize=8)
    for each, side in ((axes, "left"), (figures, "right")):
        each.tick_params(axis="y", length=0, pad=8)
        each.spines[side].set_visible(False)
    axes.grid(axis="x", color=FAINT)
    axes.set(xlim=(2 * CHANCE[metric] - 1, 1), ylim=(len(table) - 0.5, -0.5))
    axes.set_xlabel(f"{METRIC_NAMES[metric]} with its 95% interval (dashed: chance)")
    save_figure(figure, folder, "baselines", table)
