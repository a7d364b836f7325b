"""A figure on which all is placed by hand. It suits many small pictures, for which a panel each would take seconds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from vopo.arrays import Matrix, Vector
from vopo.figures.colours import INK
from vopo.figures.style import points

_TICK = 0.03
_BAR_WIDTH = 1.8
_BAR_HEIGHT = 0.07

Ticks = dict[float, str]
"""Each label at its share of the way along an axis."""


@dataclass(frozen=True)
class Square:
    """The place of a map or a plot on a board."""

    left: float
    top: float
    side: float


class Board:
    """Places are in inches from the top left corner."""

    def __init__(self, width: float, height: float) -> None:
        self.width = width
        self.height = height
        self.figure = Figure(figsize=(width, height))
        self.axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        self.axes.set_axis_off()

    def write(self, x: float, y: float, text: str, *, size: float = 7, **style: Any) -> None:
        self.figure.text(x, y, text, size=points(size), transform=self.axes.transData, **style)

    def paste(self, pixels: Matrix, left: float, top: float, width: float, height: float) -> None:
        self.axes.imshow(pixels, extent=(left, left + width, top + height, top), interpolation="none", aspect="auto")

    def fill(self, square: Square, pixels: Matrix) -> None:
        self.paste(pixels, square.left, square.top, square.side, square.side)

    def trace(self, square: Square, across: Vector, up: Vector, **style: Any) -> None:
        """A line through shares of the square's sides, which keeps to its edge where it would leave it."""
        x = square.left + square.side * np.clip(across, 0, 1)
        y = square.top + square.side * (1 - np.clip(up, 0, 1))
        self.axes.plot(x, y, **style)

    def frame(self, square: Square, x_ticks: Ticks, y_ticks: Ticks, x_label: str, y_label: str, *, size: float) -> None:
        """The two axes of a plot."""
        left = square.left
        bottom = square.top + square.side
        self.rule(left, bottom, square.side, x_ticks, size=size)
        across = [left, left]
        down = [square.top, bottom]
        for share, label in y_ticks.items():
            y = bottom - share * square.side
            across += [np.nan, left, left - _TICK]
            down += [np.nan, y, y]
            self.write(left - 1.5 * _TICK, y, label, size=size, ha="right", va="center")
        self.axes.plot(across, down, color=INK, linewidth=0.6, solid_capstyle="butt")
        style: dict[str, Any] = {"size": size, "ha": "center", "va": "center"}
        self.write(left + square.side / 2, bottom + 0.038 * size, x_label, **style)
        self.write(left - 0.058 * size, square.top + square.side / 2, y_label, rotation=90, **style)

    def rule(self, left: float, y: float, width: float, ticks: Ticks, *, size: float = 7) -> None:
        """A line with ticks below it."""
        across = [left, left + width]
        down = [y, y]
        for share, label in ticks.items():
            x = left + share * width
            across += [np.nan, x, x]
            down += [np.nan, y, y + _TICK]
            self.write(x, y + 1.6 * _TICK, label, size=size, ha="center", va="top")
        self.axes.plot(across, down, color=INK, linewidth=0.6, solid_capstyle="butt")

    def colour_bar(self, scale: ScalarMappable, share: float, name: str, ticks: Ticks | None = None) -> None:
        """At the foot, centred on a share of the board's width."""
        left = share * self.width - _BAR_WIDTH / 2
        bottom = self.height - 0.37 - 0.12 * name.count("\n")
        shades = scale.cmap(np.arange(scale.cmap.N)[None], bytes=True)
        self.paste(shades, left, bottom - _BAR_HEIGHT, _BAR_WIDTH, _BAR_HEIGHT)
        self.rule(left, bottom, _BAR_WIDTH, ticks or round_ticks(*scale.get_clim(), most=5))
        self.write(share * self.width, bottom + 0.19, name, ha="center", va="top")


def round_ticks(low: float, high: float, *, most: int) -> Ticks:
    """Round numbers in a range."""
    values = MaxNLocator(most, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)
    return {
        (value - low) / (high - low): f"{round(value, 10):zg}".replace("-", "−")
        for value in values
        if low <= value <= high
    }
