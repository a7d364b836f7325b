from pathlib import Path

from vopo.files import load, write_table
from vopo.populations.quality import EventCounts


def main(counts: Path, table: Path) -> None:
    write_table(table, load(counts, EventCounts).table())
