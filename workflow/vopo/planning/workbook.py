"""What statistics.xlsx and the AnnData exports say of each sample."""

from dataclasses import dataclass
from pathlib import PureWindowsPath

from vopo.cells.reading import applied_transform
from vopo.planning.check import CheckedProject
from vopo.project.facts import typed_facts
from vopo.spreadsheet.settings import ListedCells, ListedTable


@dataclass(frozen=True)
class PlannedWorkbook:
    tubes: dict[str, ListedCells]
    """By source."""
    tables: list[ListedTable]


def plan_workbook(project: CheckedProject) -> PlannedWorkbook:
    return PlannedWorkbook({name: _list_cells(project, name) for name in project.tubes}, _list_tables(project))


def _list_cells(project: CheckedProject, name: str) -> ListedCells:
    sheet = project.tubes[name].sheet
    apart = dict.fromkeys(project.holdout, "held out")
    apart |= dict.fromkeys(project.batch_layout.references if project.batch_layout else [], "reference")
    apart |= dict.fromkeys(project.too_small, "too few cells")
    return ListedCells(
        tube=name if len(project.tubes) > 1 else "",
        facts=typed_facts(sheet, list(sheet.lines)),
        apart={sample: apart[sample] for sample in sheet.lines if sample in apart},
        transform=applied_transform(project.config["cells"]["transform"]),
        is_corrected=project.batch_layout is not None,
    )


def _list_tables(project: CheckedProject) -> list[ListedTable]:
    """Once each, however many analyses read a table alike."""
    listed: dict[tuple, ListedTable] = {}
    for name, table in project.tables.items():
        sheet = project.sheet
        is_listed = sheet and sheet.lines.keys() >= set(table.samples)
        facts = typed_facts(sheet, table.samples) if sheet and is_listed else {"sample": table.samples}
        title = PureWindowsPath(project.config["analyses"][name]["table"]).stem  # which knows both kinds of slash
        content = (*table.samples, *table.variables, table.values.tobytes())
        listed.setdefault(content, ListedTable(title, facts, table))
    return list(listed.values())
