"""The paper's experiments, side by side."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from vopo.evaluation.scores import CHANCE
from vopo.figures.evidence import METRIC_NAMES
from vopo.figures.style import ACCENT, INK, MUTED, WIDTH, panels, save_figure


def draw_comparison(folder: Path, trials: Mapping[str, Sequence[float]], summary: pd.DataFrame, metric: str) -> None:
    """A dot per trial, under the median and middle 90% that `summary` gives for each way."""
    figure, [axes] = panels(1, columns=1, size=(WIDTH, 1.2 + 0.42 * len(trials)))
    for row, scores in enumerate(trials.values()):
        axes.scatter(scores, row + np.linspace(-0.25, 0.25, len(scores)), s=6, color=ACCENT, alpha=0.4, linewidth=0)
    axes.hlines(summary.index, summary["low"], summary["high"], color=INK)
    axes.scatter(summary["median"], summary.index, color=INK, marker="|", s=160)
    axes.axvline(CHANCE[metric], color=MUTED, linestyle=(0, (3, 3)), linewidth=0.7)
    axes.set_yticks(summary.index, summary["way"], fontsize=8)
    axes.set(ylim=(len(trials) - 0.5, -0.5))
    axes.set_xlabel(f"{METRIC_NAMES[metric]} of each trial, with their median and middle 90% (dashed: chance)")
    axes.grid(axis="x")
    figure.suptitle(f"A comparison of methods, not a result\n{summary['note'][0]}", fontsize=9)
    save_figure(figure, folder, "comparison", summary)
