"""Marks that several figures use. Each is far quicker than Matplotlib's artist per bar, tick or square."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from vopo.arrays import Matrix
from vopo.figures.colours import MUTED
from vopo.figures.layout import NAME_BELOW, moved_by
from vopo.figures.style import points
from vopo.labels import shorten_all
from vopo.outcomes.scores import Estimate

GUIDE: dict[str, Any] = {"color": MUTED, "linestyle": (0, (3, 3)), "linewidth": 0.7, "zorder": 1}
BACKING = {"boxstyle": "round,pad=0.15", "facecolor": "white", "alpha": 0.85, "linewidth": 0}
"""For text that lies over other marks."""
ROUND_TICKS: dict[str, Any] = {"nbins": 6, "steps": [1, 2, 5, 10]}
MOST_IN_LEGEND = 24

_GAP = 3.5  # points between a panel and a name
_PIXELS_PER_SQUARE = 8
_ENOUGH_PIXELS = 400


def name_rows(
    axes: Axes, names: Iterable[str], places: Iterable[float] | None = None, *, right: bool = False, size: float = 7
) -> None:
    """Names in place of ticks, by default at 0, 1, 2 and so on."""
    axes.set_yticks([])
    beside = axes.get_yaxis_transform() + moved_by(axes, _GAP if right else -_GAP, 0)
    for place, name in _placed(names, places):
        axes.text(
            int(right), place, name, transform=beside, ha="left" if right else "right", va="center", size=points(size)
        )


def name_columns(
    axes: Axes,
    names: Iterable[str],
    places: Iterable[float] | None = None,
    *,
    top: bool = False,
    size: float = 7,
    rotation: float = 0,
) -> None:
    """Below the panel, they take the place of its ticks."""
    if not top:
        axes.set_xticks([])
    style: dict[str, Any] = {
        "transform": axes.get_xaxis_transform() + moved_by(axes, 0, _GAP if top else -_GAP),
        "ha": "center" if rotation in (0, 90) else "right",
        "va": "bottom" if top else "top",
        "gid": None if top else NAME_BELOW,
    }
    for place, name in _placed(names, places):
        axes.text(place, int(top), name, size=points(size), rotation=rotation, **style)


def lying_bars(axes: Axes, lengths: ArrayLike, *, width: float = 0.8, **style: Any) -> PolyCollection:
    """In rows 0, 1, 2 and so on."""
    along = np.multiply.outer(np.nan_to_num(np.asarray(lengths)), [0, 1, 1, 0])
    across = np.add.outer(np.arange(len(along)), np.array([-0.5, -0.5, 0.5, 0.5]) * width)
    bars = PolyCollection(list(np.dstack([along, across])), linewidth=0, **style)
    bars.sticky_edges.x.append(0)
    axes.add_collection(bars)
    axes.autoscale_view()
    return bars


def interval_rows(
    axes: Axes, estimates: Sequence[Estimate | None], colours: Sequence[str], *, offset: float = 0, **dots: Any
) -> None:
    """A dot on its interval in each of the rows 0, 1, 2 and so on, from the top."""
    value, low, high = np.array([(each.value, each.low, each.high) if each else [np.nan] * 3 for each in estimates]).T
    rows = np.arange(len(estimates)) + offset
    axes.hlines(rows, low, high, colors=colours, linewidth=1.4)
    axes.scatter(value, rows, color=colours, s=26, zorder=3, clip_on=False, **dots)
    axes.spines["left"].set_visible(False)
    axes.grid(visible=True, axis="x")
    axes.set(ylim=(len(estimates) - 0.5, -0.5), yticks=[])


def shade(axes: Axes, values: ArrayLike, scale: ScalarMappable, *, missing: str = "white") -> None:
    """A matrix as coloured squares at whole numbers, with its first row on top."""
    rows, columns = np.shape(values)
    extent = (-0.5, columns - 0.5, rows - 0.5, -0.5)
    axes.imshow(square_pixels(values, scale, missing=missing), extent=extent, interpolation="none", aspect="auto")


def square_pixels(values: ArrayLike, scale: ScalarMappable, *, missing: str = "white") -> Matrix:
    """Several pixels a value, because some readers of PDFs blur an image as they enlarge it."""
    values = np.asarray(values, dtype=np.float64)
    pixels = scale.to_rgba(np.nan_to_num(values), bytes=True)
    pixels[np.isnan(values)] = np.rint(np.multiply(to_rgba(missing), 255))
    for axis, count in enumerate(values.shape):
        pixels = pixels.repeat(min(_PIXELS_PER_SQUARE, ceil(_ENOUGH_PIXELS / count)), axis=axis)
    return pixels


def rule_squares(axes: Axes, rows: int, columns: int) -> None:
    """Thin white lines between the squares of `shade`, and no frame around them."""
    axes.hlines(np.arange(1, rows) - 0.5, -0.5, columns - 0.5, color="white", linewidth=0.3)
    axes.vlines(np.arange(1, columns) - 0.5, -0.5, rows - 0.5, color="white", linewidth=0.3)
    axes.spines[:].set_visible(False)


def add_legend(
    owner: Axes | Figure, handles: Sequence, labels: Sequence[str], *, most: int = 32, **options: Any
) -> None:
    """A legend of users' names, of which Matplotlib alone would drop any that starts with an underscore."""
    owner.legend(handles, [f"\u200b{label}" for label in shorten_all(labels, most)], **options)


def legend_dots(colours: Iterable[str], shapes: str = "o") -> list[Line2D]:
    return [Line2D([], [], linestyle="", marker=shape, color=colour) for colour, shape in zip(colours, cycle(shapes))]


def _placed(names: Iterable[str], places: Iterable[float] | None) -> Iterable[tuple[float, str]]:
    return enumerate(names) if places is None else zip(places, names, strict=True)
