"""What is kept of each step so that the report can draw it: some events in the step's plane, and its boundary."""

import re
from dataclasses import dataclass

import numpy as np

from vopo.arrays import Mask, Matrix
from vopo.cells.cleaning.steps import Axis, Cut

POINTS = 2_000
_CORNERS = 6


@dataclass(frozen=True)
class GateViews:
    """Each array has a row per step that could be tried, and is filled up with NaN."""

    view_steps: list[str]
    x_labels: list[str]
    y_labels: list[str]
    view_cofactors: Matrix
    """Steps x 2, as in `Axis`."""
    view_points: Matrix
    """Steps x POINTS x (x, y, 1 if removed): evenly spaced events, of those that reached the step."""
    view_lines: Matrix
    """Steps x corners x 2."""


@dataclass(frozen=True)
class View:
    step: str
    cut: Cut
    is_removed: Mask


def collect_views(views: list[View], names: dict[str, str]) -> GateViews:
    """`names` are the channels', by role."""
    points = np.full((len(views), POINTS, 3), np.nan, np.float32)
    lines = np.full((len(views), _CORNERS, 2), np.nan, np.float32)
    for row, view in enumerate(views):
        count = len(view.is_removed)
        drawn = np.linspace(0, count - 1, min(count, POINTS)).astype(np.intp)
        for place, values in enumerate((view.cut.x.values, view.cut.y.values, view.is_removed)):
            points[row, : len(drawn), place] = values[drawn]
        lines[row, : len(view.cut.line)] = np.reshape(view.cut.line, (-1, 2))

    def label(axis: Axis) -> str:
        return re.sub(r"\{(.*?)\}", lambda role: names.get(role[1], role[0]), axis.label)

    return GateViews(
        view_steps=[str(view.step) for view in views],
        x_labels=[label(view.cut.x) for view in views],
        y_labels=[label(view.cut.y) for view in views],
        view_cofactors=np.reshape([(view.cut.x.cofactor, view.cut.y.cofactor) for view in views], (-1, 2)),
        view_points=points,
        view_lines=lines,
    )
