"""What statistics.xlsx and the AnnData exports say of each sample."""

from dataclasses import dataclass
from pathlib import PureWindowsPath

from vopo.cells.reading import applied_transform
from vopo.planning.checked import CheckedProject
from vopo.project.facts import typed_facts
from vopo.spreadsheet.settings import ListedCells, ListedTable
from vopo.tables.keys import keyed_sheet


@dataclass(frozen=True)
class PlannedWorkbook:
    tubes: dict[str, ListedCells]
    """By source."""
    tables: list[ListedTable]


def plan_workbook(project: CheckedProject) -> PlannedWorkbook:
    return PlannedWorkbook({name: _list_cells(project, name) for name in project.tubes}, _list_tables(project))


def _list_cells(project: CheckedProject, name: str) -> ListedCells:
    tube = project.tubes[name]
    sheet = tube.sheet
    apart = dict.fromkeys(project.holdout, "held out")
    apart |= dict.fromkeys(project.batch_layout.references if project.batch_layout else [], "reference")
    apart |= dict.fromkeys(project.too_small, "too few cells")
    return ListedCells(
        tube=name if len(project.tubes) > 1 else "",
        facts=typed_facts(sheet, list(sheet.lines)),
        apart={sample: apart[sample] for sample in sheet.lines if sample in apart},
        transform=applied_transform(tube.survey.settings["transform"]),
        is_corrected=tube.batch_layout is not None,
    )


def _list_tables(project: CheckedProject) -> list[ListedTable]:
    """Once each, however many analyses read a table alike."""
    found = [
        # a Windows path knows both kinds of slash
        (PureWindowsPath(project.config["analyses"][name]["table"]).stem, sheet, project.tables[name])
        for name, sheet in project.table_sheets.items()
    ]
    for name, tables in project.joined_tables.items():
        sheet = project.table_sheets.get(name, project.sheet)
        assert sheet
        found += [(label, keyed_sheet(sheet, joined.key), joined.table) for label, joined in tables.items()]
    listed: dict[tuple, ListedTable] = {}
    for title, sheet, table in found:
        content = (*table.samples, *table.variables, table.values.tobytes())
        listed.setdefault(content, ListedTable(title, typed_facts(sheet, table.samples), table))
    return list(listed.values())
