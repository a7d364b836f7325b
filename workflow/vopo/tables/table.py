"""A table of gated populations, from its export to numbers on known scales."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from vopo.arrays import Mask, Matrix, Vector
from vopo.errors import InputError, listed
from vopo.features.blocks import Block
from vopo.project.config import Settings
from vopo.project.quoting import quoted
from vopo.project.sheet import Sheet
from vopo.tables.denominators import (
    FEW_EVENTS,
    choose_denominators,
    counted_bases,
    evident_denominator,
    is_parent_count,
    largest_count,
)
from vopo.tables.matching import Matched, match_table
from vopo.tables.scales import Columns, Reading, decide_scales, out_of_range

_MOST_READINGS = 30
_MEANINGS = {
    "percent": "percentages",
    "fraction": "fractions",
    "count": "counts with no denominator (logged)",
    "concentration": "concentrations (logged)",
    "value": "intensities or other values",
}


@dataclass(frozen=True)
class GatedTable:
    samples: list[str]
    variables: list[str]
    scales: list[str]
    """Each is `proportion`, `count`, `concentration` or `value`."""
    values: Matrix
    """Samples x variables, with proportions as fractions and NaN for what is missing."""
    few_events: Mask
    """Where a proportion's denominator is too small to be reliable."""
    readings: list[str]
    """How each variable was understood, in words."""
    notes: list[str]
    units: list[str] = field(default_factory=list)
    """What each variable's column held: `percent`, `fraction`, `count`, `concentration` or `value`."""
    denominators: list[str] = field(default_factory=list)
    """The column that each was divided by, or an empty text. With `units`, a model reads new tables alike."""


@dataclass(frozen=True)
class _Variable:
    scale: str
    values: Vector
    reading: str


def interpret(path: Path, matched: Matched, settings: Settings) -> GatedTable:
    """The numbers of a table that `match_table` has read."""
    samples = matched.sheet.samples
    columns = matched.numbers
    readings = _read_scales(matched, settings)
    _check_ranges(path, samples, columns, readings)
    counts = [name for name in columns if readings[name].scale == "count"]
    denominators = _denominators(matched, counts, settings)
    only_divide = set(denominators.values()) - denominators.keys()
    names = [name for name in columns if not (name in only_divide or name in matched.excluded or is_parent_count(name))]
    if not names:
        raise InputError(f"{path} has no numbers apart from the outcome. Is it the table of gated populations?")
    _check_denominators(path, samples, columns, {name: denominators[name] for name in names if name in denominators})

    variables = [
        _share_of(columns, name, denominators[name])
        if name in denominators
        else _as_read(columns[name], readings[name])
        for name in names
    ]
    bases = counted_bases(names, counts) | denominators
    unknown = np.full(len(samples), np.inf)
    notes = list(matched.notes)
    if empty := [name for name in matched.measured if name not in columns]:
        notes.append(f"Not variables, as they are empty: {listed(empty)}.")
    return GatedTable(
        samples=samples,
        variables=names,
        scales=[variable.scale for variable in variables],
        values=np.column_stack([variable.values for variable in variables]),
        few_events=np.column_stack([columns[bases[name]] if name in bases else unknown for name in names]) < FEW_EVENTS,
        readings=[variable.reading for variable in variables],
        notes=notes,
        units=[readings[name].scale for name in names],
        denominators=[denominators.get(name, "") for name in names],
    )


def table_block(table: GatedTable) -> Block:
    return Block.of(table.values, table.samples, table.variables, source="table", scales=table.scales)


def guess_denominator(path: Path, settings: Settings, sheet: Sheet | None) -> str | None:
    """For a new project's config: the likeliest denominator, if the table holds counts."""
    matched = match_table(path, settings, sheet)
    counts = [name for name, reading in _read_scales(matched, settings).items() if reading.scale == "count"]
    only_counts = len(counts) == len(matched.numbers) > 1
    if evident := evident_denominator(counts, matched.layout.parents, only_counts=only_counts):
        return evident
    # The largest of a list of clusters does not hold the others.
    may_hold_the_rest = only_counts and not matched.layout.is_long
    return (largest_count(matched.numbers) or None) if may_hold_the_rest else None


