"""The paper's experiments, side by side."""

import numpy as np
import pandas as pd

from vopo.figures.colours import ACCENT, INK
from vopo.figures.gallery import Gallery
from vopo.figures.layout import one_panel
from vopo.figures.marks import GUIDE, name_rows
from vopo.figures.style import WIDTH
from vopo.outcomes.scores import Metric


def draw_comparison(gallery: Gallery, trials: pd.DataFrame, ways: pd.DataFrame, metric: Metric) -> None:
    """A dot per trial, under each way's median and middle 90%."""
    figure, axes = one_panel(WIDTH, 1.2 + 0.42 * len(ways))
    for row, way in enumerate(ways["way"]):
        scores = trials.loc[trials["way"] == way, metric.key]
        axes.scatter(scores, row + np.linspace(-0.25, 0.25, len(scores)), s=6, color=ACCENT, alpha=0.4, linewidth=0)
    axes.hlines(ways.index, ways["low"], ways["high"], color=INK)
    axes.scatter(ways["median"], ways.index, color=INK, marker="|", s=160)
    axes.axvline(metric.chance, **GUIDE)
    name_rows(axes, ways["way"], size=8)
    axes.set_ylim(len(ways) - 0.5, -0.5)
    axes.set_xlabel(f"{metric.title} of each trial, with their median and middle 90% (dashed: chance)")
    axes.grid(axis="x")
    figure.suptitle(f"A comparison of methods, not a result\n{ways['note'][0]}", fontsize=9)
    gallery.add("comparison", figure, ways)
    gallery.add_table("trials", trials)
