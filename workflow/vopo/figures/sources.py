"""Which source to keep: each alone, and what the joined model loses without it."""

from matplotlib.axes import Axes

from vopo.evaluation.findings import SourceScores
from vopo.evaluation.tables import source_table
from vopo.figures.colours import ACCENT, INK
from vopo.figures.gallery import Gallery
from vopo.figures.layout import add_panels, blank_figure
from vopo.figures.marks import GUIDE, interval_rows, name_rows
from vopo.figures.style import WIDTH
from vopo.labels import shorten_all
from vopo.outcomes.scores import Estimate, Metric


def draw_sources(gallery: Gallery, scores: SourceScores, metric: Metric) -> None:
    names = ["All joined", *shorten_all([source.name for source in scores.sources], 28)]
    label = f"adjusted {metric.label}" if scores.is_adjusted else metric.label
    figure = blank_figure(WIDTH, 0.9 + 0.28 * len(names))
    alone, lost = add_panels(figure, columns=2)

    _draw_estimates(alone, [scores.joined, *(source.alone for source in scores.sources)], "{:.2f}")
    name_rows(alone, names, size=8)
    alone.axvline(metric.chance, **GUIDE)
    alone.set(title="Each source alone", xlim=(metric.lowest, 1))
    alone.set_xlabel(f"{label[0].upper()}{label[1:]} with its 95% interval (dashed: chance)")

    _draw_estimates(lost, [None, *(source.loss for source in scores.sources)], "{:+z.2f}")
    lost.axvline(0, **GUIDE)
    lost.set_title("What the joined model loses without it")
    lost.set_xlabel(f"Loss of {label}")
    gallery.add("sources", figure, source_table(scores, metric))


def _draw_estimates(axes: Axes, estimates: list[Estimate | None], spelling: str) -> None:
    """The first row is the joined model's."""
    interval_rows(axes, estimates, [ACCENT] + [INK] * (len(estimates) - 1))
    name_rows(axes, [f" {spelling.format(each.value)}" if each else "" for each in estimates], right=True, size=8)
