"""The clean-up's gates: a row per file, and a plot per step."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.ticker import EngFormatter, MaxNLocator

from vopo.arrays import Mask, Vector
from vopo.cells.cleaning.steps import Step
from vopo.cells.cleaning.views import GateViews
from vopo.figures.board import Board, Square, Ticks
from vopo.figures.canvas import NO_CELL, as_bytes, paint
from vopo.figures.colours import ACCENT, ALERT, INK
from vopo.figures.gallery import Gallery
from vopo.figures.style import WIDTH
from vopo.labels import shorten, shorten_all
from vopo.populations.quality import EventCounts

_PIXELS = 110
# In inches.
_LEFT = 0.4
_ABOVE = 0.36
_BELOW = 0.32
_TICK_ROOM = 0.2


@dataclass(frozen=True)
class _Axis:
    cofactor: float
    low: float
    high: float

    @classmethod
    def around(cls, values: Vector, cofactor: float) -> "_Axis":
        """All but a few of the values, without any that are absurdly far from the rest."""
        shown = _bent(values[np.isfinite(values)], cofactor)
        least, low, high, most = np.quantile(shown, [0.001, 0.1, 0.9, 0.999]) if len(shown) else (0, 0, 1, 1)
        if not cofactor and high > low:
            least = max(least, low - (high - low))
            most = min(most, high + 8 * (high - low))
        margin = 0.04 * (most - least) or 1
        return cls(cofactor, least - margin, most + margin)

    def shares(self, values: Vector) -> Vector:
        return np.asarray((_bent(values, self.cofactor) - self.low) / (self.high - self.low))

    def ticks(self, inches: float) -> Ticks:
        """In the units of the linear scale, in which users write their own gates."""
        if self.cofactor:
            decades = 10.0 ** np.arange(-3, 11)
            decades = decades[decades >= self.cofactor]
            if len(ticks := self._spaced(np.array([0, *decades]), inches)) > 1:
                return ticks
        ends = np.sinh([self.low, self.high]) * self.cofactor if self.cofactor else [self.low, self.high]
        return self._spaced(np.array(MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(*ends)), inches)

    def _spaced(self, values: Vector, inches: float) -> Ticks:
        ticks: Ticks = {}
        for value, share in zip(values, self.shares(values), strict=True):
            if 0 <= share <= 1 and (share - max(ticks, default=-1)) * inches > _TICK_ROOM:
                ticks[share] = EngFormatter(sep="")(value) if abs(value) >= 1 else f"{value:zg}"
        return ticks


def _bent(values: Vector, cofactor: float) -> Vector:
    return np.arcsinh(values / cofactor) if cofactor else values


def draw_clean_up(gallery: Gallery, counts: EventCounts, files: Mapping[int, GateViews]) -> None:
    """`files` are by their rows in `counts`, in the order in which to draw them."""
    steps = [step for step in Step if any(step in views.view_steps for views in files.values())]
    if not steps:
        return
    pitch = WIDTH / max(len(steps), 5)
    side = pitch - _LEFT - 0.04
    height = _ABOVE + side + _BELOW
    board = Board(max(len(steps), 3) * pitch, len(files) * height)
    names = shorten_all(counts.samples, 40)
    tables = []
    for place, (row, views) in enumerate(files.items()):
        name = names[row]
        top = place * height + _ABOVE
        board.write(0.03, top - 0.21, f"{name}: {counts.share_removed[row]:.1%} removed", size=8, weight="bold")
        shares = counts.removed[row] / (counts.cells[row] + counts.removed[row].sum())
        for view, step in enumerate(map(Step, views.view_steps)):
            left = steps.index(step) * pitch + _LEFT
            board.write(left, top - 0.04, f"{step.capitalize()} {shares[list(Step).index(step)]:.1%}")
            table = _draw_view(board, Square(left, top, side), views, view)
            tables.append(table.assign(sample=counts.samples[row], step=step.value))
    gallery.add("clean_up", board.figure, pd.concat(tables)[["sample", "step", "x", "y", "removed"]])


def _draw_view(board: Board, square: Square, views: GateViews, view: int) -> pd.DataFrame:
    points = views.view_points[view]
    x, y, removed = points[~np.isnan(points[:, 2])].T
    across = _Axis.around(x, views.view_cofactors[view, 0])
    up = _Axis.around(y, views.view_cofactors[view, 1])
    board.fill(square, _dots(across.shares(x), up.shares(y), removed > 0))
    line_x, line_y = views.view_lines[view].T
    board.trace(square, across.shares(line_x), up.shares(line_y), color=INK, linewidth=0.6, linestyle=(0, (3, 1.5)))
    x_label, y_label = (shorten(labels[view], round(square.side * 27)) for labels in (views.x_labels, views.y_labels))
    board.frame(square, across.ticks(square.side), up.ticks(square.side), x_label, y_label, size=5.5)
    return pd.DataFrame({"x": x, "y": y, "removed": removed.astype(int)})


def _dots(across: Vector, up: Vector, is_removed: Mask) -> np.ndarray:
    """Events beyond the plot lie on its edge, and the removed ones on top."""
    columns, rows = (
        np.clip(np.nan_to_num(shares) * _PIXELS, 0, _PIXELS - 1).astype(int) for shares in (across, 1 - up)
    )
    codes = np.full((_PIXELS, _PIXELS), NO_CELL)
    np.maximum.at(codes, (rows, columns), is_removed.astype(int))
    return paint(as_bytes([ACCENT, ALERT]), codes)
