"""The atlas as pixels, and boards of such maps."""

from collections.abc import Mapping
from math import ceil, sqrt

import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_rgba_array
from scipy.spatial.distance import cdist

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.figures.board import Board, Square
from vopo.figures.colours import MUTED
from vopo.figures.gallery import Gallery
from vopo.figures.marks import BACKING
from vopo.figures.style import DPI, WIDTH
from vopo.labels import shorten
from vopo.populations.records import Atlas, Populations

EMBEDDINGS = {"tsne": "t-SNE", "umap": "UMAP", "pca": "PCA"}
NO_CELL = -1

_HEAD = 0.05
_TITLE = 0.17
_BADGE_SHAPE = np.array([1, 0.6])
BADGE_ROOM = 0.22 * DPI


class Canvas:
    """Which cell is on top at each pixel. Found once, it makes each further map far quicker than a scatter plot."""

    def __init__(self, coordinates: Matrix, inches: float) -> None:
        self.pixels = round(inches * DPI)
        reach = max(round(min(0.5 * self.pixels / sqrt(len(coordinates)), self.pixels / 100)), 1)
        middle = (coordinates.min(axis=0) + coordinates.max(axis=0)) / 2
        scale = (self.pixels - 2 * reach - 3) / (np.ptp(coordinates, axis=0).max() or 1)
        # across and down from the top left corner
        self.places = np.rint((coordinates - middle) * [scale, -scale] + (self.pixels - 1) / 2).astype(np.intp)
        down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1]
        self._dot = (down * self.pixels + across)[np.hypot(down, across) < reach + 0.3]  # round even when small
        self.top = self.on_top(np.arange(len(coordinates)))

    def on_top(self, cells: Indices) -> Matrix:
        """At each pixel the last of these cells that covers it, or NO_CELL."""
        top = np.full(self.pixels**2, NO_CELL)
        middles = self.places[cells] @ [1, self.pixels]
        for offset in self._dot:
            np.maximum.at(top, middles + offset, cells)
        return top.reshape(self.pixels, self.pixels)


def numbered(letter: str, members: Indices) -> dict[str, Mask]:
    """The cells of each type (C) or population (P) that has any."""
    return {f"{letter}{subset + 1}": members == subset for subset in np.unique(members)[::-1]}


def badge_places(cells: Matrix, subsets: Mapping[str, Mask], *, room: float) -> dict[str, Vector]:
    """Each goes where its subset is densest and no other is yet, or above an island that it would hide.

    Places are across and down, and `room` is a badge's width in their units.
    """
    badges: dict[str, Vector] = {}
    for subset, is_member in subsets.items():
        places = cells[is_member][:300]
        spread = np.sort(cdist(places, places))[:, int(0.15 * len(places))]
        if spread.min() < room / 6:
            places = places - np.array([0, room / 3 + 2.5 * spread.min()])
        taken = np.reshape(list(badges.values()), (-1, 2))
        is_crowded = (cdist(places / _BADGE_SHAPE, taken / _BADGE_SHAPE, "chebyshev") < room).any(axis=1)
        badges[subset] = places[np.lexsort((spread, is_crowded))[0]]
    return badges


def paint(colours: Matrix, codes: Matrix) -> Matrix:
    """Give each pixel its row of `colours` (red, green, blue and opacity in bytes), and white for NO_CELL."""
    palette = np.vstack([colours, np.full(4, 255)]).astype(np.uint8)
    return palette.view(np.uint32).ravel()[codes].view(np.uint8).reshape(*codes.shape, 4)


def as_bytes(colours: list[str]) -> Matrix:
    return np.rint(255 * to_rgba_array(colours))


class Maps:
    """A board of maps of the atlas, all of one size."""

    def __init__(self, atlas: Atlas, populations: Populations, board: Board, squares: list[Square]) -> None:
        self.atlas = atlas
        self.populations = populations
        self.board = board
        self.squares = squares
        self.canvas = Canvas(atlas.coordinates, squares[0].side)

    @classmethod
    def in_grid(
        cls, atlas: Atlas, populations: Populations, count: int, *, footer: float, heading: float = _TITLE
    ) -> "Maps":
        """`heading` is the room above each map, in inches."""
        columns = count if count <= 4 else min(ceil(sqrt(count * 1.2)), 8)
        pitch = WIDTH / max(columns, 2)
        board = Board(pitch * columns, _HEAD + ceil(count / columns) * (pitch + heading) + footer)
        squares = [
            Square((column + 0.02) * pitch, _HEAD + heading + row * (pitch + heading) + 0.02 * pitch, 0.96 * pitch)
            for row, column in (divmod(place, columns) for place in range(count))
        ]
        return cls(atlas, populations, board, squares)

    def show_values(self, square: Square, values: Vector, scale: ScalarMappable) -> None:
        self.board.fill(square, paint(scale.to_rgba(values, bytes=True), self.canvas.top))

    def title(self, square: Square, text: str, size: float = 9) -> None:
        self.board.write(square.left, square.top - 0.03, text, size=size)

    def title_with_marker(self, square: Square, marker: str, note: str = "") -> None:
        name = shorten(marker, round(square.side * 16))
        self.board.write(square.left, square.top - (0.11 if note else 0.03), name, size=7.5)
        if note:
            self.board.write(square.left, square.top - 0.01, note, size=5.5, color=MUTED)

    def number(self, subsets: Mapping[str, Mask]) -> None:
        """On every map."""
        badges = badge_places(self.canvas.places, subsets, room=BADGE_ROOM)
        for square in self.squares:
            for number, place in badges.items():
                x, y = (square.left, square.top) + (place + 0.5) / self.canvas.pixels * square.side
                self.board.write(x, y, number, size=6.5, ha="center", va="center", weight="bold", bbox=BACKING)

    def add_to(self, gallery: Gallery, name: str, table: pd.DataFrame) -> None:
        """The table's index is the cells that it has rows for."""
        method = EMBEDDINGS[self.atlas.method]
        self.board.write(0.04, self.board.height - 0.04, method, size=6, color=MUTED)
        cells = pd.DataFrame(self.atlas.coordinates, columns=[f"{method} 1", f"{method} 2"])
        cells.insert(0, "sample", np.array(self.populations.samples, dtype=object)[self.atlas.owners])
        gallery.add(name, self.board.figure, pd.concat([cells.loc[table.index], table], axis=1).round(3))
