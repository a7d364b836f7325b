"""Does it predict? The outcome's own charts, the permutations, and the cells beside the null models."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from vopo.evaluation.findings import PermutationTest, Significance, Summary
from vopo.evaluation.tables import permutation_table
from vopo.figures.charts import draw_chart
from vopo.figures.colours import ACCENT, ALERT, INK, PALE
from vopo.figures.gallery import Gallery
from vopo.figures.layout import add_panels, blank_figure, one_panel
from vopo.figures.marks import GUIDE, ROUND_TICKS, interval_rows, name_rows
from vopo.figures.sources import draw_sources
from vopo.figures.style import HALF_WIDTH, WIDTH
from vopo.labels import shorten
from vopo.outcomes.charts import Evidence
from vopo.outcomes.portrayals import with_interval
from vopo.outcomes.scores import Estimate, Metric
from vopo.project.design import Design

_BINS = 40


class Predictor(NamedTuple):
    label: str
    score: Estimate
    colour: str


def draw_evidence(gallery: Gallery, evidence: Evidence, summary: Summary, design: Design) -> None:
    for chart in [*evidence.charts, *evidence.outlook]:
        draw_chart(gallery, chart)
    if summary.significance:
        draw_permutations(gallery, summary.significance, summary.metric)
    draw_null_models(gallery, summary, design)
    if summary.sources:
        draw_sources(gallery, summary.sources, summary.metric)


def draw_permutations(gallery: Gallery, significance: Significance, metric: Metric) -> None:
    """A panel per test, the deciding one first."""
    tests = {"Outcomes shuffled": significance.test}
    if significance.unadjusted:
        tests = {
            "Outcomes shuffled, adjusted": significance.test,
            "Outcomes shuffled, unadjusted": significance.unadjusted,
        }
    lowest = -1 if significance.is_partial_correlation else metric.lowest
    figure = blank_figure(HALF_WIDTH, HALF_WIDTH)
    grid = add_panels(figure, rows=len(tests), sharex=not significance.is_partial_correlation)
    for axes, (title, test) in zip(grid, tests.items(), strict=True):
        draw_shuffled(axes, test, lowest)
        axes.set_title(f"{title}\np = {test.p_value:.2g} from {len(test.permuted):,} permutations")
    grid[-1].set_xlabel(f"{metric.title} of the quick model")
    if significance.is_partial_correlation:
        grid[0].set_xlabel("Partial correlation of the quick model")
        grid[-1].set_xlim(metric.lowest, 1)
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower right")
    gallery.add("permutations", figure, permutation_table(significance))


def draw_shuffled(axes: Axes, test: PermutationTest, lowest: float) -> None:
    edges = np.linspace(lowest, 1, _BINS + 1)
    sns.histplot(x=np.clip(test.permuted, lowest, 1), bins=edges, element="step", color=PALE, alpha=1, lw=0, ax=axes)
    axes.axvline(test.observed, color=ALERT, linewidth=1.6, label="True outcomes")
    axes.set_ylabel("Permutations")
    axes.locator_params(axis="x", **ROUND_TICKS)
    axes.locator_params(axis="y", integer=True, nbins=4)


def draw_null_models(gallery: Gallery, summary: Summary, design: Design) -> None:
    predictors = list(predictors_of(summary, design))
    if len(predictors) == 1:
        return
    metric = summary.metric
    table = pd.DataFrame(
        {"predictor": label, metric.key: score.value, "low": score.low, "high": score.high}
        for label, score, _ in predictors
    )
    figure, axes = one_panel(WIDTH, 0.6 + 0.28 * len(table))
    draw_scores(axes, predictors, metric)
    name_rows(axes, table["predictor"], size=8)
    name_rows(axes, [f" {with_interval(predictor.score)}" for predictor in predictors], right=True, size=8)
    axes.set_xlabel(f"{metric.title} with its 95% interval (dashed: chance)")
    gallery.add("baselines", figure, table)


def draw_scores(axes: Axes, predictors: Sequence[Predictor], metric: Metric) -> None:
    interval_rows(axes, [each.score for each in predictors], [each.colour for each in predictors])
    axes.axvline(metric.chance, **GUIDE)
    axes.set_xlim(metric.lowest, 1)


def predictors_of(summary: Summary, design: Design) -> Iterator[Predictor]:
    model = "All sources" if summary.sources else "The cells"
    yield Predictor(model, summary.score, ACCENT)
    if summary.adjustment and summary.adjustment.score:
        yield Predictor(f"{model}, adjusted", summary.adjustment.score, ACCENT)
    if summary.holdout and summary.holdout.score:
        yield Predictor(f"{model}, on holdout samples", summary.holdout.score, ACCENT)
    column = "" if design.batch_name.casefold() == "batch" else f" ({shorten(design.batch_name, 30)})"
    labels = {
        "batch": f"Batch alone{column}",
        "cell_count": "Number of cells alone",
        "share_removed": "Share cleaned out alone",
        "covariates": f"Covariates alone ({shorten(', '.join(design.covariates), 30)})",
    }
    for name, label in labels.items():
        if name in summary.null_models:
            yield Predictor(label, summary.null_models[name], INK)
    if summary.gain:
        yield Predictor("Cells and covariates", summary.gain.together, ACCENT)
