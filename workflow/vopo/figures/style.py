"""The look that all figures share."""

from contextlib import AbstractContextManager
from typing import Any

import matplotlib.style

from vopo.figures.colours import FAINT, INK
from vopo.figures.settings import FigureStyle
from vopo.figures.typeface import FAMILY

WIDTH = 7.2  # inches: two columns of a journal's page
HALF_WIDTH = 3.5
DPI = 300
FONT_SIZE = 8
SHAPES = "os^DvP<X>*"

_SETTINGS: dict[str, Any] = {
    "text.color": INK,
    "font.family": [FAMILY],
    "font.size": FONT_SIZE,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # or Matplotlib measures every axis again to place it
    "axes.labelcolor": INK,
    "axes.edgecolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "figure.titlesize": 10,
    "figure.labelsize": 8,
    "xtick.color": INK,
    "ytick.color": INK,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.fontsize": 7,
    "legend.title_fontsize": 7,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "grid.color": FAINT,
    "grid.linewidth": 0.4,
    "savefig.dpi": DPI,
    "pdf.fonttype": 42,  # text stays editable, as journals ask
}
_SIZES = [key for key in _SETTINGS if key.endswith(("labelsize", "titlesize", "fontsize"))]
# Whatever a style file says, since the layout and the safety of users' names rest on these.
_FIXED = {
    "text.parse_math": False,  # a $ in a name is a $
    "text.usetex": False,
    "text.hinting": "none",  # so that text measures the same in the layout as in the PDF
    "axes.formatter.use_mathtext": False,
    "figure.dpi": 72,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.bbox": "standard",
    "image.origin": "upper",
    "image.composite_image": False,
    "pdf.use14corefonts": False,
}


def styled(style: FigureStyle) -> AbstractContextManager[None]:
    """Over Matplotlib's defaults, because a personal matplotlibrc must not change the results."""
    growth = float(style.settings.get("font.size", FONT_SIZE)) / FONT_SIZE
    sizes = {key: growth * _SETTINGS[key] for key in _SIZES}
    return matplotlib.style.context(["default", _SETTINGS, sizes, style.settings, _FIXED])


def points(size: float) -> float:
    """A size of text in the house style, grown or shrunk as the user's `font.size` is."""
    return size * matplotlib.rcParams["font.size"] / FONT_SIZE


def dots_per_inch() -> float:
    chosen = matplotlib.rcParams["savefig.dpi"]
    return DPI if chosen == "figure" else chosen
