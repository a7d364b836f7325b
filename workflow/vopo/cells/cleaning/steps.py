"""The steps of the clean-up, what they are told about a file, and what they answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from vopo.arrays import Indices, Mask, Vector


class Step(StrEnum):
    """In order. An event is counted under the first step that removes it."""

    TIME = "time"
    MARGINS = "margins"
    BEADS = "beads"
    DEBRIS = "debris"
    DOUBLETS = "doublets"
    DEAD = "dead"


class Role(StrEnum):
    """What the steps read from a channel."""

    TIME = "time"
    FORWARD = "forward scatter"
    SIDE = "side scatter"
    PULSE_AREA = "pulse area"
    PULSE_HEIGHT = "pulse height"
    PULSE_WIDTH = "pulse width"
    SIDE_HEIGHT = "side scatter's height"
    VIABILITY = "viability"
    VITALITY = "vitality"
    """A stain of living cells."""
    DNA = "DNA"
    LENGTH = "event length"
    CENTER = "center"
    OFFSET = "offset"
    WIDTH = "width"
    RESIDUAL = "residual"
    CERIUM = "Ce140"
    EUROPIUM_151 = "Eu151"
    EUROPIUM_153 = "Eu153"
    HOLMIUM = "Ho165"
    LUTETIUM = "Lu175"


BEAD_MASSES = (Role.CERIUM, Role.EUROPIUM_151, Role.EUROPIUM_153, Role.HOLMIUM, Role.LUTETIUM)
ION_COFACTOR = 5.0

Events = dict[str, Vector]
"""By role, on the linear scale after compensation."""


@dataclass(frozen=True)
class OwnGate:
    """Bounds of the user's on a channel, or on the ratio of two, that stand in for a step."""

    step: str
    column: int
    divisor: int | None
    above: float | None
    below: float | None


@dataclass(frozen=True)
class CleaningPlan:
    """All that the clean-up takes from the config, the panel and the file's header."""

    steps: list[str]
    """Those that find their own boundaries."""
    columns: dict[str, int]
    """By role."""
    is_mass: bool
    own_gates: list[OwnGate] = field(default_factory=list)


@dataclass(frozen=True)
class Axis:
    label: str
    """In which `{role}` stands for the name of that role's channel."""
    values: Vector
    cofactor: float = 0.0
    """Of the arcsinh scale on which it is best seen. 0 for a linear one."""


@dataclass(frozen=True)
class Cut:
    """A step's decision, and the plane in which to draw it, with the events from which it was found."""

    removes: Callable[[Events], Mask] | None
    """None where the cells show no boundary."""
    x: Axis
    y: Axis
    line: list[tuple[float, float]] = field(default_factory=list)
    """The boundary's corners. An infinite coordinate is the edge of the plot."""


def upright(x: float) -> list[tuple[float, float]]:
    return [(x, -float("inf")), (x, float("inf"))]


def level(y: float) -> list[tuple[float, float]]:
    return [(-float("inf"), y), (float("inf"), y)]


def axis_of(events: Events, role: Role, cofactor: float = 0.0) -> Axis:
    return Axis(f"{{{role}}}", events[role], cofactor)


def take(events: Events, rows: Indices | slice) -> Events:
    return {role: values[rows] for role, values in events.items()}
