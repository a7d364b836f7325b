"""A new table, read as a model's own was. Its scales and denominators are never guessed again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from vopo.arrays import Indices, Vector
from vopo.errors import InputError, listed, nearest_hint
from vopo.features.blocks import Block
from vopo.features.gaps import column_medians
from vopo.project.grid import Grid, name_key, read_grids
from vopo.project.sheet import Sheet
from vopo.tables.keys import with_names
from vopo.tables.layout import Layout, wide_layout
from vopo.tables.long import spread_long_table
from vopo.tables.matching import Matched, match_columns, sample_finder
from vopo.tables.scales import Columns, out_of_range
from vopo.tables.table import GatedTable
from vopo.workspaces.memo import Memo
from vopo.workspaces.table import workspace_layout
from vopo.workspaces.workspace import is_workspace

UNITS = ("percent", "fraction", "count", "concentration", "value")
_LARGE_SHARE = 0.03


@dataclass(frozen=True)
class FrozenTable:
    """Saved models hold these fields."""

    variables: list[str]
    units: list[str]
    """What each one's column holds: one of UNITS."""
    denominators: list[str]
    """The column that each is divided by, or an empty text."""
    large: list[str]
    """The percentages that are usually well above 1. Where even these are not, a table holds fractions."""

    @classmethod
    def of(cls, table: GatedTable, training: Indices) -> Self:
        is_large = (np.array(table.units) == "percent") & (column_medians(table.values[training]) > _LARGE_SHARE)
        return cls(table.variables, table.units, table.denominators, np.array(table.variables)[is_large].tolist())

    @property
    def headers(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [*self.variables, *self.denominators])))

    @property
    def scales(self) -> list[str]:
        return [
            "proportion" if denominator or unit in ("percent", "fraction") else unit
            for unit, denominator in zip(self.units, self.denominators, strict=True)
        ]

    def named_in(self, path: Path, grid: Grid | None = None) -> float:
        """The share of the model's columns that a table has."""
        try:
            layouts = self._layouts(path, None, (), grid)
            return max(len(self._spellings(layout)) for layout in layouts) / len(self.headers)
        except InputError:
            return 0

    def find(
        self, path: Path, sheet: Sheet | None = None, key: Sequence[str] = (), grid: Grid | None = None
    ) -> Matched:
        """The model's columns in a file, or in a `grid` that stands for it. `key` is as for `match_table`."""
        layouts = self._layouts(path, sheet, key, grid)
        layout = max(layouts, key=lambda layout: len(self._spellings(layout)))
        spellings = self._spellings(layout)
        if missing := [header for header in self.headers if header not in spellings]:
            others = [name for name in layout.columns if name not in spellings.values()]
            raise InputError(
                f"{path} has no column for {listed(missing)}, which the model needs."
                f"{nearest_hint(missing[0], others)}\n"
                "Export the table as the model's own was exported. A variable that was not measured may be blank."
            )
        return match_columns(path, layout, spellings, sheet)

    def read(self, matched: Matched) -> Block:
        samples = list(matched.sheet.lines)
        blank = np.full(len(samples), np.nan)
        columns = {header: matched.numbers.get(header, blank) for header in self.headers}
        units = dict.fromkeys(self.headers, "count") | dict(zip(self.variables, self.units, strict=True))
        units |= self._as_stored(matched, columns, units)
        _check(matched, columns, units, dict(zip(self.variables, self.denominators, strict=True)))
        values = [
            columns[name] / (_events(columns[base]) if base else 100 if units[name] == "percent" else 1)
            for name, base in zip(self.variables, self.denominators, strict=True)
        ]
        return Block.of(np.column_stack(values), samples, self.variables, source="table", scales=self.scales)

    def is_sound(self) -> bool:
        return (
            len(self.variables) == len(self.units) == len(self.denominators) > 0
            and all(isinstance(name, str) for name in [*self.variables, *self.denominators, *self.large])
            and set(self.units) <= set(UNITS)
        )

    def _layouts(self, path: Path, sheet: Sheet | None, key: Sequence[str], given: Grid | None) -> Iterator[Layout]:
        """Every way to read it: a workbook has pages."""
        sample_of = sample_finder(sheet) if sheet else None
        if not given and is_workspace(path):
            yield workspace_layout(path, sheet, sample_of, Memo(None))
            return
        problems = []
        grids = [with_names(grid, sheet, key) if sheet else grid for grid in ([given] if given else read_grids(path))]
        for grid in grids:
            try:
                if long := spread_long_table(path, grid, sample_of, want_counts=any(self.denominators)):
                    yield long
                else:
                    yield wide_layout(path, grid, sample_of, self._landmark(grid))
            except InputError as problem:
                problems.append(problem)
        if len(problems) == len(grids):
            raise problems[-1]

    def _landmark(self, grid: Grid) -> str:
        """A variable whose place tells which way round the table lies."""
        keys = set(map(name_key, self.headers))
        return next((cell for row in grid.rows for cell in row if name_key(cell) in keys), "")

    def _spellings(self, layout: Layout) -> dict[str, str]:
        alike = defaultdict(list)
        for name in layout.columns:
            alike[name_key(name)].append(name)
        loose = {header: alike[name_key(header)][0] for header in self.headers if len(alike[name_key(header)]) == 1}
        return loose | {header: header for header in self.headers if header in layout.columns}

    def _as_stored(self, matched: Matched, columns: Columns, units: dict[str, str]) -> dict[str, str]:
        """A share with a sign is a percentage, and a workbook stores a cell that shows 12% as 0.12."""
        signed = {name: "percent" for name in matched.with_percent_signs if units[name] == "fraction"}
        percents = [name for name in units if units[name] == "percent" and name not in matched.with_percent_signs]
        telling = matched.numbers.keys() & percents & set(self.large)
        if not telling or any((columns[name] > 1).any() for name in percents):
            return signed
        if matched.layout.is_long or not matched.layout.separator:
            return signed | dict.fromkeys(percents, "fraction")
        raise InputError(
            f"{matched.path}: no value of {listed(sorted(telling), 3)} is above 1, and the model learnt them as "
            "percentages.\nIf they are fractions, multiply them by 100. If not, write them with a % sign."
        )


def _events(counts: Vector) -> Vector:
    return np.where(counts > 0, counts, np.nan)


def _check(matched: Matched, columns: Columns, units: dict[str, str], denominators: dict[str, str]) -> None:
    samples = list(matched.sheet.lines)
    strays = [
        f"{column[row]:g} ({samples[row]}, {name}) is no {units[name]}"
        for name, column in columns.items()
        for row in np.flatnonzero(out_of_range(column, units[name]))
    ]
    strays += [f"{name} holds percentages, not counts" for name in matched.with_percent_signs if units[name] == "count"]
    strays += [
        f"{samples[row]} has more in {name} than in its denominator, {base}"
        for name, base in denominators.items()
        if base
        for row in np.flatnonzero(columns[name] > columns[base])
    ]
    if strays:
        are_percentages = all(stray.endswith("is no fraction") for stray in strays)
        hint = " If they are percentages, divide them by 100 or write them with a % sign." if are_percentages else ""
        raise InputError(
            f"{matched.path}: {listed(strays, 3)}.\n"
            f"Correct it: a model reads each column in the unit that it learnt.{hint}"
        )
