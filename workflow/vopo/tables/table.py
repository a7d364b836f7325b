"""A table of gated populations, from its export to numbers on known scales."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vopo.arrays import Mask, Matrix
from vopo.errors import InputError, listed
from vopo.project.numbers import decimal_mark, parse_number
from vopo.project.sheet import Sheet
from vopo.tables.annotations import Matched, Settings, match_table
from vopo.tables.denominators import FEW_EVENTS, choose_denominators, counted_base, evident_denominator, largest_count
from vopo.tables.scales import Columns, decide_scales, out_of_range

MOST_VARIABLES = 10_000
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


def interpret(path: Path, matched: Matched, settings: Settings) -> GatedTable:
    """The numbers of a table that `match_table` has read."""
    samples, columns = matched.sheet.samples, _parse(path, matched)
    scales = _scales(path, matched, columns, settings)
    _check_ranges(path, samples, columns, scales)
    counts = [name for name in columns if scales[name][0] == "count"]
    denominators = _denominators(path, columns, counts, settings)
    _check_denominators(path, samples, columns, denominators)
    variables = [name for name in columns if name in denominators or name not in denominators.values()]
    kinds, values, few_events, readings = [], [], [], []
    for name in variables:
        scale, evidence = scales[name]
        base = columns.get(denominators.get(name) or counted_base(name, counts), np.full(len(samples), np.inf))
        divisor = np.where(base > 0, base, np.nan) if name in denominators else 100 if scale == "percent" else 1
        kinds.append("proportion" if name in denominators or scale in ("percent", "fraction") else scale)
        values.append(columns[name] / divisor)
        few_events.append(base < FEW_EVENTS)
        counted = name in denominators
        readings.append(f'counts out of "{denominators[name]}"' if counted else f"{_MEANINGS[scale]}, by {evidence}")
    empty = [name for name in matched.measured if name not in columns]
    notes = matched.notes + [f"Not variables, as they are empty: {listed(empty)}."] * bool(empty)
    return GatedTable(samples, variables, kinds, np.column_stack(values), np.column_stack(few_events), readings, notes)


def guess_denominator(path: Path, settings: Settings, sheet: Sheet | None) -> str | None:
    """For a new project's config: the likeliest denominator, if the table holds counts."""
    matched = match_table(path, settings, sheet)
    columns = _parse(path, matched)
    counts = [name for name, (scale, _) in _scales(path, matched, columns, settings).items() if scale == "count"]
    only_counts = len(counts) == len(columns) > 1
    return evident_denominator(counts, only_counts=only_counts) or (only_counts and largest_count(columns)) or None


def describe(table: GatedTable) -> list[str]:
    """How the table was understood, a sentence a line."""
    groups = defaultdict(list)
    for variable, reading in zip(table.variables, table.readings, strict=True):
        groups[reading].append(variable)
    lines = [f"The table has {len(table.samples)} samples and {len(table.variables)} variables.", *table.notes]
    lines += [f"{len(names)} read as {reading}: {listed(names, 3)}." for reading, names in groups.items()]
    if missing := np.isnan(table.values).sum():
        lines.append(f"{missing} missing values are filled from each training set.")
    if flagged := [name for name, few in zip(table.variables, table.few_events.T, strict=True) if few.any()]:
        lines.append(
            f"{table.few_events.sum()} proportions are unreliable, being out of fewer than {FEW_EVENTS} events: "
            f"{listed(flagged, 3)}."
        )
    return lines


def _parse(path: Path, matched: Matched) -> Columns:
    if len(matched.measured) > MOST_VARIABLES:
        raise InputError(f"{path} has {len(matched.measured)} variables, and the limit is {MOST_VARIABLES}.")
    texts = dict.fromkeys(cell for cells in matched.measured.values() for cell in cells)
    mark = decimal_mark(texts, str(path), matched.separator)
    numbers = {text: parse_number(text, mark) for text in texts}
    if None in numbers.values():
        cells = [
            f'"{cell}" ({sample}, {name})'
            for name, column in matched.measured.items()
            for sample, cell in zip(matched.sheet.samples, column, strict=True)
            if numbers[cell] is None
        ]
        raise InputError(f"{path}: not a number: {listed(cells, 3)}.\nCorrect it, or leave the cell blank.")
    columns = {name: np.array([numbers[cell] for cell in cells]) for name, cells in matched.measured.items()}
    if not any(np.isfinite(column).any() for column in columns.values()):
        raise InputError(f"{path} has no numbers apart from the outcome. Is it the table of gated populations?")
    return {name: column for name, column in columns.items() if np.isfinite(column).any()}


def _scales(path: Path, matched: Matched, columns: Columns, settings: Settings) -> dict[str, tuple[str, str]]:
    signed = {name for name in columns if any(cell.endswith("%") for cell in matched.measured[name])}
    configured = settings.get("scale", "auto")
    if configured == "auto" and "denominator" in settings:
        configured = "count"
    scales = decide_scales(columns, signed, configured, str(path))
    percents = [name for name in columns if scales[name][0] == "percent" and name not in signed]
    # A workbook stores a cell that shows 12% as 0.12.
    if not matched.separator and configured != "percent" and not any((columns[name] > 1).any() for name in percents):
        scales |= dict.fromkeys(percents, ("fraction", "the workbook's percentages, none of which is above 1"))
    return scales


def _denominators(path: Path, columns: Columns, counts: list[str], settings: Settings) -> dict[str, str]:
    only_counts = len(counts) == len(columns) > 1
    if denominator := settings.get("denominator") or evident_denominator(counts, only_counts=only_counts):
        return choose_denominators(counts, denominator, str(path))
    if only_counts and settings.get("scale") != "count":
        raise InputError(
            f"{path} holds counts, and it is not clear what they are out of.\n"
            f"Add `denominator: {largest_count(columns) or 'COLUMN'}` to the analysis if that counts all cells; "
            "or `scale: concentration` if they are per volume, or `scale: value` if they are intensities."
        )
    return {}


def _check_ranges(path: Path, samples: list[str], columns: Columns, scales: dict[str, tuple[str, str]]) -> None:
    if cells := [
        f"{column[row]:g} ({samples[row]}, {name}) is no {scales[name][0]}"
        for name, column in columns.items()
        for row in np.flatnonzero(out_of_range(column, scales[name][0]))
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
