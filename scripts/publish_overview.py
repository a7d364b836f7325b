from pathlib import Path

from vopo.evaluation.findings import Overview
from vopo.evaluation.tables import overview_table
from vopo.files import write_table
from vopo.records import load_record


def main(overview: Path, summaries: list[Path], table: Path) -> None:
    write_table(table, overview_table(load_record(overview, Overview)))
