from pathlib import Path

from vopo.files import load
from vopo.populations.census import Counted, join_counts
from vopo.populations.records import PopulationNames, Populations
from vopo.spreadsheet.settings import ListedCells, ListedTable
from vopo.spreadsheet.statistics import cell_worksheets, notes_on, table_worksheet
from vopo.spreadsheet.xlsx import write_workbook


def main(
    censuses: list[Path],
    populations: list[Path],
    names: list[Path],
    tubes: list[ListedCells],
    tables: list[ListedTable],
    workbook: Path,
) -> None:
    worksheets = []
    for tube, found, named in zip(tubes, populations, names, strict=True):
        counted = join_counts([load(path, Counted) for path in censuses if found.parent in path.parents])
        worksheets += cell_worksheets(tube, counted, load(found, Populations), load(named, PopulationNames))
    write_workbook(workbook, [*worksheets, *map(table_worksheet, tables)], notes_on(tubes))