def describe(table: GatedTable) -> list[str]:
    """How the table was understood, a sentence a line."""
    groups = defaultdict(list)
    for variable, reading in zip(table.variables, table.readings, strict=True):
        groups[reading].append(variable)
    lines = [f"The table has {len(table.samples)} samples and {len(table.variables)} variables.", *table.notes]
    readings = [f"{len(names)} read as {reading}: {listed(names, 3)}." for reading, names in groups.items()]
    lines += readings[:_MOST_READINGS]
    if len(readings) > _MOST_READINGS:
        lines.append("The results' look/variables.tsv will say how the other variables were read.")
    if missing := np.isnan(table.values).sum():
        lines.append(f"{missing} missing values are filled from each training set.")
    if flagged := [name for name, few in zip(table.variables, table.few_events.T, strict=True) if few.any()]:
        lines.append(
            f"{table.few_events.sum()} proportions are unreliable, being out of fewer than {FEW_EVENTS} events: "
            f"{listed(flagged, 3)}."
        )
    return lines


def _share_of(columns: Columns, name: str, denominator: str) -> _Variable:
    events = np.where(columns[denominator] > 0, columns[denominator], np.nan)
    return _Variable("proportion", columns[name] / events, f'counts out of "{denominator}"')


def _as_read(values: Vector, reading: Reading) -> _Variable:
    return _Variable(
        scale="proportion" if reading.scale in ("percent", "fraction") else reading.scale,
        values=values / 100 if reading.scale == "percent" else values,
        reading=f"{_MEANINGS[reading.scale]}, by {reading.evidence}",
    )


def _read_scales(matched: Matched, settings: Settings) -> dict[str, Reading]:
    columns = matched.numbers
    configured = settings.get("scale", "auto")
    if configured == "auto" and "denominator" in settings:
        configured = "count"
    readings = decide_scales(
        columns, matched.with_percent_signs, configured, str(matched.path), of_gates=not matched.is_joined
    )
    # A workbook stores a cell that shows 12% as 0.12, and flowWorkspace heads its fractions `percent`.
    may_store_fractions = matched.layout.is_long or not matched.layout.separator
    if may_store_fractions and configured != "percent":
        unsigned = [name for name in columns if name not in matched.with_percent_signs]
        percents = [name for name in unsigned if readings[name].scale == "percent"]
        if not any((columns[name] > 1).any() for name in percents):
            readings |= dict.fromkeys(percents, Reading("fraction", "the percentages, none of which is above 1"))
    return readings


def _denominators(matched: Matched, counts: list[str], settings: Settings) -> dict[str, str]:
    path = matched.path
    columns = matched.numbers
    stated = matched.layout.parents
    only_counts = len(counts) == len(columns) > 1
    if denominator := settings.get("denominator") or evident_denominator(counts, stated, only_counts=only_counts):
        return choose_denominators(counts, denominator, str(path), stated)
    if only_counts and settings.get("scale") != "count":
        raise InputError(
            f"{path} holds counts, and it is not clear what they are out of.\n"
            f"Add `denominator: {quoted(largest_count(columns) or 'COLUMN')}` to the analysis if that counts all "
            "cells; or `scale: concentration` if they are per volume, or `scale: value` if they are intensities."
        )
    return {}


def _check_ranges(path: Path, samples: list[str], columns: Columns, readings: dict[str, Reading]) -> None:
    if cells := [
        f"{column[row]:g} ({samples[row]}, {name}) is no {readings[name].scale}"
        for name, column in columns.items()
        for row in np.flatnonzero(out_of_range(column, readings[name].scale))
    ]:
        raise InputError(
            f"{path}: {listed(cells, 3)}.\nCorrect the value, or add `scale: value` to the analysis to take the "
            "numbers as they are."
        )


def _check_denominators(path: Path, samples: list[str], columns: Columns, denominators: dict[str, str]) -> None:
    if cells := [
        f"{samples[row]} has {columns[name][row]:.10g} in {name} and {columns[base][row]:.10g} in {base}"
        for name, base in denominators.items()
        for row in np.flatnonzero(columns[name] > columns[base])
    ]:
        raise InputError(
            f"{path}: a count is above its denominator: {listed(cells, 3)}.\nCorrect it, or name another `denominator`."
        )
