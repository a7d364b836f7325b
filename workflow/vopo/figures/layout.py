"""Figures of panels, which Matplotlib's constrained layout places after measuring each one once."""

from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, FigureBase
from matplotlib.ticker import FixedFormatter, FixedLocator
from matplotlib.transforms import Bbox, ScaledTranslation

from vopo.arrays import Vector

NAME_BELOW = "name below"


class Panel(Axes):
    """Axes whose ticks and labels stay as they were first measured, which would otherwise be redone a dozen times."""

    _overhang: Vector | None = None

    def get_tightbbox(self, *arguments: Any, **options: Any) -> Bbox:
        if self._overhang is None:
            _settle_ticks(self.xaxis)
            _settle_ticks(self.yaxis)
            self._clear_names()
            outer = super().get_tightbbox(*arguments, **options) or self.bbox
            self._overhang = np.subtract(outer.extents, self.bbox.extents)
            self._pin_labels()
        self.apply_aspect()
        return Bbox.from_extents(*(self.bbox.extents + self._overhang))

    def _clear_names(self) -> None:
        """Matplotlib keeps an axis's label clear of its ticks, and knows nothing of names in their place."""
        if self.get_xlabel() and not len(self.get_xticks()):
            names = [text for text in self.texts if text.get_gid() == NAME_BELOW]
            self.xaxis.labelpad += max((self.bbox.y0 - name.get_window_extent().y0 for name in names), default=0)

    def _pin_labels(self) -> None:
        if self.get_xlabel():
            below = self.xaxis.label.get_position()[1] - self.bbox.y0
            self.xaxis.set_label_coords(0.5, 0, self.transAxes + moved_by(self, 0, below))
        if self.get_ylabel():
            beside = self.yaxis.label.get_position()[0] - self.bbox.x0
            self.yaxis.set_label_coords(0, 0.5, self.transAxes + moved_by(self, beside, 0))


def moved_by(axes: Axes, right: float, up: float) -> ScaledTranslation:
    """In points, which are also the pixels of a figure in the house style."""
    return ScaledTranslation(right / 72, up / 72, axes.figure.dpi_scale_trans)


def blank_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def add_panels(figure: FigureBase, rows: int = 1, columns: int = 1, **options: Any) -> list[Axes]:
    grid = figure.subplots(rows, columns, squeeze=False, subplot_kw={"axes_class": Panel}, **options)
    return list(np.ravel(grid))


def one_panel(width: float, height: float) -> tuple[Figure, Axes]:
    figure = blank_figure(width, height)
    return figure, add_panels(figure)[0]


def panels(count: int, *, columns: int, size: tuple[float, float], **shared: bool) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels, each `size` inches, in rows of at most `columns`."""
    columns = min(columns, count)
    rows = ceil(count / columns)
    figure = blank_figure(size[0] * columns, size[1] * rows)
    grid = add_panels(figure, rows, columns, **shared)
    for spare in grid[count:]:
        spare.remove()
    return figure, grid[:count]


def lay_out(figure: Figure) -> None:
    """Once and for all: left to itself, saving would draw the whole figure an extra time for this."""
    if engine := figure.get_layout_engine():
        FigureCanvasAgg(figure)
        engine.execute(figure)
        figure.set_layout_engine(None)


def _settle_ticks(axis: Axis) -> None:
    if not axis.get_label_text():
        axis.set_label_coords(0, 0)
    places = axis.get_majorticklocs()
    formatter = axis.get_major_formatter()
    labels = formatter.format_ticks(list(places))
    low, high = sorted(axis.get_view_interval())
    slack = 1e-9 * (high - low)
    shown = [at for at, place in enumerate(places) if low - slack <= place <= high + slack]
    settled = FixedFormatter([labels[at] for at in shown])
    settled.set_offset_string(formatter.get_offset())
    axis.set_major_locator(FixedLocator([places[at] for at in shown]))
    axis.set_major_formatter(settled)
