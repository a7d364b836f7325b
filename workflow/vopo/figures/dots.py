"""A dot per sample, by its outcome."""

import warnings
from collections.abc import Mapping
from itertools import cycle
from textwrap import wrap

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from vopo.arrays import Indices, Matrix, Vector, random_stream
from vopo.figures.colours import ACCENT, INK, MUTED
from vopo.figures.groups import Groups
from vopo.figures.marks import name_columns
from vopo.figures.style import SHAPES
from vopo.labels import shorten, shorten_all
from vopo.outcomes.base import Outcomes
from vopo.outcomes.charts import Scale

_MOST_IN_A_SWARM = 80
_LETTERS_ACROSS = 28


def draw_dots(
    axes: Axes, colouring: Groups | Scale, outcomes: Outcomes, values: Vector, medians: Mapping[str, float]
) -> None:
    """With a bar at each class's median. Samples of one subject are joined where its outcome varies."""
    area = float(np.clip(700 / len(values), 4, 16))
    series = joined_samples(outcomes)
    if isinstance(colouring, Groups) and not series and len(values) <= _MOST_IN_A_SWARM:
        _swarm(axes, colouring, values, area)
    else:
        places = dot_places(colouring, outcomes)
        points = np.column_stack([places, values])
        lines = [points[own[np.argsort(places[own])]] for own in series]
        axes.add_collection(LineCollection(lines, colors=MUTED, linewidths=0.5, alpha=0.5))
        colours = [colouring.colours[code] for code in colouring.codes] if isinstance(colouring, Groups) else ACCENT
        axes.scatter(places, values, s=area, color=colours, alpha=0.85, linewidth=0, zorder=3)
    if isinstance(colouring, Groups):
        _mark_groups(axes, colouring, medians)
    axes.set_xlabel(shorten(colouring.name))


def scatter_groups(axes: Axes, places: Matrix, groups: Groups, area: float) -> None:
    """Each group has a shape of its own, as well as a colour."""
    colours = dict(enumerate(groups.colours))
    shapes = dict(zip(colours, cycle(SHAPES)))
    x, y = places.T
    codes = groups.codes
    sns.scatterplot(x=x, y=y, hue=codes, style=codes, palette=colours, markers=shapes, s=area, legend=False, ax=axes)


def joined_samples(outcomes: Outcomes) -> list[Indices]:
    """The samples of each subject whose outcome varies."""
    codes = outcomes.levels()
    return [own for own in outcomes.samples_by_subject() if np.ptp(codes[own])]


def dot_places(colouring: Groups | Scale, outcomes: Outcomes) -> Vector:
    """Within groups a subject's samples are jittered together, so that the lines between them keep their slopes."""
    if isinstance(colouring, Scale):
        return colouring.values
    by_subject = random_stream(0, "jitter").uniform(-0.17, 0.17, len(outcomes))[outcomes.subjects]
    return colouring.codes + by_subject + random_stream(0, "repeats").uniform(-0.03, 0.03, len(outcomes))


def _swarm(axes: Axes, groups: Groups, values: Vector, area: float) -> None:
    if np.isnan(values).all():
        return
    with warnings.catch_warnings(action="ignore", category=PendingDeprecationWarning):
        sns.swarmplot(
            x=groups.codes,
            y=values,
            hue=groups.codes,
            order=range(len(groups.levels)),
            palette=dict(enumerate(groups.colours)),
            size=area**0.5,
            legend=False,
            warn_thresh=1,  # dots that find no room lie at the swarm's edge
            ax=axes,
        )


def _mark_groups(axes: Axes, groups: Groups, medians: Mapping[str, float]) -> None:
    places = np.array([groups.levels.index(group) for group in medians])
    axes.hlines(list(medians.values()), places - 0.3, places + 0.3, color=INK, linewidth=1.2, zorder=4)
    labels = shorten_all(groups.levels, 18)
    room = max(_LETTERS_ACROSS // len(labels), 1)
    wrapped = [wrap(label, room, break_long_words=False) for label in labels]
    if all(len(lines) <= 2 and max(map(len, lines), default=0) <= room for lines in wrapped):
        name_columns(axes, ["\n".join(lines) for lines in wrapped])
    else:
        name_columns(axes, labels, rotation=40)
    axes.set_xlim(-0.6, len(labels) - 0.4)
