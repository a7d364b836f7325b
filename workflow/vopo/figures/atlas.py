"""The atlas without outcomes: by marker, and by population."""

import numpy as np
import pandas as pd

from vopo.arrays import Indices, Matrix
from vopo.figures.board import Board, Square
from vopo.figures.canvas import Maps, as_bytes, numbered, paint
from vopo.figures.colours import SEQUENTIAL, colour_scale
from vopo.figures.gallery import Gallery
from vopo.figures.palettes import many_colours
from vopo.figures.style import WIDTH
from vopo.labels import shorten
from vopo.populations.records import Atlas, PopulationNames, Populations

_SIDE = 4.5
_LEAST_SPAN = 0.5  # of a well-stained marker's
_LEAST_KEY_ROW = 0.125
_MOST_KEY_ROW = 0.17


def marker_ranges(atlas: Atlas) -> Matrix:
    """Markers x 2. Up to the 99.9th percentile, so that a rare population's marker doesn't colour others' noise."""
    low, high = np.quantile(np.ascontiguousarray(atlas.values.T), [0.01, 0.999], axis=1)
    # or an empty channel's noise would be stretched over every colour
    least = _LEAST_SPAN * np.quantile(high - low, 0.75, method="higher") or 1
    return np.column_stack([low, np.maximum(high, low + least)])


def draw_atlas_by_marker(gallery: Gallery, atlas: Atlas, populations: Populations) -> None:
    maps = Maps.in_grid(atlas, populations, len(populations.markers), footer=0.52, heading=0.22)
    for column, (square, (low, high)) in enumerate(zip(maps.squares, marker_ranges(atlas), strict=True)):
        maps.show_values(square, atlas.values[:, column], colour_scale(SEQUENTIAL, low, high))
        span = f"{low:z.1f} to {high:z.1f}".replace("-", "−")
        maps.title_with_marker(square, populations.markers[column], span)
    name = "Transformed expression, over the range above each map"
    maps.board.colour_bar(colour_scale(SEQUENTIAL, 0, 1), 0.5, name, {0: "low", 1: "high"})
    maps.add_to(gallery, "atlas_markers", pd.DataFrame(atlas.values, columns=populations.markers))


def draw_atlas_by_type(gallery: Gallery, atlas: Atlas, populations: Populations, names: PopulationNames) -> None:
    members = populations.types.labels[atlas.centers]
    maps = _map_with_key(atlas, populations, "C", members, names.type_labels)
    table = pd.DataFrame({"id": populations.types.ids, "cell_type": names.type_names}).iloc[members]
    maps.add_to(gallery, "atlas_cell_types", table.reset_index(drop=True))


def draw_atlas_by_population(gallery: Gallery, atlas: Atlas, populations: Populations, names: PopulationNames) -> None:
    members = populations.labels[atlas.centers]
    maps = _map_with_key(atlas, populations, "P", members, names.labels)
    table = pd.DataFrame({"population": populations.ids, "name": names.names}).iloc[members]
    maps.add_to(gallery, "atlas_populations", table.reset_index(drop=True))


def _map_with_key(atlas: Atlas, populations: Populations, letter: str, members: Indices, labels: list[str]) -> Maps:
    count = len(labels)
    colours = many_colours(count)
    board = Board(WIDTH, max(_SIDE, _LEAST_KEY_ROW * count))
    square = Square(0.04, (board.height - 0.98 * _SIDE) / 2, 0.98 * _SIDE)
    maps = Maps(atlas, populations, board, [square])
    maps.board.fill(square, paint(as_bytes(colours)[members], maps.canvas.top))
    maps.number(numbered(letter, members))

    pitch = min(_MOST_KEY_ROW, board.height / (count + 1))
    rows = board.height / 2 + pitch * (np.arange(count) - (count - 1) / 2)
    board.axes.scatter(np.full(count, _SIDE + 0.1), rows, s=24, c=colours, linewidth=0)
    for label, y in zip(labels, rows, strict=True):
        board.write(_SIDE + 0.2, y, shorten(label, 50), size=6.5, va="center")
    return maps
