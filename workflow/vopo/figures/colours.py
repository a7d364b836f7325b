"""The colours of the figures, and of the report's atlas."""

from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap, LinearSegmentedColormap, Normalize

INK = "#1d2733"
MUTED = "#66707c"
PALE = "#a9b2bd"
FAINT = "#d5dae0"
ACCENT = "#0072b2"
ALERT = "#d55e00"

_SHADES = 255  # with white they fill a palette, and a PDF stores such an image in a third of the time
SEQUENTIAL = colormaps["viridis"].resampled(_SHADES)
DIVERGING = colormaps["RdBu_r"].resampled(_SHADES)
BLUES = colormaps["Blues"]
# Grey in the middle, so that cells which don't differ still show against the page.
SIGNED = LinearSegmentedColormap.from_list("signed", ["#003a5c", ACCENT, "#e2e2e2", ALERT, "#6e2a00"], _SHADES)


def colour_scale(colours: Colormap, low: float, high: float) -> ScalarMappable:
    return ScalarMappable(Normalize(low, high if high > low else low + 1e-3), colours)
