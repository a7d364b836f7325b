"""The worksheets: a row per sample, with the sheet's columns and then one kind of number."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from vopo.arrays import Mask, Matrix
from vopo.populations.census import Counted, Tally
from vopo.populations.profiles import FEWEST_CELLS
from vopo.populations.records import PopulationNames, Populations
from vopo.project.facts import facts_beside
from vopo.spreadsheet.settings import ListedCells, ListedTable
from vopo.spreadsheet.xlsx import Worksheet

ALL_CELLS = "all cells"
APART = "set apart"


def cell_worksheets(
    listed: ListedCells, counted: Counted, populations: Populations, names: PopulationNames
) -> list[Worksheet]:
    """Those of the types, and then those of the populations."""
    sheets = _Sheets(listed, counted, populations)
    in_lineage = "its lineage, such as all CD4 T cells; or of all cells, where it is a whole lineage"
    types = _Level("Type", "cell type", "lineage", in_lineage, populations.types.is_kin.T)
    within = _Level("Population", "population", "type", "its cell type", populations.holds)
    return [
        *sheets.of_level(types, counted.types, names.type_names),
        *sheets.of_level(within, counted.populations, names.names),
    ]


def table_worksheet(listed: ListedTable) -> Worksheet:
    table = listed.table
    is_share = np.array(table.scales) == "proportion"
    headings = [
        f"{name} (%)" if share and "%" not in name else name
        for name, share in zip(table.variables, is_share, strict=True)
    ]
    values = pd.DataFrame(np.where(is_share, 100, 1) * table.values, columns=headings)
    meaning = "The gated table as vopo read it, with every proportion as a percentage. No gap is filled."
    return Worksheet(listed.title, meaning, facts_beside(listed.facts, headings), values)


def notes_on(sources: Sequence[ListedCells]) -> list[str]:
    notes = []
    if sources:
        notes.append("Cells are the events that are left after your gates and the clean-up.")
    if any(source.apart for source in sources):
        notes.append(
            f'A sample with an entry under "{APART}" had no part in finding the types and populations. '
            "One with too few cells has no numbers."
        )
    return notes


class _Level(NamedTuple):
    title: str
    noun: str
    parent: str
    parent_words: str
    parents: Mask
    """Types x subsets: the types that make up each one's parent."""


class _Sheets:
    def __init__(self, listed: ListedCells, counted: Counted, populations: Populations) -> None:
        self.listed = listed
        self.counted = counted
        self.state_markers = populations.state_markers
        self.is_kept_out = ~np.isin(counted.samples, populations.samples)

    def of_level(self, level: _Level, tally: Tally, names: list[str]) -> Iterator[Worksheet]:
        title, noun, parent, parent_words, parents = level
        cells = tally.counts.sum(axis=1, keepdims=True)
        counts = np.hstack([cells, tally.counts])
        yield self._sheet(f"{title} counts", f"The number of cells in each {noun}.", counts, [ALL_CELLS, *names], "0")
        known = np.where(tally.is_unknown, np.nan, tally.counts)
        meaning = f"Each {noun} as a percentage of all of the sample's cells. Blank where a stain that it needs failed."
        yield self._sheet(f"{title} % of cells", meaning, _percent(known, cells), names)
        meaning = f"Each {noun} as a percentage of {parent_words}. Blank where the sample has none of those."
        # the types were drafted without a held-out sample's failed stain, so its cells may have left their lineage
        may_have_left = self.counted.types.is_unknown & self.is_kept_out[:, None]
        is_parent_unknown = (may_have_left @ parents) & ~parents.all(axis=0)
        of_parent = _percent(np.where(is_parent_unknown, np.nan, known), self.counted.types.counts @ parents)
        yield self._sheet(f"{title} % of {parent}", meaning, of_parent, names)
        if self.state_markers:
            yield from self._medians(title, noun, tally, names)

    def _medians(self, level: str, noun: str, tally: Tally, names: list[str]) -> Iterator[Worksheet]:
        headings = [f"{marker} in {name}" for name in names for marker in self.state_markers]
        after = "compensation and the batch correction" if self.listed.is_corrected else "compensation"
        meaning = (
            f"The median of each state marker over all of a {noun}'s cells, {{scale}}, after any {after}. "
            f"Blank for fewer than {FEWEST_CELLS} cells. vopo's own tests are of transformed means."
        )
        yield self._sheet(f"{level} medians", meaning.format(scale="in the files' units"), tally.medians, headings)
        if (transform := self.listed.transform) != "none":
            meaning = meaning.format(scale=f"on the {transform} scale with the panel's cofactors")
            yield self._sheet(f"{level} {transform} medians", meaning, tally.transformed_medians, headings)

    def _sheet(self, title: str, meaning: str, values: Matrix, headings: list[str], style: str = "0.000") -> Worksheet:
        listed = self.listed
        samples = listed.facts["sample"]
        facts = facts_beside(listed.facts, [*headings, APART])
        if listed.apart:
            facts[APART] = facts["sample"].map(listed.apart)
        table = pd.DataFrame(values.reshape(len(values), -1), self.counted.samples, headings).reindex(samples)
        if listed.tube:
            return Worksheet(f"{title} ({listed.tube})", f"Tube {listed.tube}. {meaning}", facts, table, style)
        return Worksheet(title, meaning, facts, table, style)


def _percent(counts: Matrix, out_of: Matrix) -> Matrix:
    return 100 * counts / np.where(out_of > 0, out_of, np.nan)
