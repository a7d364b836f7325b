"""What to draw, as plain records: a type of outcome describes its figures in these, and `figures` draws them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import pandas as pd

from vopo.arrays import Indices, Vector

ZERO_TO_ONE = (-0.02, 1.02)
"""The limits of an axis of shares, with room for the marks at its ends."""


@dataclass(frozen=True)
class Levels:
    """Samples in named groups, each with a colour of its own."""

    name: str
    levels: list[str]
    codes: Indices
    """Each sample's position in `levels`."""

    on_the_atlas: ClassVar = "Each class shows equally many cells."
    as_dots: ClassVar = "A dot per sample and a bar at each class's median"


@dataclass(frozen=True)
class Scale:
    """Samples along a range of colours."""

    name: str
    values: Vector

    on_the_atlas: ClassVar = "Each cell has its sample's value."
    as_dots: ClassVar = "A dot per sample"


Colouring = Levels | Scale


@dataclass(frozen=True)
class Guide:
    """A dashed line to compare with, such as chance."""

    x: list[float]
    y: list[float]


@dataclass(frozen=True)
class Line:
    x: Vector
    y: Vector
    colour: int = 0
    label: str = ""
    """Its entry in the legend, if it has one."""


@dataclass(frozen=True)
class Band:
    x: Vector
    low: Vector
    high: Vector
    colour: int = 0


@dataclass(frozen=True)
class Dots:
    """Each on an upright line from `low` to `high`."""

    x: Vector
    y: Vector
    low: Vector
    high: Vector
    colours: Indices


@dataclass(frozen=True)
class Notches:
    """Short upright strokes across a line."""

    x: Vector
    y: Vector
    colour: int = 0


Mark = Guide | Line | Band | Dots | Notches


@dataclass(frozen=True)
class Ticks:
    places: list[float]
    labels: list[str]


@dataclass(frozen=True)
class Axis:
    """Limits and ticks that aren't given are chosen to suit the marks."""

    label: str = ""
    limits: tuple[float, float] | None = None
    ticks: Ticks | None = None


@dataclass(frozen=True)
class Counts:
    label: str
    numbers: list[int]
    colour: int = 0


@dataclass(frozen=True)
class CountTable:
    """Rows of numbers beneath a plot, with a column at each of the x axis's ticks."""

    title: str
    places: list[float]
    rows: list[Counts]


@dataclass(frozen=True)
class Plot:
    x: Axis
    y: Axis
    marks: list[Mark]
    title: str = ""
    same_scales: bool = False
    tally: CountTable | None = None
    group: int | None = None
    """The one that it is about, where a chart has a plot for each."""


@dataclass(frozen=True)
class Lineup:
    """Named samples side by side, group after group. The figure orders the groups as the user asks."""

    names: list[str]
    dots: Dots
    """Their `x` orders them within a group."""
    y: Axis
    headings: list[str]
    """Of each group."""
    guide: float | None = None


@dataclass(frozen=True)
class Chart:
    """One figure of one or more plots."""

    name: str
    """Of its files."""
    title: str
    caption: str
    table: pd.DataFrame
    """The numbers that it shows."""
    plots: Sequence[Plot | Lineup]
    groups: list[str] = field(default_factory=lambda: [""])
    """The classes or other groups that its marks' colours are counted among."""
    wide: bool = False
    """Whether each plot takes the page's width, or is square."""


@dataclass(frozen=True)
class Evidence:
    """An analysis's cross-validated predictions, ready to be shown."""

    predictions: pd.DataFrame
    charts: list[Chart]
    outlook: list[Chart] = field(default_factory=list)
    """For whoever means to use or validate the model."""
