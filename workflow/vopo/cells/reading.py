"""The recipe that turns one file's events into cells."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from vopo.cells.cleaning.plan import plan_cleaning
from vopo.cells.cleaning.steps import ION_COFACTOR, CleaningPlan
from vopo.cells.header import Header
from vopo.cells.matching import match_markers
from vopo.cells.names import fold, is_mass_cytometry
from vopo.cells.population import Population
from vopo.cells.problems import about
from vopo.cells.spillover import Spillover, plan_compensation
from vopo.errors import InputError, listed, nearest_hint
from vopo.project.panel import Marker, used_markers


class Bounds(TypedDict):
    column: int
    above: float | None
    below: float | None


@dataclass(frozen=True)
class Reading:
    """All that decides a file's matrix, and nothing else, so that it is clustered again only when this changes."""

    columns: list[int]
    """The file's column for each used marker, in panel order."""
    cofactors: list[float]
    """Empty where the transform is none."""
    transform: str
    spillover_columns: list[int] = field(default_factory=list)
    spillover: list[list[float]] = field(default_factory=list)
    gates: list[Bounds] = field(default_factory=list)
    cleaning: CleaningPlan | None = None
    population: Population | None = None
    amplify_floats: bool = False
    """Whether $PnE is applied to floats too. That misreads them, but a model of format 1 was trained so."""
    numpy_arcsinh: bool = False
    """Slower, but it needs no compiler, and a model of format 1 was trained on its last digits."""


def plan_reading(
    header: Header,
    panel: list[Marker],
    *,
    transform: str,
    gates: dict,
    spillover: str | Spillover,
    clean: Sequence[str] = (),
    clean_gates: dict | None = None,
) -> Reading:
    transform = applied_transform(transform)
    used = used_markers(panel)
    gated = gated_markers(panel, gates)
    needed = tuple(dict.fromkeys([*used, *gated]))
    problems: list[str] = []
    with about(header.path):
        try:
            column_of = dict(zip(needed, match_markers(header.channels, needed), strict=True))
        except InputError as error:
            problems += error.problems
        try:
            spillover_columns, matrix = plan_compensation(header, spillover)
        except InputError as error:
            problems += error.problems
        try:
            cleaning = plan_cleaning(header, panel, clean, clean_gates or {})
        except InputError as error:
            problems += error.problems
        cofactors = [] if transform == "none" else [marker.cofactor or ION_COFACTOR for marker in used]
        lacking = [marker.marker for marker in used if marker.cofactor is None]
        if cofactors and lacking and not is_mass_cytometry(header.channels):
            problems.append(_no_cofactor(lacking))
        if problems:
            raise InputError(*problems)
    bounds = [
        Bounds(column=column_of[marker], above=gate.get("above"), below=gate.get("below"))
        for marker, gate in zip(gated, gates.values(), strict=True)
    ]
    columns = [column_of[marker] for marker in used]
    return Reading(columns, cofactors, transform, spillover_columns, matrix, bounds, cleaning)


def applied_transform(setting: str) -> str:
    """`auto` differs from `arcsinh` only in letting the check doubt it."""
    return "arcsinh" if setting == "auto" else setting


def gated_markers(panel: list[Marker], gates: dict) -> list[Marker]:
    """The panel's row for each gate, which names its marker or its channel."""
    markers: list[Marker] = []
    problems = []
    for name, gate in gates.items():
        rows = [marker for marker in panel if fold(marker.marker) == fold(name)]
        rows = rows or [marker for marker in panel if fold(marker.channel) == fold(name)]
        if not rows:
            hint = nearest_hint(name, (marker.marker for marker in panel))
            problems.append(f"There is a gate on {name}, which is neither a marker nor a channel in the panel.{hint}")
        elif gate.get("above", -float("inf")) >= gate.get("below", float("inf")):
            problems.append(f"The gate on {name} keeps no cell. Make its `above` less than its `below`.")
        markers += (used_markers(rows) or rows)[:1]
    if problems:
        raise InputError(*problems)
    return markers


def _no_cofactor(markers: list[str]) -> str:
    return (
        f"its channels are not named for metals, so it is taken for fluorescence, and the panel gives no cofactor for "
        f"{listed(markers)}.\n`vopo init NEW_FOLDER --fcs FOLDER` estimates them: copy them from its panel to the "
        "column cofactor in yours. For mass cytometry, write 5 there."
    )
