"""Samples in classes or batches, in the order and colours in which every figure and the page show them."""

from dataclasses import dataclass

import numpy as np

from vopo.figures.settings import FigureStyle
from vopo.outcomes.base import Outcomes
from vopo.outcomes.charts import Levels, Scale


@dataclass(frozen=True)
class Groups(Levels):
    colours: list[str]


def arrange(levels: Levels, style: FigureStyle) -> Groups:
    order = style.order(levels.levels)
    colours = style.colours(levels.levels)
    return Groups(
        name=levels.name,
        levels=[levels.levels[at] for at in order],
        codes=np.argsort(order)[levels.codes],
        colours=[colours[at] for at in order],
    )


def colouring_of(outcomes: Outcomes, style: FigureStyle) -> Groups | Scale:
    colouring = outcomes.portrayal().colouring()
    return arrange(colouring, style) if isinstance(colouring, Levels) else colouring
