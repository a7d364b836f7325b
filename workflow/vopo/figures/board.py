"""A figure on which all is placed by hand. It suits many small pictures, for which a panel each would take seconds."""

from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from vopo.arrays import Matrix
from vopo.figures.colours import INK
from vopo.figures.style import points

_TICK = 0.03
_BAR_WIDTH = 1.8
_BAR_HEIGHT = 0.07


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

    def rule(self, left: float, y: float, width: float, ticks: dict[float, str], *, size: float = 7) -> None:
        """A line with ticks below it, each at its share of the width."""
        across = [left, left + width]
        down = [y, y]
        for share, label in ticks.items():
            x = left + share * width
            across += [np.nan, x, x]
            down += [np.nan, y, y + _TICK]
            self.write(x, y + 1.6 * _TICK, label, size=size, ha="center", va="top")
        self.axes.plot(across, down, color=INK, linewidth=0.6, solid_capstyle="butt")

    def colour_bar(self, scale: ScalarMappable, share: float, name: str, ticks: dict[float, str] | None = None) -> None:
        """At the foot, centred on a share of the board's width."""
        left = share * self.width - _BAR_WIDTH / 2
        bottom = self.height - 0.37 - 0.12 * name.count("\n")
        shades = scale.cmap(np.arange(scale.cmap.N)[None], bytes=True)
        self.paste(shades, left, bottom - _BAR_HEIGHT, _BAR_WIDTH, _BAR_HEIGHT)
        self.rule(left, bottom, _BAR_WIDTH, ticks or round_ticks(*scale.get_clim(), most=5))
        self.write(share * self.width, bottom + 0.19, name, ha="center", va="top")


def round_ticks(low: float, high: float, *, most: int) -> dict[float, str]:
    """Round numbers in a range, each at its share of the way."""
    values = MaxNLocator(most, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)
    return {
        (value - low) / (high - low): f"{round(value, 10):zg}".replace("-", "−")
        for value in values
        if low <= value <= high
    }
