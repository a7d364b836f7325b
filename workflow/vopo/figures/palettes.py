"""Colours for things that have names."""

from colorsys import hls_to_rgb

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
GROUP_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#f0e442")
# Paul Tol's muted, vibrant and light schemes. Nobody tells thirty colours apart, so label what they mark as well.
_MANY = [
    *["#332288", "#88ccee", "#117733", "#ddcc77", "#cc6677", "#44aa99", "#882255", "#999933", "#aa4499"],
    *["#ee7733", "#0077bb", "#ee3377", "#33bbee", "#cc3311", "#009988"],
    *["#eedd88", "#77aadd", "#ee8866", "#bbcc33", "#ffaabb", "#44bb99", "#99ddff", "#aaaa00"],
    *["#222255", "#663333", "#225555", "#666633", "#555555"],
]
_BATCHES = ["#009988", "#aa4499", "#999933", "#332288", "#cc6677", "#88ccee"]
# Irrational steps never come back to a colour.
_HUE_STEP = (5**0.5 - 1) / 2
_LIGHTNESS_STEP = 2**0.5 - 1


def many_colours(count: int) -> list[str]:
    """No two are the same, and each keeps its colour however many follow it."""
    return _MANY[:count] + [_further_colour(number) for number in range(count - len(_MANY))]


def batch_colours(count: int) -> list[str]:
    """Unlike the classes' own, so that neither is taken for the other."""
    return _BATCHES[:count] if count <= len(_BATCHES) else many_colours(count)


def _further_colour(number: int) -> str:
    hue = (0.76 + number * _HUE_STEP) % 1
    lightness = 0.32 + 0.4 * ((0.7 + number * _LIGHTNESS_STEP) % 1)
    return "#" + bytes(round(255 * part) for part in hls_to_rgb(hue, lightness, 0.85)).hex()
