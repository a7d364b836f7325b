from types import SimpleNamespace

import numpy as np
from PIL import Image, ImageColor

from vopo.figures.colours import ALERT, INK, MUTED
from vopo.figures.sorting import draw_gates
from vopo.sorting.records import Axis, Bound, Catch, Strategy


def test_cells_lie_on_their_own_side_of_the_gate(gallery):
    x = Axis("CD3", np.array([0.0, 8]), np.array([4.0, 7]), {})
    y = Axis("CD4", np.array([-2.0, 2]), np.array([-1.5, -0.5]), {})
    catch = Catch(0.9, 0.9)
    wanted = np.tile([5.5, -1], (20, 1))
    others = np.tile([1, 1], (20, 1))
    bounds = [Bound("CD3", 4, 7), Bound("CD4", -1.5, -0.5)]
    gate = SimpleNamespace(bounds=bounds, catch=catch, x=x, y=y, wanted=wanted, others=others)
    draw_gates(gallery, [Strategy("C1", "C1 T cells", 0.1, 20, [gate], catch, catch, [], "")])

    pixels = np.array(Image.open(gallery.folder / "population_gates.png"))
    is_wanted, is_other, is_ink = ((pixels == ImageColor.getrgb(each)).all(axis=2) for each in (ALERT, MUTED, INK))
    row, column = np.argwhere(is_wanted)[0] + 1
    right = np.flatnonzero(is_ink[row]).max()
    assert is_other[: row - 150, : column - 150].any()
    assert 60 < right - column < 80
    assert is_ink[row - 55 : row - 40, column].any() and is_ink[row + 40 : row + 55, column].any()
