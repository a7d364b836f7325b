"""The look that all figures share."""

from contextlib import AbstractContextManager

import matplotlib.style

from vopo.figures.colours import FAINT, INK
from vopo.figures.typeface import FAMILY

WIDTH = 7.2  # inches: two columns of a journal's page
HALF_WIDTH = 3.5
SHAPES = "os^DvP<X>*"

_SETTINGS = {
    "text.parse_math": False,  # a $ in a name is a $
    "text.hinting": "none",  # so that text measures the same in the layout as in the PDF
    "text.color": INK,
    "font.family": [FAMILY],
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # or Matplotlib measures every axis again to place it
    "axes.labelcolor": INK,
    "axes.edgecolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "figure.dpi": 72,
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
    "image.composite_image": False,
    "pdf.fonttype": 42,  # text stays editable, as journals ask
}


def house_style() -> AbstractContextManager[None]:
    """Over Matplotlib's defaults, because a personal matplotlibrc must not change the results."""
    return matplotlib.style.context(["default", _SETTINGS])
