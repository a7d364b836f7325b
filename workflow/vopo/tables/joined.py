"""Tables beside an analysis's cells, or beside its own table: more variables for the same rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vopo.errors import InputError, listed
from vopo.features.blocks import Block
from vopo.features.joining import is_present
from vopo.features.rows import rows_of
from vopo.project.config import Settings
from vopo.project.design import Design
from vopo.project.joining import PartFiles, combined_labels
from vopo.project.sheet import Sheet
from vopo.tables.columns import check_listed_columns
from vopo.tables.denominators import is_same_gate
from vopo.tables.keys import choose_key, keyed_sheet
from vopo.tables.leaks import check_no_leak
from vopo.tables.matching import Matched, match_table
from vopo.tables.table import GatedTable, interpret


@dataclass(frozen=True)
class Placing:
    """For each row of the analysis that the table has, the name of its row in the table."""

    names: dict[str, str]
    baselines: dict[str, str]
    """Empty if nothing is subtracted."""
    is_of_baselines: bool = False
    """Whether the table has values at baseline alone, which `names` then holds."""

    def take(self, table: Block) -> Block:
        """The analysis's rows."""
        own = table.analysed(list(self.names.values()), [self.baselines[row] for row in self.names if self.baselines])
        return replace(own, samples=list(self.names))


@dataclass(frozen=True)
class JoinedTable:
    table: GatedTable
    key: list[str]
    """The sheet's columns whose values name the table's rows."""
    placings: dict[str, Placing]
    """One, under an empty label; or one for each part, where the table has a row for each of a specimen's files."""

    def block(self) -> Block:
        """With a row for each row of the analysis that the table has, holdout rows included."""
        table = self.table
        blocks = []
        for label, placing in self.placings.items():
            names = [f"{variable} ({label})" if label else variable for variable in table.variables]
            whole = Block.of(table.values, table.samples, names, source="table", scales=table.scales)
            own = placing.take(whole)
            blocks.append(own.columns(is_present(own.values.T)))
        return Block.joined(blocks)

    @property
    def rows(self) -> set[str]:
        return {row for placing in self.placings.values() for row in placing.names}


def read_joined_tables(
    paths: Sequence[Path],
    settings: Settings,
    others: Sequence[Settings],
    sheet: Sheet,
    specimen: Sequence[str],
    parts: Mapping[str, PartFiles],
    design: Design,
    directory: Path,
    own: Matched | None = None,
) -> dict[Path, JoinedTable]:
    """`parts` hold the files of the design's rows, and of any holdout rows. `own` is the analysis's `table`."""
    tables = {}
    layouts = {own.path: own.layout} if own else {}
    for path in paths:
        key = choose_key(path, sheet, settings.get("subject", "subject"), specimen)
        matched = match_table(path, settings, keyed_sheet(sheet, key), others, directory, key=key, is_joined=True)
        table = interpret(path, matched, _own_settings(settings, matched))
        joined = JoinedTable(table, key, place_table(table.samples, sheet, key, parts))
        if joined.rows.isdisjoint(design.samples):
            raise InputError(
                f"{path} has values for none of the samples analysed: it names {listed(table.samples, 3)}.\n"
                "Is it the table you meant?"
            )
        for placing in joined.placings.values():
            _check_no_leak(matched, placing, design)
        tables[path] = joined
        layouts[path] = matched.layout
    check_listed_columns(layouts, settings)
    return tables


def place_table(
    names: Sequence[str], sheet: Sheet, key: list[str], parts: Mapping[str, PartFiles]
) -> dict[str, Placing]:
    """`names` are those of the table's rows."""
    known = set(names)
    name_of = {sample: name for sample, name in combined_labels(sheet, key).items() if name in known}
    placings = {label: placing for label, files in parts.items() if (placing := _place(files, name_of)).names}
    whole = Placing({}, {}, all(placing.is_of_baselines for placing in placings.values()))
    for placing in placings.values():
        whole.names.update(placing.names)
        whole.baselines.update(placing.baselines)
    is_one = all(placing.names.items() <= whole.names.items() for placing in placings.values())
    return {"": whole} if is_one and len(whole.baselines) in (0, len(whole.names)) else placings


def _place(files: PartFiles, name_of: Mapping[str, str]) -> Placing:
    """A change is taken where the table has values at both ends. One that has them once, at either, is as it is."""
    own = {row: name_of[sample] for row, sample in files.files.items() if sample in name_of}
    before = {row: name_of[sample] for row, sample in files.baselines.items() if sample in name_of}
    if changes := [row for row in own if before.get(row, own[row]) != own[row]]:
        return Placing({row: own[row] for row in changes}, {row: before[row] for row in changes})
    return Placing(own or before, {}, is_of_baselines=not own)


def _own_settings(settings: Settings, matched: Matched) -> Settings:
    """The analysis's `denominator` is for those of its tables that have that column, and `scale` for its `table`."""
    named = settings.get("denominator", "")
    has_parents = bool(matched.layout.parents) or any("/" in column for column in matched.measured)
    applies = has_parents if named == "parent" else any(is_same_gate(column, named) for column in matched.measured)
    own = {key: value for key, value in settings.items() if key != "denominator" or applies}
    return own | {"scale": "auto"} if "table" in settings else own


def _check_no_leak(matched: Matched, placing: Placing, design: Design) -> None:
    rows = [row for row in design.samples if row in placing.names]
    own = design.take(rows_of(rows, design.samples).tolist())
    if own.outcomes.can_be_scored():
        check_no_leak(matched.path, matched, replace(own, samples=[placing.names[row] for row in rows]))
