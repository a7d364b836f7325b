"""A gated table against the clusters."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from vopo.evaluation.rivals import Contest
from vopo.figures.colours import ACCENT, ALERT, DIVERGING, INK, colour_scale
from vopo.figures.gallery import Gallery
from vopo.figures.layout import one_panel, panels
from vopo.figures.marks import GUIDE, interval_rows, name_columns, name_rows, shade
from vopo.figures.style import WIDTH
from vopo.figures.table_look import variable_labels
from vopo.labels import shorten_all
from vopo.tables.records import AgainstClusters

MOST_VARIABLES = 40


def draw_against_clusters(gallery: Gallery, against: AgainstClusters) -> None:
    gallery.add_table("best_tracked", against.best_tracked)
    _draw_difference(gallery, against.contests)
    if len(against.tracking):
        _draw_tracking(gallery, against.tracking)


def _draw_difference(gallery: Gallery, contests: Mapping[str, Contest]) -> None:
    table = pd.DataFrame(_row(name, contest) for name, contest in contests.items())
    metric = next(iter(contests.values())).metric
    figure, (each, between) = panels(2, columns=2, size=(WIDTH / 2, 1.2 + 0.4 * len(table)), sharey=True)
    rivals = contests.values()
    interval_rows(each, [row.gates for row in rivals], [ALERT], offset=-0.15, marker="s", label="Gates")
    interval_rows(each, [row.clusters for row in rivals], [ACCENT], offset=0.15, label="Clusters")
    interval_rows(between, [row.difference for row in rivals], [INK])
    each.axvline(metric.chance, **GUIDE)
    between.axvline(0, **GUIDE)
    each.set_xlabel(metric.title)
    between.set_xlabel(f"{metric.title} of clusters less that of gates")
    name_rows(each, shorten_all(contests))
    figure.legend(*each.get_legend_handles_labels(), loc="outside upper left", ncols=2)
    gallery.add("difference", figure, table)


def _row(name: str, contest: Contest) -> dict[str, str | float]:
    row: dict[str, str | float] = {
        "clusters_analysis": name,
        "metric": contest.metric.key,
        "samples": contest.samples,
        "subjects": contest.subjects,
    }
    for column, score in {
        "gates": contest.gates,
        "clusters": contest.clusters,
        "difference": contest.difference,
    }.items():
        row |= {column: score.value, f"{column}_low": score.low, f"{column}_high": score.high}
    return row


def _draw_tracking(gallery: Gallery, correlations: pd.DataFrame) -> None:
    """The best-tracked variables, each next to the others that the same population tracks."""
    best = correlations.head(MOST_VARIABLES)
    shown = best.iloc[np.argsort(np.nanargmax(best, axis=1), kind="stable")]
    figure, axes = one_panel(WIDTH, 2.2 + 0.13 * len(shown))
    scale = colour_scale(DIVERGING, -1, 1)
    shade(axes, shown, scale)
    axes.plot(np.nanargmax(shown, axis=1), range(len(shown)), "o", color="white", markeredgecolor=INK, markersize=3)
    name_columns(axes, shorten_all(shown.columns), rotation=90, size=6)
    name_rows(axes, variable_labels(shown.index), size=6)
    figure.colorbar(scale, ax=axes, label="Spearman's correlation over samples", aspect=30)
    gallery.add("tracking", figure, correlations.reset_index(names="gate"))
