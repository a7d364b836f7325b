"""What vopo keeps of a workspace. These are typed dicts, since the memo and a saved model hold them as JSON."""

import json
from hashlib import sha256
from typing import Literal, TypedDict

Dialect = Literal["flowjo", "gating-ml"]

OWN_MATRIX = "FCS"
"""Gating-ML's name for the spillover matrix in each file's keywords."""


class Spectra(TypedDict):
    """Row i is how dye i shows in each detector. Spectral unmixing has more detectors than dyes."""

    detectors: list[str]
    matrix: list[list[float]]


class Dimension(TypedDict):
    """The values along one axis of a gate."""

    channel: str
    """For a dye, its own detector."""
    matrix: str
    """A key to the workspace's matrices, OWN_MATRIX, or empty for no compensation."""
    per_tick: float | None
    """If the channel is time, what one of the file's ticks counts for. None leaves that to its $TIMESTEP."""


class Shape(TypedDict):
    """A gate's geometry as XML for FlowKit, without whatever only concerns its display."""

    xml: str
    dimensions: dict[str, Dimension]
    """By their names in the XML."""
    transforms: list[str]
    """The XML of its axes."""


class Operand(TypedDict):
    gate: str
    negated: bool


class GateDefinition(TypedDict):
    """The parent's events that are in a shape, or that meet an operator (and, or, not) on other gates."""

    parent: str | None
    shape: Shape | None
    operator: str
    operands: list[Operand]


class NamedGate(TypedDict):
    name: str
    gate: GateDefinition
    count: int | None
    """As FlowJo stored it."""
    fault: str
    """Why it cannot be reproduced, if it cannot."""


class Tree(TypedDict):
    gates: dict[str, NamedGate]
    paths: dict[str, list[str]]
    """The names that lead to each gate that is a population, parents first."""


class GatedSample(TypedDict):
    """A file as the workspace knows it."""

    name: str
    location: str
    keywords: dict[str, str]
    events: int | None
    matrix: str
    tree: Tree


class Workspace(TypedDict):
    dialect: Dialect
    samples: list[GatedSample]
    """In Gating-ML, only the files that have tailored gates, and only those gates."""
    common: Tree | None
    """Gating-ML's gates for any file."""
    matrices: dict[str, Spectra]


def shape_gate(parent: str | None, shape: Shape | None) -> GateDefinition:
    return GateDefinition(parent=parent, shape=shape, operator="", operands=[])


def content_name(content: object) -> str:
    """An XML name that is the same for the same content, wherever in a workspace that stands."""
    return "v" + sha256(json.dumps(content).encode()).hexdigest()[:16]
