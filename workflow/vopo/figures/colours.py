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

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
_GROUPS = [ACCENT, ALERT, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#f0e442"]
# Paul Tol's muted, vibrant and light schemes. Nobody tells thirty colours apart, so label what they mark as well.
_MANY = [
    *["#332288", "#88ccee", "#117733", "#ddcc77", "#cc6677", "#44aa99", "#882255", "#999933", "#aa4499"],
    *["#ee7733", "#0077bb", "#ee3377", "#33bbee", "#cc3311", "#009988"],
    *["#eedd88", "#77aadd", "#ee8866", "#bbcc33", "#ffaabb", "#44bb99", "#99ddff", "#aaaa00"],
    *["#222255", "#663333", "#225555", "#666633", "#555555"],
]


def group_colours(count: int) -> list[str]:
    """Colours for classes or batches, in their order."""
    return _GROUPS[:count] if count <= len(_GROUPS) else population_colours(count)


def population_colours(count: int) -> list[str]:
    return [_MANY[number % len(_MANY)] for number in range(count)]


def colour_scale(colours: Colormap, low: float, high: float) -> ScalarMappable:
    return ScalarMappable(Normalize(low, high if high > low else low + 1e-3), colours)
